package lab

import (
	"context"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/repo/project"
)

func TestPanicIsRecordedAsLaneError(t *testing.T) {
	var lane bundle.Lane
	if recoverLanePanic(&lane, func() { panic("boom") }); lane.Status != bundle.Errored || !strings.Contains(lane.Message, "boom") {
		t.Errorf("expected a lane error with the panic value, got %+v", lane)
	}
}

func TestCancellationKeepsOnlyAFailure(t *testing.T) {
	for _, c := range []struct {
		cause          error
		status         bundle.Status
		expectedReason string
	}{
		{context.Canceled, bundle.Failed, "original"}, {context.DeadlineExceeded, bundle.Failed, "original"},
		{context.Canceled, bundle.Passed, "interrupted"}, {context.DeadlineExceeded, bundle.Errored, "timed-out"}, {errSandboxTimeout, bundle.Running, "sandbox-timed-out"},
	} {
		repo, _ := project.Open(t.TempDir())
		opened, _ := Open(repo, Options{})
		opened.Lab.Execution.E2B = &manifest.E2B{MaxMinutes: 1}
		run, err := opened.Start()
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancelCause(t.Context())
		run.superviseLane(ctx, opened.Lanes[0], func(_ context.Context, _ manifest.Lane, lane *bundle.Lane) {
			lane.SetOutcome(c.status, "original", "")
			lane.Steps[0].Status = bundle.Running
			cancel(c.cause)
		})
		stored, _ := run.ReadRun()
		run.Close()
		if lane := stored.Lanes[0]; lane.Reason != c.expectedReason || lane.Steps[0].Status != bundle.Interrupted || lane.Steps[1].Status != bundle.Skipped {
			t.Errorf("%s after %v: expected the reason %s, got %+v", c.status, c.cause, c.expectedReason, lane)
		}
	}
}
