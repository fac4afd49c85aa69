// Package tracefixture opens and traces fixture apps. It is apart from package fixture, which the tests of the tracer's dependencies import.
package tracefixture

import (
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

// OpenRepo opens the repository that contains dir.
func OpenRepo(t testing.TB, dir string) *project.Repo {
	t.Helper()
	repo, err := project.Open(dir)
	fixture.RequireNoError(t, err)
	return repo
}

// SelectApp returns the only app in dir.
func SelectApp(t testing.TB, dir string) (*project.Repo, *framework.App) {
	t.Helper()
	repo := OpenRepo(t, dir)
	app, err := framework.Select(repo, framework.Selector{})
	fixture.RequireNoError(t, err)
	return repo, app
}

// AnalyzeApp writes a project to a temporary directory, and traces its only app.
func AnalyzeApp(t testing.TB, files fixture.Project) *trace.Trace {
	t.Helper()
	return trace.AnalyzeApp(SelectApp(t, files.WriteTempDir(t)))
}
