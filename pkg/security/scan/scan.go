// Package scan runs the wizard's YARA rules and credential patterns on what an agent reads and writes.
package scan

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/example/hbwizard/pkg/security/redact"
	"github.com/example/hbwizard/pkg/security/secrets"
	"github.com/example/hbwizard/pkg/security/yara"
)

// MaxSize is the maximum input size in bytes. A larger text is an error, never a pass.
const MaxSize = 8 << 20

var errTooLarge = fmt.Errorf("the input exceeds the scanner's limit of %d MiB", MaxSize>>20)

// Matcher is all that the scanner needs of a YARA engine.
type Matcher interface {
	Match(text string) ([]yara.Match, error)
}

// Finding is a match that triage did not drop.
type Finding struct {
	Rule, Category, Severity string
	Message                  string // the problem and its fix
	// The byte range and the lines. For an injection they refer to the normalized text.
	Start, End, Line, EndLine int
	Text                      string // what matched; it may be a secret or an injection, so never display it
}

// IsInjection reports whether the text tries to take control of a model.
func (f Finding) IsInjection() bool { return f.Category == "prompt_injection" }

// IsCredential reports whether the text is a credential.
func (f Finding) IsCredential() bool { return f.Category == "secret" }

// setLocations sets the text and the lines of findings from their byte ranges, and sorts them by position.
func setLocations(text string, findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return a.Start - b.Start })
	line, offset := 1, 0
	for i := range findings {
		f := &findings[i]
		line, offset = line+strings.Count(text[offset:f.Start], "\n"), f.Start
		f.Text = text[f.Start:f.End]
		f.Line, f.EndLine = line, line+strings.Count(f.Text, "\n")
	}
	return findings
}

//go:embed rules/*.yar
var ruleFiles embed.FS

var (
	injectionRules = newRuleLoader("injection")
	commentRules   = newRuleLoader("comments")
	codeRules      = newRuleLoader("humanbehavior", "harm")
)

// newRuleLoader parses the rules on first use, because the hook starts once per tool call.
func newRuleLoader(names ...string) func() (Matcher, error) {
	return sync.OnceValues(func() (Matcher, error) {
		var all yara.Rules
		for _, name := range names {
			source, err := ruleFiles.ReadFile("rules/" + name + ".yar")
			if err != nil {
				return nil, err
			}
			rules, err := yara.Parse(string(source))
			if err != nil {
				return nil, fmt.Errorf("%s.yar: %w", name, err)
			}
			all = append(all, rules...)
		}
		return all, nil
	})
}

// CheckInput scans text before it is sent to a model. It returns the injections, followed by the result of FindWithheld.
func CheckInput(file, text string) ([]Finding, error) {
	if len(text) > MaxSize {
		return nil, errTooLarge
	}
	blanked := blankPrompts(file, text)
	withheld, err := findWithheld(file, text, blanked)
	if err != nil {
		return nil, err
	}
	injections, err := matchRules(injectionRules, normalizeText(blanked))
	return append(injections, withheld...), err
}

// FindWithheld returns the parts of text that a model must not receive, in order: credentials, and comments that instruct an assistant.
func FindWithheld(file, text string) ([]Finding, error) {
	if len(text) > MaxSize {
		return nil, errTooLarge
	}
	return findWithheld(file, text, blankPrompts(file, text))
}

// findWithheld takes text and its result of blankPrompts.
func findWithheld(file, text, blanked string) ([]Finding, error) {
	findings, err := findAssistantInstructions(file, blanked)
	for _, match := range secrets.Find(text) {
		f := Finding{Rule: "service_credential", Category: "secret", Severity: "critical", Message: "It contains " + match.Kind + ".", Start: match.Start, End: match.End}
		switch match.Kind {
		case secrets.KindProjectKey:
			f.Rule, f.Message = "hardcoded_key", f.Message+" Code must read it from an env variable, which set_env_values sets."
		case secrets.KindPrivateKey:
			f.Rule = "private_key_material"
		}
		findings = append(findings, f)
	}
	return setLocations(text, findings), err
}

// RedactWithheld replaces the result of FindWithheld with placeholders, and preserves the line numbers.
func RedactWithheld(file, text string) (string, error) {
	findings, err := FindWithheld(file, text)
	if err != nil {
		return "", err
	}
	var result strings.Builder
	end := 0
	for _, f := range findings {
		if start := max(end, f.Start); start < f.End { // a comment can contain a credential
			result.WriteString(text[end:start] + redact.Placeholder + strings.Repeat("\n", strings.Count(text[start:f.End], "\n")))
			end = f.End
		}
	}
	return result.String() + text[end:], nil
}

// CheckWrite scans the content that is about to be written to file.
func CheckWrite(file, text string) ([]Finding, error) {
	findings, err := CheckInput(file, text)
	if err != nil {
		return nil, err
	}
	inText, err := matchRules(codeRules, text)
	if err != nil {
		return nil, err
	}
	// A second scan, since a match that starts in a comment may hide one that starts after it.
	inCode, err := matchRules(codeRules, BlankComments(file, text))
	return slices.Concat(findings, triageFindings(inText, inCode)), err
}

func matchRules(rules func() (Matcher, error), text string) ([]Finding, error) {
	matcher, err := rules()
	if err != nil {
		return nil, fmt.Errorf("loading the scanner's rules: %w", err)
	}
	matches, err := matcher.Match(text)
	var findings []Finding
	for _, match := range matches {
		for _, span := range match.Spans {
			findings = append(findings, Finding{
				Rule: match.Rule, Category: match.Meta["category"], Severity: match.Meta["severity"], Message: match.Meta["message"], Start: span.Start, End: span.End,
			})
		}
	}
	return setLocations(text, findings), err
}
