package acceptance

import (
	"cmp"
	"path"

	"github.com/example/hbwizard/internal/diagnostic/sarif"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// buildSARIF relies on each severity being a SARIF level.
func (r Result) buildSARIF() any {
	var rules []sarif.Rule
	for _, rule := range finding.ListRules() {
		rules = append(rules, buildSARIFRule(rule))
	}
	var results []sarif.Result
	for _, found := range r.Findings {
		result := sarif.Result{RuleID: string(found.Code), Level: string(found.Severity), Message: joinMessage(found), Path: r.getRepositoryPath(found), Line: found.Line}
		if r.files != nil {
			result.FileText = r.files.ReadText(path.Join(r.files.Dir, cmp.Or(found.File, "package.json")))
		}
		results = append(results, result)
	}
	return sarif.BuildLog("wizard check", rules, results)
}

func buildSARIFRule(rule finding.Rule) sarif.Rule {
	effect := map[finding.Severity]string{
		finding.Error:   "The status of the check is failed: the install of the Human Behavior SDK is incorrect.",
		finding.Warning: "The status of the check is needs-attention: the app may send no events, or the wrong ones.",
		finding.Note:    "This does not change the status of the check.",
	}[rule.Severity]
	return sarif.Rule{
		ID: string(rule.Code), Level: string(rule.Severity), Summary: rule.Summary, Description: rule.Summary + " " + effect,
		Help: rule.Summary + " Apply the fix in the alert's message, then run `wizard check` to confirm it and `wizard prove` to see events in a browser.",
	}
}
