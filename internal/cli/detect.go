package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func newDetectCommand(sys *System) *cobra.Command {
	var where target
	cmd := &cobra.Command{Use: "detect", Short: "List the project's apps, best first", Example: "  wizard detect --json", Args: cobra.NoArgs}
	where.addDirFlag(cmd)
	sys.addJSONFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		repo, err := project.Open(where.dir)
		if err != nil {
			return err
		}
		apps, err := framework.Find(repo, framework.Selector{})
		summaries := framework.Summarize(repo, apps)
		document := detectDocument{Apps: summaries}
		if err != nil {
			document.Reason = err.Error()
			return sys.writeResult(document, err.Error()+"\n", finding.Failed)
		}
		var text strings.Builder
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for i, app := range summaries {
			fmt.Fprintf(table, "%s\t%s\t%s", app.Root, apps[i].FormatTitle(), app.PackageManager)
			if !app.Supported {
				fmt.Fprintf(table, "\tnot supported: %s", app.Reason)
			}
			fmt.Fprintln(table)
		}
		if err := table.Flush(); err != nil {
			return err
		}
		return sys.writeResult(document, text.String(), finding.Success)
	}
	return cmd
}
