package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/client/e2b"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/internal/lab/hosted"
	"github.com/example/hbwizard/internal/lab/report"
	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/verify/devserver"
	"github.com/example/hbwizard/internal/verify/ingest"
	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/secrets"
)

var errSandboxTimeout = errors.New("execution.e2b.maxMinutes elapsed")

// sandboxPlan is what each sandbox of a run receives. Archive is nil if the app is already running.
type sandboxPlan struct {
	archive        *hosted.Archive
	install, serve devserver.Command
	variables      []string
}

func (l *Lab) newE2BClient() (*e2b.Client, error) {
	return e2b.New(config.Load(l.env.getValue).E2B, nil)
}

// countSandboxes returns 0 for a local run.
func (l *Lab) countSandboxes() int {
	if l.Lab.Execution.E2B == nil {
		return 0
	}
	concurrency := l.Lab.Execution.Concurrency
	return min(l.Lab.Execution.E2B.MaxSandboxes, (len(l.Lanes)+concurrency-1)/concurrency)
}

func (l *Lab) getSandboxTimeout() time.Duration {
	return time.Duration(l.Lab.Execution.E2B.MaxMinutes) * time.Minute
}

// withSandboxTimeout ends a run just before E2B kills its sandboxes.
func (l *Lab) withSandboxTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if l.Lab.Execution.E2B == nil {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, l.getSandboxTimeout(), errSandboxTimeout)
}

// listCredentials returns the values that must not enter a sandbox or a bundle, except the project key, which is public.
func (l *Lab) listCredentials() []string {
	values := slices.Concat(config.Load(l.env.getValue).ListSecrets(), config.Load(l.env.getFileValue).ListSecrets())
	if model := l.Lab.Model; model != nil {
		values = append(values, l.env.getValue(model.KeyEnv), l.env.getFileValue(model.KeyEnv))
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" || secrets.HasProjectKey(value) })
}

// checkSandboxes sends no request.
func (l *Lab) checkSandboxes(serve devserver.Command) diagnostic.Check {
	settings := l.Lab.Execution.E2B
	_, err := l.newE2BClient()
	appURL, _ := url.Parse(l.Lab.Subject.AppURL)                 // the manifest has validated it
	names, credentials := l.ListVariables(), l.listCredentials() // the server receives a variable, or a lane types it
	credentialIndex := slices.IndexFunc(names, func(name string) bool { return slices.Contains(credentials, l.env.getValue(name)) })
	switch {
	case l.options.BrowserURL != "":
		err = diagnostic.WithHint(errors.New("each sandbox runs its own browser"), "remove --browser-url")
	case serve.IsEmpty() && security.IsLoopback(appURL):
		err = diagnostic.WithHint(fmt.Errorf("a sandbox cannot reach %s on the local host", appURL.Host), "let the sandbox start the app, or use a public URL")
	case !serve.IsEmpty() && !git.IsCheckout(l.repo.Tree):
		err = diagnostic.WithHint(errors.New("only tracked files are uploaded, and the project is not a git checkout"), "run `git init` and `git add`")
	case credentialIndex >= 0:
		err = diagnostic.WithHint(fmt.Errorf("%s is a credential of the wizard or of a model, which never enters a sandbox", names[credentialIndex]), "remove it from the lab and its scenarios")
	}
	detail := fmt.Sprintf("%d × %s, for at most %s", l.countSandboxes(), settings.Template, report.FormatCount(settings.MaxMinutes, "minute"))
	return newCheck("sandboxes", detail, err, "correct the E2B variables")
}

func (l *Lab) planSandboxes(ctx context.Context) (plan sandboxPlan, err error) {
	if plan.serve, err = l.getServeCommand(); err != nil || plan.serve.IsEmpty() {
		return plan, err
	}
	plan.serve = plan.serve.ForAnotherHost()
	plan.install = devserver.Command{Dir: plan.serve.Dir, Argv: l.Lab.Execution.E2B.Install}
	if enclosing := l.repo.FindEnclosingPackage(plan.serve.Dir); enclosing != nil && len(plan.install.Argv) == 0 {
		manager := l.repo.DetectManager(enclosing.Dir, "")
		plan.install = devserver.Command{Dir: cmp.Or(l.repo.FindWorkspaceRoot(enclosing.Dir), enclosing.Dir), Argv: append([]string{manager.Name, "install"}, manager.ListInstallFlags()...)}
	}
	for _, command := range []*devserver.Command{&plan.serve, &plan.install} {
		relativeDir, err := filepath.Rel(l.repo.Root, command.Dir)
		if command.Dir = path.Clean(filepath.ToSlash(relativeDir)); err != nil || !filepath.IsLocal(relativeDir) {
			return plan, errors.New("subject.app is outside the repository, so it cannot be uploaded")
		}
	}
	plan.variables = l.listSDKVariables()
	for _, name := range l.Lab.Execution.E2B.Env {
		plan.variables = append(plan.variables, name+"="+l.env.getValue(name))
	}
	plan.archive, err = hosted.BuildArchive(ctx, l.repo.Tree, l.options.EnvFile, l.listCredentials())
	return plan, err
}

// listSDKVariables returns the SDK's settings from the app's env files, which are not uploaded.
// The key is a placeholder unless the SDK's requests are forwarded.
func (l *Lab) listSDKVariables() []string {
	app, err := framework.Select(l.repo, framework.Selector{Root: l.Lab.Subject.App, PreferInstalled: true})
	if err != nil || app.UnsupportedReason != "" || !app.Env.HasLoader() {
		return nil
	}
	var variables []string
	settings, prefix := ingest.ReadConfig(trace.AnalyzeApp(l.repo, app), l.env.getValue), app.Env.Prefixes[0]
	if len(settings.Keys) > 0 && l.Lab.Policies.SendSDKTraffic {
		variables = append(variables, prefix+app.GetSDK().KeyVariable+"="+settings.Keys[0])
	} else if len(settings.Keys) > 0 {
		variables = append(variables, prefix+app.GetSDK().KeyVariable+"="+manifests.GetEnv().LocalKeyPrefix+"sandbox")
	}
	if len(settings.URLs) > 0 {
		variables = append(variables, prefix+app.GetSDK().URLVariable+"="+settings.URLs[0])
	}
	return variables
}

// openSandboxes starts count sandboxes in parallel. It fails only if none of them starts.
func (e *runEnvironment) openSandboxes(ctx context.Context, count int) *startError {
	client, err := e.lab.newE2BClient()
	if err != nil {
		return &startError{"sandbox-did-not-start", err}
	}
	plan, err := e.lab.planSandboxes(ctx)
	if err != nil {
		return &startError{"sandbox-did-not-start", err}
	} else if plan.archive != nil {
		for _, warning := range plan.archive.ListWarnings() {
			e.addWarning(warning)
		}
	}
	group := hosted.NewGroup(client, e.lab.Lab.Execution.E2B.Template, e.lab.getSandboxTimeout())
	ctx, cancel := context.WithCancel(ctx)
	e.cleanups = append(e.cleanups, cancel, func() {
		if err := group.Close(); err != nil {
			e.addWarning(fmt.Sprintf("A sandbox may still be running (%v). E2B kills it %v after its start.", err, e.lab.getSandboxTimeout()))
		}
	})
	e.lab.options.Progress(fmt.Sprintf("starting    %d × E2B sandbox", count))
	hosts, errs := make([]laneHost, count), make([]*startError, count)
	var starts sync.WaitGroup
	for i := range count {
		starts.Go(func() { hosts[i], errs[i] = e.startSandbox(ctx, group, plan) })
	}
	starts.Wait()
	for i, host := range hosts {
		if errs[i] == nil {
			e.addHost(host)
		}
	}
	firstErr := cmp.Or(errs...)
	if firstErr != nil && len(e.hosts) > 0 {
		e.addWarning(fmt.Sprintf("Only %d of %d sandboxes started, so they run every lane: %v", len(e.hosts), count, firstErr.err))
		return nil
	}
	return firstErr
}

func (e *runEnvironment) startSandbox(ctx context.Context, group *hosted.Group, plan sandboxPlan) (host laneHost, _ *startError) {
	sandbox, err := group.CreateSandbox(ctx)
	if err == nil && plan.archive != nil {
		err = sandbox.UploadProject(ctx, plan.archive)
	}
	if err != nil {
		return host, &startError{"sandbox-did-not-start", err}
	}
	serverURL := e.lab.Lab.Subject.AppURL
	if len(plan.install.Argv) > 0 {
		err = sandbox.InstallDependencies(ctx, plan.install, plan.variables)
	}
	if err == nil && plan.archive != nil {
		serveContext, cancel := context.WithCancel(ctx)
		readinessTimer := time.AfterFunc(e.lab.getReadyTimeout(), cancel)
		serverURL, err = devserver.ServeOn(serveContext, sandbox, plan.serve, serverURL, plan.variables...)
		readinessTimer.Stop()
	}
	if err == nil {
		host.app, err = url.Parse(serverURL)
	}
	if err != nil {
		return host, &startError{"app-did-not-start", err}
	}
	if host.browser, err = sandbox.StartBrowser(ctx, e.lab.getBrowserOptions(serverURL)); err != nil {
		return host, &startError{"browser-did-not-start", err}
	}
	return host, nil
}
