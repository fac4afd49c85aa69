package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/cli/doctor"
	"github.com/example/hbwizard/internal/client/dashboard"
	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func newDoctorCommand(sys *System) *cobra.Command {
	var where target
	var claudePath, dashboardURL string
	cmd := &cobra.Command{Use: "doctor", Short: "Check the prerequisites, and print a fix for each problem", Example: "  wizard doctor --json", Args: cobra.NoArgs}
	where.addFlags(cmd)
	cmd.Flags().StringVar(&claudePath, "claude-path", "", "the `path` of Claude Code")
	cmd.Flags().StringVar(&dashboardURL, "dashboard-url", "", "the dashboard's `URL` (or set HB_DASHBOARD_URL)")
	sys.addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		repo, err := project.Open(where.dir)
		service, serviceErr := sys.env.ResolveDashboard(dashboardURL)
		if err = cmp.Or(err, serviceErr); err != nil {
			return err
		}
		checks := doctor.Run(cmd.Context(), doctor.Options{Repo: repo, App: where.app, ClaudePath: claudePath, Env: sys.env, Dashboard: &dashboard.Client{Dashboard: service}})
		status := finding.Success
		var text strings.Builder
		for _, check := range checks {
			if fmt.Fprintf(&text, "%-8s %s: %s\n", check.Status, check.Name, check.Detail); check.Fix != "" {
				fmt.Fprintf(&text, "%8s Fix: %s\n", "", check.Fix)
			}
			if check.Status == diagnostic.Problem {
				status = finding.NeedsAttention
			}
		}
		return sys.writeResult(doctorDocument{status, checks}, text.String(), status)
	}
	return cmd
}
