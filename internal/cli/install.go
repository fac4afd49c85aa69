package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/flow"
)

type installOptions struct {
	flow.Options
	settingsFlags
	yes, verbose bool
}

func newInstallCommand(sys *System) *cobra.Command {
	var o installOptions
	var where multiTarget
	cmd := &cobra.Command{
		Use:     "wizard",
		Short:   "Install the Human Behavior SDK in a web app, and check the result",
		Example: "  wizard\n  wizard --local --dry-run\n  wizard --api-key-file key.txt --yes --prove",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			o.Dir, o.Selection = where.project.dir, where.apps
			if o.Settings, o.Dashboard, err = sys.env.Resolve(o.Flags); err != nil {
				return err
			}
			return o.run(cmd.Context(), sys)
		},
	}
	where.addFlags(cmd, "install in every app, except examples")
	o.addFlags(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVarP(&o.yes, "yes", "y", false, "apply the plan without asking")
	flags.BoolVar(&o.DryRun, "dry-run", false, "print the plan and write nothing")
	sys.addJSONFlag(cmd)
	flags.BoolVar(&o.Prove, "prove", false, "then watch the SDK send events in a browser")
	flags.BoolVar(&o.Offline, "offline", false, "with --prove, let the browser reach loopback only")
	flags.StringVar(&o.Integration, "integration", "", "consider only apps of this `kind`, such as nextjs")
	flags.StringVar(&o.Project, "project", "", "sign in to the project with this `slug`")
	flags.BoolVar(&o.NoInstall, "no-install", false, "stop after signing in")
	flags.StringVar(&o.Agents.Kind, "agent", "auto", "`who` edits: auto, builtin, claude or openai")
	flags.StringVar(&o.Agents.Model, "model", "", "the `model` that edits (or set HB_WIZARD_MODEL)")
	flags.Float64Var(&o.Agents.MaxCost, "max-cost", 0, "stop the agent at this many US `dollars`")
	flags.Float64SliceVar(&o.Agents.Price, "model-price", nil, "for openai, dollars per million tokens `in,out[,cached]`")
	flags.StringVar(&o.Agents.ClaudePath, "claude-path", "", "the `path` of Claude Code")
	flags.BoolVar(&o.Agents.AllowShell, "allow-shell", false, "give Claude Code a guarded shell in its sandbox")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "write a redacted log, and name it")
	flags.Lookup("model-price").DefValue = ""
	registerCompletions(cmd, "agent", "auto", "builtin", "claude", "openai")
	return cmd
}

func (o *installOptions) run(ctx context.Context, sys *System) error {
	if o.Settings.Key != "" && !o.Settings.IsPlaceholderKey {
		o.Project, o.ProjectName = cmp.Or(o.Project, sys.env.Project), sys.env.ProjectName
	}
	o.Env = sys.env
	o.Version, o.NoOpen, o.NoTelemetry = getVersion(), o.noOpen || !sys.Interactive, o.noTelemetry
	o.NoConsent, o.Offers = !o.yes && !sys.Interactive, !o.yes && sys.Interactive && !sys.json
	o.UsesDefaultApp = o.yes || !sys.Interactive
	// In CI no user sees the link, so only an explicit sign-in flag makes the wizard wait.
	o.NoSignIn = !sys.Interactive && !o.Dashboard.IsExplicit && o.Project == "" && !o.noOpen && !o.NoInstall
	if err := o.Agents.Validate(sys.env); err != nil {
		return err
	}
	o.OnChange = func(flow.State) {}
	if o.verbose || sys.env.Debug || sys.env.StopRemarks {
		log, err := openLog(&sys.redactor)
		if err != nil {
			return err
		}
		defer log.close(sys)
		o.OnLog, o.OnChange = log.writeLine, log.writeState
	}
	runFlow := runWithPlainOutput
	if sys.Terminal && !sys.env.IsDumbTerminal && !sys.json {
		runFlow = runInTerminal
	}
	outcome, err := runFlow(ctx, sys, o.Options, o.newAutoPolicy(sys))
	if err = cmp.Or(err, outcome.Err); err != nil {
		return err
	}
	return sys.writeResult(outcome, "", outcome.Status)
}

// A autoPolicy returns the action to take on a screen without asking, or "". An error ends the run.
type autoPolicy func(flow.State) (action flow.ActionID, err error)

func (o *installOptions) newAutoPolicy(sys *System) autoPolicy {
	return func(s flow.State) (flow.ActionID, error) {
		switch screen := s.GetScreen(); {
		case screen == flow.Intro: // the plan is the one confirmation
			return flow.ActionConfirmSetup, nil
		case screen == flow.Outro:
			return flow.ActionDismissOutro, nil
		case screen == flow.Plan && o.yes:
			return flow.ActionConfirmPlan, nil
		case screen == flow.Health && (o.yes || !sys.Interactive):
			return flow.ActionDismissOutage, nil
		case screen == flow.Setup && (o.yes || !sys.Interactive):
			roots := make([]string, len(s.Apps))
			for i, app := range s.Apps {
				roots[i] = app.Root
			}
			return "", &framework.AmbiguousAppError{Roots: roots}
		case sys.Interactive:
			return "", nil
		case screen == flow.Question:
			return flow.ActionCancelQuestion, nil
		case screen == flow.Review:
			return flow.ActionSkipProve, nil
		}
		return "", flow.ErrNoConsent
	}
}
