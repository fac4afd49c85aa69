package projectcheck

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestParsersReverseEachToolsFormat(t *testing.T) {
	random := fixture.NewRandom()
	for name, c := range map[string]struct {
		parse  func([]string) []Diagnostic
		format string // of a file, a line and a message
	}{
		"tsc":          {newLineParser(tscLine), "%s(%d,7): error %s"},
		"svelte-check": {newLineParser(svelteLine), `1700000000 ERROR "%s" %d:7 "%s"`},
		"biome":        {parseGitHubAnnotations, "::error title=lint/a,file=%s,line=%d,endLine=9,col=7::%s"},
		"eslint":       {parseESLintReport, `[{"filePath":%q,"messages":[{"severity":1,"line":1,"message":"warning"},{"severity":2,"line":%d,"message":%q}]}]`},
	} {
		for range 200 {
			var lines []string
			var expected []Diagnostic
			for range random.IntN(4) {
				diagnostic := Diagnostic{
					File: strings.Join(random.PickList(3, "src", "(shop)", "[id]", "a b", "é"), "/") + ".ts", Line: 1 + random.IntN(9999),
					Message: "TS2322: " + strings.Join(random.PickList(4, "Type", "'a'", "f(1,2):", "a::b", "line=3", "error"), " "),
				}
				expected = append(expected, diagnostic)
				lines = append(lines, random.PickOne("", "Found 2 errors.", "  at a.ts:1:2"), fmt.Sprintf(c.format, diagnostic.File, diagnostic.Line, diagnostic.Message))
			}
			if diff := cmp.Diff(expected, c.parse(lines)); diff != "" {
				t.Fatalf("%s, %q:\n%s", name, lines, diff)
			}
		}
	}
}
