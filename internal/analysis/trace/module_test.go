package trace_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

func parseModule(t *testing.T, text string) *trace.GeneratedModule {
	t.Helper()
	file, err := source.Parse("humanbehavior.ts", text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return trace.ParseGeneratedModule(file)
}

func TestHandWrittenModuleIsNotGenerated(t *testing.T) {
	if module := parseModule(t, "export function setRecordingConsent() {}"); module != nil {
		t.Errorf("module = %+v", module)
	}
}

func TestAddedSelectorsAreReadBack(t *testing.T) {
	text := manifests.Snippet{TypeScript: true, StartFunction: "start", Key: "key", URL: "url"}.Render("module")
	var expected []string
	for _, selectors := range [][]string{{".name", ".name"}, {".name"}, {`[title='a"b']`}, {`.w-1\/2`, "#" + strings.Repeat("long", 20)}, {"[name='x']"}} {
		var ok bool
		if text, ok = parseModule(t, text).AddPrivateSelectors(selectors...); !ok {
			t.Fatal("the list was not found")
		}
		expected = slices.Compact(slices.Sorted(slices.Values(append(expected, selectors...))))
		if actual := slices.Sorted(slices.Values(parseModule(t, text).PrivateSelectors)); !slices.Equal(actual, expected) {
			t.Errorf("selectors = %q, expected %q", actual, expected)
		}
	}
	computed := strings.Replace(text, "privateSelectors: string[] = [", "privateSelectors = load(), other = [", 1)
	if _, ok := parseModule(t, computed).AddPrivateSelectors(".name"); ok {
		t.Error("a selector was added to a list that is not a literal")
	}
}
