package audit

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/example/hbwizard/internal/diagnostic/sarif"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/verify/harness"
)

// incompleteRuleID keeps an audit that saw no recording from looking clean.
const incompleteRuleID = "nothing-audited"

var sarifRules = []struct {
	id      Kind
	summary string
}{
	{TypedValue, "The SDK sends a value that a visitor types."},
	{HiddenInput, "The SDK sends the value of a hidden input."},
	{EditableText, "The SDK sends the text of an editable region."},
	{PageText, "The SDK sends private text that a page shows."},
	{Attribute, "The SDK sends a private value in an attribute."},
	{URL, "The SDK sends a private value in a URL."},
	{Console, "The SDK sends a private value in a console message."},
	{EventProperty, "The SDK sends a private value in a property of an event or a user."},
	{BeforeConsent, "The SDK sends or stores data without the visitor's consent."},
	{incompleteRuleID, "The SDK sent no recording, so nothing was audited."},
}

// locateInitCall returns where SARIF results are reported, since a leak is in a page and has no source file.
func locateInitCall(p harness.Project) sarif.Result {
	location := sarif.Result{Path: fspath.Rel(p.Repo.Root, p.Repo.Dir+"/package.json")}
	if p.InitCall != nil {
		file := p.InitCall.At.File
		location = sarif.Result{Path: fspath.Rel(p.Repo.Root, file.Path), Line: source.GetLineNumber(file.Text, p.InitCall.At.Node.Pos), FileText: file.Text}
	}
	return location
}

// BuildSARIF returns the result as a SARIF log.
func (r Result) BuildSARIF() any {
	var rules []sarif.Rule
	for _, rule := range sarifRules {
		help := rule.summary + " Apply the fix in the alert's message, then run `wizard audit` to confirm it."
		rules = append(rules, sarif.Rule{ID: string(rule.id), Level: "error", Summary: rule.summary, Description: rule.summary, Help: help})
	}
	var results []sarif.Result
	addResult := func(ruleID, identity, message string) {
		result := r.initCallLocation
		result.RuleID, result.Level, result.Message = ruleID, "error", message
		result.Fingerprint = fmt.Sprintf("%.8x:1", sha256.Sum256([]byte(ruleID+" "+identity)))
		results = append(results, result)
	}
	for _, leak := range r.Leaks {
		details := strings.Join(leak.Details, "; ")
		addResult(string(leak.Kind), leak.Selector+" "+details, fmt.Sprintf("Found %s: %s. %s", leak.formatLocation(), details, leak.Fix))
	}
	if len(r.Pages) == 0 {
		addResult(incompleteRuleID, "", r.Message)
	}
	return sarif.BuildLog("wizard audit", rules, results)
}
