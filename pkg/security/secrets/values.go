package secrets

import (
	"math"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/textsearch"
)

const (
	minTokenLength    = 16
	minPasswordLength = 8
	minTokenEntropy   = 3.0 // bits per byte
)

// isPlaceholder reports whether value is a template, or a sample in documentation.
func isPlaceholder(value string) bool {
	lowerValue := textsearch.LowerASCII(value)
	return textsearch.HasAnyPrefix(value, "$", "%", "[", "#{", "@@") || strings.ContainsAny(value, "<>{}") || textsearch.ContainsAny(lowerValue, "xxxxx", "*****", "...", "…",
		"example", "placeholder", "changeme", "change-me", "change_me", "your-", "your_", "redacted", "dummy", "abcdefghijklmnopqrstuvwxyz")
}

// isDefaultPassword reports whether value is a conventional password of a test or a local service.
func isDefaultPassword(value string) bool {
	return textsearch.ContainsAny(textsearch.LowerASCII(value), "password", "passwd", "passw0rd", "p@ssw", "qwerty") ||
		slices.Contains(strings.Fields("pass secret test testing testpass admin root user postgres mysql demo mock fake abc"), strings.Trim(textsearch.LowerASCII(value), "0123456789!@#$_-"))
}

// isProbablePassword requires a letter and a digit or symbol, which a label or a message key does not combine.
func isProbablePassword(value string) bool {
	return len(value) >= minPasswordLength && hasByte(value, isLetter) && strings.ContainsAny(value, "0123456789!@#$%^&*") &&
		!textsearch.HasAnyPrefix(value, "/", ".", "#", "^") && !textsearch.ContainsAny(value, "://", "[") && !isPlaceholder(value) && !isDefaultPassword(value)
}

// isRandomToken rejects identifiers, slugs, paths and URLs.
func isRandomToken(value string) bool {
	return len(value) >= minTokenLength && hasByte(value, isLetter) && hasByte(value, isDigit) && !textsearch.ContainsAny(value, "://", "(") &&
		!isMadeOfWords(value) && computeEntropy(value) >= minTokenEntropy
}

// isMadeOfWords reports whether most of value is in runs of at least four letters with a vowel, as in userToken2 or REFRESH_TOKEN_V2.
func isMadeOfWords(value string) bool {
	wordBytes, otherBytes := 0, 0
	for _, word := range compileWord().FindAllString(value, -1) {
		if len(word) >= 4 && len(word) <= 14 && strings.ContainsAny(word, "aeiouyAEIOUY") {
			wordBytes += len(word)
		} else {
			otherBytes += len(word)
		}
	}
	for i := range len(value) {
		if isDigit(value[i]) {
			otherBytes++
		}
	}
	return wordBytes > 2*otherBytes
}

// computeEntropy returns the Shannon entropy of value in bits per byte.
func computeEntropy(value string) (entropy float64) {
	var counts [256]float64
	for i := range len(value) {
		counts[value[i]]++
	}
	for _, count := range counts {
		if probability := count / float64(len(value)); count > 0 {
			entropy -= probability * math.Log2(probability)
		}
	}
	return entropy
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func hasByte(text string, matches func(byte) bool) bool {
	return slices.ContainsFunc([]byte(text), matches)
}
