package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/internal/lab"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/lab/report"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func newLabCommand(sys *System) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "lab",
		Short:   "Let synthetic users exercise the app, and keep the evidence",
		Example: "  wizard lab init --yes\n  wizard lab watch recording\n  wizard lab verify --run latest",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newLabInitCommand(sys), newLabListCommand(sys), newLabInspectCommand(sys), newLabPreflightCommand(sys),
		newLabRunCommand(sys), newLabWatchCommand(sys), newLabVerifyCommand(sys), newLabReviewCommand(sys), newLabFeedbackCommand(sys))
	return cmd
}

// configureLabCommand adds the flags of every lab command, and opens the project.
func configureLabCommand(sys *System, cmd *cobra.Command, run func(ctx context.Context, repo *project.Repo) error) *cobra.Command {
	var where target
	where.addDirFlag(cmd)
	sys.addJSONFlag(cmd)
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		repo, err := project.Open(where.dir)
		if err != nil {
			return err
		}
		return run(cmd.Context(), repo)
	}
	return cmd
}

// addLabFlags adds the lab name argument and the flags that override a lab.
func addLabFlags(sys *System, cmd *cobra.Command) *lab.Options {
	options := &lab.Options{Env: sys.env, Progress: func(line string) { sys.printf("  %s\n", line) }}
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.PreRun = func(_ *cobra.Command, args []string) { options.Name = strings.Join(args, "") }
	flags := cmd.Flags()
	flags.StringVar(&options.App, "app", "", "the app's `root`, relative to the project, when there are several")
	flags.StringVar(&options.AppURL, "app-url", "", "use the app that runs at this `URL`, rather than start it")
	flags.StringVar(&options.BrowserURL, "browser-url", "", "use the browser at this DevTools `URL`, rather than start one")
	flags.StringVar(&options.EnvFile, "env-file", "", "read variables from this `file`; their values are never stored")
	flags.StringVar(&options.Shard, "shard", "", "take only the i-th of every n lanes, written `i/n`")
	flags.BoolVar(&options.DryRun, "dry-run", false, "plan the lanes and run nothing")
	flags.BoolVar(&options.Offline, "offline", false, "let the browser reach loopback only")
	return options
}

func statusOf(ok bool) finding.Status {
	if ok {
		return finding.Success
	}
	return finding.Failed
}

// formatColumns aligns rows of cells.
func formatColumns(rows [][]string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // a builder never fails
	return text.String()
}

func newLabListCommand(sys *System) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the labs, and where each comes from", Example: "  wizard lab list --json"}
	return configureLabCommand(sys, cmd, func(_ context.Context, repo *project.Repo) error {
		labs := manifest.List(repo.Dir)
		rows, errorText := [][]string{{"LAB", "ORIGIN", "KIND", "LANES", "TITLE"}}, ""
		for _, listed := range labs {
			kind, origin := cmp.Or(string(listed.Kind), "invalid"), listed.Origin
			if listed.DryRun {
				kind += ", dry run"
			}
			if listed.Shadowed {
				origin += ", shadowed"
			}
			if listed.Error != "" {
				errorText += "\n" + listed.Error + "\n"
			}
			rows = append(rows, []string{listed.Name, origin, kind, fmt.Sprint(listed.Lanes), strings.Join(strings.Fields(listed.Title), " ")})
		}
		status := statusOf(errorText == "")
		return sys.writeResult(labListDocument{status, labs}, formatColumns(rows)+errorText, status)
	})
}

func newLabInspectCommand(sys *System) *cobra.Command {
	cmd := &cobra.Command{Use: "inspect [lab]", Short: "Show a lab's lanes and steps", Example: "  wizard lab inspect recording --shard 1/2"}
	options := addLabFlags(sys, cmd)
	return configureLabCommand(sys, cmd, func(_ context.Context, repo *project.Repo) error {
		opened, err := lab.Open(repo, *options)
		if err != nil {
			return err
		}
		text := fmt.Sprintf("%s\n%s (%s), %s", opened.Lab.Title, opened.File, opened.Origin, report.FormatCount(len(opened.Lanes), string(opened.Kind)+" lane"))
		if opened.Lab.DryRun {
			text += ", dry run"
		}
		text += "\n"
		for _, lane := range opened.Lanes {
			text += fmt.Sprintf("\n%s: %s\n", lane.ID, lane.Title)
			for i, step := range lane.Scenario.Steps {
				text += fmt.Sprintf("  %d. %s\n", i+1, step.GetTitle())
			}
			if opened.Kind == manifest.ModelDriven {
				text += "  Then the model: " + lane.Scenario.Goal + "\n"
			}
		}
		return sys.writeResult(opened.Plan, text+formatLabWarnings(opened), finding.Success)
	})
}

func formatLabWarnings(opened *lab.Lab) (text string) {
	for _, warning := range opened.Warnings {
		text += "Note: " + warning + "\n"
	}
	return text
}

func newLabPreflightCommand(sys *System) *cobra.Command {
	cmd := &cobra.Command{Use: "preflight [lab]", Short: "Check that a lab can run, without running it", Example: "  wizard lab preflight recording --probe"}
	options := addLabFlags(sys, cmd)
	probe := cmd.Flags().Bool("probe", false, "also start, or connect to, the app and the browser")
	return configureLabCommand(sys, cmd, func(ctx context.Context, repo *project.Repo) error {
		opened, err := lab.Open(repo, *options)
		if err != nil {
			return err
		}
		checks := opened.Preflight(ctx, *probe)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		var rows [][]string
		document := labPreflightDocument{Status: statusOf(len(lab.FilterFailedChecks(checks)) == 0), Warnings: opened.Warnings}
		for _, check := range checks {
			document.Checks = append(document.Checks, preflightCheck{check.Name, check.Status == diagnostic.OK, check.Detail, check.Fix})
			if check.Status == diagnostic.OK {
				rows = append(rows, []string{"ok", check.Name, check.Detail})
			} else {
				rows = append(rows, []string{"FAIL", check.Name, check.Detail}, []string{"", "", check.Fix})
			}
		}
		return sys.writeResult(document, formatColumns(rows)+formatLabWarnings(opened), document.Status)
	})
}
