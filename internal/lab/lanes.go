package lab

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/lab/smoke"
	"github.com/example/hbwizard/internal/verify/journey"
)

// laneRunner executes a lane and sets its final status.
type laneRunner func(ctx context.Context, plan manifest.Lane, lane *bundle.Lane)

func (r *Run) runLanes(ctx context.Context) {
	switch {
	case r.lab.Lab.DryRun:
		r.distributeLanes(ctx, simulateLane)
	case r.lab.Kind == manifest.Smoke:
		r.distributeLanes(ctx, func(ctx context.Context, plan manifest.Lane, lane *bundle.Lane) {
			smoke.RunLane(ctx, r.lab.repo.Dir, plan.Repo, lane, func() { r.writer.UpdateLane(*lane) })
		})
	default:
		r.runBrowserLanes(ctx)
	}
}

func (r *Run) runBrowserLanes(ctx context.Context) {
	ctx, cancel := r.lab.withSandboxTimeout(ctx)
	defer cancel()
	environment := &runEnvironment{lab: r.lab, redactor: r.redactor, onWarning: func(warning string) {
		r.writer.AddWarning(warning)
		r.lab.options.Progress("Note: " + warning)
	}}
	defer environment.close()
	if failure := environment.open(ctx, r.lab.countSandboxes()); failure != nil {
		r.distributeLanes(ctx, func(_ context.Context, _ manifest.Lane, lane *bundle.Lane) {
			lane.SetOutcome(bundle.Errored, failure.reason, failure.err.Error())
		})
		return
	}
	r.writer.SetTarget(journey.RedactURL(environment.hosts[0].app.String()))
	var runners []laneRunner
	for _, host := range environment.hosts {
		runners = append(runners, func(ctx context.Context, plan manifest.Lane, lane *bundle.Lane) {
			environment.runLane(ctx, host, r.writer, plan, lane)
		})
	}
	r.distributeLanes(ctx, runners...)
}

// distributeLanes assigns lanes round-robin, so that a host that fails affects only its own. The concurrency limit is per runner.
func (r *Run) distributeLanes(ctx context.Context, runners ...laneRunner) {
	var workers sync.WaitGroup
	for runnerIndex, runLane := range runners {
		queue := make(chan manifest.Lane, len(r.lab.Lanes))
		for i := runnerIndex; i < len(r.lab.Lanes); i += len(runners) {
			queue <- r.lab.Lanes[i]
		}
		close(queue)
		for range r.lab.Lab.Execution.Concurrency {
			workers.Go(func() {
				for plan := range queue {
					r.superviseLane(ctx, plan, runLane)
				}
			})
		}
	}
	workers.Wait()
}

func simulateLane(_ context.Context, _ manifest.Lane, lane *bundle.Lane) {
	for i := range lane.Steps {
		lane.Steps[i].Status = bundle.Simulated
	}
	lane.SetOutcome(bundle.Simulated, "", "")
}

func (r *Run) superviseLane(ctx context.Context, plan manifest.Lane, runLane laneRunner) {
	lane, startTime := r.lab.newQueuedLane(plan), time.Now()
	timeout := time.Duration(r.lab.Lab.Execution.TimeoutSeconds) * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if ctx.Err() == nil || r.lab.Lab.DryRun {
		lane.Status = bundle.Running
		r.writer.UpdateLane(lane)
		recoverLanePanic(&lane, func() { runLane(ctx, plan, &lane) })
	}
	// A lane that failed before the cancellation stays failed. Any other outcome is a result of the cancellation.
	switch cause := context.Cause(ctx); {
	case cause == nil || lane.Status == bundle.Simulated || lane.Status == bundle.Failed:
	case errors.Is(cause, errSandboxTimeout):
		lane.SetOutcome(bundle.Errored, "sandbox-timed-out", fmt.Sprintf("The run did not finish within %v. Increase maxMinutes or maxSandboxes in execution.e2b.", r.lab.getSandboxTimeout()))
	case errors.Is(cause, context.DeadlineExceeded):
		lane.SetOutcome(bundle.Errored, "timed-out", fmt.Sprintf("The lane did not finish within %v. Increase execution.timeoutSeconds, or inspect its last step.", timeout))
	default:
		lane.SetOutcome(bundle.Interrupted, "interrupted", "The run was interrupted.")
	}
	lane.FinalizeSteps()
	lane.Millis = time.Since(startTime).Milliseconds()
	r.writer.UpdateLane(lane)
	r.progressMu.Lock()
	defer r.progressMu.Unlock()
	r.lab.options.Progress(fmt.Sprintf("%-11s %s", lane.Status, lane.ID))
}

// recoverLanePanic converts a panic into a lane error, so that the other lanes finish.
func recoverLanePanic(lane *bundle.Lane, runLane func()) {
	defer func() {
		if cause := recover(); cause != nil {
			lane.SetOutcome(bundle.Errored, "lane-crashed", fmt.Sprintf("The wizard failed in this lane: %v. Please report it.", cause))
		}
	}()
	runLane()
}
