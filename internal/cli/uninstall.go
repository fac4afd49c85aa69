package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/project"
)

type uninstallOptions struct {
	where       multiTarget
	flags       config.Flags
	yes, dryRun bool
}

func newUninstallCommand(sys *System) *cobra.Command {
	var o uninstallOptions
	cmd := &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove the SDK from an app, and keep later edits",
		Example: "  wizard uninstall --dry-run\n  wizard uninstall --yes",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), sys) },
	}
	o.where.addFlags(cmd, "uninstall from every app that has the SDK")
	flags := cmd.Flags()
	flags.BoolVarP(&o.yes, "yes", "y", false, "apply the plan without asking")
	flags.BoolVar(&o.dryRun, "dry-run", false, "print the plan and write nothing")
	flags.StringVar(&o.flags.IngestionURL, "ingestion-url", "", "the `URL` to remove from security policies, if no env file has it")
	addPackageManagerFlags(cmd, &o.flags)
	sys.addJSONFlag(cmd)
	return cmd
}

func (o *uninstallOptions) run(ctx context.Context, sys *System) error {
	if _, _, err := sys.env.Resolve(o.flags); err != nil {
		return err
	}
	repo, err := project.Open(o.where.project.dir)
	if err != nil {
		return err
	}
	apps, _, err := o.where.apps.Find(repo, framework.Selector{PreferInstalled: true})
	if err != nil {
		return err
	}
	if len(apps) > 1 && o.where.apps.IsEmpty() { // a default app would leave the SDK in the others
		return &framework.AmbiguousAppError{Roots: framework.ListRoots(repo, apps)}
	}
	isPlanShown := false
	result, err := install.UninstallApps(ctx, repo, apps, install.UninstallOptions{Flags: o.flags, DryRun: o.dryRun, Approve: func(plan install.UninstallResult) error {
		isPlanShown = true
		if sys.printf("%s", formatUninstallPlan(plan)); o.yes {
			return nil
		}
		return sys.confirm(ctx, "Uninstall the SDK?")
	}})
	if err != nil {
		return err
	}
	text := string(result.Status) + ": " + result.Summary + "\n"
	if !isPlanShown {
		text = formatUninstallPlan(result) + text
	}
	if len(result.NextSteps) > 0 {
		text += "\n" + recipe.FormatSteps(result.NextSteps)
	}
	return sys.writeResult(result, text, result.Status)
}

func formatUninstallPlan(plan install.UninstallResult) string {
	var commands, notes strings.Builder
	for _, command := range plan.Commands {
		commands.WriteString("$ " + command + "\n")
	}
	for _, note := range plan.Notes {
		notes.WriteString(note + "\n")
	}
	text := ""
	for _, section := range []string{commands.String(), plan.Diff, formatUsages("This code still uses the SDK or its module:", plan.Remaining), notes.String()} {
		if section != "" {
			text += section + "\n"
		}
	}
	return text
}

// formatUsages returns "" if there are no usages.
func formatUsages(heading string, usages []recipe.Usage) string {
	if len(usages) == 0 {
		return ""
	}
	text := heading + "\n"
	for _, usage := range usages {
		text += "  " + usage.String() + "\n"
	}
	return text
}
