package csp

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestParseServerConfigReversesFormatting(t *testing.T) {
	random := fixture.NewRandom()
	for range 2000 {
		syntax, newline := random.PickOne(nginx, caddy, apache), random.PickOne("\n", "\r\n")
		opening, closing, terminator := " {", "}", map[dialect]string{nginx: ";"}[syntax]
		var text string
		var expected []string // each statement's words, after those of its ancestors
		var writeBlock func(ancestors string, depth int)
		writeBlock = func(ancestors string, depth int) {
			for range random.IntN(4) {
				isBlock, words := depth < 3 && random.IntN(3) == 0, []string{"name"}
				if isBlock && syntax == apache {
					words[0], opening, closing = "<name", "", "</name>"
				}
				text += random.PickOne("", "\t", "# a { b; 'c"+newline) + words[0]
				for _, argument := range random.PickList(3, "value", "/path", `"a; b"`, `"'self' # { }"`) {
					text, words = text+random.PickOne(" ", " \t", " \\"+newline)+argument, append(words, strings.Trim(argument, `"`))
				}
				current := ancestors + "/" + strings.Join(words, "|")
				if expected = append(expected, current); isBlock {
					text += opening + newline
					writeBlock(current, depth+1)
					text += closing + newline
				} else {
					text += terminator + newline
				}
			}
		}
		writeBlock("", 0)
		var actual []string
		for _, parsed := range parseServerConfig(text, syntax) {
			var current string
			for ; parsed.parent != nil; parsed = parsed.parent {
				var words []string
				for _, w := range parsed.words {
					words = append(words, text[w.offset:w.offset+len(w.text)])
				}
				current = "/" + strings.Join(words, "|") + current
			}
			actual = append(actual, current)
		}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Fatalf("dialect %d, %q:\n%s", syntax, text, diff)
		}
	}
}
