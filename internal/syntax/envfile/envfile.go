// Package envfile parses and edits .env files as each loader reads them. An edit preserves every other byte.
package envfile

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/textsearch"
)

// Dialect is how one loader reads env files. The zero value is the dotenv package on its own.
type Dialect struct {
	Parser    Parser
	Expansion Expansion
}

// Expansion is how a loader treats $NAME and ${NAME} in a value, inside any quotes.
type Expansion uint8

// The expansions.
const (
	NoExpansion        Expansion = iota
	ExpandUnsetToEmpty           // dotenv-expand
	ExpandUnlessUnset            // c12, which keeps the text of a reference to an unset variable
)

// Entry is one assignment.
type Entry struct {
	Name, Value string // Value is unquoted; $ references are not expanded
	Pos         int    // of the name
	start, end  int    // of the value's literal
}

// Parse lists the assignments that the author of text intended, whether or not a loader reads them: it accepts
// dotenv's syntax, in UTF-8 or UTF-16. Positions refer to the UTF-8 text.
func Parse(text string) []Entry { return Dotenv.Parse(decodeText(text)) }

// Lookup returns the last assignment of name among those of Parse.
func Lookup(text, name string) (Entry, bool) { return Dotenv.Lookup(decodeText(text), name) }

// Lookup returns the last assignment of name, which takes precedence.
func (p Parser) Lookup(text, name string) (Entry, bool) {
	if !strings.Contains(text, name) {
		return Entry{}, false
	}
	for _, entry := range slices.Backward(p.Parse(text)) {
		if entry.Name == name {
			return entry, true
		}
	}
	return Entry{}, false
}

var getReferencePattern = textsearch.CompileLazily(`\\\$|\$(\w+)|\$\{(\w+)(?::?([-+])([^{}]*(?:\{[^{}]*\}[^{}]*)*))?\}`)

// maxReferenceCount bounds the expansion of one value, which nested references make exponential.
const maxReferenceCount = 64

// Expand replaces the references in value with the unexpanded values that getValue returns.
// It also returns the names that are unset and have no default.
func (x Expansion) Expand(value string, getValue func(name string) string) (expanded string, unsetNames []string) {
	if x == NoExpansion || !strings.Contains(value, "$") {
		return value, nil
	}
	referenceCount := 0
	var expand func(value string, ancestors []string) string
	expand = func(value string, ancestors []string) string {
		return getReferencePattern().ReplaceAllStringFunc(value, func(reference string) string {
			match := getReferencePattern().FindStringSubmatch(reference)
			name, operator, operand := match[1]+match[2], match[3], match[4]
			if name == "" {
				return "$"
			}
			referenced := ""
			if referenceCount++; referenceCount <= maxReferenceCount && !slices.Contains(ancestors, name) {
				referenced = getValue(name)
			}
			switch {
			case operator != "" && (operator == "+") == (referenced != ""):
				return expand(operand, ancestors)
			case referenced != "":
				return expand(referenced, append(slices.Clip(ancestors), name))
			case operator == "":
				unsetNames = append(unsetNames, name)
			}
			if x == ExpandUnlessUnset {
				return reference
			}
			return ""
		})
	}
	expanded = expand(value, nil)
	return expanded, unsetNames
}
