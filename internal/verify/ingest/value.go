package ingest

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/example/hbwizard/internal/textsearch"
)

// A short value occurs in unrelated text by chance, so it needs more context to match.
const (
	// MinValueLength is the length below which a value cannot be recognized.
	MinValueLength = 3
	// minLiteralLength is the length below which a value matches only literally, between delimiters.
	minLiteralLength = 6
	// minUnboundedLength is the length below which a reformatted value must not be part of a longer word or number.
	minUnboundedLength = 12
)

// searchText is a text prepared for matching.
type searchText struct {
	lowercase  string
	normalized string // only the letters and digits of lowercase
}

func newSearchText(text string) searchText {
	lowercase := strings.ToLower(text)
	return searchText{lowercase, strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return r
		}
		return -1
	}, lowercase)}
}

// knownValue is a private value with its digests.
type knownValue struct {
	searchText
	isNumeric bool
	digests   []string // normalized
}

func newKnownValue(value string) knownValue {
	known := knownValue{searchText: newSearchText(strings.TrimSpace(value))}
	known.isNumeric = !strings.ContainsFunc(known.normalized, unicode.IsLetter) && known.normalized != ""
	// Analytics code hashes a value as typed, or after it has trimmed, lowercased or stripped it.
	for _, form := range slices.Compact([]string{value, strings.TrimSpace(value), known.lowercase, known.normalized}) {
		if len(form) < MinValueLength {
			continue
		}
		md5Sum, sha1Sum, sha256Sum := md5.Sum([]byte(form)), sha1.Sum([]byte(form)), sha256.Sum256([]byte(form))
		for _, sum := range [][]byte{md5Sum[:], sha1Sum[:], sha256Sum[:]} {
			known.digests = append(known.digests, hex.EncodeToString(sum), newSearchText(base64.RawStdEncoding.EncodeToString(sum)).normalized)
		}
	}
	return known
}

func (v knownValue) occursIn(text searchText) bool {
	switch {
	case len(v.lowercase) < MinValueLength:
		return false
	case textsearch.ContainsAny(text.normalized, v.digests...):
		return true
	case len(v.lowercase) < minLiteralLength:
		return containsDelimited(text.lowercase, v.lowercase)
	case len(v.normalized) < minLiteralLength: // mostly punctuation, which a form encodes as it does a space
		return strings.Contains(text.lowercase, v.lowercase) || strings.Contains(text.lowercase, strings.ReplaceAll(v.lowercase, " ", "+"))
	case !strings.Contains(text.normalized, v.normalized):
		return false
	}
	return len(v.normalized) >= minUnboundedLength || !v.isNumeric && strings.Contains(text.lowercase, v.lowercase) || v.occursAsWholeWords(text)
}

// occursAsWholeWords reports whether consecutive words of text spell the value. For a number, a word is a run of digits.
func (v knownValue) occursAsWholeWords(text searchText) bool {
	words := strings.FieldsFunc(text.lowercase, func(r rune) bool { return !unicode.IsDigit(r) && (v.isNumeric || !unicode.IsLetter(r)) })
	for start := range words {
		remainder, isPrefix := v.normalized, true
		for i := start; i < len(words) && isPrefix; i++ {
			if remainder, isPrefix = strings.CutPrefix(remainder, words[i]); remainder == "" {
				return true
			}
		}
	}
	return false
}

// containsDelimited reports whether value occurs in text as a whole token, so that "123" does not match "0.123" or "123px".
func containsDelimited(text, value string) bool {
	for start := 0; ; start++ {
		index := strings.Index(text[start:], value)
		if index < 0 {
			return false
		}
		start += index
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after := strings.TrimPrefix(text[start+len(value):], ".")
		next, _ := utf8.DecodeRuneInString(after)
		if (start == 0 || unicode.IsSpace(before) || strings.ContainsRune(`"'=/:`, before)) && (after == "" || unicode.IsSpace(next) || strings.ContainsRune(`"'&,;/}`, next)) {
			return true
		}
	}
}
