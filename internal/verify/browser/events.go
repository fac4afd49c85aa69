package browser

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/internal/verify/ingest"
	"github.com/example/hbwizard/pkg/security/redact"
)

// The functions through which page.js reports to handleEvent.
const (
	cspViolationBinding   = "__wizardCSPViolation"
	blockedMessageBinding = "__wizardBlockedMessage"
)

// Observations are the events of a tab so far.
type Observations struct {
	URL        string // of the top frame
	HTTPStatus int    // of its last document
	// NavigationTime is when the current document replaced the previous one.
	NavigationTime time.Time

	SDKRequests     []ingest.Request
	Errors          []string // uncaught exceptions
	HydrationErrors []string
	BlockedByCSP    []string // URLs that connect-src denied
	DeniedHosts     []string // one for each navigation that StayLocal blocked
	BlockedRequests []BlockedRequest
	Crashed         bool
}

// GetObservations returns the events of the tab so far.
func (p *Page) GetObservations() Observations {
	p.stateMu.Lock()
	defer p.stateMu.Unlock()
	return p.observed // its slices are append-only
}

var compileHydrationPattern = textsearch.CompileLazily(`(?i)hydrat|Minified React error #(418|419|421|422|423|425)\b|NG050\d`)

// handleEvent runs on the goroutine that reads from the browser, so it must not wait for a reply.
func (p *Page) handleEvent(event any) {
	p.stateMu.Lock()
	defer p.stateMu.Unlock()
	p.activity.handleEvent(event)
	switch e := event.(type) {
	case *fetch.EventRequestPaused:
		p.routeRequest(e)
	case *inspector.EventTargetCrashed:
		p.observed.Crashed = true
	case *network.EventResponseReceived:
		if e.Type == network.ResourceTypeDocument && p.isTopFrame(e.FrameID) {
			p.observed.HTTPStatus = int(e.Response.Status)
		}
	case *page.EventFrameNavigated:
		if p.isTopFrame(e.Frame.ID) {
			p.observed.URL, p.observed.NavigationTime = e.Frame.URL+e.Frame.URLFragment, time.Now()
			p.activity.pending = nil
		}
	case *page.EventNavigatedWithinDocument:
		if p.isTopFrame(e.FrameID) {
			p.observed.URL = e.URL
		}
	case *page.EventJavascriptDialogOpening: // dismiss it, unless it asks whether to leave the page
		go p.send(page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: e.Type == "beforeunload"}) //nolint:errcheck // the page may be closed
	case *runtime.EventBindingCalled:
		if e.Name == blockedMessageBinding {
			p.observed.BlockedRequests = append(p.observed.BlockedRequests, BlockedRequest{Origin: e.Payload})
		} else {
			appendFirstLine(&p.observed.BlockedByCSP, redact.Text(e.Payload))
		}
	case *runtime.EventExceptionThrown:
		text := e.ExceptionDetails.Text
		if exception := e.ExceptionDetails.Exception; exception != nil {
			text = describeObject(exception)
		}
		if isCausedByBlocking := len(p.observed.BlockedRequests) > 0 && strings.HasPrefix(text, "TypeError: Failed to fetch"); !isCausedByBlocking {
			appendFirstLine(&p.observed.Errors, redact.FromContext(p.Context).RedactProgramOutput(text))
		}
		p.recordHydrationError(text)
	case *runtime.EventConsoleAPICalled:
		if len(e.Args) > 0 && (e.Type == "error" || e.Type == "warning") {
			p.recordHydrationError(describeObject(e.Args[0]))
		}
	}
}

func (p *Page) recordHydrationError(text string) {
	if compileHydrationPattern().MatchString(getFirstLine(text)) {
		appendFirstLine(&p.observed.HydrationErrors, redact.FromContext(p.Context).RedactProgramOutput(text))
	}
}

// isTopFrame relies on the top frame having the ID of its tab.
func (p *Page) isTopFrame(id cdp.FrameID) bool {
	return string(id) == string(chromedp.FromContext(p.Context).Target.TargetID)
}

func describeObject(object *runtime.RemoteObject) string {
	text := object.Description
	_ = json.Unmarshal(object.Value, &text) // a string has a value and no description
	return text
}

func getFirstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// appendFirstLine omits duplicates, and limits the size of list.
func appendFirstLine(list *[]string, text string) {
	const maxEntryCount, maxLength = 20, 300
	line := []rune(getFirstLine(text))
	if text = string(line[:min(len(line), maxLength)]); len(*list) < maxEntryCount && !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

// networkActivity tracks the requests that can change what a page shows.
type networkActivity struct {
	pending     map[network.RequestID]pendingRequest
	lastEndTime time.Time
}

type pendingRequest struct {
	startTime time.Time
	isCode    bool
}

func (a *networkActivity) handleEvent(event any) {
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		// The end of a worker's script request is reported to the worker, and it has no loader.
		isCode := e.Type == network.ResourceTypeDocument || e.Type == network.ResourceTypeScript && e.LoaderID != ""
		if _, isSDKRequest := ingest.CutBaseURL(e.Request.URL); !isSDKRequest && (isCode || e.Type == network.ResourceTypeXHR || e.Type == network.ResourceTypeFetch) {
			if a.pending == nil {
				a.pending = map[network.RequestID]pendingRequest{}
			}
			a.pending[e.RequestID] = pendingRequest{time.Now(), isCode}
		}
	case *network.EventLoadingFinished:
		a.endRequest(e.RequestID)
	case *network.EventLoadingFailed:
		a.endRequest(e.RequestID)
	}
}

func (a *networkActivity) endRequest(id network.RequestID) {
	if _, isTracked := a.pending[id]; isTracked {
		delete(a.pending, id)
		a.lastEndTime = time.Now()
	}
}

// getIdleTime returns the time since the last request ended, and whether a document or a script is loading.
func (a *networkActivity) getIdleTime() (idleTime time.Duration, isLoadingCode bool) {
	const longPollDuration, stalledDuration = 2 * time.Second, 15 * time.Second
	idleTime = time.Since(a.lastEndTime)
	for _, request := range a.pending {
		age := time.Since(request.startTime)
		if isLoadingCode = isLoadingCode || request.isCode && age < stalledDuration; age < longPollDuration {
			idleTime = 0
		}
	}
	return idleTime, isLoadingCode
}
