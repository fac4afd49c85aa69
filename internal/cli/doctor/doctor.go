// Package doctor reports which prerequisites are met, and how to fix the others. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/example/hbwizard/internal/agent/claude"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/client/dashboard"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/internal/mcphost"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/verify/browser"
)

// Options select the project and the tools to check.
type Options struct {
	Repo       *project.Repo
	App        string
	ClaudePath string
	Env        config.Environment
	Dashboard  *dashboard.Client
}

type checker struct {
	Options
	ctx         context.Context
	apps        []*framework.App
	findAppsErr error
}

// Run runs every check concurrently.
func Run(ctx context.Context, options Options) []diagnostic.Check {
	e := &checker{Options: options, ctx: ctx}
	e.apps, e.findAppsErr = framework.Find(e.Repo, framework.Selector{Root: e.App})
	parts := []func() []diagnostic.Check{e.checkApp, e.checkNode, e.checkGit, e.checkBrowser, e.checkClaude, e.checkHosts, e.checkDashboard, e.checkLabs}
	results := make([][]diagnostic.Check, len(parts))
	var group sync.WaitGroup
	for i, part := range parts {
		group.Go(func() { results[i] = part() })
	}
	group.Wait()
	return slices.Concat(results...)
}

func newChecks(name string, status diagnostic.Status, detail, fix string) []diagnostic.Check {
	return []diagnostic.Check{{Name: name, Status: status, Detail: detail, Fix: fix}}
}

func (e *checker) checkApp() []diagnostic.Check {
	if unsupported, ok := e.findAppsErr.(*framework.UnsupportedError); ok { //nolint:errorlint // Find returns no other kind
		return newChecks("app", diagnostic.Problem, unsupported.Problem, unsupported.Fix)
	}
	app := e.apps[0]
	checks := newChecks("app", diagnostic.OK, strings.TrimSuffix(app.FormatTitle()+" in "+e.Repo.DisplayPath(app.Dir), " in ."), "")
	switch reason := app.UnsupportedReason + app.InitStrategy.UnsupportedReason; {
	case reason != "":
		checks = newChecks("app", diagnostic.Problem, e.Repo.DisplayPath(app.Dir)+": "+reason, "run `wizard --dry-run` for the manual steps")
	case len(e.apps) > 1:
		checks = newChecks("app", diagnostic.Note, "there are several ("+strings.Join(framework.ListRoots(e.Repo, e.apps), ", ")+"), and the first is examined", "select one with --app")
	}
	manager := e.Repo.DetectManager(app.Package.Dir, "")
	checks = append(checks, diagnostic.NewCheck("package manager", manager.Name+" ("+manager.Reason+")", manager.CheckAvailable(), diagnostic.Problem))
	if app.UnsupportedReason != "" {
		return checks
	}
	return append(checks, e.checkEnv(app)...)
}

func (e *checker) checkEnv(app *framework.App) []diagnostic.Check {
	t := trace.AnalyzeApp(e.Repo, app)
	initCalls := t.ListActiveInitCalls()
	if len(initCalls) == 0 {
		return append(newChecks("env names", diagnostic.Note, "the app does not initialize the SDK yet", "run `wizard`"), newChecks("ignore rules", diagnostic.Note, "there is no key file yet", "`wizard` adds the rule")...)
	}
	reads := t.ResolveOrigins(initCalls[0].GetArgument(initCalls[0].Key)).Reads
	if len(reads) == 0 {
		return append(newChecks("env names", diagnostic.OK, "the key is not read from a variable", ""), newChecks("ignore rules", diagnostic.OK, "there is no key file", "")...)
	}
	var files []string
	for _, mode := range app.Env.ListModes() {
		if definition := app.Env.Lookup(e.Repo.Tree, mode, reads[0].Variable); definition.Value != "" && reads[0].NotExposedReason == "" {
			files = append(files, definition.File)
		}
	}
	if len(files) == 0 {
		return append(newChecks("env names", diagnostic.Problem, reads[0].Name+" does not reach the browser", "run `wizard check`"), newChecks("ignore rules", diagnostic.Note, "there is no key file", "")...)
	}
	checks := newChecks("env names", diagnostic.OK, reads[0].Name+" is set in "+e.Repo.DisplayPath(files[0]), "")
	statuses := git.GetPathStatuses(e.ctx, e.Repo.Tree, files...)
	for _, file := range files {
		if name := e.Repo.DisplayPath(file); statuses[file].Tracked || !statuses[file].Ignored {
			return append(checks, newChecks("ignore rules", diagnostic.Problem, "git would commit "+name+", which contains the key", "add it to .gitignore, and `git rm --cached` it if it is tracked")...)
		}
	}
	return append(checks, newChecks("ignore rules", diagnostic.OK, "git ignores the key's file", "")...)
}

func (e *checker) checkNode() []diagnostic.Check {
	version, err := process.NewCommand(e.ctx, e.Repo.Dir, "node", "--version").Output()
	if _, noBun := exec.LookPath("bun"); err != nil && noBun == nil {
		return newChecks("Node", diagnostic.Note, "not found, but bun is", "install Node.js if the app's tools need it")
	} else if err != nil {
		return newChecks("Node", diagnostic.Problem, "not found", "install Node.js")
	}
	return newChecks("Node", diagnostic.OK, strings.TrimSpace(string(version)), "")
}

func (e *checker) checkGit() []diagnostic.Check {
	switch changed, err := git.CountChangedFiles(e.ctx, e.Repo.Tree); {
	case err != nil:
		return newChecks("git", diagnostic.Note, "this is not a git checkout that can be read", "nothing is needed: `wizard undo` works without git")
	case changed > 0:
		return newChecks("git", diagnostic.Note, fmt.Sprintf("uncommitted changes: %d", changed), "commit them, so that the install is a diff of its own")
	}
	return newChecks("git", diagnostic.OK, "no uncommitted changes", "")
}

func (e *checker) checkBrowser() []diagnostic.Check {
	path, err := browser.FindExecutable(e.Env.BrowserPath)
	return []diagnostic.Check{diagnostic.NewCheck("browser", path, err, diagnostic.Note)}
}

func (e *checker) checkClaude() []diagnostic.Check {
	path, err := claude.Find(e.ClaudePath)
	version := ""
	if err == nil {
		version, err = claude.GetVersion(e.ctx, path)
	}
	return []diagnostic.Check{diagnostic.NewCheck("Claude Code", version+" at "+path, err, diagnostic.Note)}
}

func (e *checker) checkHosts() []diagnostic.Check {
	var registered []string
	for _, host := range mcphost.ListHosts() {
		if found, err := host.ListRegistrations(e.Repo); err == nil && len(found) > 0 {
			registered = append(registered, host.Title)
		}
	}
	if len(registered) == 0 {
		return newChecks("MCP server", diagnostic.Note, "not registered with any host", "run `wizard mcp add --client "+strings.Join(mcphost.ListIDs(), "|")+"`")
	}
	return newChecks("MCP server", diagnostic.OK, "registered with "+strings.Join(registered, ", "), "")
}

func (e *checker) checkDashboard() []diagnostic.Check {
	return []diagnostic.Check{diagnostic.NewCheck("dashboard", e.Dashboard.URL+" answers", e.Dashboard.CheckHealth(e.ctx), diagnostic.Note)}
}
