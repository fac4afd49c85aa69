package recipe_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/rules"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func TestMain(m *testing.M) {
	stateDirectory, err := os.MkdirTemp("", "wizard-state-")
	if err == nil {
		err = errors.Join(os.Setenv("XDG_STATE_HOME", stateDirectory), os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull))
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(stateDirectory)
	m.Run()
}

const (
	importSDK = "import { HumanBehaviorTracker } from 'humanbehavior-js';\n"
	initCall  = "HumanBehaviorTracker.init(import.meta.env.VITE_HUMANBEHAVIOR_API_KEY, { ingestionUrl: import.meta.env.VITE_HUMANBEHAVIOR_INGESTION_URL });\n"
)

var assertContains, assertNotContains = fixture.AssertContains, fixture.AssertNotContains

// newViteApp returns a Vite app with the dependency, the env values and the given entry file.
func newViteApp(entry string) fixture.Project {
	return fixture.LoadApp("vite-react").Replace("package.json", `"dependencies": {`, `"dependencies": {"humanbehavior-js": "^0.5.70",`).
		With("src/main.tsx", entry, ".env.local", "VITE_HUMANBEHAVIOR_API_KEY="+fixture.Key+"\nVITE_HUMANBEHAVIOR_INGESTION_URL="+fixture.URL+"\n")
}

// option changes the default settings, which are the fixture's key and URL with --skip-deps.
type option = func(*config.Settings)

func useDefaultURL(settings *config.Settings) { settings.IsURLExplicit = false }

func useLocalKey(settings *config.Settings) {
	*settings, _ = config.NewSettings("", "", true)
	settings.SkipDeps = true
}

func newSettings(options ...option) config.Settings {
	settings := config.Settings{Key: fixture.Key, URL: fixture.URL, IsURLExplicit: true, SkipDeps: true}
	for _, apply := range options {
		apply(&settings)
	}
	return settings
}

func openRepo(t *testing.T, dir string) *project.Repo {
	t.Helper()
	repo, err := project.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func selectApp(t *testing.T, dir string) (*project.Repo, *framework.App) {
	t.Helper()
	repo := openRepo(t, dir)
	app, err := framework.Select(repo, framework.Selector{})
	if err != nil {
		t.Fatal(err)
	}
	return repo, app
}

// statusError is the status of a run that returned an error.
const statusError finding.Status = "error"

// runResult is the result of an operation, and all the text that a user would see of it.
type runResult struct {
	install.Result
	t    *testing.T
	text string
}

func newRunResult(t *testing.T, result install.Result, err error) runResult {
	t.Helper()
	if err != nil {
		return runResult{Status: statusError, t: t, text: err.Error()}
	}
	text := result.Diff + strings.Join(slices.Concat(result.Notes, result.NextSteps), "\n") + "\n" + result.FormatVerdict() + "\n"
	for _, found := range result.Findings {
		text += found.FormatText()
	}
	assertNotContains(t, text, fixture.Key)
	return runResult{result, t, text}
}

// runInstall builds a plan and applies it.
func runInstall(t *testing.T, dir string, options ...option) runResult {
	t.Helper()
	repo := openRepo(t, dir)
	app, err := framework.Select(repo, framework.Selector{})
	if err != nil {
		return newRunResult(t, install.Result{}, err)
	}
	plan, err := recipe.BuildPlan(t.Context(), repo, app, newSettings(options...))
	if unsupported, ok := errors.AsType[*recipe.UnsupportedError](err); ok {
		return newRunResult(t, install.NewManualStepsResult(repo, app, unsupported), nil)
	} else if err != nil {
		return newRunResult(t, install.Result{}, err)
	}
	outcome, err := install.Execute(t.Context(), install.Job{Repo: repo, App: app, Plan: plan}, install.Options{})
	outcome.Diff = plan.FormatDiff()
	return newRunResult(t, outcome.Result, err)
}

func runCheck(t *testing.T, dir string) runResult {
	t.Helper()
	repo, app := selectApp(t, dir)
	return newRunResult(t, install.Result{Report: rules.Check(repo, app, rules.Options{})}, nil)
}

func runUndo(t *testing.T, dir string) install.UndoResult {
	t.Helper()
	result, err := install.Undo(openRepo(t, dir), false, func(install.UndoResult) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (r runResult) expectStatus(status finding.Status, texts ...string) runResult {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("the status is %s, expected %s\n%s", r.Status, status, r.text)
	}
	assertContains(r.t, r.text, texts...)
	return r
}

func (r runResult) expectSuccess(texts ...string) runResult {
	r.t.Helper()
	return r.expectStatus(finding.Success, texts...)
}

func (r runResult) expectFailure(texts ...string) runResult {
	r.t.Helper()
	return r.expectStatus(finding.Failed, texts...)
}

func (r runResult) expectNoChanges(texts ...string) {
	r.t.Helper()
	if len(r.Changed) > 0 {
		r.t.Errorf("changed %v, expected no changes\n%s", r.Changed, r.text)
	}
	r.expectSuccess(texts...)
}
