package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/verify/audit"
)

var auditFormats = []string{"text", "json", "sarif"}

type auditOptions struct {
	browserTarget
	audit                                                 install.AuditOptions
	format, scenario, privateValuesPath, storageStatePath string
	yes                                                   bool
}

func newAuditCommand(sys *System) *cobra.Command {
	var o auditOptions
	cmd := &cobra.Command{
		Use:     "audit",
		Short:   "Find private data that the SDK sends, in a real browser",
		Example: "  wizard audit\n  wizard audit --scenario sign-in --private-values private.txt --fix\n  wizard audit --build --format sarif",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), sys) },
	}
	o.addFlags(cmd)
	flags := cmd.Flags()
	flags.IntVar(&o.audit.MaxPages, "max-pages", audit.DefaultMaxPages, "visit at most this `number` of pages")
	flags.StringVar(&o.scenario, "scenario", "", "first run this lab `scenario`, a name or a path, to sign in")
	flags.StringVar(&o.storageStatePath, "storage-state", "", "start with the cookies and localStorage in this Playwright `file`")
	flags.StringVar(&o.privateValuesPath, "private-values", "", "also search for each line of this `file`, such as a test user's name")
	flags.StringVar(&o.audit.RejectSelector, "reject-selector", "", "refuse consent by clicking the match of this CSS `selector`")
	flags.BoolVar(&o.audit.Fix, "fix", false, "mask the leaking elements in the generated module, and audit again")
	flags.BoolVarP(&o.yes, "yes", "y", false, "with --fix, apply the plan without asking")
	flags.StringVar(&o.format, "format", "text", "the output's `format`: "+strings.Join(auditFormats, ", "))
	flags.BoolVar(&sys.json, "json", false, "the same as --format json")
	registerCompletions(cmd, "format", auditFormats...)
	return cmd
}

func (o *auditOptions) run(ctx context.Context, sys *System) error {
	if !slices.Contains(auditFormats, o.format) {
		return fmt.Errorf("unknown format %q; use one of %s", o.format, strings.Join(auditFormats, ", "))
	}
	sys.json = sys.json || o.format != "text"
	if o.audit.MaxPages == 0 {
		return fmt.Errorf("--max-pages must be at least 1, not 0")
	}
	if o.audit.Fix && !o.yes && !sys.Interactive { // before the audit, which takes seconds
		return sys.confirm(ctx, "")
	}
	repo, app, err := o.selectApp(sys)
	if err == nil {
		err = o.audit.LoadFiles(o.privateValuesPath, o.storageStatePath)
	}
	if err == nil && o.scenario != "" {
		o.audit.ScenarioSteps, err = manifest.LoadSteps(repo.Dir, o.scenario)
	}
	if err != nil {
		return err
	}
	clearProgress := o.connectProgress(sys)
	o.audit.Options.Options = o.options
	o.audit.Approve = func(before audit.Result, diff string) error {
		clearProgress()
		if sys.printf("%s%s\n", before.FormatLeaks(), diff); o.yes {
			return nil
		}
		return sys.confirm(ctx, "Apply this fix and audit again?")
	}
	result, err := install.Audit(ctx, repo, app, o.audit)
	if clearProgress(); err != nil {
		return err
	}
	text := result.FormatLeaks() + result.FormatSummary()
	if result.Fix != nil {
		text += "  " + result.Fix.Summary + "\n"
	}
	if o.format == "sarif" {
		return sys.writeResult(result.BuildSARIF(), text, result.Status)
	}
	return sys.writeResult(result, text, result.Status)
}

// connectProgress shows progress on one line of a terminal, and nowhere otherwise. The returned function erases the line.
func (o *auditOptions) connectProgress(sys *System) (clearProgress func()) {
	if !sys.Interactive {
		return func() {}
	}
	const eraseLine, maxWidth = "\r\x1b[K", 78
	o.options.Progress = func(line string) { fmt.Fprintf(sys.Err, "%s%.*s…", eraseLine, maxWidth, sys.redactor.Clean(line)) }
	return func() { fmt.Fprint(sys.Err, eraseLine) }
}
