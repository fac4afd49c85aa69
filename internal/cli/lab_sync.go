package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/client/github"
	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/issuesync"
	"github.com/example/hbwizard/internal/lab/verify"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// labSyncDocument is the --json format of `wizard lab feedback sync`.
type labSyncDocument struct {
	Status   finding.Status     `json:"status"`
	Run      string             `json:"run"`
	Repo     string             `json:"repo"`
	Compared bool               `json:"compared"` // the existing issues were read
	Applied  bool               `json:"applied"`
	Changes  []issuesync.Change `json:"changes"`
}

func newLabSyncCommand(sys *System) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sync",
		Short:   "Preview, or with --yes write, one GitHub issue for each finding of a run",
		Example: "  wizard lab feedback sync --repo acme/shop\n  wizard lab feedback sync --repo acme/shop --yes   # needs GITHUB_TOKEN or GH_TOKEN",
	}
	repo := cmd.Flags().String("repo", "", "the GitHub repository, as `owner/name`")
	yes := cmd.Flags().BoolP("yes", "y", false, "create, update, reopen and close the issues")
	return configureBundleCommand(sys, cmd, func(b *bundle.Bundle) error { return syncIssues(cmd.Context(), sys, b, *repo, *yes) })
}

func syncIssues(ctx context.Context, sys *System, b *bundle.Bundle, repo string, shouldApply bool) error {
	client, err := github.New(github.Options{BaseURL: sys.env.GitHub.BaseURL, Token: sys.env.GitHub.APIKey, Repo: repo})
	if err != nil {
		return err
	}
	run, err := readValidRun(b)
	switch {
	case err != nil:
		return err
	case !verify.IsShareable(run):
		return fmt.Errorf("the run %s is not shareable: %s", run.ID, verify.NotShareableReason)
	case shouldApply && !client.HasToken():
		return errors.New("--yes needs a token; set GITHUB_TOKEN or GH_TOKEN to one with write permission for issues")
	}
	plan, err := issuesync.BuildPlan(ctx, client, run)
	if err != nil {
		return err
	}
	var text string
	if shouldApply {
		err = plan.Apply(ctx, func(change issuesync.Change) { sys.printf("%s", formatIssueChange(change)) })
	} else {
		text = formatSyncPreview(plan.Changes, client.HasToken())
	}
	if err != nil {
		return err
	} else if len(plan.Changes) == 0 {
		text = "Run " + run.ID + " has no findings, and closes no issue.\n" + text
	}
	return sys.writeResult(labSyncDocument{finding.Success, run.ID, repo, client.HasToken(), shouldApply, plan.Changes}, text, finding.Success)
}

func formatIssueChange(change issuesync.Change) string {
	text := fmt.Sprintf("%-9s  %s\n", change.Action, change.Title)
	if change.URL != "" {
		text += fmt.Sprintf("%-9s  %s\n", "", change.URL)
	}
	return text
}

func formatSyncPreview(changes []issuesync.Change, isCompared bool) string {
	var text strings.Builder
	hasWrites := false
	for _, change := range changes {
		text.WriteString(formatIssueChange(change))
		hasWrites = hasWrites || change.Body != ""
		for line := range strings.Lines(change.Body) {
			if change.Action != issuesync.Close && strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "<!--") {
				text.WriteString("  | " + strings.TrimSuffix(line, "\n") + "\n")
			}
		}
	}
	if !isCompared {
		text.WriteString("\nGITHUB_TOKEN is not set, so the existing issues were not read.")
	}
	if hasWrites || !isCompared {
		text.WriteString("\nNothing was written. To write the changes, add --yes.\n")
	}
	return text.String()
}
