package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/verify/harness"
	"github.com/example/hbwizard/internal/verify/prove"
)

// browserTarget is the flags that prove and audit share.
type browserTarget struct {
	target
	options harness.Options
}

func (t *browserTarget) addFlags(cmd *cobra.Command) {
	t.target.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&t.options.AppURL, "app-url", "", "use the app that runs at this `URL`, rather than start its dev server")
	flags.BoolVar(&t.options.Build, "build", false, "make a production build and serve it, rather than start the dev server")
	flags.BoolVar(&t.options.Offline, "offline", false, "let the browser reach loopback only")
	flags.StringVar(&t.options.ConsentSelector, "consent-selector", "", "grant consent by clicking the match of this CSS `selector`")
	flags.StringArrayVar(&t.options.AllowedURLs, "allow-url", nil, "do not block beacons or mutating requests to this URL `prefix` (repeatable)")
}

// selectApp returns a nil app if there is a URL and no supported app: the browser alone can show a recording.
func (t *browserTarget) selectApp(sys *System) (*project.Repo, *framework.App, error) {
	t.options.Env = sys.env
	repo, err := project.Open(t.dir)
	if err != nil {
		return nil, nil, err
	}
	app, err := framework.Select(repo, framework.Selector{Root: t.app, PreferInstalled: true})
	if _, isUnsupported := errors.AsType[*framework.UnsupportedError](err); isUnsupported && t.options.AppURL != "" && t.app == "" {
		err = nil
	}
	return repo, app, err
}

func newProveCommand(sys *System) *cobra.Command {
	var where browserTarget
	cmd := &cobra.Command{
		Use:     "prove",
		Short:   "Watch the SDK send events in a real browser",
		Example: "  wizard prove\n  wizard prove --build\n  wizard prove --app-url http://localhost:3000",
		Args:    cobra.NoArgs,
	}
	where.addFlags(cmd)
	sys.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		repo, app, err := where.selectApp(sys)
		if err != nil {
			return err
		}
		where.options.Progress = func(line string) { sys.printf("%s…\n", line) }
		result, err := prove.Run(cmd.Context(), repo, app, where.options)
		if err != nil {
			return err
		}
		return sys.writeResult(result, result.Text(), result.Status)
	}
	return cmd
}
