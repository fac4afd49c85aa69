package lab

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"time"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/evidence"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/lab/persona"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/devserver"
	"github.com/example/hbwizard/internal/verify/ingest"
	"github.com/example/hbwizard/internal/verify/journey"
	"github.com/example/hbwizard/pkg/security/redact"
)

// runEnvironment is the hosts and the model that a run's lanes share. Each lane has its own cookies and storage.
type runEnvironment struct {
	lab       *Lab
	redactor  *redact.Redactor
	onWarning func(string)
	hosts     []laneHost
	model     *persona.Model
	cleanups  []func()
}

// laneHost is a browser, and the app's URL as that browser reaches it. It is the local host or a sandbox.
type laneHost struct {
	app     *url.URL
	browser *browser.Browser
}

// startError is the reason code and the cause for lanes that could not start.
type startError struct {
	reason string
	err    error
}

// getServeCommand returns subject.serve, else the dev server command. It is empty if the app is already running.
func (l *Lab) getServeCommand() (devserver.Command, error) {
	subject := l.Lab.Subject
	if len(subject.Serve) > 0 || subject.AppURL != "" {
		return devserver.Command{Dir: path.Join(l.repo.Dir, subject.App), Argv: subject.Serve}, nil
	}
	app, err := framework.Select(l.repo, framework.Selector{Root: subject.App, PreferInstalled: true})
	if _, ambiguous := errors.AsType[*framework.AmbiguousAppError](err); ambiguous {
		return devserver.Command{}, fmt.Errorf("%w, and neither --app nor subject.app selects one", err)
	} else if err != nil {
		return devserver.Command{}, fmt.Errorf("there is no app to start (%w)", err)
	}
	return devserver.GetDevCommand(l.repo, app)
}

// listIngestionHosts returns the default ingestion host and those that the project's apps set.
func (l *Lab) listIngestionHosts(appURL string) []string {
	var config ingest.Config
	apps, _ := framework.Find(l.repo, framework.Selector{Root: l.Lab.Subject.App, PreferInstalled: true}) // a lab with a URL needs no app
	for _, app := range apps {
		if app.UnsupportedReason == "" {
			config.URLs = append(config.URLs, ingest.ReadConfig(trace.AnalyzeApp(l.repo, app), l.env.getValue).URLs...)
		}
	}
	return config.ListHosts(appURL)
}

func (l *Lab) getReadyTimeout() time.Duration {
	return time.Duration(l.Lab.Execution.ReadySeconds) * time.Second
}

// getBrowserOptions blocks the ingestion hosts, unless the lab opts in.
func (l *Lab) getBrowserOptions(appURL string) browser.Options {
	options := browser.Options{Path: l.options.Env.BrowserPath, Offline: l.options.Offline}
	if !l.Lab.Policies.SendSDKTraffic {
		options.BlockedHosts = l.listIngestionHosts(appURL)
	}
	return options
}

// open starts the app and the browser, locally or on each of sandboxCount sandboxes.
func (e *runEnvironment) open(ctx context.Context, sandboxCount int) *startError {
	ctx = redact.NewContext(ctx, e.redactor)
	var err error
	if settings := e.lab.Lab.Model; settings != nil {
		if e.model, err = persona.NewModel(*settings, e.lab.env.getValue); err != nil {
			return &startError{"model-error", err}
		}
	}
	if sandboxCount > 0 {
		return e.openSandboxes(ctx, sandboxCount)
	}
	var host laneHost
	if host.app, err = e.startApp(ctx); err != nil {
		return &startError{"app-did-not-start", err}
	}
	if options, browserURL := e.lab.getBrowserOptions(host.app.String()), e.lab.options.BrowserURL; browserURL != "" {
		host.browser, err = browser.Connect(ctx, browserURL, options)
	} else {
		host.browser, err = browser.Launch(ctx, options)
	}
	if err != nil {
		return &startError{"browser-did-not-start", err}
	}
	e.addHost(host)
	return nil
}

func (e *runEnvironment) addHost(host laneHost) {
	e.hosts, e.cleanups = append(e.hosts, host), append(e.cleanups, host.browser.Close)
}

func (e *runEnvironment) addWarning(warning string) { e.onWarning(e.redactor.Clean(warning)) }

func (e *runEnvironment) startApp(ctx context.Context) (*url.URL, error) {
	serverURL := e.lab.Lab.Subject.AppURL
	command, err := e.lab.getServeCommand()
	if err == nil && !command.IsEmpty() {
		serverURL, err = e.startServer(e.lab.repo.WithRedaction(ctx, command.Dir), command)
	} else if err == nil && e.lab.options.BrowserURL == "" { // a remote browser is on another network
		err = checkListening(ctx, serverURL)
	}
	if err != nil {
		return nil, err
	}
	return url.Parse(serverURL)
}

func (e *runEnvironment) startServer(ctx context.Context, command devserver.Command) (string, error) {
	e.lab.options.Progress("starting    " + e.redactor.Clean(command.String()))
	variables := e.lab.env.listAppVariables()
	if e.model != nil {
		variables = append(variables, e.model.KeyEnv+"=")
	}
	ctx, cancel := context.WithCancel(ctx)
	e.cleanups = append(e.cleanups, cancel)
	readinessTimer := time.AfterFunc(e.lab.getReadyTimeout(), cancel)
	defer readinessTimer.Stop()
	server, err := devserver.Serve(ctx, command, e.lab.Lab.Subject.AppURL, variables...)
	if err != nil {
		return "", fmt.Errorf("%w\nFix the error, or start the app yourself and pass --app-url", err)
	}
	e.cleanups = append(e.cleanups, server.Stop)
	return server.URL, nil
}

func (e *runEnvironment) close() {
	for _, cleanup := range e.cleanups {
		defer cleanup() // in reverse order
	}
}

func (e *runEnvironment) runLane(ctx context.Context, host laneHost, writer *bundle.Writer, plan manifest.Lane, lane *bundle.Lane) {
	policies, device := e.lab.Lab.Policies, browser.NewDesktopDevice()
	if plan.Device == "mobile" {
		device = browser.NewMobileDevice()
	}
	page, err := host.browser.NewPage(browser.PageOptions{
		Device: device, LoopbackOnly: !policies.AllowPublicTargets, SendSDKTraffic: policies.SendSDKTraffic,
		ReadOnly: plan.ReadOnly, AllowedURLs: policies.AllowedURLs,
	})
	if err != nil {
		lane.SetOutcome(bundle.Errored, "lane-crashed", err.Error())
		return
	}
	defer page.Close()
	defer context.AfterFunc(ctx, page.Close)()
	recorder := &evidence.Recorder{Lane: lane, Writer: writer, Session: &journey.Session{
		Page: page, App: host.app, PrivateFields: e.lab.Policy.PrivateFields, Getenv: e.lab.env.getValue, Redactor: e.redactor,
	}}
	if recorder.RecordSteps(ctx, plan.Scenario.Steps) && e.model != nil {
		page.SetReadOnly(true) // the user did not write the model's actions
		e.model.RunLane(ctx, recorder, plan, e.lab.Lab.Subject.Env)
		if lane.Status == bundle.Failed && slices.ContainsFunc(page.GetObservations().BlockedRequests, func(request browser.BlockedRequest) bool { return !request.IsBeacon }) {
			lane.Message += " Mutating requests were blocked; list those that the goal needs in policies.allowedUrls, as in [/api/signup]."
		}
	}
	recorder.RecordPrivacy(ctx)
	switch {
	case len(lane.Privacy.Leaks) > 0, ctx.Err() != nil: // cancellation closes the page
	case page.GetObservations().Crashed || page.Context.Err() != nil:
		lane.SetOutcome(bundle.Errored, "lane-crashed", "The page or its browser crashed. If memory is low, reduce execution.concurrency.")
	case lane.Status == bundle.Running:
		lane.SetOutcome(bundle.Passed, "", "")
	}
}
