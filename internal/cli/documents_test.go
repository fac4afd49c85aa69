package cli

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/internal/sourcemaps"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// The keys are public. A new key is compatible; removing or renaming one is not.
func TestDocumentKeysMatchTheGoldenFile(t *testing.T) {
	actual, err := json.MarshalIndent(map[string]any{
		"error":                   errorDocument{Findings: []finding.Finding{}, Cause: "environment"},
		"detect":                  detectDocument{Apps: []framework.Summary{{}}, Reason: "reason"},
		"doctor":                  doctorDocument{Checks: []diagnostic.Check{{Fix: "fix"}}},
		"mcp add, mcp remove":     mcpHostDocument{},
		"upload-sourcemaps":       sourceMapsDocument{Maps: []sourcemaps.Result{{}}},
		"lab list":                labListDocument{},
		"lab preflight":           labPreflightDocument{Checks: []preflightCheck{{Fix: "fix"}}},
		"lab init":                labInitPreviewDocument{},
		"lab init --yes":          labInitDocument{},
		"lab run":                 labRunDocument{},
		"lab verify":              labVerifyDocument{},
		"lab feedback --repo a/b": labFeedbackDocument{URL: "url"},
	}, "", "  ")
	fixture.RequireNoError(t, err)
	if diff := cmp.Diff(fixture.Read(fixture.GetRoot(), "testdata/documents.json"), string(actual)+"\n"); diff != "" {
		t.Errorf("update testdata/documents.json if this is intended:\n%s", diff)
	}
}
