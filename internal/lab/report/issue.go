package report

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/pkg/security"
)

// Issue is one distinct finding, which several lanes can share.
type Issue struct {
	// Fingerprint is the same in every run that has the finding.
	Fingerprint string
	Title, Body string
	LaneIDs     []string
}

// ListIssues returns the distinct findings of a run. An interrupted lane has none.
func ListIssues(run bundle.Run) []Issue {
	var issues []Issue
	for _, lane := range run.Lanes {
		if lane.Reason == "" || lane.Status == bundle.Interrupted {
			continue
		}
		location := listLocation(lane)
		// Fingerprints are stored in issues, so their inputs must never change.
		fingerprint := bundle.ComputeDigest(fmt.Appendf(nil, "%q", append([]string{run.Lab, lane.Reason}, location...)))[:16]
		if i := slices.IndexFunc(issues, func(issue Issue) bool { return issue.Fingerprint == fingerprint }); i >= 0 {
			issues[i].LaneIDs = append(issues[i].LaneIDs, lane.ID)
			continue
		}
		title := "Persona lab " + formatTitlePart(run, run.Lab) + ": " + formatTitlePart(run, lane.Reason)
		for i, part := range location {
			title += []string{" in ", ", "}[i] + formatTitlePart(run, part)
		}
		issues = append(issues, Issue{fingerprint, title, hideHost(run, formatFailure(lane)+formatReproduction(run)), []string{lane.ID}})
	}
	return issues
}

// listLocation returns what distinguishes findings with the same reason. Messages
// are excluded, because they contain ports, durations and model output.
func listLocation(lane bundle.Lane) []string {
	switch lane.Reason {
	case "app-did-not-start", "browser-did-not-start", "sandbox-did-not-start", "sandbox-timed-out", "model-error":
		return nil
	case "gave-up", "goal-not-observed", "cap-reached":
		return []string{lane.Title, lane.Persona}
	case "step-failed":
		if i := slices.IndexFunc(lane.Steps, func(step bundle.Step) bool { return step.Status == bundle.Failed }); i >= 0 {
			return []string{lane.Title, lane.Steps[i].Label}
		}
	}
	return []string{lane.Title}
}

// formatTitlePart truncates text, because GitHub limits a title to 256 characters.
func formatTitlePart(run bundle.Run, text string) string {
	const maxLength = 50
	if runes := []rune(strings.ReplaceAll(hideHost(run, text), "`", "'")); len(runes) > maxLength {
		text = string(runes[:maxLength-1]) + "…"
	} else {
		text = string(runes)
	}
	return FormatCodeSpan(text)
}

func formatFailure(lane bundle.Lane) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n## Failure\n\n%s\n\n## Steps\n\nLane %s:\n\n", FormatCodeSpan(lane.Message), FormatCodeSpan(lane.ID))
	for i, step := range lane.Steps {
		fmt.Fprintf(&text, "%d. %s: %s\n", i+1, FormatCodeSpan(step.Label), step.Status)
		for _, check := range step.Checks {
			fmt.Fprintf(&text, "     - expected %s: %s\n", FormatCodeSpan(check.Kind+" "+check.Expected), map[bool]string{true: "met", false: "not met"}[check.OK])
		}
	}
	return text.String()
}

func formatReproduction(run bundle.Run) string {
	return fmt.Sprintf("\n## To reproduce\n\nRun the lab %s with `wizard lab run`. This was run %s, and its personas are synthetic.\n", FormatCodeSpan(run.Lab), FormatCodeSpan(run.ID))
}

// hideHost replaces the app's host in text, unless it is loopback.
func hideHost(run bundle.Run, text string) string {
	if target, err := url.Parse(run.Target); err == nil && target.Host != "" && !security.IsLoopback(target) {
		return strings.ReplaceAll(text, target.Hostname(), "[app]")
	}
	return text
}
