package smoke_test

import (
	"slices"
	"testing"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/lab/smoke"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestFailedStepSkipsToRemoval(t *testing.T) {
	dir := fixture.Project{}.With("notes.txt", "no app").WriteTempDir(t)
	fixture.CommitAll(t, dir)
	lane := bundle.Lane{Status: bundle.Running, Steps: smoke.ListSteps()}
	smoke.RunLane(t.Context(), dir, manifest.Repo{URL: "."}, &lane, func() {})
	var statuses []bundle.Status
	for _, step := range lane.Steps {
		statuses = append(statuses, step.Status)
	}
	if expected := []bundle.Status{bundle.Passed, bundle.Failed, "", "", bundle.Passed}; lane.Reason != "detect-failed" || !slices.Equal(statuses, expected) {
		t.Errorf("reason %q and statuses %q, expected detect-failed and %q", lane.Reason, statuses, expected)
	}
}
