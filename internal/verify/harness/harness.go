// Package harness starts what a proof and an audit both need: the app's server and a browser.
package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/devserver"
	"github.com/example/hbwizard/pkg/security/redact"
)

// Options select the app and configure the browser.
type Options struct {
	AppURL string // of a running app; if empty, the app is started
	// Build serves a production build instead of the dev server.
	Build   bool
	Offline bool
	// ConsentSelector matches the button that grants consent. By default it is that of any known consent manager.
	ConsentSelector string
	// AllowedURLs are prefixes of URLs that may receive beacons and mutating requests.
	AllowedURLs []string
	Env         config.Environment
	Progress    func(string) // optional
}

// Validate returns an error for options that cannot work. app may be nil if there is an AppURL.
func (o Options) Validate(app *framework.App) error {
	if app != nil && !app.RunsInBrowser() {
		return errors.New("this app runs on a device, not in a browser; make a native build and check your dashboard")
	}
	if parsed, err := url.Parse(o.AppURL); o.AppURL != "" && (err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https") {
		return fmt.Errorf("--app-url %q is not an absolute URL, such as http://localhost:3000", o.AppURL)
	}
	if o.Build && o.AppURL != "" {
		return errors.New("--build and --app-url exclude each other; pass --build to build the app here, or --app-url for an app that is running")
	}
	for _, prefix := range o.AllowedURLs {
		if err := browser.CheckAllowedURL(prefix); err != nil {
			return fmt.Errorf("--allow-url %w", err)
		}
	}
	_, err := browser.FindExecutable(o.Env.BrowserPath)
	return err
}

// ServerError means that the app did not serve a page. It is a failure of the app, not of the wizard.
type ServerError struct {
	error
	IsBuildFailure bool
}

// Harness is a running app and a browser.
type Harness struct {
	Options
	URL string
	Project
	// Redactor has the project's key and the values of its env files.
	Redactor *redact.Redactor

	browser          *browser.Browser
	isFirstPageTaken bool
	server           *devserver.Server // nil with an AppURL
}

// Start starts the app, unless there is an AppURL, and the browser. The caller must Close the Harness.
func Start(ctx context.Context, repo *project.Repo, app *framework.App, options Options) (*Harness, error) {
	if err := options.Validate(app); err != nil {
		return nil, err
	}
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	if ctx = repo.WithRedaction(ctx, repo.Dir); app != nil {
		ctx = repo.WithRedaction(ctx, app.Dir, app.Env.Dir)
	}
	h := &Harness{Options: options, URL: options.AppURL, Project: readProject(repo, app, options.Env.Get), Redactor: redact.FromContext(ctx)}
	h.Redactor.AddSecrets(h.Config.Keys...)
	var launch sync.WaitGroup
	var launchErr, serverErr error
	launch.Go(func() {
		h.browser, launchErr = browser.Launch(ctx, browser.Options{Path: options.Env.BrowserPath, Offline: options.Offline, BlockedHosts: h.Config.ListHosts(options.AppURL)})
	})
	if options.AppURL == "" {
		serverErr = h.startServer(ctx)
	}
	launch.Wait()
	if err := cmp.Or(ctx.Err(), serverErr, launchErr); err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

func (h *Harness) startServer(ctx context.Context) error {
	getCommand := devserver.GetDevCommand
	if h.Build {
		getCommand = devserver.GetBuildCommand
	}
	command, err := getCommand(h.Repo, h.App)
	if err != nil {
		return err
	}
	if h.Build && len(command.Argv) > 0 {
		h.Progress("Building with `" + command.String() + "`")
		if command, err = devserver.Build(ctx, h.Repo, h.App, command); err != nil {
			return ServerError{fmt.Errorf("%w\nFix the error, or build and start the app yourself and pass --app-url", err), true}
		}
	}
	if len(command.Argv) > 0 {
		h.Progress("Starting `" + command.String() + "`")
	}
	if h.server, err = devserver.Serve(ctx, command, ""); err != nil {
		return ServerError{error: fmt.Errorf("%w\nFix the error, or start the app yourself and pass --app-url", err)}
	}
	h.URL = h.server.URL
	return nil
}

// NewPage opens a tab with empty cookies and storage, which blocks the app's mutating requests.
// Calls after the first may be concurrent.
func (h *Harness) NewPage(options browser.PageOptions) (*browser.Page, error) {
	options.ReadOnly, options.AllowedURLs = true, h.AllowedURLs
	if !h.isFirstPageTaken {
		h.isFirstPageTaken = true
		return h.browser.TakeFirstPage(options)
	}
	return h.browser.NewPage(options)
}

// Close stops the browser, and the server if Start started it.
func (h *Harness) Close() {
	if h.browser != nil {
		h.browser.Close()
	}
	if h.server != nil {
		h.server.Stop()
	}
}
