package textsearch_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/example/hbwizard/internal/textsearch"
)

func TestSetAgreesWithNaiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	generateText := func(length int) string {
		text := make([]byte, length)
		for i := range text {
			text[i] = "aaab\xff"[random.IntN(5)] // few distinct bytes, so that occurrences overlap
		}
		return string(text)
	}
	for range 3000 {
		text, minLength := generateText(random.IntN(80)), 1+random.IntN(12)
		keywords, expected := make([]string, random.IntN(6)), map[string][]int{}
		for i := range keywords {
			keywords[i] = generateText(minLength + random.IntN(3))
			delete(expected, keywords[i]) // a keyword can repeat
			for offset := range len(text) {
				if strings.HasPrefix(text[offset:], keywords[i]) {
					expected[keywords[i]] = append(expected[keywords[i]], offset)
				}
			}
		}
		set := textsearch.NewSet(keywords...)
		if diff := cmp.Diff(expected, set.FindOffsets(text), cmpopts.EquateEmpty()); diff != "" || set.OccursIn(text) != (len(expected) > 0) {
			t.Fatalf("%q in %q: OccursIn = %v\n%s", keywords, text, set.OccursIn(text), diff)
		}
	}
}

func TestLowerASCIIPreservesOtherBytes(t *testing.T) {
	if actual, expected := textsearch.LowerASCII("@AZ[`az{İ\xff"), "@az[`az{İ\xff"; actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
