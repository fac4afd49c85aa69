package recipe_test

import (
	"path"
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func TestOnlyARemoteOriginIsAddedToAPolicy(t *testing.T) {
	for ingestionURL, expectedStatus := range map[string]finding.Status{fixture.URL: finding.NeedsAttention, "https://ingest.example.test": finding.Success} {
		repo, err := project.Open(fixture.LoadApp("vite-react").With("public/_headers", "/*\n  Content-Security-Policy: default-src 'self'\n").WriteTempDir(t))
		if err != nil {
			t.Fatal(err)
		}
		app, err := framework.Select(repo, framework.Selector{})
		if err != nil {
			t.Fatal(err)
		}
		plan, err := recipe.BuildPlan(t.Context(), repo, app, config.Settings{Key: fixture.Key, URL: ingestionURL, SkipDeps: true})
		if err != nil {
			t.Fatal(err)
		}
		isEdited := false
		for _, change := range plan.Changes {
			isEdited = isEdited || path.Base(change.Path) == "_headers"
		}
		if plan.Expected.Status != expectedStatus || isEdited != (expectedStatus == finding.Success) {
			t.Errorf("%s: status %s, edited %v; expected status %s", ingestionURL, plan.Expected.Status, isEdited, expectedStatus)
		}
		for _, warning := range plan.Expected.ErrorsAndWarnings() {
			fixture.AssertContains(t, warning.FormatText(), "csp-blocks-ingest", "public/_headers:2", "Add the directive: connect-src 'self' "+fixture.URL)
		}
	}
}
