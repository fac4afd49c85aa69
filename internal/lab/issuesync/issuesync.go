// Package issuesync maintains one GitHub issue for each distinct finding of a lab.
package issuesync

import (
	"context"
	"slices"

	"github.com/example/hbwizard/internal/client/github"
	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/report"
)

// label is added to new issues. Nothing depends on it, because GitHub drops it without push access.
const label = "persona-lab"

// Action is what a sync does to an issue.
type Action string

// The actions.
const (
	Create    Action = "create"
	Update    Action = "update"
	Reopen    Action = "reopen"
	Close     Action = "close"
	Unchanged Action = "unchanged"
	Dismissed Action = "dismissed" // closed as not planned or as a duplicate, so it stays closed
)

// Change is the action for one issue.
type Change struct {
	Action      Action `json:"action"`
	Fingerprint string `json:"fingerprint"`
	Number      int    `json:"number,omitempty"`
	URL         string `json:"url,omitempty"`
	Title       string `json:"title"`
	Body        string `json:"body,omitempty"` // the text to write; empty if the action writes nothing
}

// Plan is the changes that a run requires.
type Plan struct {
	Changes []Change

	client *github.Client
	login  string
}

// BuildPlan compares a run with the repository's issues, and writes nothing.
// Without a token it sends no request, and plans as if the repository had no issues.
func BuildPlan(ctx context.Context, client *github.Client, run bundle.Run) (plan *Plan, err error) {
	plan = &Plan{Changes: []Change{}, client: client}
	var existing []github.Issue
	if client.HasToken() {
		if plan.login, err = client.GetLogin(ctx); err != nil {
			return nil, err
		}
		if existing, err = client.ListIssues(ctx); err != nil {
			return nil, err
		}
	}
	labDigest, findings := bundle.ComputeDigest([]byte(run.Lab))[:16], report.ListIssues(run)
	hasIssue := map[string]bool{}
	for _, issue := range existing { // oldest first, so the lowest number of any duplicates is used
		if stored, ok := plan.parseOwnIssue(issue); ok && stored.Lab == labDigest && !hasIssue[stored.Fingerprint] {
			hasIssue[stored.Fingerprint] = true
			var finding report.Issue
			if i := slices.IndexFunc(findings, func(f report.Issue) bool { return f.Fingerprint == stored.Fingerprint }); i >= 0 {
				finding = findings[i]
			}
			if change := planUpdate(issue, stored, run, finding); change.Body != "" || finding.Fingerprint != "" {
				plan.Changes = append(plan.Changes, change)
			}
		}
	}
	for _, finding := range findings {
		if !hasIssue[finding.Fingerprint] {
			created := body{Fingerprint: finding.Fingerprint, Lab: labDigest, Lanes: map[string]laneState{}}
			created.recordFinding(run.ID, finding)
			plan.Changes = append(plan.Changes, Change{Action: Create, Fingerprint: finding.Fingerprint, Title: finding.Title, Body: created.format()})
		}
	}
	return plan, nil
}

// parseOwnIssue rejects a marker from an author without access to the repository, because anyone can copy one.
func (p *Plan) parseOwnIssue(issue github.Issue) (body, bool) {
	stored, ok := parseBody(issue.Body)
	return stored, ok && (p.login != "" && issue.User.Login == p.login || issue.User.Type == "Bot" ||
		slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, issue.AuthorAssociation))
}

// recordFinding reports whether the run is later than the stored one for any lane of the finding.
func (b *body) recordFinding(runID string, finding report.Issue) (isLater bool) {
	for _, laneID := range finding.LaneIDs {
		if b.recordResult(laneID, laneState{RunID: runID}) {
			b.details, isLater = finding.Body, true
		}
	}
	return isLater
}

// planUpdate returns the change to an existing issue. The finding is zero if the run does not have it.
func planUpdate(issue github.Issue, stored body, run bundle.Run, finding report.Issue) Change {
	change := Change{Action: Unchanged, Fingerprint: stored.Fingerprint, Number: issue.Number, URL: issue.URL, Title: issue.Title}
	hasRecurred, hasNewPass := stored.recordFinding(run.ID, finding), false
	for _, lane := range run.Lanes {
		if state, ok := stored.Lanes[lane.ID]; ok && !state.Passed && lane.Status == bundle.Passed {
			hasNewPass = stored.recordResult(lane.ID, laneState{run.ID, true}) || hasNewPass
		}
	}
	isOpen := issue.State == github.StateOpen
	switch {
	case !isOpen && issue.StateReason != "" && issue.StateReason != github.ReasonCompleted:
		change.Action = Dismissed
		return change
	case !isOpen && hasRecurred:
		change.Action = Reopen
	case isOpen && hasNewPass && stored.areAllLanesPassed():
		change.Action = Close
	case isOpen && (hasRecurred || hasNewPass):
		change.Action = Update
	default:
		return change
	}
	change.Body = stored.format()
	return change
}

// Apply writes the changes in order, and calls onApplied after each. After an error, a new sync does the rest.
func (p *Plan) Apply(ctx context.Context, onApplied func(Change)) error {
	for i := range p.Changes {
		if err := p.applyChange(ctx, &p.Changes[i]); err != nil {
			return err
		}
		onApplied(p.Changes[i])
	}
	return nil
}

func (p *Plan) applyChange(ctx context.Context, change *Change) error {
	fields := github.IssueFields{Body: change.Body}
	switch change.Action {
	case Create:
		fields.Title, fields.Labels = change.Title, []string{label}
		created, err := p.client.CreateIssue(ctx, fields, func(issue github.Issue) bool {
			stored, ok := p.parseOwnIssue(issue)
			return ok && stored.Fingerprint == change.Fingerprint
		})
		change.Number, change.URL = created.Number, created.URL
		return err
	case Reopen:
		fields.State, fields.StateReason = github.StateOpen, github.ReasonReopened
	case Close:
		fields.State, fields.StateReason = github.StateClosed, github.ReasonCompleted
	case Unchanged, Dismissed:
		return nil
	}
	return p.client.UpdateIssue(ctx, change.Number, fields)
}
