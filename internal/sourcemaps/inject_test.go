package sourcemaps

import (
	"strings"
	"testing"
)

const someID = "0f8fad5b-d9cb-469f-a165-70867728950e"

func TestTheStatementFollowsAllTheCode(t *testing.T) {
	// § stands for the statement.
	for code, expected := range map[string]string{
		"":                                       "§\n",
		"a() // why":                             "a() // why\n§\n",
		"a()\n//# sourceMappingURL=a.js.map":     "a()\n§\n//# sourceMappingURL=a.js.map",
		"a()//@ sourceMappingURL=a b.map\n":      "a()\n§\n//@ sourceMappingURL=a b.map\n",
		"a()\r\n/*# sourceMappingURL=m */\r\n":   "a()\r\n§\r\n/*# sourceMappingURL=m */\r\n",
		"//# sourceMappingURL=m\n//# debugId=1":  "§\n//# sourceMappingURL=m\n//# debugId=1",
		"a=`\n//# sourceMappingURL=m`":           "a=`\n//# sourceMappingURL=m`\n§\n",
		"a()\n//# sourceMappingURL=m\nlater()\n": "a()\n//# sourceMappingURL=m\nlater()\n§\n",
	} {
		expected = strings.Replace(expected, "§", beforeID+someID+afterID, 1)
		if got := injectDebugID(code, someID); got != expected {
			t.Errorf("%q became %q", code, got)
		}
		if got := injectDebugID(injectDebugID(code, strings.ToUpper(someID)), someID); got != expected {
			t.Errorf("%q with an older ID became %q", code, got)
		}
	}
}

func TestStampingKeepsAnIDAndEveryOtherByte(t *testing.T) {
	// § stands for the ID.
	for text, expected := range map[string]string{
		"{ \"mappings\": \"A\"\n}\n":                   "{ \"mappings\": \"A\",\"debug_id\":\"§\"\n}\n",
		`{"debug_id": 7 , "sections":[]}`:              `{"debug_id": "§" , "sections":[]}`,
		`{"debugId":"` + someID + `","mappings":""}`:   `{"debugId":"§","mappings":"","debug_id":"§"}`,
		`{"debug_id":"` + someID + `","mappings":"A"}`: `{"debug_id":"§","mappings":"A"}`,
	} {
		for range 2 {
			parsed, err := parseMap(text)
			if err != nil {
				t.Fatal(err)
			}
			id, stamped := parsed.withDebugID()
			if expected = strings.ReplaceAll(expected, "§", id); stamped != expected || len(id) != len(someID) {
				t.Errorf("%s became %s", text, stamped)
			}
			text = stamped
		}
	}
}
