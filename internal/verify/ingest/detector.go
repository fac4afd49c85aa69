package ingest

import (
	"slices"
	"strings"
)

// Detector recognizes private values after reformatting, encoding and hashing. It is not safe for concurrent use.
type Detector struct {
	// MatchesPatterns also finds email addresses, card numbers and tokens that are not among the known values.
	MatchesPatterns bool

	values         []knownValue
	matchesByQuery map[query][]Match // snapshots repeat their style sheets and layout
}

type query struct {
	text         string
	withPatterns bool
}

// Match identifies a private value without containing it.
type Match struct {
	ValueIndex int     // in the values of NewDetector; -1 for a pattern
	Pattern    Pattern // empty for a known value
}

// Leak is a private value in a request.
type Leak struct {
	Field
	Match
	// JSONPath locates the field, as in "body.events[].data.text". A key that contains a private value is replaced by "*".
	JSONPath string
}

// NewDetector returns a Detector for values. It ignores those below MinValueLength.
func NewDetector(values ...string) *Detector {
	d := &Detector{matchesByQuery: map[query][]Match{}}
	for _, value := range values {
		d.values = append(d.values, newKnownValue(value))
	}
	return d
}

// IsPrivate reports whether text contains a private value.
func (d *Detector) IsPrivate(text string) bool {
	return len(d.findMatches(query{text, d.MatchesPatterns})) > 0
}

func (d *Detector) findMatches(q query) []Match {
	matches, isCached := d.matchesByQuery[q]
	if isCached {
		return matches
	}
	decodings := listDecodings(q.text)
	texts := make([]searchText, len(decodings))
	for i, decoded := range decodings {
		texts[i] = newSearchText(decoded)
	}
	for i, value := range d.values {
		if slices.ContainsFunc(texts, value.occursIn) {
			matches = append(matches, Match{ValueIndex: i})
		}
	}
	for _, matcher := range patternMatchers {
		if q.withPatterns && slices.ContainsFunc(decodings, matcher.matches) {
			matches = append(matches, Match{ValueIndex: -1, Pattern: matcher.pattern})
		}
	}
	d.matchesByQuery[q] = matches
	return matches
}

// FindLeaks returns each occurrence of a private value in the requests of one tab.
func (d *Detector) FindLeaks(requests []Request) []Leak {
	type elementMatch struct {
		element *Element
		match   Match
	}
	var leaks []Leak
	foundInSubtree := map[elementMatch]bool{}
	WalkFields(requests, func(field Field) {
		// Joining unrelated text nodes would produce patterns that the page does not show.
		withPatterns := d.MatchesPatterns && field.Sink != SinkJoinedText && !isAssetData(field) && field.Text != field.Request.Key
		for _, match := range d.findMatches(query{field.Text, withPatterns}) {
			if field.Sink == SinkJoinedText && foundInSubtree[elementMatch{field.Element, match}] {
				continue
			}
			for element := field.Element; element != nil; element = element.Parent {
				foundInSubtree[elementMatch{element, match}] = true
			}
			leaks = append(leaks, Leak{field, match, d.formatPath(field.path)})
		}
	})
	return leaks
}

func (d *Detector) formatPath(segments []string) string {
	var path strings.Builder
	path.WriteString("body")
	for _, segment := range segments {
		switch {
		case segment == "[]":
			path.WriteString(segment)
		case d.IsPrivate(segment):
			path.WriteString(".*")
		default:
			path.WriteString("." + segment)
		}
	}
	const child = ".childNodes[]"
	formatted := path.String()
	for strings.Contains(formatted, child+child) {
		formatted = strings.ReplaceAll(formatted, child+child, child)
	}
	return formatted
}
