package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func newUndoCommand(sys *System) *cobra.Command {
	var where target
	var yes, force bool
	cmd := &cobra.Command{Use: "undo", Short: "Revert the last install", Example: "  wizard undo --yes", Args: cobra.NoArgs}
	where.addDirFlag(cmd)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&force, "force", false, "also revert files that were edited since, after saving a copy")
	sys.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return runUndo(cmd.Context(), sys, where.dir, yes, force) }
	return cmd
}

func runUndo(ctx context.Context, sys *System, dir string, yes, force bool) error {
	repo, err := project.Open(dir)
	if err != nil {
		return err
	}
	undone, err := install.Undo(repo, force, func(plan install.UndoResult) error {
		for _, file := range plan.Restored {
			sys.printf("  restore  %s\n", file)
		}
		for _, file := range plan.Removed {
			sys.printf("  remove   %s\n", file)
		}
		sys.printf("%s", formatUsages("These imports will no longer resolve:", plan.Dangling))
		if yes {
			return nil
		}
		return sys.confirm(ctx, "Undo the install?")
	})
	if _, edited := errors.AsType[*changeset.EditedError](err); edited || errors.Is(err, changeset.ErrNothingToUndo) {
		message := err.Error()
		if edited {
			message += "; pass --force to save copies of them and undo anyway, or run `wizard uninstall`, which keeps later edits"
		}
		return sys.writeResult(errorDocument{Status: finding.Failed, Error: message}, "wizard: "+message+"\n", finding.Failed)
	} else if err != nil {
		return err
	}
	return sys.writeResult(undone, undone.Next+"\n", undone.Status)
}
