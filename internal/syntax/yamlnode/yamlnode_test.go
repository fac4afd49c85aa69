package yamlnode_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/syntax/yamlnode"
)

func TestGetResolvesAliasesAndMerges(t *testing.T) {
	root := yamlnode.Parse("a: &a {x: 1, y: 1}\nb: &b {<<: [*a, *b], y: 2}\nc: *b\n")
	for key, expected := range map[string]string{"x": "1", "y": "2", "z": ""} {
		if actual := yamlnode.GetString(root, "c", key); actual != expected {
			t.Errorf("c.%s is %q, expected %q", key, actual, expected)
		}
	}
	if yamlnode.Parse("a: [") != nil || yamlnode.Get(nil, "a") != nil {
		t.Error("expected nil for invalid YAML")
	}
}

func TestRemoveEntryReversesAddEntries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	for range 500 {
		text := pick("", source.BOM) + pick("", "# é\n", "é: 1\n") + "list:" + pick(
			" []", " [é, b]", " {}", " { é: 1 }", " &anchor [a]", "\n- a", "\n  - a # comment\n\n  - b: 1\n    c: 2", "\n    a: |\n      text\n\n      more", "\n  # comment\n  a:\n  - b",
		) + pick("", "\n", "\n\n# comment\nnext: 1\n")
		text = strings.ReplaceAll(text, "\n", pick("\n", "\r\n"))
		list := yamlnode.Get(yamlnode.Parse(text), "list")
		line, flowText := "added:", "added: null"
		if list.Kind == yaml.SequenceNode {
			line, flowText = "- added", "added"
		}
		edited := source.Apply(text, yamlnode.AddEntries(text, list, []string{line}, flowText))
		editedList := yamlnode.Get(yamlnode.Parse(edited), "list")
		restored := ""
		for _, node := range editedList.Content {
			if node.Value == "added" {
				restored = source.Apply(edited, yamlnode.RemoveEntry(edited, editedList, node, node))
			}
		}
		if restored != text {
			t.Fatalf("%q became %q, then %q", text, edited, restored)
		}
	}
}
