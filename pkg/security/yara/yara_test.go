package yara

import (
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"
	"testing/quick"

	"github.com/example/hbwizard/internal/textsearch"
)

func formatRule(definitions, condition string) string {
	return "rule r { strings: " + definitions + " condition: " + condition + " }"
}

func TestMatching(t *testing.T) {
	const three = `$a1 = "x" $a2 = "y" $b = "z"`
	for _, c := range []struct{ strings, condition, matching, nonMatching string }{
		{`$a = "a\"\x41"`, "$a", `a"A`, `a"a`},
		{`$a = "k" nocase`, "$a", "K", "\u212a"},
		{`$a = /a..b/`, "$a", "aéb", "aééb"},
		{`$a = /a.b/`, "$a", "a\xffb", "a\nb"},
		{`$a = /a.b/s`, "$a", "a\nb", "ab"},
		{`$a = /a\sb/`, "$a", "a\vb", "a\xa0b"},
		{`$a = /ab{,2}c/`, "$a", "ac", "abbbc"},
		{`$a = /x[^a-c]/i`, "$a", "Xd", "xB"},
		{`$a = /\b(ab|c)\b/`, "$a", "-ab-", "_ab_"},
		{three, "2 of them", "xz", "xx"},
		{three, "all of ($a*) and not $b", "xy", "xyz"},
		{three, "$a1 or $a2 and $b // and binds tighter\n", "x", "y"},
		{three, "($a1 or $a2) and any of ($b)", "xz", "x"},
	} {
		rules, err := Parse(formatRule(c.strings, c.condition))
		if err != nil {
			t.Fatalf("%s: %v", c.strings, err)
		}
		for text, expected := range map[string]int{c.matching: 1, c.nonMatching: 0} {
			if matches, err := rules.Match(text); err != nil || len(matches) != expected {
				t.Errorf("%s, %s on %q: got %v, %v", c.strings, c.condition, text, matches, err)
			}
		}
	}
}

func TestSpansAreByteOffsetsAndOmitPrivateStrings(t *testing.T) {
	rules, _ := Parse(formatRule(`$a = "b" $c = "c" private`, "all of them"))
	if matches, _ := rules.Match("ébcéb"); len(matches) != 1 || !slices.Equal(matches[0].Spans, []Span{{2, 3}, {6, 7}}) {
		t.Errorf("got %v", matches)
	}
}

func TestParseRejectsUnsupportedSyntax(t *testing.T) {
	sources := []string{`import "pe"`, "/* open", formatRule(`$a = "a"`, "$a") + formatRule(`$a = "a"`, "$a"), formatRule(`$a = "a" $b = "b"`, "$a"), formatRule(`$a = "a" $a = "b"`, "$a")}
	for _, text := range strings.Fields(`/a*/ /a+/ /a{2,}/ /a{1001}/ /a{3,2}/ /a??/ /(?:a)/ /^a/ /a$/ /a|/ /(a/ /a)/ /[a/ /[b-a]/ /\1/ /\B/ /a?/ /é/
		"" "a"wide "a"fullword "a"xor "\q" {41}`) {
		sources = append(sources, formatRule("$a = "+text, "$a"))
	}
	for _, condition := range []string{"#a > 1", "$a at 0", "$b", "0 of them", "$a and filesize < 9", strings.Repeat("not ", 99) + "$a"} {
		sources = append(sources, formatRule(`$a = "a"`, condition))
	}
	for _, source := range sources {
		if _, err := Parse(source); err == nil || !strings.HasPrefix(err.Error(), "line 1: ") {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

func generateRegexp(random *rand.Rand, depth int) string {
	var text strings.Builder
	for range 1 + random.Intn(3) {
		atoms := []string{"a", "b", "B", "ab", ".", `\s`, `\w`, "[^a]", `\xc3`, `\ba`, `b\b`}
		if depth > 0 && random.Intn(3) == 0 {
			atoms = []string{"(" + generateRegexp(random, depth-1) + "|" + generateRegexp(random, depth-1) + ")"}
		}
		text.WriteString(atoms[random.Intn(len(atoms))] + []string{"", "", "", "?", "{2}", "{1,3}"}[random.Intn(6)])
	}
	return text.String()
}

// compareWithFullSearch compares the search near keywords with one over the whole text.
func compareWithFullSearch(p *pattern, text string) error {
	plain := *p
	plain.requiredKeywords = nil
	actual, err := p.findSpans(text, textsearch.LowerASCII(text))
	expected, _ := plain.findSpans(text, textsearch.LowerASCII(text))
	if err != nil || !slices.Equal(actual, expected) {
		return fmt.Errorf("%s on %q: got %v, expected %v (error: %w)", p.source, text, actual, expected, err)
	}
	return nil
}

func TestKeywordsNeverChangeAResult(t *testing.T) {
	accepted := 0
	property := func(seed int64) bool {
		random := rand.New(rand.NewSource(seed))
		rules, err := Parse(formatRule("$a = /"+generateRegexp(random, 2)+"/"+[]string{"", "i", "s"}[random.Intn(3)], "$a"))
		if err != nil { // it may match nothing, or repeat a \b
			return true
		}
		accepted++
		text := make([]byte, random.Intn(300))
		for i := range text {
			text[i] = "abAB \n\xc3-----zzzzz"[random.Intn(17)]
		}
		if err = compareWithFullSearch(rules[0].patterns[0], string(text)); err != nil {
			t.Log(err)
		}
		return err == nil
	}
	if err := quick.Check(property, &quick.Config{MaxCount: 2000, Rand: rand.New(rand.NewSource(1))}); err != nil || accepted < 1000 {
		t.Errorf("%d expressions accepted: %v", accepted, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`rule r { meta: a = "b" strings: $a = /\b(a|[^b-d]){1,3}\x41/is $b = "x\n" nocase private condition: not $a or 1 of ($b*) }`, "aaA x\n")
	f.Fuzz(func(t *testing.T, source, text string) {
		rules, _ := Parse(source)
		for _, rule := range rules {
			for _, p := range rule.patterns {
				if err := compareWithFullSearch(p, text); err != nil {
					t.Error(err)
				}
			}
		}
	})
}
