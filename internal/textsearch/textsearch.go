// Package textsearch searches text for any of several strings, or for a pattern.
package textsearch

import (
	"iter"
	"strings"
	"sync"
)

// Set finds many keywords in one pass. It builds its index on first use, so a package variable costs nothing at start-up.
// It is safe for concurrent use.
type Set struct{ getIndex func() *index }

// NewSet returns the set of keywords, none of which may be empty.
func NewSet(keywords ...string) Set {
	return Set{sync.OnceValue(func() *index { return buildIndex(keywords) })}
}

const (
	trigramLength = 3
	maxStride     = 8
	hashBits      = 12
)

// index is a hash table of trigrams. It has the first stride trigrams of each keyword,
// so a search that samples the text every stride bytes finds exactly one of them in each occurrence.
type index struct {
	stride        int
	hasEntries    [1 << hashBits]bool // by hash; the search's inner loop reads only this
	entries       map[uint32][]entry  // by hash
	shortKeywords []string            // those without a trigram
}

type entry struct {
	keyword string
	offset  int // of the trigram in keyword
}

func buildIndex(keywords []string) *index {
	x := &index{stride: maxStride, entries: map[uint32][]entry{}}
	var indexed []string
	seen := map[string]bool{}
	for _, keyword := range keywords {
		switch {
		case seen[keyword]:
		case len(keyword) < trigramLength:
			x.shortKeywords = append(x.shortKeywords, keyword)
		default:
			indexed, x.stride = append(indexed, keyword), min(x.stride, len(keyword)-trigramLength+1)
		}
		seen[keyword] = true
	}
	for _, keyword := range indexed {
		for offset := x.stride - 1; offset >= 0; offset-- { // the earliest occurrence first
			hash := hashTrigram(keyword[offset], keyword[offset+1], keyword[offset+2])
			x.hasEntries[hash], x.entries[hash] = true, append(x.entries[hash], entry{keyword, offset})
		}
	}
	return x
}

func hashTrigram(a, b, c byte) uint32 {
	const goldenRatio = 0x9e3779b1
	return (uint32(a) | uint32(b)<<8 | uint32(c)<<16) * goldenRatio >> (32 - hashBits)
}

// findCandidate returns the first sampled position from start whose trigram has entries, and those entries.
func (x *index) findCandidate(text string, start int) (int, []entry) {
	for stride := x.stride; start >= 0 && start < len(text)-2; start += stride { // this condition eliminates the bounds checks
		if hash := hashTrigram(text[start], text[start+1], text[start+2]); x.hasEntries[hash] {
			return start, x.entries[hash]
		}
	}
	return start, nil
}

// FindAll yields each occurrence of a keyword and its offset, including those that overlap. The offsets of one keyword ascend.
func (s Set) FindAll(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) { s.getIndex().search(text, yield) }
}

func (x *index) search(text string, yield func(string, int) bool) {
	for position, entries := x.findCandidate(text, 0); entries != nil; position, entries = x.findCandidate(text, position+x.stride) {
		for _, e := range entries {
			if start := position - e.offset; start >= 0 && strings.HasPrefix(text[start:], e.keyword) && !yield(e.keyword, start) {
				return
			}
		}
	}
	for _, keyword := range x.shortKeywords {
		for start := 0; start < len(text); start++ {
			distance := strings.Index(text[start:], keyword)
			if distance < 0 {
				break
			}
			if start += distance; !yield(keyword, start) {
				return
			}
		}
	}
}

// FindOffsets returns the offsets of FindAll by keyword. It returns nil if no keyword occurs.
func (s Set) FindOffsets(text string) (offsets map[string][]int) {
	for keyword, offset := range s.FindAll(text) {
		if offsets == nil {
			offsets = map[string][]int{}
		}
		offsets[keyword] = append(offsets[keyword], offset)
	}
	return offsets
}

// OccursIn reports whether text contains any of the keywords.
func (s Set) OccursIn(text string) bool {
	for range s.FindAll(text) {
		return true
	}
	return false
}

// LowerASCII converts ASCII letters to lower case. Unlike strings.ToLower, it preserves every byte offset.
func LowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if b-'A' <= 'Z'-'A' {
			b += 'a' - 'A'
		}
		lower[i] = b // an unconditional store compiles without a branch
	}
	return string(lower)
}
