package guard

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/security/scan"
)

// The comparison is lexical, so that it applies to one file in any format: headers, meta tags, scripts and backend settings.
var (
	compileDirectiveName = textsearch.CompileLazily(`(?i)(?:\b|_)((?:default|script|style|connect|img|font|media|object|frame|child|worker|manifest)[-_]?src(?:[-_]?(?:elem|attr))?|` +
		`frame[-_]?ancestors|base[-_]?uri|form[-_]?action|upgrade[-_]?insecure[-_]?requests|require[-_]?trusted[-_]?types[-_]?for)\b`)
	compilePolicyHeader = textsearch.CompileLazily(`(?i)content-security-policy|helmet\(`)
	// compileRelaxation matches what disables a policy, and the broad sources that can be in a list apart from their directive.
	compileRelaxation  = textsearch.CompileLazily(`(?i)policy-report-only|report_?only\W{1,5}true|content_?security_?policy["']?\s*[:=]\s*(?:false|nil|null)|unsafe[-_](?:inline|eval|hashes)|["'](?:\*|https?:)["']`)
	compileHashComment = textsearch.CompileLazily(`(?m)^\s*#.*`)
)

// checkCSP denies every change to an existing Content Security Policy that allows more than the ingestion origin.
func (g *Guard) checkCSP(c fileChange) error {
	lowerText := strings.ToLower(c.before)
	if !slices.ContainsFunc([]string{"security-policy", "securitypolicy", "security_policy", "helmet", "default-src", "defaultsrc", "default_src", "connect-src", "connectsrc", "script-src"},
		func(marker string) bool { return strings.Contains(lowerText, marker) }) {
		return nil
	}
	if change := g.findWeakening(removeComments(c.file, c.before), removeComments(c.file, c.after)); change != "" {
		origin := cmp.Or(g.runConfig.Settings.URL, manifests.GetEnv().IngestionURL)
		return newDenial("This weakens the Content Security Policy in %s: it %s. Only add %s to connect-src.", c.displayPath, change, origin)
	}
	return nil
}

func removeComments(file, text string) string {
	if source.IsCode(file) || strings.HasSuffix(file, ".md") {
		return scan.BlankComments(file, text)
	}
	return compileHashComment().ReplaceAllString(text, "")
}

// findWeakening describes the first way in which the policies in after allow more than those in before, or returns "".
func (g *Guard) findWeakening(before, after string) string {
	for _, relaxation := range compileRelaxation().FindAllString(after, -1) {
		if !strings.Contains(before, relaxation) {
			return "adds " + relaxation
		}
	}
	if len(compilePolicyHeader().FindAllString(after, -1)) < len(compilePolicyHeader().FindAllString(before, -1)) {
		return "removes a policy"
	}
	oldDirectives, newDirectives := parseDirectives(before), parseDirectives(after)
	for _, name := range slices.Sorted(maps.Keys(oldDirectives)) {
		if len(newDirectives[name]) < len(oldDirectives[name]) {
			return "removes a directive"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(newDirectives)) {
		allowed := slices.Concat(oldDirectives[name]...)
		if len(newDirectives[name]) > len(oldDirectives[name]) { // a new directive replaces default-src
			allowed = slices.Concat(allowed, slices.Concat(oldDirectives["defaultsrc"]...), []string{"self", ":self"})
		}
		for _, token := range slices.Concat(newDirectives[name]...) {
			if !slices.Contains(allowed, token) && !g.isIngestionSource(token) && !isOneOf(token, "none new URL .origin") {
				return "adds the source " + token
			}
		}
	}
	return ""
}

// parseDirectives returns the tokens of each occurrence of each directive, by name in lower case without separators.
func parseDirectives(text string) map[string][][]string {
	directives := map[string][][]string{}
	matches := compileDirectiveName().FindAllStringSubmatchIndex(text, -1)
	for i, match := range matches {
		value := text[match[3]:]
		if i+1 < len(matches) {
			value = text[match[3]:matches[i+1][0]]
		}
		name := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(text[match[2]:match[3]]))
		tokens := strings.FieldsFunc(cutDirectiveValue(value), func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`,+\\$={}[]()?|!", r) })
		directives[name] = append(directives[name], slices.DeleteFunc(tokens, func(token string) bool { return token == ":" || token == "/" }))
	}
	return directives
}

// cutDirectiveValue returns text up to a semicolon, the end of the enclosing bracket or tag, or the end of the line outside brackets.
func cutDirectiveValue(text string) string {
	depth := 0
	for i, r := range text {
		depth += strings.Count("[({", string(r)) - strings.Count("])}", string(r))
		if depth < 0 || depth == 0 && (r == ';' || r == '>' && !strings.HasSuffix(text[:i], "=") || r == '\n' && !isContinuationLine(text[i:])) {
			return text[:i]
		}
	}
	return text
}

// isContinuationLine reports whether text starts with a source, as the next line of a policy in a multi-line string does.
func isContinuationLine(text string) bool {
	text = strings.TrimSpace(text)
	return textsearch.HasAnyPrefix(text, "http:", "https:", "ws:", "wss:", "data:", "blob:", "'self'", "*", "${")
}

// isIngestionSource reports whether token is the ingestion origin, or a variable that is named after it.
func (g *Guard) isIngestionSource(token string) bool {
	for _, ingestionURL := range []string{g.runConfig.Settings.URL, manifests.GetEnv().IngestionURL} {
		scheme, rest, _ := strings.Cut(ingestionURL, "://")
		host, _, _ := strings.Cut(rest, "/")
		if host != "" && strings.HasPrefix(strings.TrimPrefix(token, scheme+"://")+"/", host+"/") {
			return true
		}
	}
	variable := strings.ToLower(strings.TrimSuffix(token, ".origin"))
	if _, name, isEnv := strings.Cut(variable, "env."); isEnv {
		variable = name
	}
	return !strings.ContainsAny(variable, ".:*") && (strings.Contains(variable, "humanbehavior") || strings.Contains(variable, "ingestion"))
}
