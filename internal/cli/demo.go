package cli

import (
	"context"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/cli/demo"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/flow"
	"github.com/example/hbwizard/internal/verify/browser"
)

func newDemoCommand(sys *System) *cobra.Command {
	options := installOptions{Options: flow.Options{Agents: flow.AgentOptions{Kind: "builtin"}, Offline: true, Audit: true}, yes: true}
	cmd := &cobra.Command{
		Use: "demo", Short: "Install into a sample app, with no account and no model, then prove and audit it",
		Example: "  wizard demo", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runDemo(cmd.Context(), sys, &options) },
	}
	cmd.Flags().BoolVar(&options.SkipDeps, "skip-deps", false, "run no package manager, and so no browser")
	sys.addJSONFlag(cmd)
	return cmd
}

func runDemo(ctx context.Context, sys *System, options *installOptions) (err error) {
	if options.Settings, err = config.NewSettings("", "", true); err != nil { // never the user's real key or URL
		return err
	}
	if options.Dir, err = demo.Create(); err != nil {
		return err
	}
	sys.printf("The sample app is in %s; delete it when you are done.\n", options.Dir)
	_, noNPM := exec.LookPath("npm")
	_, noBrowser := browser.FindExecutable(sys.env.BrowserPath)
	options.Settings.SkipDeps = options.SkipDeps || noNPM != nil
	options.Prove = !options.Settings.SkipDeps && noBrowser == nil
	if noNPM != nil {
		sys.printf("npm was not found, so the package is only declared and the browser step is skipped.\n")
	} else if noBrowser != nil {
		sys.printf("The browser step is skipped: %v.\n", noBrowser)
	}
	return options.run(ctx, sys)
}
