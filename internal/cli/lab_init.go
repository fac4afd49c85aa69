package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/lab"
	"github.com/example/hbwizard/internal/lab/verify"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func newLabInitCommand(sys *System) *cobra.Command {
	cmd := &cobra.Command{Use: "init", Short: "Preview, or with --yes write, the starter labs", Example: "  wizard lab init\n  wizard lab init --yes"}
	yes := cmd.Flags().BoolP("yes", "y", false, "write the files, then make and verify a dry run")
	return configureLabCommand(sys, cmd, func(ctx context.Context, repo *project.Repo) error {
		changes, err := lab.PlanScaffold(repo)
		if err != nil {
			return err
		}
		files := []string{}
		for _, change := range changes {
			files = append(files, repo.DisplayPath(change.Path))
		}
		if !*yes {
			diff := changeset.FormatDiff(repo.Dir, changes)
			text := diff + "\nNothing was written. To write this, run `wizard lab init --yes`.\n"
			if len(changes) == 0 {
				text = "The labs are set up already. See `wizard lab list`.\n"
			}
			return sys.writeResult(labInitPreviewDocument{finding.Success, files, []string{}, diff}, text, finding.Success)
		}
		if err := applyUndoably(repo, changes); err != nil {
			return err
		}
		for _, file := range files {
			sys.printf("  wrote  %s\n", file)
		}
		result, err := executeDryRun(ctx, repo.Reopen())
		if err != nil {
			return err
		}
		text, status := result.FormatText(), statusOf(result.Valid)
		if result.Valid {
			text = "\nThe synthetic dry run " + result.Run + " is valid.\nNext, `wizard lab watch recording` tries your app in a browser.\n"
		}
		return sys.writeResult(labInitDocument{status, files, result}, text, status)
	})
}

func applyUndoably(repo *project.Repo, changes []changeset.Change) error {
	journal, err := changeset.Begin(repo.Root, changeset.KindLabs)
	if err != nil {
		return err
	}
	defer journal.Close()
	return journal.Apply(changes...)
}

func executeDryRun(ctx context.Context, repo *project.Repo) (verify.Result, error) {
	first, err := lab.Open(repo, lab.Options{DryRun: true})
	if err != nil {
		return verify.Result{}, err
	}
	run, err := first.Start()
	if err != nil {
		return verify.Result{}, err
	}
	defer run.Close()
	_, err = run.Execute(ctx)
	result, _ := verify.CheckBundle(run.Bundle)
	return result, err
}
