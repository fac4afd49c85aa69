// Package secrets finds credentials in text. It contains every credential pattern of the wizard.
package secrets

import (
	"regexp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/textsearch"
)

// The kinds that callers treat differently from the rest.
const (
	KindProjectKey = "a project key"
	KindPrivateKey = "a private key"
)

// Match is a credential's byte range in the text.
type Match struct {
	Kind       string // a noun phrase, such as "a bearer token"
	Start, End int
}

// Find returns the probable credentials in text, in order. It omits placeholders, and keys that are public by design.
func Find(text string) []Match { return findMatches(text, false) }

// FindAll is Find for redaction: it also returns every match of FindFormats.
func FindAll(text string) []Match { return findMatches(text, true) }

// FindFormats returns the strings in a standard credential format, placeholders included.
// No match contains a quote or a backslash, so text without matches has none after JSON encoding either.
func FindFormats(text string) []Match {
	return mergeMatches(loadFormatRules().match(text, textsearch.LowerASCII(text), true))
}

func findMatches(text string, includeImprobable bool) []Match {
	lowerText := textsearch.LowerASCII(text)
	matches := loadFormatRules().match(text, lowerText, includeImprobable)
	if len(text) >= minTokenLength {
		matches = append(matches, loadProviderRules().match(text, lowerText, false)...)
	}
	return mergeMatches(append(matches, findAssignments(text, lowerText)...))
}

// Replace returns text with replacement in place of each match. The matches must be in order and disjoint.
func Replace(text string, matches []Match, replacement string) string {
	var result strings.Builder
	end := 0
	for _, match := range matches {
		result.WriteString(text[end:match.Start] + replacement)
		end = match.End
	}
	return result.String() + text[end:]
}

// rule matches one kind of credential. The value is the expression's first group, or else the entire match.
type rule struct {
	kind        string
	keywords    []string // in lower case; every match contains one, so most text compiles no expression
	compile     func() *regexp.Regexp
	isProbable  func(text string, match Match) bool
	isMultiline bool
}

func newRule(kind, keywords, expression string, isProbable func(string, Match) bool) rule {
	compile := textsearch.CompileLazily(expression)
	return rule{kind, strings.Fields(keywords), compile, isProbable, strings.HasPrefix(expression, "(?s)")}
}

// ruleSet is a list of rules, with the keywords of all of them.
type ruleSet struct {
	rules    []rule
	keywords textsearch.Set
}

func newRuleSet(rules []rule) ruleSet {
	var keywords []string
	for _, r := range rules {
		keywords = append(keywords, r.keywords...)
	}
	return ruleSet{rules, textsearch.NewSet(keywords...)}
}

func (s ruleSet) match(text, lowerText string, includeImprobable bool) []Match {
	offsets := s.keywords.FindOffsets(lowerText)
	if offsets == nil {
		return nil
	}
	var matches []Match
	for _, r := range s.rules {
		for _, keyword := range r.keywords {
			// A regular expression is far slower than a literal search, so it runs only on the lines with the keyword.
			var start, end int
			for _, offset := range offsets[keyword] {
				if offset < end {
					continue
				}
				if start, end = findLineBounds(text, offset); r.isMultiline {
					end = len(text)
				}
				for _, bounds := range r.compile().FindAllStringSubmatchIndex(text[start:end], -1) {
					if len(bounds) > 2 && bounds[2] >= 0 {
						bounds = bounds[2:]
					}
					if match := (Match{r.kind, start + bounds[0], start + bounds[1]}); includeImprobable || r.isProbable(text, match) {
						matches = append(matches, match)
					}
				}
			}
		}
	}
	return matches
}

func findLineBounds(text string, offset int) (start, end int) {
	rest, _, _ := strings.Cut(text[offset:], "\n")
	return strings.LastIndexByte(text[:offset], '\n') + 1, offset + len(rest)
}

// mergeMatches sorts matches and joins those that overlap. The first one determines the kind.
func mergeMatches(matches []Match) []Match {
	slices.SortStableFunc(matches, func(a, b Match) int { return a.Start - b.Start })
	var merged []Match
	for _, match := range matches {
		if last := len(merged) - 1; last >= 0 && match.Start < merged[last].End {
			merged[last].End = max(merged[last].End, match.End)
		} else {
			merged = append(merged, match)
		}
	}
	return merged
}
