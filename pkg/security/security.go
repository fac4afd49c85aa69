// Package security classifies sensitive paths, validates service URLs, stores secrets behind references,
// and builds the environment of child processes.
package security

import "strings"

// SanitizeControlChars replaces control characters, so that a project's text cannot send escape sequences to a terminal.
func SanitizeControlChars(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r' || r == '\ufeff':
			return -1
		case r < ' ' && r != '\n' && r != '\t', 0x7f <= r && r < 0xa0:
			return '\ufffd'
		}
		return r
	}, text)
}
