// Package yara reads and runs a subset of YARA. A rule in the subset means what
// it means to the yara program; everything else is an error at load.
//
// The subset is: text meta values; text strings and regular expressions, with
// nocase and private; and conditions made of and, or, not, parentheses and
// "N of", "any of" or "all of". Every repeat has an upper bound.
package yara

import (
	"fmt"
	"slices"

	"github.com/example/hbwizard/internal/textsearch"
)

// Rules are parsed rules, in the order of their source. They are safe for concurrent use.
type Rules []*Rule

// Rule is one rule.
type Rule struct {
	Name string
	Meta map[string]string

	patterns  []*pattern
	condition condition
}

// condition evaluates a rule; occurs reports whether a string matched.
type condition func(occurs func(*pattern) bool) bool

// Match is a rule whose condition is true.
type Match struct {
	Rule string
	Meta map[string]string
	// Spans are where its strings occur, except private ones. Those of one string do not overlap.
	Spans []Span
}

// Span is a range of bytes.
type Span struct{ Start, End int }

// Match runs the rules on text, as a byte sequence.
func (rules Rules) Match(text string) ([]Match, error) {
	var matches []Match
	lowerText := textsearch.LowerASCII(text)
	for _, rule := range rules {
		match := Match{Rule: rule.Name, Meta: rule.Meta}
		var found []*pattern
		for _, p := range rule.patterns {
			spans, err := p.findSpans(text, lowerText)
			if err != nil {
				return nil, fmt.Errorf("rule %s, string %s: %w", rule.Name, p.name, err)
			}
			if len(spans) > 0 {
				found = append(found, p)
			}
			if !p.private {
				match.Spans = append(match.Spans, spans...)
			}
		}
		if rule.condition(func(p *pattern) bool { return slices.Contains(found, p) }) {
			slices.SortFunc(match.Spans, compareStart)
			matches = append(matches, match)
		}
	}
	return matches, nil
}

func compareStart(a, b Span) int { return a.Start - b.Start }
