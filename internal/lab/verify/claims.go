package verify

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/lab/report"
)

func (v *verifier) checkRun(directoryName string) {
	run := v.run
	switch {
	case run.ID != directoryName:
		v.addViolation("schema", bundle.RunFile, "its id differs from the directory name")
	case run.Lab == "" || run.StartedAt.IsZero() || len(run.Lanes) == 0:
		v.addViolation("schema", bundle.RunFile, "lab, startedAt or lanes is missing")
	case !slices.Contains([]manifest.Kind{manifest.Scripted, manifest.ModelDriven, manifest.Smoke}, run.Kind):
		v.addViolation("schema", bundle.RunFile, "its kind is unknown")
	case !slices.Contains([]string{"raw", "blurred", "none"}, run.Screenshots):
		v.addViolation("redaction", bundle.RunFile, "screenshots is not raw, blurred or none")
	case run.FinishedAt.IsZero() || run.ComputeVerdict() == bundle.Unfinished:
		v.addViolation("unfinished", bundle.RunFile, "the run is in progress, or was killed")
	case run.Verdict != run.ComputeVerdict():
		v.addViolation("contradiction", bundle.RunFile, "its verdict is %q, and its lanes support %q", run.Verdict, run.ComputeVerdict())
	}
	if cost := run.Cost; cost != nil && (cost.Price.AsOf == "" || math.Abs(cost.USD-run.ComputeCost(cost.Price)) > 1e-9) {
		v.addViolation("contradiction", bundle.RunFile, "its cost differs from its token counts at the stored price, or the price has no date")
	}
	for i, lane := range run.Lanes {
		known := []bundle.Status{bundle.Queued, bundle.Running, bundle.Passed, bundle.Failed, bundle.Errored, bundle.Interrupted, bundle.Simulated, bundle.Skipped}
		if lane.ID == "" || v.findLaneIndex(lane.ID) < i || !slices.Contains(known, lane.Status) ||
			slices.ContainsFunc(lane.Steps, func(step bundle.Step) bool { return !slices.Contains(known, step.Status) }) {
			v.addViolation("schema", bundle.RunFile, "lane %d has a missing or duplicate id, or has an unknown status", i+1)
		} else if problem := findUnsupportedClaim(run, lane); problem != "" {
			v.addViolation("contradiction", bundle.RunFile, "the lane %s %s", lane.ID, problem)
		}
	}
}

func (v *verifier) findLaneIndex(id string) int {
	return slices.IndexFunc(v.run.Lanes, func(lane bundle.Lane) bool { return lane.ID == id })
}

// findUnsupportedClaim describes the first claim of a lane that its evidence does not support, or returns "".
func findUnsupportedClaim(run bundle.Run, lane bundle.Lane) string {
	if run.Synthetic != (lane.Status == bundle.Simulated) {
		return "and the run disagree on whether this was a dry run"
	}
	for _, step := range lane.Steps {
		ran := !slices.Contains([]bundle.Status{bundle.Queued, bundle.Skipped, bundle.Simulated}, step.Status)
		switch {
		case ran && run.Synthetic || !ran && (step.Screenshot != "" || len(step.SDKEvents)+len(step.Checks) > 0):
			return "has evidence of a step that never ran"
		case step.Status == bundle.Passed && !bundle.AreAllMet(step.Checks):
			return "passes a step whose expectation was not met"
		}
		for _, check := range step.Checks {
			if check.Kind == "sdkEvent" && check.OK && !slices.ContainsFunc(lane.ListSDKEvents(), func(event bundle.SDKEvent) bool { return event.Name == check.Expected }) {
				return "claims an SDK event that it does not list"
			}
		}
	}
	if lane.Status != bundle.Passed {
		return ""
	}
	if len(lane.Steps) == 0 || len(lane.Privacy.Leaks) > 0 {
		return "passed with no step, or although a private value was sent"
	}
	last := lane.Steps[len(lane.Steps)-1]
	switch {
	case run.Kind == manifest.ModelDriven && (lane.Usage.Turns == 0 || last.Action != bundle.SuccessAction || last.Status != bundle.Passed || len(last.Checks) == 0):
		return "passed with no turn, or with no success rule observed"
	case run.Kind != manifest.ModelDriven && slices.ContainsFunc(lane.Steps, func(step bundle.Step) bool { return step.Status != bundle.Passed }):
		return "passed although a step did not"
	case run.Kind == manifest.Smoke && last.Action != "remove":
		return "passed without removing its clone"
	}
	return ""
}

// checkReview compares facts and not wording, so that older bundles stay valid.
func (v *verifier) checkReview() {
	var stored report.Review
	if !v.decode(bundle.ReviewFile, v.files[bundle.ReviewFile], &stored) {
		return
	}
	expected := report.Summarize(v.run)
	if stored.Run != expected.Run || stored.Verdict != expected.Verdict || !maps.Equal(stored.Lanes, expected.Lanes) || !slices.Equal(stored.Findings, expected.Findings) {
		v.addViolation("contradiction", bundle.ReviewFile, "it disagrees with %s", bundle.RunFile)
	}
	if text := string(v.files[bundle.ReviewTextFile]); !strings.Contains(text, stored.Summary) || !strings.Contains(text, stored.Run+": "+string(stored.Verdict)) {
		v.addViolation("contradiction", bundle.ReviewTextFile, "it disagrees with %s", bundle.ReviewFile)
	}
}

// checkEvents replays the event log, whose final statuses must equal those in run.json.
func (v *verifier) checkEvents() {
	logged, expected := map[string]string{}, map[string]string{"": string(v.run.Verdict)}
	for line := range bytes.Lines(v.files[bundle.EventsFile]) {
		var event bundle.Event
		if !v.decode(bundle.EventsFile, line, &event) {
			return
		}
		if event.Type != "step" {
			logged[event.Lane] = event.Status
		}
	}
	for _, lane := range v.run.Lanes {
		expected[lane.ID] = string(lane.Status)
	}
	if !maps.Equal(logged, expected) {
		v.addViolation("contradiction", bundle.EventsFile, "its final statuses differ from those in %s", bundle.RunFile)
	}
}
