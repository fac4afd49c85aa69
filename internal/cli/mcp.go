package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/pkg/tools"
)

func newMCPCommand(sys *System) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the wizard's tools over MCP, or register them with a host",
		Example: "  wizard mcp add --client cursor\n  wizard mcp serve --local",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newServeCommand(sys), newMCPAddCommand(sys), newMCPRemoveCommand(sys))
	return cmd
}

func newServeCommand(sys *System) *cobra.Command {
	var where target
	var flags settingsFlags
	var runFile, toolset string
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the MCP server on stdin and stdout; wizard-mcp does the same",
		Example: "  wizard mcp serve --install-dir apps/web", Args: cobra.NoArgs,
	}
	where.addFlags(cmd)
	flags.addFlags(cmd)
	cmd.Flags().StringVar(&toolset, "toolset", "install", "which `tools` to serve: install, or drive for the wizard's own screens")
	registerCompletions(cmd, "toolset", "install", "drive")
	addRunFlag(cmd, &runFile)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if toolset != "install" && toolset != "drive" {
			return fmt.Errorf("unknown toolset %q; use install or drive", toolset)
		}
		serverConfig := tools.Config{
			Version: getVersion(), Drive: toolset == "drive", App: where.app, RunFile: runFile, Getenv: sys.Getenv,
			Local: flags.Local, APIKeyFile: flags.APIKeyFile, IngestionURL: flags.IngestionURL, DashboardURL: flags.DashboardURL,
			SkipDeps: flags.SkipDeps, PackageManager: flags.PackageManager, NoOpen: flags.noOpen, NoTelemetry: flags.noTelemetry,
			Privacy: flags.Privacy, Consent: flags.Consent, Record: flags.Record, Identify: flags.Identify,
		}
		if cmd.Flags().Changed("install-dir") { // otherwise the client's roots come first
			serverConfig.Dir = where.dir
		}
		if runFile != "" {
			if err := restoreEnvironment(runFile); err != nil {
				return err
			}
		}
		return tools.Serve(cmd.Context(), serverConfig, sys.In, sys.Out, sys.Err)
	}
	return cmd
}

// restoreEnvironment replaces the agent's minimal environment with the user's, which package managers need.
func restoreEnvironment(runFile string) error {
	runConfig, err := config.ReadRunConfig(runFile)
	if err != nil {
		return err
	}
	os.Clearenv()
	for _, variable := range runConfig.Environment {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value) // Windows lists some that cannot be set
	}
	return nil
}

func addRunFlag(cmd *cobra.Command, file *string) {
	cmd.Flags().StringVar(file, "run", "", "the run config of the parent process")
	cmd.Flags().Lookup("run").Hidden = true
}
