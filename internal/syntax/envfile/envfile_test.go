package envfile_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/syntax/envfile"
)

var (
	expandingDotenv = envfile.Dialect{Expansion: envfile.ExpandUnsetToEmpty}
	plainNode       = envfile.Dialect{Parser: envfile.Node}
)

func TestParsers(t *testing.T) {
	const unset = "<unset>"
	// The values of A for Dotenv, LegacyDotenv and Node.
	for text, expected := range map[string][3]string{
		"\ufeffA=1":               {"1", "1", unset},
		"export A = 1 # note\r\n": {"1", unset, "1"},
		"A=1 # note":              {"1", "1 # note", "1"},
		"A: 1":                    {"1", unset, unset},
		"A=1\nA=2":                {"2", "2", "2"},
		"# A=1\nA=":               {"", "", ""},
		"A=a#b":                   {"a", "a#b", "a"},
		"A='a#b' # it's":          {"a#b", "'a#b' # it's", "a#b"},
		`A="x\ny"`:                {"x\ny", "x\ny", "x\ny"},
		"A='x\r\nB=y'":            {"x\nB=y", "'x", "x\nB=y"},
		"B='\nA=1\n'":             {unset, "1", unset},
		"A='open\nB=1":            {"'open", "'open", "'open"},
		"A=`a'b\"`":               {"a'b\"", "`a'b\"`", "a'b\""},
		"A=pa$WORD":               {"pa$WORD", "pa$WORD", "pa$WORD"},
		"B= \nA=1":                {"1", "1", unset},
		"A='x';":                  {"'x';", "'x';", "x"},
	} {
		for i, parser := range []envfile.Parser{envfile.Dotenv, envfile.LegacyDotenv, envfile.Node} {
			entry, isSet := parser.Lookup(text, "A")
			if !isSet {
				entry.Value = unset
			}
			if entry.Value != expected[i] {
				t.Errorf("parser %d reads %q as %q, expected %q", parser, text, entry.Value, expected[i])
			}
		}
	}
}

func TestExpand(t *testing.T) {
	variables := map[string]string{"A": "a", "B": "${A}b", "LOOP": "$LOOP"}
	getValue := func(name string) string { return variables[name] }
	for value, expected := range map[string][2]string{ // the result and the unset names
		"$A-${B}": {"a-ab", ""}, `\$A`: {"$A", ""}, "x${U}": {"x", "U"}, "${U:-${A}}": {"a", ""}, "${A:+y}${U:+n}": {"y", ""}, "$LOOP": {"", "LOOP"}, "5$": {"5$", ""},
	} {
		if actual, unsetNames := envfile.ExpandUnsetToEmpty.Expand(value, getValue); actual != expected[0] || strings.Join(unsetNames, ",") != expected[1] {
			t.Errorf("%q expands to %q with %v unset, expected %q", value, actual, unsetNames, expected)
		}
	}
	if actual, _ := envfile.ExpandUnlessUnset.Expand("$A${U}", getValue); actual != "a${U}" {
		t.Errorf("ExpandUnlessUnset returned %q, expected the unset reference to remain", actual)
	}
}

func TestSetReadsBackAndPreservesOtherBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	joinRandom := func(parts ...string) (text string) {
		for range random.IntN(5) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	generateLines := func() string {
		return joinRandom("B=1\n", "# A=2\r\n", "C='two\nA=lines'\n", "\n", "export D=\"x\" # y\n", "AA=3\n")
	}
	for i := range 3000 {
		dialect := []envfile.Dialect{expandingDotenv, plainNode, {}}[i%3]
		head, tail := generateLines()+"export A=", " # kept\n"+generateLines()
		value := joinRandom("a", " ", "#", "$", "${B}", "'", `"`, "\n", `\n`, "é", "=")
		actual, err := envfile.Set(head+[]string{"old", "'o\nld'", ""}[random.IntN(3)]+tail, "A", value, dialect)
		entry, _ := dialect.Parser.Lookup(actual, "A")
		readBack, _ := dialect.Expansion.Expand(entry.Value, func(string) string { return "other" })
		if err != nil || readBack != value || !strings.HasPrefix(actual, head) || !strings.HasSuffix(actual, strings.TrimPrefix(tail, " ")) {
			t.Fatalf("setting %q for %v returned %q (%v)", value, dialect, actual, err)
		}
		if again, _ := envfile.Set(actual, "A", value, dialect); again != actual {
			t.Fatalf("a second Set changed %q to %q", actual, again)
		}
	}
}

func TestSetFixesAnAssignmentThatTheLoaderIgnores(t *testing.T) {
	for text, expected := range map[string]string{"\ufeffA=1\nB=2\n": "A=1\nB=2\n", "A: 1\n": "A=1\n", "B= \n": "B= \n#\nA=1\n"} {
		if actual, err := envfile.Set(text, "A", "1", plainNode); actual != expected {
			t.Errorf("%q became %q (%v), expected %q", text, actual, err, expected)
		}
	}
}

func TestSetRejectsWhatIsNotReadBack(t *testing.T) {
	for _, c := range []struct {
		text, name, value string
		dialects          []envfile.Dialect
	}{
		{name: "A B", value: "secret"},
		{name: "A", value: "secret'\"`"},
		{name: "A", value: "secret\r"},
		{text: "B='", name: "A", value: "#secret", dialects: []envfile.Dialect{{Parser: envfile.LegacyDotenv}}},
		{text: "A\x00", name: "A", value: "secret"},
		{name: "A", value: "secret$word"},
		{name: "A", value: "secret$word", dialects: []envfile.Dialect{expandingDotenv, plainNode}},
		{name: "A", value: `secret\$word`, dialects: []envfile.Dialect{expandingDotenv}},
	} {
		if _, err := envfile.Set(c.text, c.name, c.value, c.dialects...); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: the error is %v, expected one without the value", c, err)
		}
	}
}

func TestUTF16IsReadAndPreserved(t *testing.T) {
	const text = "\xff\xfeA\x00=\x001\x00\r\x00\n\x00"
	edited, err := envfile.EditInEncoding(text, func(text string) (string, error) { return envfile.Set(text, "B", "") })
	if expected := text + "B\x00=\x00\r\x00\n\x00"; edited != expected {
		t.Errorf("the text is %q (%v), expected %q", edited, err, expected)
	}
	if entry, _ := envfile.Lookup(edited, "A"); entry.Value != "1" {
		t.Errorf("A is %q, expected 1", entry.Value)
	}
	if actual := envfile.Delete(edited, "B"); actual != text {
		t.Errorf("Delete returned %q, expected %q", actual, text)
	}
}

func FuzzSet(f *testing.F) {
	f.Add("A='x\nB=1 # c\r\n", "it's $5", uint8(0))
	f.Add("\ufeffA= \nB='\n", "a b", uint8(2))
	f.Add("B='", "#", uint8(1))
	f.Fuzz(func(t *testing.T, text, value string, parserIndex uint8) {
		parser := envfile.Parser(parserIndex % 3)
		edited, err := envfile.Set(text, "A", value, envfile.Dialect{Parser: parser})
		if err != nil {
			return
		}
		for _, entry := range slices.DeleteFunc(envfile.Dotenv.Parse(text), func(entry envfile.Entry) bool { return entry.Name == "A" }) {
			before, _ := envfile.Dotenv.Lookup(text, entry.Name)
			if after, _ := envfile.Dotenv.Lookup(edited, entry.Name); after.Value != before.Value {
				t.Errorf("%s changed from %q to %q", entry.Name, before.Value, after.Value)
			}
		}
	})
}
