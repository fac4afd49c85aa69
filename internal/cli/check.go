package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/pkg/acceptance"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

type checkOptions struct {
	where multiTarget
	acceptance.Options
	format string
}

func newCheckCommand(sys *System) *cobra.Command {
	var options checkOptions
	cmd := &cobra.Command{
		Use:     "check",
		Short:   "Check from the files whether the app will send events",
		Example: "  wizard check\n  wizard check --ci --base origin/main --format github\n  wizard check --dist dist",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return options.run(cmd.Context(), sys) },
	}
	options.where.addFlags(cmd, "check apps without the SDK too, except examples")
	flags := cmd.Flags()
	flags.StringVar(&options.format, "format", "text", "the output's `format`: "+strings.Join(acceptance.Formats, ", "))
	flags.BoolVar(&sys.json, "json", false, "the same as --format json")
	flags.StringVar(&options.Base, "base", "", "count only type and lint errors that are new since this git `revision`")
	flags.StringVar(&options.Dist, "dist", "", "also require the SDK and a key in this `directory` of a finished build")
	flags.BoolVar(&options.CI, "ci", false, "count a name in .env.example or in the environment as set")
	flags.BoolVar(&options.SkipProjectChecks, "no-project-checks", false, "do not run the project's type check and lint")
	registerCompletions(cmd, "format", acceptance.Formats...)
	return cmd
}

func (o *checkOptions) run(ctx context.Context, sys *System) error {
	if sys.json = sys.json || o.format == "json"; sys.json {
		o.format = "json"
	}
	if !slices.Contains(acceptance.Formats, o.format) {
		return fmt.Errorf("unknown format %q; use one of %s", o.format, strings.Join(acceptance.Formats, ", "))
	}
	o.Apps, o.AllApps, o.Getenv = o.where.apps.Roots, o.where.apps.All, sys.Getenv
	verdict, err := acceptance.Check(ctx, o.where.project.dir, o.Options)
	if err != nil {
		return err
	}
	if err := verdict.Write(sys.Out, o.format); err != nil {
		return err
	}
	if verdict.Status != finding.Success {
		return errUnsuccessful
	}
	return nil
}
