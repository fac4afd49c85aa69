package cli

import (
	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/config"
)

// settingsFlags are the install's settings, which the MCP server takes too.
type settingsFlags struct {
	config.Flags
	noOpen, noTelemetry bool
}

func (f *settingsFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.Local, "local", false, "use no account: a placeholder key and http://localhost:8000")
	flags.StringVar(&f.APIKeyFile, "api-key-file", "", "read the project key from this `file` (or set HB_WIZARD_LOCAL_API_KEY)")
	flags.StringVar(&f.IngestionURL, "ingestion-url", "", "send events to this `URL` (or set HB_INGESTION_URL)")
	addModuleFlags(cmd, &f.Flags)
	flags.BoolVar(&f.Identify, "identify", false, "identify signed-in users by their opaque ID")
	addPackageManagerFlags(cmd, &f.Flags)
	flags.StringVar(&f.DashboardURL, "dashboard-url", "", "sign in at this `URL` (or set HB_DASHBOARD_URL)")
	flags.BoolVar(&f.noOpen, "no-open", false, "print the sign-in link, but open no browser")
	flags.BoolVar(&f.noTelemetry, "no-telemetry", false, "send no metrics (or set DO_NOT_TRACK=1)")
}

func addModuleFlags(cmd *cobra.Command, f *config.Flags) {
	flags := cmd.Flags()
	flags.StringVar(&f.Privacy, "privacy", "", "mask at this `level`: standard (default), strict or sdk")
	flags.StringVar(&f.Consent, "consent", "", "consent `mode`: auto (default), manual or none")
	flags.StringVar(&f.Record, "record", "", "`when` to record: always (default) or production")
	registerCompletions(cmd, "privacy", config.PrivacyLevels...)
	registerCompletions(cmd, "consent", config.ConsentModes...)
	registerCompletions(cmd, "record", config.RecordModes...)
}

func addPackageManagerFlags(cmd *cobra.Command, f *config.Flags) {
	flags := cmd.Flags()
	flags.BoolVar(&f.SkipDeps, "skip-deps", false, "edit package.json, but run no package manager")
	flags.StringVar(&f.PackageManager, "package-manager", "", "use this `manager`: npm, pnpm, yarn or bun")
	registerCompletions(cmd, "package-manager", config.PackageManagers...)
}

// registerCompletions offers a flag's values to the shell.
func registerCompletions(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // fails only for an undefined flag
}
