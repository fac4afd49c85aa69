package mcphost

import (
	"encoding/json"
	"math/rand"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/quick"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/example/hbwizard/internal/mcpspec"
)

type generator struct{ *rand.Rand }

func (d generator) choose(choices ...string) string { return choices[d.Intn(len(choices))] }

func (d generator) generateTrivia() string {
	return d.choose("", "", " ", " ", "\n", "\n  ", "\n\t\t", "\n\n    ", " // a, } note\n", " /* { , */ ")
}

// generateObject lays out members in a random order and style.
func (d generator) generateObject(members ...string) string {
	d.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	text := "{"
	for i, member := range members {
		if text += d.generateTrivia() + member + d.choose("", "", d.generateTrivia()); i < len(members)-1 || d.Intn(4) == 0 {
			text += ","
		}
	}
	return text + d.generateTrivia() + "}"
}

func (d generator) chooseSubset(items ...string) []string {
	return slices.DeleteFunc(items, func(string) bool { return d.Intn(2) == 0 })
}

// json is a config whose servers include the given ones.
func (d generator) generateJSON(servers ...string) string {
	if len(servers) == 0 && d.Intn(10) == 0 {
		return d.choose("", "\n", " \n\n")
	}
	members := d.chooseSubset(`"count": 1e3`, `"projects": {"/é": {"mcpServers": {"`+mcpspec.ServerName+`": {}}}}`)
	if len(servers) > 0 || d.Intn(3) > 0 {
		servers = append(servers, d.chooseSubset(`"a": {"env": {"TOKEN": "\"},//"}}`, `"b":`+d.generateObject())...)
		members = append(members, `"mcpServers":`+d.generateTrivia()+d.generateObject(servers...))
	}
	return d.generateTrivia() + d.generateObject(members...) + d.choose("", "\n", "\n\n", " // end")
}

func (d generator) generateTOML(servers ...string) string {
	text := strings.Join(d.chooseSubset("# note\n", "model = 'x' # why\n", "\n", "text = '''\n[mcp_servers."+mcpspec.ServerName+"]\n'''\n"), "")
	tables := append(servers, d.chooseSubset("[mcp_servers.a]\n\tenv = { TOKEN = \"#\" }\n", "[[list]]\nitems = [\n  1, # one\n]\n", "# last\n")...)
	d.Shuffle(len(tables), func(i, j int) { tables[i], tables[j] = tables[j], tables[i] })
	for _, table := range tables {
		text += d.choose("", "\n") + table
	}
	return d.choose(text, text+"\n", text+"  ", strings.TrimSuffix(text, "\n"))
}

type syntax struct {
	format   format
	section  string
	generate func(generator, ...string) string
	decode   func([]byte, any) error
	existing []string // the wizard's entry, as a user may have written it
}

func decodeJSON(text []byte, into any) error {
	if strings.TrimSpace(string(text)) == "" {
		return nil
	}
	standard, err := hujson.Standardize(append(text, '\n'))
	if err != nil {
		return err
	}
	return json.Unmarshal(standard, into)
}

// splitConfig decodes a config into the wizard's entry and everything else.
func (s syntax) splitConfig(t *testing.T, text string) (ownEntry any, rest map[string]any) {
	t.Helper()
	rest = map[string]any{}
	if err := s.decode([]byte(text), &rest); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	servers, _ := rest[s.section].(map[string]any)
	ownEntry = servers[mcpspec.ServerName]
	if delete(servers, mcpspec.ServerName); len(servers) == 0 {
		delete(rest, s.section)
	}
	return ownEntry, rest
}

// checkProperty checks a property on seeded configs of both syntaxes, with or without the wizard's entry.
func checkProperty(t *testing.T, registered bool, property func(t *testing.T, s syntax, text string)) {
	name, table := strconv.Quote(mcpspec.ServerName), "[mcp_servers."+mcpspec.ServerName
	for _, s := range []syntax{
		{jsonFormat{section: "mcpServers"}, "mcpServers", generator.generateJSON, decodeJSON, []string{
			name + `: {"command": "old", "args": ["x"], "env": {"A": "b"}}`, name + ":{\n\"env\": {\"A\": \"b\"}\n}",
		}},
		{tomlFormat{}, "mcp_servers", generator.generateTOML, toml.Unmarshal, []string{
			table + "]\ncommand = 'old'\nargs = [\n  'x',\n]\n\n" + table + ".env]\nA = 'b'\n", "[ mcp_servers . " + name + " ]\nenv.A = 'b'\n",
		}},
	} {
		t.Run(s.section, func(t *testing.T) {
			checkSeed := func(seed int64) bool {
				d := generator{rand.New(rand.NewSource(seed))}
				text := s.generate(d)
				if registered {
					text = s.generate(d, d.choose(s.existing...))
				}
				text = strings.ReplaceAll(text, "\n", d.choose("\n", "\r\n"))
				if property(t, s, text); t.Failed() {
					t.Logf("the config was %q", text)
				}
				return !t.Failed()
			}
			if err := quick.Check(checkSeed, &quick.Config{MaxCount: 2000, Rand: rand.New(rand.NewSource(1))}); err != nil {
				t.Error(err)
			}
		})
	}
}

var commandWithEscapes = Command{`C:\Zoë's "tools"\wizard.exe`, []string{"mcp", "serve"}}

func (s syntax) addEntry(t *testing.T, text string) string {
	t.Helper()
	found, err := s.format.readEntry(text)
	if err == nil {
		text, err = applyFields(s.format, configFile{text: text, entry: found}, commandWithEscapes.listFields())
	}
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// assertOnlyEntryChanged checks that after differs from before in nothing but the wizard's entry.
func (s syntax) assertOnlyEntryChanged(t *testing.T, before, after string, entry any) {
	t.Helper()
	_, others := s.splitConfig(t, before)
	ownEntry, rest := s.splitConfig(t, after)
	if diff := cmp.Diff([]any{entry, others}, []any{ownEntry, rest}); diff != "" {
		t.Error(diff)
	}
	if strings.Count(after, "note") != strings.Count(before, "note") {
		t.Errorf("a comment is missing from %q", after)
	}
	if strings.Contains(before, "\r\n") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
		t.Errorf("line endings are mixed in %q", after)
	}
}

func TestRemoveUndoesAddByteForByte(t *testing.T) {
	checkProperty(t, false, func(t *testing.T, s syntax, text string) {
		added := s.addEntry(t, text)
		s.assertOnlyEntryChanged(t, text, added, map[string]any{"command": commandWithEscapes.Program, "args": []any{"mcp", "serve"}})
		if again := s.addEntry(t, added); again != added {
			t.Errorf("a second add gave %q", again)
		}
		if removed, err := s.format.removeEntry(added); err != nil || removed != text {
			t.Errorf("removing from %q gave %q, %v", added, removed, err)
		}
	})
}

func TestExistingEntryIsUpdatedAndRemoved(t *testing.T) {
	checkProperty(t, true, func(t *testing.T, s syntax, text string) {
		s.assertOnlyEntryChanged(t, text, s.addEntry(t, text), map[string]any{"command": commandWithEscapes.Program, "args": []any{"mcp", "serve"}, "env": map[string]any{"A": "b"}})
		removed, err := s.format.removeEntry(text)
		if err != nil {
			t.Fatal(err)
		}
		s.assertOnlyEntryChanged(t, text, removed, nil)
	})
}
