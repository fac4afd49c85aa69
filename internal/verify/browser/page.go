package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/example/hbwizard/manifests"
)

const (
	// actionTimeout limits one command, because a page in an infinite loop never responds.
	actionTimeout = 5 * time.Second
	pollInterval  = 20 * time.Millisecond
)

// PageOptions configure a tab.
type PageOptions struct {
	Device Device // the window's size if zero
	// LoopbackOnly blocks navigation to any host except loopback.
	LoopbackOnly bool
	// SendSDKTraffic sends the SDK's requests to its ingestion service after they are recorded.
	SendSDKTraffic bool
	// ReadOnly also blocks the app's own mutating requests. Those to third parties are always blocked.
	ReadOnly bool
	// AllowedURLs are prefixes of URLs that are never blocked for their side effects.
	AllowedURLs []string
	// KeepStorageEmpty omits the seeded SDK session, for a test of what the SDK stores.
	KeepStorageEmpty bool
	// InitScript runs in each document, before the document's own scripts.
	InitScript string
}

// Page is a tab.
type Page struct {
	// Context runs chromedp actions in this tab.
	Context context.Context

	options           PageOptions
	blocksRemoteHosts bool
	close             func()

	stateMu  sync.Mutex
	observed Observations
	policy   requestPolicy
	activity networkActivity
}

// NewPage opens a tab with its own cookies and storage. It exists until it or the browser is closed.
func (b *Browser) NewPage(options PageOptions) (*Page, error) {
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithNewBrowserContext())
	p := &Page{Context: ctx, options: options, blocksRemoteHosts: b.blocksRemoteHosts}
	p.close = sync.OnceFunc(func() { p.disposeBrowserContext(); cancel() })
	if err := p.initialize(); err != nil {
		cancel()
		return nil, err
	}
	return p, nil
}

// TakeFirstPage returns the tab with which a launched browser started, which saves starting a renderer. It may be called once.
func (b *Browser) TakeFirstPage(options PageOptions) (*Page, error) {
	ctx, cancel := context.WithCancel(b.ctx)
	p := &Page{Context: ctx, options: options}
	p.close = sync.OnceFunc(func() { p.DisableRequests(); cancel() }) // closing the last tab would end the browser
	if err := p.initialize(); err != nil {
		cancel()
		return nil, err
	}
	return p, nil
}

// NewSibling opens a read-only tab with the cookies and storage of p, and a copy of its sessionStorage. It closes with p.
func (p *Page) NewSibling() (*Page, error) {
	ctx, cancel := chromedp.NewContext(p.Context)
	sibling := &Page{Context: ctx, options: p.options, blocksRemoteHosts: p.blocksRemoteHosts}
	sibling.options.ReadOnly = true
	sibling.close = func() { sibling.DisableRequests(); cancel() }
	err := sibling.initialize()
	if err == nil {
		err = sibling.copySessionStorage(p)
	}
	if err != nil {
		cancel()
		return nil, err
	}
	return sibling, nil
}

func (p *Page) initialize() error {
	p.policy = requestPolicy{isReadOnly: p.options.ReadOnly, allowedURLs: p.options.AllowedURLs}
	err := chromedp.Listen(p.Context, p.handleEvent)
	if err == nil {
		err = errors.Join(
			p.send(fetch.Enable, fetch.EnableParams{Patterns: p.listInterceptedPatterns()}),
			p.send(network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true}), // its requests are not intercepted
			p.send(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}),
			p.send(runtime.AddBinding, runtime.AddBindingParams{Name: cspViolationBinding}),
			p.send(runtime.AddBinding, runtime.AddBindingParams{Name: blockedMessageBinding}),
			p.addInitScript(pageScript.FormatCall("initializeDocument", cspViolationBinding, manifests.GetEnv().SessionStorageKey, !p.options.KeepStorageEmpty)),
			p.addInitScript(p.options.InitScript),
			p.options.Device.emulate(p.Context))
	}
	if err != nil {
		return fmt.Errorf("opening a tab: %w", err)
	}
	// A link may lead to a download. An error is ignored, because a remote browser may not permit the command.
	_, _ = chromedp.CallBrowser(p.Context, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: chromedp.FromContext(p.Context).BrowserContextID})
	return nil
}

// Close closes the tab, which also ends any action that is waiting on it.
func (p *Page) Close() { p.close() }

// disposeBrowserContext destroys the tab while interception is active. Detaching first would release the SDK's unload requests.
func (p *Page) disposeBrowserContext() {
	p.DisableRequests()
	ctx, cancel := context.WithTimeout(p.Context, actionTimeout)
	defer cancel()
	_, _ = chromedp.CallBrowser(ctx, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: chromedp.FromContext(ctx).BrowserContextID})
}

// DisableRequests makes fetch and sendBeacon do nothing in the current document, so that it sends nothing as it unloads.
func (p *Page) DisableRequests() {
	ctx, cancel := context.WithTimeout(p.Context, time.Second)
	defer cancel()
	_, _ = chromedp.Call(ctx, runtime.Evaluate, runtime.EvaluateParams{Expression: pageScript.FormatCall("disableRequests")}) // fails if the page is unresponsive or closed
}

func (p *Page) call[P, R any](command cdp.Command[P, R], params P) (R, error) {
	ctx, cancel := context.WithTimeout(p.Context, actionTimeout)
	defer cancel()
	return chromedp.Call(ctx, command, params)
}

// send runs a setup command. It has no timeout, because no script of the app is running yet.
func (p *Page) send[P, R any](command cdp.Command[P, R], params P) error {
	_, err := chromedp.Call(p.Context, command, params)
	return err
}

// RunAction runs one action in the tab.
func RunAction[T any](p *Page, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(p.Context, actionTimeout)
	defer cancel()
	return chromedp.Run(ctx, action)
}

// Open loads pageURL and returns the HTTP status. An error status without a body is a status, not an error.
func (p *Page) Open(pageURL string, timeout time.Duration) (int, error) {
	p.stateMu.Lock()
	p.policy.beginNavigation(pageURL)
	p.observed.HTTPStatus = 0
	p.stateMu.Unlock()
	ctx, cancel := context.WithTimeout(p.Context, timeout)
	defer cancel()
	_, err := chromedp.Run(ctx, chromedp.Navigate(pageURL))
	status := p.GetObservations().HTTPStatus
	if status >= 400 {
		return status, nil
	}
	return status, err
}

// IsConnectionError reports whether an error of Open means that the server sent no response.
func IsConnectionError(err error) bool {
	return err != nil && strings.Contains(err.Error(), "net::ERR_") && !strings.Contains(err.Error(), "ERR_ABORTED")
}

// WaitUntil reports whether isDone returned true before timeout, the cancellation of ctx, or a crash.
func (p *Page) WaitUntil(ctx context.Context, timeout time.Duration, isDone func() bool) bool {
	for startTime := time.Now(); !isDone(); {
		elapsed := time.Since(startTime)
		if ctx.Err() != nil || p.Context.Err() != nil || p.GetObservations().Crashed || elapsed > timeout {
			return false
		}
		time.Sleep(min(pollInterval+elapsed/20, 10*pollInterval)) // a long wait polls less often
	}
	return true
}

// WaitUntilIdle waits until the document has loaded and has had no request in progress for quietPeriod.
func (p *Page) WaitUntilIdle(ctx context.Context, quietPeriod time.Duration) {
	const (
		loadTimeout = 8 * time.Second
		busyTimeout = 2 * time.Second // for a page that polls continuously
	)
	startTime := time.Now()
	p.WaitUntil(ctx, loadTimeout, func() bool {
		p.stateMu.Lock()
		idleTime, isLoadingCode := p.activity.getIdleTime()
		p.stateMu.Unlock()
		if elapsed := time.Since(startTime); isLoadingCode || min(idleTime, elapsed) < quietPeriod && elapsed < busyTimeout {
			return false
		}
		isLoaded, _ := p.Evaluate[bool](pageScript.FormatCall("waitForMainThread")) // fails during a navigation
		return isLoaded && !p.IsLoadingCode()                                       // the script that just ran may have imported another
	})
}

// IsLoadingCode reports whether a document or a script is loading.
func (p *Page) IsLoadingCode() bool {
	p.stateMu.Lock()
	defer p.stateMu.Unlock()
	_, isLoadingCode := p.activity.getIdleTime()
	return isLoadingCode
}

// CaptureScreenshot returns a PNG of the viewport.
func (p *Page) CaptureScreenshot() (screenshot []byte, err error) {
	p.WaitUntil(p.Context, actionTimeout, func() bool {
		screenshot, err = RunAction(p, chromedp.CaptureScreenshot())
		// The browser returns a protocol error between two documents, as it does directly after a failed load.
		_, isProtocolError := errors.AsType[*cdproto.Error](err)
		return !isProtocolError
	})
	return screenshot, err
}
