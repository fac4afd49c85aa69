// Package report formats a run's evidence as a review and as issue text.
package report

import (
	"fmt"
	"strings"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/manifest"
)

// Review is review.json.
type Review struct {
	Version  int                   `json:"version"`
	Run      string                `json:"run"`
	Verdict  bundle.Verdict        `json:"verdict"`
	Summary  string                `json:"summary"`
	Lanes    map[bundle.Status]int `json:"lanes"`
	Findings []Finding             `json:"findings"`
	Gaps     []string              `json:"gaps"` // what the run does not show
}

// Finding is a lane that did not pass.
type Finding struct {
	Lane    string `json:"lane"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Summarize returns the review of a run, derived only from its evidence.
func Summarize(run bundle.Run) Review {
	review := Review{Version: bundle.Version, Run: run.ID, Verdict: run.Verdict, Summary: formatSummary(run), Lanes: map[bundle.Status]int{}, Findings: []Finding{}, Gaps: listGaps(run)}
	for _, lane := range run.Lanes {
		if review.Lanes[lane.Status]++; lane.Reason != "" {
			review.Findings = append(review.Findings, Finding{lane.ID, lane.Reason, lane.Message})
		}
	}
	return review
}

// FormatCount returns a number with its noun, in the singular or plural.
func FormatCount(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprint(number, " ", noun)
}

func formatSummary(run bundle.Run) string {
	if run.Synthetic {
		return "Synthetic dry run: " + FormatCount(len(run.Lanes), "lane") + " planned, and nothing was run."
	}
	text := fmt.Sprintf("%d of %s passed.", run.CountLanes(bundle.Passed), FormatCount(len(run.Lanes), "lane"))
	var eventCount, checkedCount, leakingLaneCount, turnCount int
	for _, lane := range run.Lanes {
		eventCount, turnCount = eventCount+len(lane.ListSDKEvents()), turnCount+lane.Usage.Turns
		if len(lane.Privacy.Leaks) > 0 {
			leakingLaneCount++
		} else if lane.Privacy.Checked {
			checkedCount += lane.Privacy.Typed
		}
	}
	if run.Kind != manifest.Smoke {
		text += " The SDK sent " + FormatCount(eventCount, "event") + "."
	}
	if leakingLaneCount > 0 {
		text += " It sent a private value in " + FormatCount(leakingLaneCount, "lane") + "."
	} else if checkedCount > 0 {
		text += " " + FormatCount(checkedCount, "private value") + " stayed private."
	}
	if turnCount > 0 {
		text += " The model took " + FormatCount(turnCount, "turn") + "."
	}
	if run.Cost != nil {
		text += fmt.Sprintf(" They cost $%.4f at the lab's price of %s.", run.Cost.USD, run.Cost.Price.AsOf)
	}
	return text
}

func listGaps(run bundle.Run) []string {
	if run.Synthetic {
		return []string{"Nothing here is evidence about an app."}
	}
	var typedCount, uncheckedLaneCount, eventlessLaneCount int
	for _, lane := range run.Lanes {
		if typedCount += lane.Privacy.Typed; lane.Privacy.Typed > 0 && !lane.Privacy.Checked {
			uncheckedLaneCount++
		}
		if len(lane.ListSDKEvents()) == 0 {
			eventlessLaneCount++
		}
	}
	gaps, usesBrowser := []string{}, run.Kind != manifest.Smoke
	for _, gap := range []struct {
		applies bool
		text    string
	}{
		{run.Shard != "", "This is only shard " + run.Shard + " of the lab."},
		{!usesBrowser, "The repositories were read, never built or run."},
		{usesBrowser && eventlessLaneCount > 0, "The SDK sent nothing in " + FormatCount(eventlessLaneCount, "lane") + "."},
		{usesBrowser && eventlessLaneCount < len(run.Lanes) && !run.SDKSent, "The SDK's requests were answered in the browser, so the ingestion service was not tested."},
		{usesBrowser && typedCount == 0, "No private value was typed, so masking was not tested."},
		{uncheckedLaneCount > 0, "No recording followed the private values in " + FormatCount(uncheckedLaneCount, "lane") + ", so masking was not tested there."},
		{run.Kind == manifest.ModelDriven, "A model simulated the personas. Its remarks are not feedback from real users."},
		{run.Kind == manifest.ModelDriven && run.Cost == nil, "The cost is unknown, because model.price or the token counts are missing."},
	} {
		if gap.applies {
			gaps = append(gaps, gap.text)
		}
	}
	return gaps
}

// FormatMarkdown returns review.md, which is also the terminal output.
func (r Review) FormatMarkdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Run %s: %s\n\n%s\n", r.Run, r.Verdict, r.Summary)
	if len(r.Findings) > 0 {
		text.WriteString("\n## Findings\n\n")
	}
	for _, finding := range r.Findings {
		fmt.Fprintf(&text, "- %s, %s: %s\n", FormatCodeSpan(finding.Lane), FormatCodeSpan(finding.Reason), FormatCodeSpan(finding.Message))
	}
	return text.String() + r.formatGaps()
}

func (r Review) formatGaps() string {
	if len(r.Gaps) == 0 {
		return ""
	}
	return "\n## What this run does not show\n\n- " + strings.Join(r.Gaps, "\n- ") + "\n"
}

// FormatCodeSpan returns text on one line in a code span, where Markdown renders no link, mention or markup.
func FormatCodeSpan(text string) string {
	text, fence := strings.Join(strings.Fields(text), " "), "`"
	const maxBackticks = "````````" // GitHub's parser ignores a fence of more than 80
	for strings.Contains(text, maxBackticks+"`") {
		text = strings.ReplaceAll(text, maxBackticks+"`", maxBackticks)
	}
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}
