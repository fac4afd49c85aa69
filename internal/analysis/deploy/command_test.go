package deploy

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestParseCommandsReversesFormatting(t *testing.T) {
	random := fixture.NewRandom()
	for range 2000 {
		var script string
		var expected [][]string
		for range 1 + random.IntN(4) {
			argv := append([]string{random.PickOne("vite", "pnpm", "./build.sh")}, random.PickList(3, "build", "--mode=a", "$NAME", "a b", "c; d && e")...)
			if script != "" {
				script += random.PickOne(" && ", ";", " | ", "\r\n", " # a; b\n", " >log\n")
			}
			script += random.PickOne("", "npx -y ", "A=1 ", "cross-env A=1 ", "dotenv -e .env -- ") + argv[0]
			for _, argument := range argv[1:] {
				quote := random.PickOne(`"`, "'", "")
				if quote == "" && strings.Contains(argument, " ") {
					quote = `"`
				}
				script += random.PickOne(" ", "\t", " \\\r\n  ") + quote + argument + quote
			}
			expected = append(expected, argv)
		}
		if diff := cmp.Diff(expected, parseCommands(script)); diff != "" {
			t.Fatalf("%q:\n%s", script, diff)
		}
	}
}
