package textsearch

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// ContainsAny reports whether text contains one of substrings. A Set is faster for a long text or many texts.
func ContainsAny(text string, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(substring string) bool { return strings.Contains(text, substring) })
}

// HasAnyPrefix reports whether text starts with one of prefixes.
func HasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// CompileLazily returns a function that compiles a valid pattern on its first call, so that it costs nothing at start-up.
func CompileLazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
