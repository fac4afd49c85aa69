package config

import (
	"errors"
	"strings"

	"github.com/example/hbwizard/internal/textsearch"
)

// KeyPrefix starts every project key.
const KeyPrefix = "hb_"

// HasKeyCharacters reports whether key needs no quoting in an env file or a string literal.
func HasKeyCharacters(key string) bool {
	return !strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("'\"`\\$#=;,", r) })
}

var (
	getPlaceholderPattern = textsearch.CompileLazily(`(?i)[<>{}*…]|\.\.\.|^__.*__$|^(undefined|null|none|key|test|secret|(project|api)[_-]?key)$|^hb_[a-z]+_$|` +
		`(^|[_-])(your|here|change[_-]?me|replace|placeholder|todo|example|dummy|x{3,})($|[_-])`)
	// Most services start a credential with a short tag and a separator; AWS, Google and JWTs have fixed prefixes.
	getForeignKeyPattern = textsearch.CompileLazily(`^([a-z]{2,12}[_-]|[A-Z]{2,4}\.|AKIA|ASIA|AIza|eyJ)`)
)

// DescribeInvalidKey returns a predicate, such as "is a placeholder", if value cannot be a project key, and "" otherwise.
// The result never contains value.
func DescribeInvalidKey(value string) string {
	switch {
	case strings.Contains(value, "://"):
		return "is a URL, so it may be swapped with the ingestion URL"
	case getPlaceholderPattern().MatchString(value):
		return "is a placeholder"
	case !HasKeyCharacters(value):
		return "contains a space, a quote or another invalid character"
	case !strings.HasPrefix(value, KeyPrefix) && getForeignKeyPattern().MatchString(value):
		return "looks like another service's credential, which must not be in browser code"
	}
	return ""
}

// ValidateKey accepts an empty key, and one that has the format of a project key. The wizard writes the key
// to a variable that every visitor can read, so any other value is rejected: it can be another service's secret.
func ValidateKey(key string) error {
	problem := DescribeInvalidKey(key)
	if problem == "" && !strings.HasPrefix(key, KeyPrefix) {
		problem = "does not start with " + KeyPrefix
	}
	if key == "" || problem == "" {
		return nil
	}
	return errors.New("the project key " + problem + "; pass only the key, as in hb_live_…, or sign in to get it")
}
