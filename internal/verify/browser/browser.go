// Package browser drives Chrome, Chromium or Edge. It intercepts the SDK's requests,
// so that no recording reaches an ingestion service, and blocks requests with side effects.
package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/pkg/security"
)

// FindExecutable returns the path of a browser: explicitPath if it is set, else the first one installed.
func FindExecutable(explicitPath string) (string, error) {
	if explicitPath != "" {
		path, err := exec.LookPath(explicitPath)
		if err != nil {
			return "", fmt.Errorf("%s does not name a program: %w", config.BrowserVariable, err)
		}
		return path, nil
	}
	names := strings.Fields("google-chrome google-chrome-stable chromium chromium-browser microsoft-edge microsoft-edge-stable chrome msedge")
	for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
		names = append(names, "/Applications/"+app+".app/Contents/MacOS/"+app)
	}
	for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
		if dir := os.Getenv(variable); dir != "" {
			names = append(names, filepath.Join(dir, `Google\Chrome\Application\chrome.exe`), filepath.Join(dir, `Microsoft\Edge\Application\msedge.exe`))
		}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", diagnostic.WithHint(errors.New("no Chrome, Chromium or Edge was found"), "install one, or set "+config.BrowserVariable+" to its path")
}

// Options configure a browser.
type Options struct {
	// Path is the executable. If it is empty, Launch searches for one.
	Path string
	// Offline blocks every host except loopback.
	Offline bool
	// BlockedHosts hosts never resolve. This covers requests that are not intercepted, such as a service worker's.
	BlockedHosts []string
}

// Browser is a running browser with an empty profile.
type Browser struct {
	ctx   context.Context
	close func()
	// blocksRemoteHosts implements Offline by interception, for a browser whose flags the wizard did not set.
	blocksRemoteHosts bool
}

// Launch starts a headless browser. The caller must Close it.
func Launch(ctx context.Context, options Options) (*Browser, error) {
	path, err := FindExecutable(options.Path)
	if err != nil {
		return nil, err
	}
	tempDir, err := os.MkdirTemp("", "hb") // short, because it contains a socket, whose path length is limited
	if err != nil {
		return nil, fmt.Errorf("creating the browser's profile directory: %w", err)
	}
	removeTempDir := process.RemoveOnExit(tempDir)
	allocator, stopAllocator := chromedp.NewExecAllocator(ctx, buildFlags(path, tempDir, options)...)
	browserContext, cancel := chromedp.NewContext(allocator, chromedp.WithErrorf(func(string, ...any) {}))
	// Killing the browser, instead of closing its pages, prevents the SDK's unload beacon.
	browser := &Browser{ctx: browserContext, close: func() { stopAllocator(); cancel(); removeTempDir() }}
	if err := browser.connect(); err != nil {
		browser.Close()
		return nil, fmt.Errorf("starting %s: %w", path, err)
	}
	return browser, nil
}

func buildFlags(path, tempDir string, options Options) []chromedp.ExecAllocatorOption {
	flags := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path), chromedp.UserDataDir(filepath.Join(tempDir, "profile")), chromedp.WindowSize(1280, 800), chromedp.DisableGPU,
		chromedp.NoInheritEnv, chromedp.Env(security.RemoveCredentials(os.Environ())...), chromedp.Env("TMPDIR="+tempDir, "MAC_CHROMIUM_TMPDIR="+tempDir))
	for _, flag := range listPolicyFlags(options) {
		if name, value, hasValue := strings.Cut(flag, "="); hasValue {
			flags = append(flags, chromedp.Flag(name, value))
		} else {
			flags = append(flags, chromedp.Flag(name, true))
		}
	}
	return flags
}

// listPolicyFlags returns the flags that control the browser's network access, as name or name=value.
func listPolicyFlags(options Options) []string {
	flags := []string{
		"disable-component-update", "disable-quic",
		"allow-insecure-localhost",      // dev servers use self-signed certificates
		"disable-site-isolation-trials", // the requests of an out-of-process iframe are not intercepted
	}
	var resolverRules []string
	for _, host := range options.BlockedHosts {
		resolverRules = append(resolverRules, "MAP "+host+" ~NOTFOUND")
	}
	if options.Offline {
		resolverRules = []string{"MAP * ~NOTFOUND", "EXCLUDE 127.0.0.1", "EXCLUDE localhost", "EXCLUDE ::1"}
		flags = append(flags, "no-proxy-server")
	}
	if len(resolverRules) > 0 {
		flags = append(flags, "host-resolver-rules="+strings.Join(resolverRules, ", "))
	}
	return flags
}

// ListArguments returns the arguments for a headless browser in a virtual machine. It prints the URL for Connect.
func ListArguments(profileDir string, options Options) []string {
	var arguments []string
	for _, flag := range append(listPolicyFlags(options),
		"headless", "no-sandbox", "disable-gpu", "no-first-run", "remote-debugging-port=0", "user-data-dir="+profileDir, "hide-scrollbars", "disable-dev-shm-usage",
		"disable-background-networking", "disable-background-timer-throttling", "disable-renderer-backgrounding", "disable-backgrounding-occluded-windows") {
		arguments = append(arguments, "--"+flag)
	}
	return append(arguments, "about:blank")
}

func (b *Browser) connect() error { return chromedp.Do(b.ctx) }

// Connect attaches to a running browser at its DevTools URL.
// The connection outlives ctx, so that pages can be closed in order. The caller must Close it.
func Connect(ctx context.Context, devToolsURL string, options Options) (*Browser, error) {
	const connectTimeout = 30 * time.Second
	allocator, stopAllocator := remote.NewAllocator(context.WithoutCancel(ctx), devToolsURL)
	browserContext, cancel := chromedp.NewContext(allocator, chromedp.WithErrorf(func(string, ...any) {}))
	browser := &Browser{ctx: browserContext, close: func() { cancel(); stopAllocator() }, blocksRemoteHosts: options.Offline}
	connectContext, cancelConnect := context.WithTimeout(ctx, connectTimeout)
	defer cancelConnect()
	defer context.AfterFunc(connectContext, stopAllocator)()
	if err := browser.connect(); err != nil {
		browser.Close()
		return nil, fmt.Errorf("connecting to the remote browser: %w; check that it is running, and check its URL", cmp.Or(connectContext.Err(), err))
	}
	return browser, nil
}

// Close kills a launched browser and removes its profile. A remote browser keeps running.
func (b *Browser) Close() { b.close() }
