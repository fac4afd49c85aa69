package install

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/pkg/security/redact"
)

// ReportFile is written into the project's directory.
const ReportFile = "humanbehavior-install-report.md"

func (r *run) writeReport(ctx context.Context, outcome *Outcome) {
	repo := r.repo.Reopen()
	file := path.Join(repo.Dir, ReportFile)
	text := formatReport(*outcome, redact.FromContext(ctx))
	if err := r.journal.Apply(changeset.Change{Path: file, Before: repo.ReadText(file), After: text, New: !repo.IsFile(file)}); err != nil {
		outcome.addNote("The report was not written: %v.", err)
	} else {
		outcome.Changed = append(outcome.Changed, ReportFile)
	}
}

var markdownEscaper = strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`, "*", `\*`, "_", `\_`, "`", "\\`", "\n", " ")

func formatReport(outcome Outcome, redactor *redact.Redactor) string {
	// Redaction comes first, because escaping would hide a secret from the patterns.
	escape := func(text string) string { return markdownEscaper.Replace(redactor.Clean(strings.TrimSpace(text))) }
	var text strings.Builder
	text.WriteString("# Human Behavior install report\n\n")
	for _, app := range outcome.ListApps() {
		if proof := app.Proof; proof != nil { // the report may be committed, and the screenshot has a local path
			app.Proof = new(*proof)
			app.Proof.Screenshot = ""
		}
		text.WriteString(escape(outcome.FormatAppVerdict(app)) + "\n\n")
	}
	text.WriteString("## Changed\n\n")
	for _, file := range outcome.Changed {
		fmt.Fprintf(&text, "- %s\n", escape(file))
	}
	text.WriteString("\n`wizard undo` restores these files and removes this report.\n")
	if len(outcome.Findings)+len(outcome.Notes) > 0 {
		text.WriteString("\n## Findings and notes\n\n")
	}
	for _, found := range outcome.Findings {
		fmt.Fprintf(&text, "- **%s** `%s` %s\n", found.Severity, found.Code, escape(found.FormatLocation()+" "+found.Message+" "+found.Fix))
	}
	for _, note := range outcome.Notes {
		fmt.Fprintf(&text, "- %s\n", escape(note))
	}
	return text.String() + "\n## Next steps\n\n" + redactor.Clean(recipe.FormatSteps(outcome.NextSteps))
}
