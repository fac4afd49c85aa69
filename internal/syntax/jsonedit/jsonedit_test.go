package jsonedit_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/syntax/jsonedit"
	"github.com/example/hbwizard/internal/syntax/source"
)

func mustParse(t *testing.T, text string) *jsonedit.Document {
	t.Helper()
	document, err := jsonedit.Parse(text)
	if err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return document
}

func isAfterM(key string) bool { return key > "m" }

func TestSetBeforeFollowsTheLayout(t *testing.T) {
	for text, expected := range map[string]string{
		"{\n\t\"a\": 1,\n\t\"z\": 2\n}": "{\n\t\"a\": 1,\n\t\"m\": 0,\n\t\"z\": 2\n}",
		"{\r\n  \"a\": 1\r\n}":          "{\r\n  \"a\": 1,\r\n  \"m\": 0\r\n}",
		`{ "a": 1, "z": 2 }`:            `{ "a": 1, "m": 0, "z": 2 }`,
		`{"m": [1]}`:                    `{"m": 0}`,
		source.BOM + "{}":               source.BOM + "{\n  \"m\": 0\n}",
	} {
		if actual, err := mustParse(t, text).SetBefore(isAfterM, "0", "m"); err != nil || actual != expected {
			t.Errorf("%q became %q (%v), expected %q", text, actual, err, expected)
		}
	}
}

func TestDeleteReversesSetBefore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	choose := func(options ...string) string { return options[random.IntN(len(options))] }
	generateTrivia := func() string { return choose("", " ", "\n", "\n  ", "\r\n\t", " // a, }\n", " /* { , */ ") }
	for range 3000 {
		text := choose("", source.BOM) + "{"
		for range random.IntN(4) {
			text += generateTrivia() + choose(`"a": 1`, `"b":{"m": "}"}`, `"z": [1, 2]`) + ","
		}
		text = choose(text, strings.TrimSuffix(text, ",")) + generateTrivia() + "}" + choose("", "\n")
		keys := strings.Fields(choose("m", "m n"))
		edited, err := mustParse(t, text).SetBefore(isAfterM, "true", keys...)
		if value, _ := mustParse(t, edited).Get(keys...); err != nil || value != true {
			t.Fatalf("%q became %q (%v)", text, edited, err)
		}
		if restored := mustParse(t, edited).Delete(keys...); restored != text {
			t.Fatalf("%q became %q, then %q", text, edited, restored)
		}
	}
}

func TestErrorsQuoteNoContent(t *testing.T) {
	for text, expected := range map[string]string{"{\n\"token\": secret}": "line 2: this is not valid JSON", `["secret"]`: "it is not a JSON object"} {
		if _, err := jsonedit.Parse(text); err == nil || err.Error() != expected {
			t.Errorf("the error for %q is %v, expected %q", text, err, expected)
		}
	}
}

func TestDeleteEntryReversesAddEntry(t *testing.T) {
	for text, expected := range map[string]string{
		"{\n  \"next\": {}\n}\n":          "{\n  \"section\": {\n    \"m\": \"1\"\n  },\n  \"next\": {}\n}\n",
		`{"section": { "a": 0, "z": 0 }}`: `{"section": { "a": 0, "m": "1", "z": 0 }}`,
	} {
		added, err := jsonedit.AddEntry(text, "section", "next", "m", "1")
		if err != nil || added != expected {
			t.Errorf("%q became %q (%v), expected %q", text, added, err, expected)
		}
		if restored, err := jsonedit.DeleteEntry(added, "section", "m"); err != nil || restored != text {
			t.Errorf("%q became %q (%v), expected %q", added, restored, err, text)
		}
	}
}
