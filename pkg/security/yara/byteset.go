package yara

import (
	"strconv"

	"github.com/example/hbwizard/internal/textsearch"
)

const (
	digits     = "0123456789"
	whitespace = " \t\n\v\f\r"
	wordBytes  = digits + "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// byteSet is a character class. It is expanded to byte ranges, because regexp's own classes and case folding are Unicode-aware.
type byteSet [4]uint64

func newByteSet(members string) byteSet {
	var set byteSet
	for i := range len(members) {
		set.add(members[i], members[i])
	}
	return set
}

func (s *byteSet) add(low, high byte) {
	for b := int(low); b <= int(high); b++ {
		s[b/64] |= 1 << (b % 64)
	}
}

func (s byteSet) has(b int) bool { return b < 256 && s[b/64]&(1<<(b%64)) != 0 }

func (s byteSet) union(other byteSet) byteSet {
	return byteSet{s[0] | other[0], s[1] | other[1], s[2] | other[2], s[3] | other[3]}
}

func (s byteSet) invert() byteSet { return byteSet{^s[0], ^s[1], ^s[2], ^s[3]} }

func (s byteSet) foldCase() byteSet {
	for lower := byte('a'); lower <= 'z'; lower++ {
		if upper := lower - 'a' + 'A'; s.has(int(lower)) || s.has(int(upper)) {
			s.add(lower, lower)
			s.add(upper, upper)
		}
	}
	return s
}

func (s byteSet) toExpression() expression {
	source := `[\x{100}` // never occurs in the text, and keeps an empty class valid
	for b := 0; b < 256; b++ {
		if low := b; s.has(b) {
			for s.has(b + 1) {
				b++
			}
			source += formatHexEscape(low) + "-" + formatHexEscape(b)
		}
	}
	return expression{source: source + "]", minLength: 1, maxLength: 1}
}

func newByteExpression(b byte, nocase bool) expression {
	e := expression{minLength: 1, maxLength: 1, literal: textsearch.LowerASCII(string([]byte{b}))}
	if lower := e.literal[0]; nocase && 'a' <= lower && lower <= 'z' {
		e.source = string([]byte{'[', lower, lower - 'a' + 'A', ']'})
	} else {
		e.source = formatHexEscape(int(b))
	}
	return e
}

func formatHexEscape(b int) string { return `\x{` + strconv.FormatInt(int64(b), 16) + "}" }
