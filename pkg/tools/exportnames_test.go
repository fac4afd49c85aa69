package tools

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestParseExportNamesAgreesWithTheParser(t *testing.T) {
	random := fixture.NewRandom()
	for range 500 {
		items := random.PickList(4, "a as $name", "as as name", "a as as")
		for i := range items {
			items[i] += fmt.Sprint(i)
		}
		space := random.PickOne("", " ", "\r\n  ")
		bundle := "const a = 'export { b }', as = {};" + random.PickOne("export{", "export {") + space + strings.Join(items, ","+space) + random.PickOne("", ",") + space + "};\n//# sourceMappingURL=a.map"
		file, err := source.Parse("index.js", bundle)
		fixture.RequireNoError(t, err)
		if actual, expected := parseExportNames(bundle), slices.Sorted(maps.Keys(file.Exports)); !slices.Equal(actual, expected) {
			t.Fatalf("%q: got %q, expected %q", bundle, actual, expected)
		}
	}
}
