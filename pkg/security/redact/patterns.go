package redact

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/pkg/security/secrets"
)

// pattern matches one kind of text to remove, other than a credential. The first group of its expression is context, and is kept.
type pattern struct {
	name     string
	keywords []string // every match contains one of these, in lower case; most text compiles no expression
	compile  func() *regexp.Regexp
}

func newPattern(name, keywords, expression string) pattern {
	return pattern{name, strings.Fields(keywords), textsearch.CompileLazily(expression)}
}

func (p pattern) mayMatch(lowerText string) bool {
	return textsearch.ContainsAny(lowerText, p.keywords...)
}

var localPathPatterns = []pattern{
	newPattern("a local path", "/", `(^|[^\w./~\]-]|file://|/@fs)/(?:home|Users|root|tmp|var/folders|private/(?:var|tmp))/[^\s"'\x60<>()\\]+`),
	newPattern("a local path", `:\ :/`, `(?i)()\b[a-z]:[\\/]+(?:Users|Temp|Windows[\\/]+Temp)[\\/]+[^\s"'\x60<>()]+`),
}

// HasKey reports whether text contains a string in the format of a project key.
func HasKey(text string) bool { return secrets.HasProjectKey(text) }

// Find names the first kind of secret or local path in text, or returns "".
func Find(text string) string {
	if matches := secrets.FindFormats(text); len(matches) > 0 {
		return matches[0].Kind
	}
	lowerText := strings.ToLower(text)
	for _, p := range localPathPatterns {
		if p.mayMatch(lowerText) && p.compile().MatchString(text) {
			return p.name
		}
	}
	return ""
}

func replacePatterns(text string, patterns []pattern) string {
	lowerText := strings.ToLower(text)
	for _, p := range patterns {
		if p.mayMatch(lowerText) {
			text = p.compile().ReplaceAllString(text, "${1}"+Placeholder)
		}
	}
	return text
}

// Value matches a value literally, and in URL, form and JSON encoding.
// A short one must stand alone, or a card's three digits would be found in every id.
func Value(value string) *regexp.Regexp {
	const maxEncodedLength = 4096 // the expression for a longer one could be too large to compile
	if len(value) > maxEncodedLength {
		return regexp.MustCompile("()" + regexp.QuoteMeta(strings.ToValidUTF8(value, "\ufffd")) + "()")
	}
	var expression strings.Builder
	for _, r := range value {
		literal := regexp.QuoteMeta(string(r))
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			expression.WriteString(literal)
			continue
		}
		if r == ' ' {
			literal = "[ +]"
		}
		fmt.Fprintf(&expression, `(?:\\?%s|(?i:%%%s))`, literal, strings.ReplaceAll(fmt.Sprintf("% x", string(r)), " ", "%"))
	}
	if len(value) < 6 {
		return regexp.MustCompile(`(^|[\s"'=/])` + expression.String() + `($|[\s"'&,;/]|\.(?:\s|$))`)
	}
	return regexp.MustCompile("()" + expression.String() + "()")
}
