package rules

import (
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// CheckFile returns the errors and warnings of the file-scoped rules for file with the content text.
// A syntax error is not reported, because text may be an intermediate state of several edits.
func CheckFile(repo *project.Repo, app *framework.App, file, text string) []finding.Finding {
	p := &pass{Trace: trace.AnalyzeFile(repo.WithOverlay(map[string]string{file: text}), app, file)}
	for _, rule := range allRules {
		if rule.isFileScoped {
			rule.run(p)
		}
	}
	return newReport(p.Trace, p.diagnostics).ErrorsAndWarnings()
}
