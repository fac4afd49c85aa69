package demo_test

import (
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/cli/demo"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestSampleIsASupportedApp(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	dir, err := demo.Create()
	fixture.RequireNoError(t, err)
	repo, err := project.Open(dir)
	fixture.RequireNoError(t, err)
	if app, err := framework.Select(repo, framework.Selector{}); err != nil || app.UnsupportedReason != "" {
		t.Errorf("got %+v, %v", app, err)
	}
	fixture.AssertContains(t, fixture.Read(dir, ".gitignore"), "node_modules")
}
