package yara

import (
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/example/hbwizard/internal/textsearch"
)

// parsePattern is one string of a rule.
type pattern struct {
	expression
	name     string
	private  bool
	anchors  textsearch.Set                 // the result of selectAnchorKeywords
	compiled func() (*regexp.Regexp, error) // lazy: most runs never evaluate the expression
}

// findSpans runs the expression only near its keywords, since a literal search is far faster.
func (p *pattern) findSpans(text, lowerText string) ([]Span, error) {
	var spans []Span
	for _, window := range p.findSearchWindows(lowerText) {
		if !p.hasRequiredKeywords(lowerText[window.Start:window.End]) {
			continue
		}
		compiled, err := p.compiled()
		if err != nil {
			return nil, err
		}
		runes, runeOffset, offset := widenBytes(text[window.Start:window.End]), 0, window.Start
		for _, found := range compiled.FindAllStringIndex(runes, -1) {
			start := offset + utf8.RuneCountInString(runes[runeOffset:found[0]])
			runeOffset, offset = found[1], start+utf8.RuneCountInString(runes[found[0]:found[1]])
			spans = append(spans, Span{start, offset})
		}
	}
	return spans, nil
}

func (p *pattern) hasRequiredKeywords(lowerText string) bool {
	return !slices.ContainsFunc(p.requiredKeywords, func(set keywords) bool {
		return !textsearch.ContainsAny(lowerText, set...)
	})
}

// findSearchWindows returns ranges that cover every possible match, and a byte on each side of it for \b.
func (p *pattern) findSearchWindows(lowerText string) []Span {
	if len(p.requiredKeywords) == 0 {
		return []Span{{0, len(lowerText)}}
	}
	var windows []Span
	for _, offset := range p.anchors.FindAll(lowerText) {
		windows = appendMergedSpan(windows, Span{max(0, offset-p.maxLength), min(len(lowerText), offset+p.maxLength+1)})
	}
	slices.SortFunc(windows, compareStart)
	var merged []Span
	for _, window := range windows {
		merged = appendMergedSpan(merged, window)
	}
	return merged
}

// appendMergedSpan adds a span, and merges it with the last if the two overlap.
func appendMergedSpan(spans []Span, next Span) []Span {
	if last := len(spans) - 1; last >= 0 && next.Start <= spans[last].End && spans[last].Start <= next.End {
		spans[last] = Span{min(spans[last].Start, next.Start), max(spans[last].End, next.End)}
		return spans
	}
	return append(spans, next)
}

// widenBytes lets regexp, which reads UTF-8, match bytes as YARA does.
func widenBytes(text string) string {
	runes := make([]byte, 0, len(text))
	for i := range len(text) {
		runes = utf8.AppendRune(runes, rune(text[i]))
	}
	return string(runes)
}
