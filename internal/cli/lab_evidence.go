package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/report"
	"github.com/example/hbwizard/internal/lab/verify"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// configureBundleCommand adds --run to a lab command, and opens that run.
func configureBundleCommand(sys *System, cmd *cobra.Command, use func(*bundle.Bundle) error) *cobra.Command {
	id := cmd.Flags().String("run", "latest", "the run's `id`, or latest")
	return configureLabCommand(sys, cmd, func(_ context.Context, repo *project.Repo) error {
		b, err := bundle.Open(repo.Dir, *id)
		if err != nil {
			return err
		}
		defer b.Close()
		return use(b)
	})
}

func readValidRun(b *bundle.Bundle) (bundle.Run, error) {
	if run, err := b.ReadRun(); err == nil && run.FinishedAt.IsZero() {
		return run, fmt.Errorf("the run %s is in progress or was killed, so it cannot be verified; `wizard lab watch --run %[1]s` shows it", b.ID)
	}
	result, run := verify.CheckBundle(b)
	if !result.Valid {
		return run, fmt.Errorf("the run is not valid (%s: %s); see `wizard lab verify --run %s`", result.Violations[0].File, result.Violations[0].Message, b.ID)
	}
	return run, nil
}

func newLabVerifyCommand(sys *System) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "verify",
		Short:   "Report whether a run is valid, passed and shareable",
		Example: "  wizard lab verify --run latest\n  wizard lab verify --require passed,shareable",
	}
	required := cmd.Flags().StringSlice("require", nil, "also fail unless these `properties` are true: passed, shareable")
	return configureBundleCommand(sys, cmd, func(b *bundle.Bundle) error {
		result, _ := verify.CheckBundle(b)
		ok := result.Valid
		for _, name := range *required {
			value, known := map[string]bool{"valid": result.Valid, "passed": result.Passed, "shareable": result.Shareable}[name]
			if !known {
				return fmt.Errorf("--require takes passed and shareable, not %q", name)
			}
			ok = ok && value
		}
		return sys.writeResult(labVerifyDocument{statusOf(ok), result}, result.FormatText(), statusOf(ok))
	})
}

func newLabReviewCommand(sys *System) *cobra.Command {
	cmd := &cobra.Command{Use: "review", Short: "Summarise what a run's evidence shows, and what it does not", Example: "  wizard lab review --run latest"}
	return configureBundleCommand(sys, cmd, func(b *bundle.Bundle) error {
		run, err := readValidRun(b)
		if err != nil {
			return err
		}
		review := report.Summarize(run)
		return sys.writeResult(review, review.FormatMarkdown(), finding.Success)
	})
}

func newLabFeedbackCommand(sys *System) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "feedback",
		Short:   "Print a draft of an issue about a run; nothing is sent",
		Example: "  wizard lab feedback\n  wizard lab feedback --format url --repo acme/shop",
	}
	cmd.AddCommand(newLabSyncCommand(sys))
	format := cmd.Flags().String("format", "markdown", "the output's `format`: markdown, or url for a prefilled form")
	repo := cmd.Flags().String("repo", "", "the GitHub repository for the form, as `owner/name`")
	return configureBundleCommand(sys, cmd, func(b *bundle.Bundle) error {
		if *format != "markdown" && *format != "url" {
			return fmt.Errorf("unknown format %q; use markdown or url", *format)
		} else if *format == "url" && *repo == "" {
			return errors.New("--format url needs --repo owner/name")
		}
		run, err := readValidRun(b)
		if err != nil {
			return err
		}
		draft := report.NewDraft(run)
		document, text := labFeedbackDocument{Status: finding.Success, Title: draft.Title, Body: draft.Body}, draft.FormatMarkdown()
		if *repo != "" {
			link, err := draft.BuildURL(*repo)
			if err != nil {
				return err
			}
			if document.URL = link; *format == "url" {
				text = link + "\n"
			}
		}
		return sys.writeResult(document, text, finding.Success)
	})
}
