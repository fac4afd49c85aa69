// Package evidence records the steps of a journey in a lane of a run bundle.
package evidence

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/verify/journey"
)

// Recorder is a journey whose steps are stored in Lane.
type Recorder struct {
	*journey.Session
	Lane   *bundle.Lane
	Writer *bundle.Writer

	stepCount          int // recorded so far
	listedRequestCount int // SDK requests that a step already lists
}

// RecordSteps runs scripted steps, and fails the lane at the first that does not pass.
func (r *Recorder) RecordSteps(ctx context.Context, steps []journey.Step) bool {
	for _, step := range steps {
		if recorded := r.RecordAction(ctx, journey.Action{Step: step}); recorded.Status == bundle.Interrupted {
			r.Lane.SetOutcome(bundle.Interrupted, "interrupted", "The run was interrupted.")
			return false
		} else if recorded.Status != bundle.Passed {
			r.Lane.SetOutcome(bundle.Failed, "step-failed", fmt.Sprintf("Step %d, %s: %s", r.stepCount, recorded.Label, recorded.Message))
			return false
		}
	}
	return true
}

// RecordAction runs one action. The lane shows the step as running until it ends.
func (r *Recorder) RecordAction(ctx context.Context, action journey.Action) bundle.Step {
	step := bundle.Step{Label: action.GetTitle(), Action: action.Action, Remark: action.Remark, Status: bundle.Running}
	r.setCurrentStep(step)
	r.saveLane()
	result := r.RunAction(ctx, action)
	step.Status, step.Checks, step.Millis = bundle.Passed, convertChecks(result.Checks), result.Duration.Milliseconds()
	if point := result.ClickPoint; point != nil {
		step.Pointer = &bundle.Pointer{X: point.X / point.Width, Y: point.Y / point.Height}
	}
	switch {
	case result.Err != nil && (ctx.Err() != nil || errors.Is(result.Err, context.Canceled)): // the page can be cancelled before ctx
		step.Status, step.Checks = bundle.Interrupted, nil
	case result.Err != nil:
		step.Status, step.Message = bundle.Failed, result.Err.Error()
	}
	r.endStep(step)
	return step
}

// RecordSuccess records a final step and returns true if one of rules is met. With waits set, it retries until a timeout.
func (r *Recorder) RecordSuccess(ctx context.Context, rules []journey.Expect, waits bool) bool {
	checks := r.FindMetRule(ctx, rules, waits)
	if checks != nil {
		r.endStep(bundle.Step{Label: "The success rule is met", Action: bundle.SuccessAction, Status: bundle.Passed, Checks: convertChecks(checks)})
	}
	return checks != nil
}

// RecordPrivacy waits for the SDK's remaining events, and fails the lane if it sent a private value.
func (r *Recorder) RecordPrivacy(ctx context.Context) {
	const maxQuotedLeakCount = 3
	values, privacy := r.ListPrivateValues(), &r.Lane.Privacy
	privacy.Typed, privacy.Checked = len(values), r.DrainSDK(ctx)
	if privacy.Leaks = journey.DescribeLeaks(r.Page.GetObservations().SDKRequests, values); len(privacy.Leaks) > 0 {
		r.Lane.SetOutcome(bundle.Failed, "private-value-captured",
			strings.Join(privacy.Leaks[:min(len(privacy.Leaks), maxQuotedLeakCount)], " ")+" Mask the field, or keep its value out of events, logs and URLs.")
	}
	r.saveLane()
}

func convertChecks(checks []journey.Check) []bundle.Check {
	var converted []bundle.Check
	for _, check := range checks {
		converted = append(converted, bundle.Check{Kind: check.Kind, Expected: check.Expected, OK: check.IsMet})
	}
	return converted
}

// setCurrentStep replaces the planned step, or appends one that a model chose.
func (r *Recorder) setCurrentStep(step bundle.Step) {
	r.Lane.Steps = slices.Replace(r.Lane.Steps, r.stepCount, min(r.stepCount+1, len(r.Lane.Steps)), step)
}

// endStep stores step with the page's current URL and screenshot.
func (r *Recorder) endStep(step bundle.Step) {
	if step.Status == bundle.Failed { // a screenshot of an unresponsive page takes seconds
		r.setCurrentStep(step)
		r.saveLane()
	}
	screenshot, _ := r.Page.CaptureScreenshot() // a crashed page has none
	step.URL, step.Screenshot = journey.RedactURL(r.Page.GetObservations().URL), r.Writer.SaveScreenshot(r.Lane.ID, r.stepCount+1, screenshot)
	r.setCurrentStep(step)
	r.stepCount++
	r.saveLane()
}

// saveLane lists the SDK's new requests under the last completed step, and writes the lane.
func (r *Recorder) saveLane() {
	observed := r.Page.GetObservations()
	for ; r.stepCount > 0 && r.listedRequestCount < len(observed.SDKRequests); r.listedRequestCount++ {
		request, step := observed.SDKRequests[r.listedRequestCount], &r.Lane.Steps[r.stepCount-1]
		for _, name := range request.EventNames {
			step.SDKEvents = append(step.SDKEvents, bundle.SDKEvent{Name: name, Bytes: len(request.Body)})
		}
	}
	r.Lane.PageErrors = slices.Compact(slices.Sorted(slices.Values(slices.Concat(observed.Errors, observed.HydrationErrors))))
	r.Writer.UpdateLane(*r.Lane)
}
