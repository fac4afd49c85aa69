package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

type addModuleOptions struct {
	target
	flags config.Flags
	yes   bool
}

// addModuleDocument has the status needs-attention, because nothing imports the module yet.
type addModuleDocument struct {
	Status    finding.Status `json:"status"`
	Changed   []string       `json:"changed"`
	Notes     []string       `json:"notes"`
	NextSteps []string       `json:"nextSteps"`
}

func newAddModuleCommand(sys *System) *cobra.Command {
	var o addModuleOptions
	cmd := &cobra.Command{
		Use:     "add-module",
		Short:   "Add the package and the generated module, for you to import",
		Example: "  wizard add-module --consent manual",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), sys) },
	}
	o.addFlags(cmd)
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "apply the plan without asking")
	addModuleFlags(cmd, &o.flags)
	addPackageManagerFlags(cmd, &o.flags)
	sys.addJSONFlag(cmd)
	return cmd
}

func (o *addModuleOptions) run(ctx context.Context, sys *System) error {
	settings, _, err := sys.env.Resolve(o.flags)
	if err != nil {
		return err
	}
	repo, err := project.Open(o.dir)
	if err != nil {
		return err
	}
	app, err := framework.Select(repo, framework.Selector{Root: o.app})
	if err != nil {
		return err
	}
	plan, steps, err := recipe.BuildModulePlan(ctx, repo, app, settings)
	if err != nil {
		return err
	}
	preview := install.Preview(plan)
	if sys.printf("%s\n%s\n\n", preview.Diff, strings.Join(preview.Notes, "\n")); !o.yes {
		if err := sys.confirm(ctx, "Add the module?"); err != nil {
			return err
		}
	}
	if err := install.Apply(ctx, plan, changeset.KindInstall, install.Options{}); err != nil {
		return err
	}
	document := addModuleDocument{Status: finding.NeedsAttention, Notes: plan.Notes, NextSteps: append(steps, "Run `wizard prove` to see that events are sent.")}
	for _, change := range plan.Changes {
		document.Changed = append(document.Changed, fspath.Rel(repo.Dir, change.Path))
	}
	return sys.writeResult(document, string(document.Status)+": the module is added, and these steps remain.\n\n"+recipe.FormatSteps(document.NextSteps), document.Status)
}
