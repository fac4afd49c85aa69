package secrets

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/textsearch"
)

// maxAssignmentLength bounds the text that is examined on each side of a keyword.
const maxAssignmentLength = 400

var (
	// compileQuotedValue matches from the end of a name: an optional type, an operator and a string, possibly JSON-escaped.
	compileQuotedValue = textsearch.CompileLazily(`^\\?["']?\]?\s*(?::\s*string\s*)?(?:=>|:=?|={1,3}|\|\||\?\?)\s*\{?\\?["'\x60]([^\s"'\x60\\]+)\\?["'\x60]`)
	// compileUnquotedValue matches the rest of a line of an env, YAML or INI file.
	compileUnquotedValue = textsearch.CompileLazily(`^(?:=|: +| = )([^\s"'\x60(),;\[\]]+)(?: +#.*| *\r?)(?:\n|$)`)
	compileWord          = textsearch.CompileLazily(`[A-Z]?[a-z]+|[A-Z]+`)
)

// findAssignments returns the literals that are assigned to a name such as dbPassword or SESSION_SECRET.
func findAssignments(text, lowerText string) []Match {
	var matches []Match
	for _, keyword := range []string{"pass", "pwd", "secret", "token", "key", "credential"} {
		for end := 0; ; {
			index := strings.Index(lowerText[end:], keyword)
			if index < 0 {
				break
			}
			start := end + index
			end = start
			for end < len(text) && isNameByte(text[end]) {
				end++
			}
			for start > 0 && isNameByte(text[start-1]) {
				start--
			}
			if match, ok := matchAssignment(text, start, end); ok {
				matches = append(matches, match)
			}
		}
	}
	return matches
}

func isNameByte(b byte) bool { return isLetter(b) || isDigit(b) || b == '_' || b == '-' }

func matchAssignment(text string, nameStart, nameEnd int) (match Match, ok bool) {
	rest := text[nameEnd:min(len(text), nameEnd+maxAssignmentLength)]
	if operator := strings.TrimLeft(rest, "\\\"'] \t"); operator == "" || !strings.ContainsAny(operator[:1], ":=|?") {
		return match, false
	}
	bounds := compileQuotedValue().FindStringSubmatchIndex(rest)
	isQuoted := bounds != nil
	if !isQuoted {
		bounds = compileUnquotedValue().FindStringSubmatchIndex(rest)
	}
	if bounds == nil {
		return match, false
	}
	match = Match{classifyName(text[nameStart:nameEnd]), nameEnd + bounds[2], nameEnd + bounds[3]}
	switch value := text[match.Start:match.End]; {
	case match.Kind == "", isInDigestTable(text, match), !isQuoted && isExpression(value):
		return match, false
	case match.Kind == kindPassword:
		return match, isProbablePassword(value)
	}
	return match, isPrivateToken(text, match)
}

// isExpression reports whether an unquoted value is code: an identifier, or a variable of the environment.
func isExpression(value string) bool {
	return isMadeOfWords(value) || textsearch.ContainsAny(value, "env.", "config.", "this.")
}

// isInDigestTable reports whether match is one of many hexadecimal strings of one length, as in a translation tool's lock file.
func isInDigestTable(text string, match Match) bool {
	const minDigestCount = 6
	digestCount := 0
	for value := range strings.SplitSeq(text[max(0, match.Start-maxAssignmentLength):min(len(text), match.End+maxAssignmentLength)], `"`) {
		if len(value) == match.End-match.Start && strings.Trim(value, "0123456789abcdef") == "" {
			digestCount++
		}
	}
	return digestCount >= minDigestCount
}

const kindPassword = "a password"

// classifyName returns the kind of credential that a variable's name implies, or "".
func classifyName(name string) string {
	words := strings.Fields(strings.ToLower(strings.Join(compileWord().FindAllString(name, -1), " ")))
	hasWord := func(candidates string) bool {
		return slices.ContainsFunc(strings.Fields(candidates), func(candidate string) bool { return slices.Contains(words, candidate) })
	}
	endsWith := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(words[len(words)-1], suffix) })
	}
	switch {
	case hasWord("public publishable anon site search csrf xsrf page"):
		return ""
	case endsWith("password", "passwd", "passphrase") || slices.Contains([]string{"pass", "pwd"}, words[len(words)-1]):
		return kindPassword
	case endsWith("secret", "token", "credential", "credentials", "apikey", "secretkey", "accesskey"),
		hasWord("key") && endsWith("key", "base") && hasWord("api secret private access auth encryption signing master admin service license session jwt app account"):
		return "a secret"
	}
	return ""
}
