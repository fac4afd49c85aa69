// Package csp finds a project's Content Security Policies, evaluates whether they
// allow the SDK's requests, and edits them.
package csp

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

const (
	headerName = "Content-Security-Policy"
	connectSrc = "connect-src"
	defaultSrc = "default-src"
	// unknownPlaceholder replaces a part of a policy that is not statically known.
	unknownPlaceholder = "\x00"
)

// Policy is one enforced policy. A report-only policy blocks nothing, so no finder returns one.
type Policy struct {
	file       string
	offset     int
	directives []directive
	// listEdits returns edits that may add an origin, for a syntax in which editing the policy's text is not enough.
	listEdits func(effective directive, origin string) []candidate
	// object is the literal of a policy that is written as an object of directives.
	object *source.Node
	// library is the package whose defaults complete the policy, if any.
	library string
}

type directive struct {
	name    token
	sources []token
}

// token is a word of a policy.
type token struct {
	text     string
	spelling string   // its form in the file, if that differs from text
	fragment fragment // the fragment in which it ends
	end      int      // in fragment.text
}

// fragment is part of a policy's text. Its source starts at or after offset in file.
type fragment struct {
	text   string
	file   string
	offset int
}

// parsePolicies splits a header value into policies, which are separated by commas.
func parsePolicies(file string, offset int, fragments []fragment) []Policy {
	policies := []Policy{{file: file, offset: offset}}
	var words []token
	var word token
	for _, part := range append(slices.Clone(fragments), fragment{text: ";"}) {
		for i := range len(part.text) {
			c := part.text[i]
			if !strings.ContainsRune(" \t\r\n\f;,", rune(c)) {
				word = token{text: word.text + part.text[i:i+1], fragment: part, end: i + 1}
				continue
			}
			if word.text != "" {
				words, word = append(words, word), token{}
			}
			if last := &policies[len(policies)-1]; (c == ';' || c == ',') && len(words) > 0 {
				last.directives, words = append(last.directives, directive{words[0], words[1:]}), nil
			}
			if c == ',' {
				policies = append(policies, Policy{file: file, offset: offset})
			}
		}
	}
	return policies
}

// findDirective returns the first directive with a name. A browser ignores later ones.
func (p Policy) findDirective(name string) (directive, bool) {
	if i := slices.IndexFunc(p.directives, func(d directive) bool { return d.hasName(name) }); i >= 0 {
		return p.directives[i], true
	}
	return directive{}, false
}

// getEffectiveDirective returns the directive that applies to fetch and sendBeacon.
func (p Policy) getEffectiveDirective() (directive, bool) {
	if connect, ok := p.findDirective(connectSrc); ok {
		return connect, true
	}
	return p.findDirective(defaultSrc)
}

func (d directive) hasName(name string) bool { return strings.EqualFold(d.name.text, name) }

func (d directive) listSources() []string {
	sources := make([]string, len(d.sources))
	for i, word := range d.sources {
		sources[i] = word.text
	}
	return sources
}

// Verdict is the effect of a policy on the SDK's requests.
type Verdict int

// The verdicts.
const (
	Allowed Verdict = iota
	Blocked
	Undetermined // a part that is not statically known may allow them
)

// Evaluate checks every endpoint of an ingestion URL, or of the URL of one endpoint. A URL without a host is on the page's origin.
func (p Policy) Evaluate(ingestionURL *url.URL) Verdict {
	effective, isRestricted := p.getEffectiveDirective()
	sources := effective.listSources()
	basePath, _, _ := strings.Cut(ingestionURL.Path, manifests.GetEnv().IngestionPath)
	isBlocked := func(endpoint string) bool {
		target := *ingestionURL
		target.Path = basePath + manifests.GetEnv().IngestionPath + endpoint
		return !slices.ContainsFunc(sources, func(expression string) bool { return matchesSource(expression, &target) })
	}
	switch {
	case !effective.hasName(connectSrc) && slices.ContainsFunc(p.directives, func(d directive) bool { return isUnknown(d.name.text) }):
		return Undetermined
	case !isRestricted || !slices.ContainsFunc(manifests.GetEnv().IngestionEndpoints, isBlocked):
		return Allowed
	case slices.ContainsFunc(sources, func(expression string) bool { return expression[0] != '\'' && isUnknown(expression) }):
		return Undetermined
	}
	return Blocked
}

func isUnknown(text string) bool { return strings.Contains(text, unknownPlaceholder) }

// GetLocation returns the file and offset of the effective directive.
func (p Policy) GetLocation(readFile func(string) string) (string, int) {
	if effective, ok := p.getEffectiveDirective(); ok {
		if start, _, found := effective.name.findRange(readFile); found {
			return effective.name.fragment.file, start
		}
	}
	return p.file, p.offset
}

// FormatFix returns the change that allows an origin, as a sentence.
func (p Policy) FormatFix(origin string) string {
	effective, isRestricted := p.getEffectiveDirective()
	added := strings.ReplaceAll(strings.Join(append([]string{connectSrc}, appendOrigin(effective, origin)...), " "), unknownPlaceholder, "…")
	switch {
	case p.library != "" && isRestricted && effective.name.fragment.file == "":
		return "This is the default policy of " + p.library + ". Add the directive to its options: " + added
	case effective.hasName(connectSrc) || !isRestricted:
		return "Add " + origin + " to connect-src."
	}
	return "Add the directive: " + added
}

// appendOrigin returns the sources of a directive that also allows origin.
func appendOrigin(d directive, origin string) []string {
	return append(slices.DeleteFunc(d.listSources(), isNone), origin)
}

func isNone(expression string) bool { return strings.EqualFold(strings.Trim(expression, "'"), "none") }

// findRange locates a token in its file, by counting its occurrences in the fragment.
func (t token) findRange(readFile func(string) string) (start, end int, ok bool) {
	spelling := cmp.Or(t.spelling, t.text)
	if t.fragment.file == "" || !strings.HasSuffix(t.fragment.text[:t.end], spelling) {
		return 0, 0, false
	}
	text, end := readFile(t.fragment.file), t.fragment.offset
	for range strings.Count(t.fragment.text[:t.end], spelling) {
		i := strings.Index(text[min(end, len(text)):], spelling)
		if i < 0 {
			return 0, 0, false
		}
		end += i + len(spelling)
	}
	return end - len(spelling), end, true
}
