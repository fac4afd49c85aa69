package source_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/syntax/source"
)

func findNode(file *source.File, matches func(*source.Node) bool) (found *source.Node) {
	source.Walk(file.Body, func(node *source.Node) {
		if found == nil && matches(node) {
			found = node
		}
	})
	return found
}

func TestRemoveImportReversesAddImport(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 3000 {
		original := mustParse(t, "a.jsx", generateModule(random))
		insertion := original.AddImport("./new", choose(random, "", "name"))
		if original.IsCommonJS() {
			continue
		}
		file := mustParse(t, "a.jsx", source.Apply(original.Text, insertion))
		edit, _ := file.RemoveImport(file.Dependencies[slices.Index(listSpecifiers(file), "./new")])
		restored := mustParse(t, "a.jsx", source.Apply(file.Text, edit))
		// The line break before an insertion in the middle of a line remains.
		isExact := strings.HasPrefix(insertion.Text, "import") && !strings.Contains(original.Text, "\n\n") && !strings.Contains(original.Text, "\n\r\n")
		if isExact && restored.Text != original.Text || strings.Join(strings.Fields(restored.Text), "") != strings.Join(strings.Fields(original.Text), "") {
			t.Fatalf("%q\nbecame\n%q\nthen\n%q", original.Text, file.Text, restored.Text)
		}
	}
}

func TestRemoveImportedName(t *testing.T) {
	for text, expected := range map[string]string{
		"import { x, b } from 'm'":               "import { b } from 'm'",
		"import D, { a, y as x } from 'm'":       "import D, { a } from 'm'",
		"import {\n  a,\n  x,\n  b,\n} from 'm'": "import {\n  a,\n  b,\n} from 'm'",
	} {
		file := mustParse(t, "a.js", text)
		edit, _ := file.RemoveImportedName(file.Dependencies[0], "x")
		if actual := source.Apply(text, edit); actual != expected {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	}
}

func TestRemoveStatement(t *testing.T) {
	// Each statement starts at the caret.
	for marked, expected := range map[string]string{
		"a()\n^start({\n  b: ')', // }\n})\nc()\n":   "a()\nc()\n",
		"a();\n\n^if (k) {\n  start();\n}\n\nc();\n": "a();\n\nc();\n",
		"^if (k) { start() } c()":                    " c()",
		"^const k =\n  env.K\n  || ''\nc()":          "c()",
		"a()\r\n^start()":                            "a()",
		"a()\n^start();\n[1].map(f)\n":               "a()\n;\n[1].map(f)\n",
		"function f() {\n  ^start()\n}\n":            "function f() {\n}\n",
		"if (granted)\n  ^start()\nc()":              "if (granted)\n  start()\nc()",
		"await ^start()\nc()":                        "await start()\nc()",
	} {
		text := strings.Replace(marked, "^", "", 1)
		edit, _ := mustParse(t, "a.js", text).RemoveStatement(strings.Index(marked, "^"))
		if actual := source.Apply(text, edit); actual != expected {
			t.Errorf("%q became %q, expected %q", text, actual, expected)
		}
	}
}

func TestRemoveListItemReversesPrepend(t *testing.T) {
	for _, text := range []string{"x = []", "x = [a, b]", "x = [ a ]", "x = [\n  // first\n  a,\n  b,\n]", "x = [\r\n\ta\r\n]", "x = [f({\n  a,\n})]"} {
		for _, item := range []string{"'new'", "{\n  a: () => [',', `]`],\n}"} {
			original := mustParse(t, "a.js", text)
			file := mustParse(t, "a.js", source.Apply(text, original.Prepend(original.Body[0].Children[1], original.DetectStyle().Format(item))))
			list := file.Body[0].Children[1]
			if actual := source.Apply(file.Text, file.RemoveListItem(list, list.Children[0])); actual != text {
				t.Errorf("%q became %q, then %q", text, file.Text, actual)
			}
		}
	}
}

func TestRemoveListItemKeepsTheOtherItems(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	generateTrivia := func() string { return concatRandom(random, " ", "\n", "\r\n\t", "/* ], */", "// [,\n") }
	for range 3000 {
		names := []string{"a", "b", "c"}[:1+random.IntN(3)]
		text := "x = ["
		for _, name := range names {
			text += generateTrivia() + "'" + name + "'" + generateTrivia() + ","
		}
		file := mustParse(t, "a.js", choose(random, text, strings.TrimSuffix(text, ","))+generateTrivia()+"]")
		list, index := file.Body[0].Children[1], random.IntN(len(names))
		edited := mustParse(t, "a.js", source.Apply(file.Text, file.RemoveListItem(list, list.Children[index])))
		if !slices.EqualFunc(edited.Body[0].Children[1].Children, slices.Delete(names, index, index+1), func(item *source.Node, name string) bool { return item.Text == name }) {
			t.Fatalf("%q without item %d is %q", file.Text, index, edited.Text)
		}
	}
}

func TestRemoveChildReversesAppendChild(t *testing.T) {
	for _, text := range []string{"x = <body>{children}</body>", "x = (\n  <body>\n    {children}\n  </body>\n)"} {
		original := mustParse(t, "a.jsx", text)
		file := mustParse(t, "a.jsx", source.Apply(text, original.AppendChild(original.Body[0].Children[1], "<New />")))
		edit, _ := file.RemoveChild(findNode(file, func(node *source.Node) bool {
			return node.Kind == source.Element && node.Children[0].QualifiedName() == "New"
		}))
		if actual := source.Apply(file.Text, edit); actual != text {
			t.Errorf("%q became %q", text, actual)
		}
	}
}

func TestUnwrapCallReversesWrapDefaultExport(t *testing.T) {
	unwrap := func(text string) string {
		file := mustParse(t, "a.tsx", text)
		return source.Apply(text, file.UnwrapCall(findNode(file, func(node *source.Node) bool {
			return node.Kind == source.Call && node.Children[0].QualifiedName() == "wrap"
		}))...)
	}
	for _, text := range []string{"export default function Root() {}\n", "export default async function Root() {}\r\n", "export default class Root {}\n", "export default () => null;\n", "function Root() {}\nexport default Root;\n"} {
		edits, _ := mustParse(t, "a.tsx", text).WrapDefaultExport("wrap")
		if actual := unwrap(source.Apply(text, edits...)); actual != text {
			t.Errorf("%q became %q", text, actual)
		}
	}
	for text, expected := range map[string]string{
		"export default other(wrap(Root));":                     "export default other(Root);",
		"export function Root() {}\nexport default wrap(Root);": "export function Root() {}\nexport default Root;",
	} {
		if actual := unwrap(text); actual != expected {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	}
}
