package source_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/syntax/source"
)

func TestComponentScriptsAreFoundInAnyTemplate(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	template := func() string {
		return concatRandom(random, "{#if a<b}", "{#if a<b && c}", "<p title='>'>it's 😀</p>", "<!-- <script>import 'no'</script> -->", "<A on:click={() => a > b} />",
			"<style>a > b {}</style>", "\r\n", "<script type=\"application/ld+json\">{\"a\": 1}</script>", "<input {value} disabled>")
	}
	for range 2000 {
		open := choose(random, "<script>", "<script lang='ts' generics=\"T extends A<B>\">", "<SCRIPT\n setup>")
		file := mustParse(t, choose(random, "a.svelte", "a.vue"), choose(random, "", source.BOM)+template()+open+"import 'yes'; x = '</p>'</script>"+template())
		if !slices.Equal(listSpecifiers(file), []string{"yes"}) || !strings.HasPrefix(file.Text[file.Dependencies[0].Pos:], "'yes'") {
			t.Fatalf("actual %v in %q", file.Dependencies, file.Text)
		}
	}
}

func TestAstroSeparatesFrontMatterFromScripts(t *testing.T) {
	file := mustParse(t, "a.astro", "---\r\nimport 'server'\r\nconst s = '<script>'\r\nif (s) return 1\r\n---\r\n<script>import 'bundled'</script><script is:inline>import('raw')</script>")
	if actual := listSpecifiers(file); !slices.Equal(actual, []string{"server"}) || len(file.Scripts) != 2 {
		t.Fatalf("actual %v and %d scripts", actual, len(file.Scripts))
	}
	if bundled, raw := file.Scripts[0], file.Scripts[1]; bundled.Unbundled || !raw.Unbundled || listSpecifiers(bundled)[0] != "bundled" {
		t.Errorf("actual %+v and %+v", bundled, raw)
	}
}

func TestErrorsNameTheLineAndTheLimits(t *testing.T) {
	for text, expected := range map[string]source.SyntaxError{
		"<p/>\n<script>\nconst = 1\n</script>":                              {Line: 3},
		"<script>" + strings.Repeat("(", source.MaxNesting+1) + "</script>": {Line: 1, Unsupported: true},
		strings.Repeat(" ", source.MaxSize+1):                               {Line: 1, Unsupported: true},
	} {
		_, err := source.Parse("a.vue", text)
		if actual, ok := errors.AsType[*source.SyntaxError](err); !ok || actual.Line != expected.Line || actual.Unsupported != expected.Unsupported {
			t.Errorf("actual %#v, expected %#v", err, expected)
		}
	}
}

func FuzzComponent(f *testing.F) {
	f.Add("---\nimport A from './a'\n---\n<A client:load b={c.d} @x='y' /><script src=\"./s\"></script>", uint8(0))
	f.Add("<template><a-b :c=\"d\" /></template><script setup>const d = 1</script>", uint8(1))
	f.Fuzz(func(t *testing.T, text string, kind uint8) {
		name := []string{"a.astro", "a.vue", "a.svelte", "a.html", "a.tsx", "a.json"}[kind%6]
		source.ScanSpecifiers(name, text)
		file, err := source.Parse(name, text)
		if err != nil {
			return
		}
		file.DetectStyle()
		source.Walk(file.Body, func(node *source.Node) {
			if node.Pos < 0 || node.Pos > len(text) {
				t.Errorf("offset %d is outside the file", node.Pos)
			}
		})
	})
}
