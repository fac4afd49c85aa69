package install_test

import (
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

var testSettings = config.Settings{Key: fixture.Key, URL: fixture.URL, SkipDeps: true}

func openRepo(t *testing.T, dir string) *project.Repo {
	t.Helper()
	repo, err := project.Open(dir)
	fixture.RequireNoError(t, err)
	return repo
}

func planJob(t *testing.T, dir string, settings config.Settings) install.Job {
	t.Helper()
	repo := openRepo(t, dir)
	app, err := framework.Select(repo, framework.Selector{})
	fixture.RequireNoError(t, err)
	plan, err := recipe.BuildPlan(t.Context(), repo, app, settings)
	fixture.RequireNoError(t, err)
	return install.Job{Repo: repo, App: app, Plan: plan}
}

// planJobWithPackageManager plans an install that runs the package manager on PATH.
func planJobWithPackageManager(t *testing.T, dir string) install.Job {
	t.Helper()
	settings := testSettings
	settings.SkipDeps = false
	return planJob(t, dir, settings)
}

func executeJob(t *testing.T, job install.Job) install.Outcome {
	t.Helper()
	outcome, err := install.Execute(t.Context(), job, install.Options{})
	fixture.RequireNoError(t, err)
	return outcome
}

func undoLastRun(t *testing.T, dir string, force bool) (install.UndoResult, error) {
	t.Helper()
	return install.Undo(openRepo(t, dir), force, func(install.UndoResult) error { return nil })
}

func requireUndo(t *testing.T, dir string) install.UndoResult {
	t.Helper()
	result, err := undoLastRun(t, dir, false)
	fixture.RequireNoError(t, err)
	return result
}
