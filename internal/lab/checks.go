package lab

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/lab/persona"
	"github.com/example/hbwizard/internal/lab/report"
	"github.com/example/hbwizard/internal/verify/browser"
)

// FilterFailedChecks returns the checks whose status is not OK.
func FilterFailedChecks(checks []diagnostic.Check) []diagnostic.Check {
	return slices.DeleteFunc(slices.Clone(checks), func(check diagnostic.Check) bool { return check.Status == diagnostic.OK })
}

// newCheck returns a check whose fix is the hint of err, else defaultFix.
func newCheck(name, detail string, err error, defaultFix string) diagnostic.Check {
	check := diagnostic.NewCheck(name, detail, err, diagnostic.Problem)
	if err != nil {
		check.Fix = cmp.Or(check.Fix, defaultFix)
	}
	return check
}

// checkRequirements checks the prerequisites of a run. It starts no process.
func (l *Lab) checkRequirements() []diagnostic.Check {
	checks := []diagnostic.Check{{Name: "manifest", Status: diagnostic.OK, Detail: fmt.Sprintf("%s, %s", l.File, report.FormatCount(len(l.Lanes), string(l.Kind)+" lane"))}}
	if l.Lab.DryRun {
		return append(checks, diagnostic.Check{Name: "dry run", Status: diagnostic.OK, Detail: "needs no key, browser or network"})
	}
	for _, name := range l.ListVariables() {
		check := diagnostic.Check{Name: "variable", Status: diagnostic.OK, Detail: name + " is set"}
		if l.env.getValue(name) == "" {
			check = diagnostic.Check{Name: "variable", Status: diagnostic.Problem, Detail: name + " is not set", Fix: "export it, or pass --env-file"}
		}
		checks = append(checks, check)
	}
	if l.Kind == manifest.Smoke {
		program, err := exec.LookPath("git")
		return append(checks, newCheck("git", program, err, "install git"))
	}
	if model := l.Lab.Model; model != nil {
		_, err := persona.NewModel(*model, l.env.getValue)
		checks = append(checks, newCheck("model", model.Name+", with a limit", err, "correct the model settings of the lab"))
	}
	command, err := l.getServeCommand()
	app := cmp.Or(command.String(), l.Lab.Subject.AppURL)
	checks = append(checks, newCheck("app", app, err, "pass --app-url, or set subject.serve in the lab"))
	if l.Lab.Execution.E2B != nil {
		return append(checks, l.checkSandboxes(command))
	}
	return append(checks, l.checkBrowser())
}

func (l *Lab) checkBrowser() diagnostic.Check {
	if l.options.BrowserURL == "" {
		program, err := browser.FindExecutable(l.options.Env.BrowserPath)
		check := diagnostic.NewCheck("browser", program, err, diagnostic.Problem)
		if err != nil {
			check.Fix = strings.TrimPrefix(check.Fix+", or pass --browser-url", ", or ")
		}
		return check
	}
	browserURL, err := url.Parse(l.options.BrowserURL)
	if err != nil || browserURL.Host == "" || !slices.Contains([]string{"ws", "wss", "http", "https"}, browserURL.Scheme) {
		return diagnostic.Check{Name: "browser", Status: diagnostic.Problem, Detail: "--browser-url is not a DevTools URL", Fix: "pass a URL such as ws://127.0.0.1:9222"}
	}
	return diagnostic.Check{Name: "browser", Status: diagnostic.OK, Detail: "remote, at " + browserURL.Host} // the path and query can contain a token
}

// Preflight checks the prerequisites of a run, and never calls a model.
// With shouldProbe it also starts, or connects to, the app and the browser, on one sandbox if the lab uses E2B.
func (l *Lab) Preflight(ctx context.Context, shouldProbe bool) []diagnostic.Check {
	checks := l.checkRequirements()
	if !shouldProbe || l.Lab.DryRun || l.Kind == manifest.Smoke || len(FilterFailedChecks(checks)) > 0 {
		return checks
	}
	ctx, cancel := l.withSandboxTimeout(ctx)
	defer cancel()
	environment := &runEnvironment{lab: l, redactor: l.newRedactor(), onWarning: func(warning string) { l.Warnings = append(l.Warnings, warning) }}
	defer environment.close()
	var err error
	if failure := environment.open(ctx, min(1, l.countSandboxes())); failure != nil {
		err = failure.err
	}
	check := newCheck("probe", "the app and the browser respond", err, "fix the error, then run the lab")
	check.Detail = environment.redactor.Clean(check.Detail)
	return append(checks, check)
}

// checkListening returns an error if appURL is on loopback and no server accepts connections there.
func checkListening(ctx context.Context, appURL string) error {
	app, err := url.Parse(appURL)
	if err != nil || app.Hostname() != "localhost" && !net.ParseIP(app.Hostname()).IsLoopback() {
		return err // another host may be reachable only through the browser's proxy
	}
	dialer := net.Dialer{Timeout: 5 * time.Second}
	connection, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(app.Hostname(), cmp.Or(app.Port(), app.Scheme)))
	if err != nil {
		return diagnostic.WithHint(fmt.Errorf("no server is listening at %s", app.Host), "start the app, or let the lab start it with subject.serve")
	}
	return connection.Close()
}
