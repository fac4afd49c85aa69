package source_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestListNamedImports(t *testing.T) {
	for text, expected := range map[string]string{
		"import { a } from './m';":                                              "a",
		"import {\r\n  a as b,\r\n  type T,\r\n  c,\r\n} from \"./m\"":          "a c",
		"import{a}from'./m';import {b} from './m'; import {c} from './m/other'": "a b",
		"import d, { a } from './m';":                                           "",
		"import * as m from './m';":                                             "",
		"export { a } from './m';":                                              "",
		"import { a, /* b, */ c } from './m';":                                  "",
		"import { a } from './m'; import('./m');":                               "",
		"import './m';":                                                         "",
		"./m":                                                                   "",
	} {
		if names, ok := source.ListNamedImports(text, "./m"); strings.Join(names, " ") != expected || ok != (expected != "") {
			t.Errorf("%q: got %q, %v", text, names, ok)
		}
	}
}

func TestListNamedImportsAgreesWithTheParser(t *testing.T) {
	random, acceptedCount := fixture.NewRandom(), 0
	for range 2000 {
		var text string
		for i := range 1 + random.IntN(3) {
			items := random.PickList(3, "a as X", "b as X", "type as X", "type T as X", "default as X", "/* c, */ d as X")
			for j := range items {
				items[j] = strings.Replace(items[j], "X", fmt.Sprintf("local%d_%d", i, j), 1)
			}
			space := random.PickOne("", " ", "\r\n\t")
			text += random.PickOne("import", "import", "export", fmt.Sprint("import first", i, ",")) + space + "{" + strings.Join(items, ","+space) + random.PickOne("", ",") + "}" +
				space + "from" + space + random.PickOne(`'./m'`, `"./m"`, `'./m/other'`) + random.PickOne(";", "\n")
		}
		file, err := source.Parse("a.ts", text)
		fixture.RequireNoError(t, err)
		actual, ok := source.ListNamedImports(text, "./m")
		if !ok {
			continue
		}
		var expected []string
		for _, dependency := range file.Dependencies {
			if dependency.Specifier == "./m" {
				expected = slices.AppendSeq(expected, maps.Values(dependency.Bindings))
			}
		}
		slices.Sort(actual)
		if acceptedCount++; !slices.Equal(actual, slices.Sorted(slices.Values(expected))) {
			t.Fatalf("%q: got %q, expected %q", text, actual, expected)
		}
	}
	if acceptedCount < 100 {
		t.Errorf("only %d texts were accepted", acceptedCount)
	}
}
