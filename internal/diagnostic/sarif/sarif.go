// Package sarif builds a SARIF 2.1.0 log with every field that GitHub code scanning lists as required.
package sarif

import (
	"net/url"
	"strings"
	"unicode/utf16"
)

// Rule is a kind of result. Its Level is error, warning or note.
type Rule struct{ ID, Level, Summary, Description, Help string }

// Result is a problem on one line of a file.
type Result struct {
	RuleID, Level, Message string
	Path                   string // relative to the repository root
	Line                   int    // from 1
	FileText               string // for the length of the line
	// Fingerprint identifies the result between runs. It is needed only if several share a rule and a line.
	Fingerprint string
}

type object = map[string]any

// BuildLog returns the log as a value to encode as JSON.
func BuildLog(toolName string, rules []Rule, results []Result) any {
	ruleObjects, resultObjects := []object{}, []object{}
	for _, rule := range rules {
		ruleObjects = append(ruleObjects, object{
			"id": rule.ID, "defaultConfiguration": object{"level": rule.Level},
			"shortDescription": object{"text": rule.Summary}, "fullDescription": object{"text": rule.Description},
			"help": object{"text": rule.Help, "markdown": rule.Help},
		})
	}
	for _, result := range results {
		resultObjects = append(resultObjects, result.buildObject())
	}
	tool := object{"driver": object{"name": toolName, "rules": ruleObjects}}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{"tool": tool, "columnKind": "utf16CodeUnits", "results": resultObjects}},
	}
}

func (r Result) buildObject() object {
	line := max(r.Line, 1)
	location := object{
		"artifactLocation": object{"uri": (&url.URL{Path: r.Path}).String(), "uriBaseId": "%SRCROOT%"},
		"region":           object{"startLine": line, "startColumn": 1, "endLine": line, "endColumn": countColumns(r.FileText, line) + 1},
	}
	text := strings.NewReplacer("{", "{{", "}", "}}").Replace(r.Message) // a single brace marks a placeholder
	result := object{"ruleId": r.RuleID, "level": r.Level, "message": object{"text": text}, "locations": []object{{"physicalLocation": location}}}
	if r.Fingerprint != "" {
		result["partialFingerprints"] = object{"primaryLocationLineHash": r.Fingerprint} // the only key that GitHub reads
	}
	return result
}

// countColumns returns the length of a line in UTF-16 code units, or 0 if there is no such line.
func countColumns(text string, line int) int {
	lines := strings.SplitN(text, "\n", line+1)
	if line > len(lines) {
		return 0
	}
	return len(utf16.Encode([]rune(strings.TrimSuffix(lines[line-1], "\r"))))
}
