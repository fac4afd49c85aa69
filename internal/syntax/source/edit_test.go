package source_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/syntax/source"
)

func choose[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func concatRandom(random *rand.Rand, options ...string) string {
	var text string
	for range random.IntN(4) {
		text += choose(random, options...)
	}
	return text
}

func mustParse(t *testing.T, name, text string) *source.File {
	t.Helper()
	file, err := source.Parse(name, text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return file
}

func listSpecifiers(file *source.File) []string {
	var all []string
	for _, dependency := range slices.Concat(file.Dependencies, file.ListDynamicDependencies()) {
		all = append(all, dependency.Specifier)
	}
	return all
}

func generateModule(random *rand.Rand) string {
	text := choose(random, "", "#!/usr/bin/env node\n") +
		concatRandom(random, "// note\n", "/* import 'x' */\n", "/*! licence 😀 */", "\n", "// @ts-nocheck\n") +
		choose(random, "", "'use client'\n", "\"use client\"; ", "'use strict';\n'use client' // why\n") +
		concatRandom(random, "import 'a'\n", "import {\n} from \"b\"; // it's b\n", "import 'c'; run();\n", "import 'd' /* long\n */;\n",
			"import 'e' with { type: 'css' };\n", "export * from 'f'\n", "require('g');\n", "import(/* lazy */ 'h');\n") +
		concatRandom(random, ";(() => {})();\n", "/** Doc. */\nvar f = () => {};\n", "x = <p>it's</p>;\n", "y = `\nimport 'i'\n`;\n")
	text = choose(random, text, strings.TrimSuffix(text, "\n"))
	return choose(random, text, strings.ReplaceAll(text, "\n", "\r\n"))
}

func TestAddImportOnlyInserts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		text := generateModule(random)
		if !strings.HasPrefix(text, "#!") {
			text = choose(random, "", source.BOM) + text
		}
		before := mustParse(t, "a.jsx", text)
		edit := before.AddImport("./new", "")
		after := mustParse(t, "a.jsx", source.Apply(text, edit))
		rest := slices.DeleteFunc(listSpecifiers(after), func(specifier string) bool { return specifier == "./new" })
		if edit.Start != edit.End || len(listSpecifiers(after)) != len(rest)+1 || !slices.Equal(rest, listSpecifiers(before)) ||
			!slices.Equal(after.Directives, before.Directives) || after.IsCommonJS() != before.IsCommonJS() ||
			strings.HasPrefix(after.Text, source.BOM) != strings.HasPrefix(text, source.BOM) {
			t.Fatalf("%q\nbecame\n%q", text, after.Text)
		}
	}
}

func TestAddImportKeepsACommentWithItsStatement(t *testing.T) {
	const text = "// @ts-nocheck\n// eslint-disable-next-line\nrun();\n"
	actual := source.Apply(text, mustParse(t, "a.ts", text).AddImport("./new", ""))
	if actual != "// @ts-nocheck\nimport './new';\n// eslint-disable-next-line\nrun();\n" {
		t.Errorf("actual %q", actual)
	}
}

func TestSpecifiersMissNoImport(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		file := mustParse(t, "a.jsx", generateModule(random))
		for _, specifier := range listSpecifiers(file) {
			if !slices.Contains(source.ScanSpecifiers(file.Path, file.Text), specifier) {
				t.Fatalf("%q is missed in %q", specifier, file.Text)
			}
		}
	}
}

func TestPrependAddsAFirstItem(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	gap := func() string { return concatRandom(random, " ", "\n", "\r\n\t", "/* ] */", "// [\n") }
	for range 2000 {
		text, count := "x = ["+gap(), random.IntN(3)
		for i := range count {
			if text += choose(random, "1", "f(2)", "...rest", "(a, b)") + gap(); i < count-1 || random.IntN(2) == 0 {
				text += "," + gap()
			}
		}
		file := mustParse(t, "a.js", text+"]")
		item := file.DetectStyle().Format(choose(random, "'new'", "{\n  a: 1,\n}"))
		after := mustParse(t, "a.js", source.Apply(file.Text, file.Prepend(file.Body[0].Children[1], item)))
		items := after.Body[0].Children[1].Children
		if len(items) != count+1 || after.Text[items[0].Pos] != item[0] || strings.Count(after.Text, "//") != strings.Count(text, "//") {
			t.Fatalf("%q\nbecame\n%q", file.Text, after.Text)
		}
	}
}

func TestWrapDefaultExport(t *testing.T) {
	for text, expected := range map[string]string{
		"export default function Root() {}\n":       "function Root() {}\n\nexport default wrap(Root)\n",
		"export default class Root {}":              "class Root {}\n\nexport default wrap(Root)",
		"export default async () => null;\n":        "const UnwrappedRoot = async () => null;\n\nexport default wrap(UnwrappedRoot);\n",
		"export  default\n  function () { f(); }\n": "const UnwrappedRoot = function () { f(); }\n\nexport default wrap(UnwrappedRoot)\n",
	} {
		edits, _ := mustParse(t, "a.tsx", text).WrapDefaultExport("wrap")
		if actual := source.Apply(text, edits...); actual != expected {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	}
}
