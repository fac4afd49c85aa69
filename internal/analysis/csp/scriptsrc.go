package csp

import (
	"slices"
	"strings"
)

const scriptSrc = "script-src"

// EvaluateOwnScript checks a script element on the page's origin, and its imports, which inherit its nonce.
func (p Policy) EvaluateOwnScript(hasNonce bool) Verdict {
	for _, name := range []string{"script-src-elem", scriptSrc, defaultSrc} {
		effective, isRestricted := p.findDirective(name)
		if !isRestricted {
			continue
		}
		hasSource := func(matches func(expression string) bool) bool {
			return slices.ContainsFunc(effective.listSources(), func(expression string) bool { return matches(strings.ToLower(strings.Trim(expression, "'"))) })
		}
		isStrictDynamic := hasSource(func(expression string) bool { return strings.ReplaceAll(expression, "_", "-") == "strict-dynamic" })
		switch {
		case hasNonce:
			return Allowed
		case isStrictDynamic: // it disables 'self' and every host
			return Blocked
		case hasSource(func(expression string) bool {
			return slices.Contains([]string{"self", "*", "https:", "http:"}, expression)
		}):
			return Allowed
		case hasSource(func(expression string) bool {
			return !strings.HasPrefix(expression, "nonce-") && (isUnknown(expression) || strings.ContainsAny(expression, ".…"))
		}):
			return Undetermined // a host may be the site's own
		}
		return Blocked
	}
	return Allowed
}
