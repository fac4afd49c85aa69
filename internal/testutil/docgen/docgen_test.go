// Package docgen checks the generated parts of the docs against the code.
package docgen

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/tools"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

// assertGenerated compares the part of a page between its two markers.
func assertGenerated(t *testing.T, page, expected string) {
	t.Helper()
	const start, end = "<!-- generated -->\n", "<!-- /generated -->"
	docs := filepath.Join(fixture.GetRoot(), "docs")
	head, rest, _ := strings.Cut(fixture.Read(docs, page), start)
	got, tail, _ := strings.Cut(rest, end)
	if *update {
		fixture.WriteFiles(t, docs, page, head+start+expected+end+tail)
	} else if diff := cmp.Diff(expected, got); diff != "" {
		t.Errorf("docs/%s is out of date; run `go test ./internal/testutil/docgen -update`:\n%s", page, diff)
	}
}

func TestFrameworks(t *testing.T) {
	table := "| Framework | Init call | The key is read as |\n|---|---|---|\n"
	for _, f := range framework.ListFrameworks() {
		read := "`" + framework.ConfigModule + "`"
		if loader := f.GetLoader(); loader.Accessors != nil {
			read = "`" + loader.Accessors[0] + loader.Prefixes[0] + f.GetSDK().KeyVariable + "`"
		}
		if f.Placement != "" {
			table += fmt.Sprintf("| %s | %s | %s |\n", f.Title, f.Placement, read)
		}
	}
	assertGenerated(t, "frameworks.md", table)
}

func TestFindingCodes(t *testing.T) {
	table := "| Code | Severity | Meaning |\n|---|---|---|\n"
	for _, rule := range finding.ListRules() {
		table += fmt.Sprintf("| `%s` | %s | %s |\n", rule.Code, rule.Severity, rule.Summary)
	}
	assertGenerated(t, "troubleshooting.md", table)
}

func TestTools(t *testing.T) {
	var page string
	for _, toolset := range []string{"install", "drive"} {
		page += fmt.Sprintf("### `--toolset %s`\n\n| Tool | Input | Does |\n|---|---|---|\n", toolset)
		for _, tool := range listTools(t, toolset == "drive") {
			schema := tool.InputSchema
			var inputs []string
			for _, input := range slices.Sorted(maps.Keys(schema.Properties)) {
				if !slices.Contains(schema.Required, input) {
					input += "?"
				}
				inputs = append(inputs, "`"+input+"`")
			}
			page += fmt.Sprintf("| `%s` | %s | %s |\n", tool.Name, strings.Join(inputs, ", "), tool.Description)
		}
		page += "\n"
	}
	assertGenerated(t, "mcp.md", page)
}

type listedTool struct {
	Name, Description string
	InputSchema       struct {
		Properties map[string]any
		Required   []string
	}
}

// listTools returns the server's tools, in order of name.
func listTools(t *testing.T, drive bool) []listedTool {
	t.Helper()
	requests := `{"jsonrpc":"2.0","id":1,"method":"tools/list"}` + "\n"
	var output bytes.Buffer
	if err := tools.Serve(t.Context(), tools.Config{Drive: drive, Getenv: func(string) string { return "" }}, strings.NewReader(requests), &output, os.Stderr); err != nil {
		t.Fatal(err)
	}
	var response struct{ Result struct{ Tools []listedTool } }
	if err := json.Unmarshal(output.Bytes(), &response); err != nil {
		t.Fatal(err)
	}
	return response.Result.Tools
}

// TestNotices covers every module that is linked on any system. Modules with the same text share one copy.
func TestNotices(t *testing.T) {
	directories := map[string]string{}
	for _, system := range []string{"linux", "darwin", "windows"} {
		for line := range strings.Lines(runGoCommand(t, system, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "./cmd/...")) {
			module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
			directories[module] = dir
		}
	}
	var texts []string
	users := map[string][]string{}
	for _, module := range slices.Sorted(maps.Keys(directories)) {
		var text string
		for _, name := range []string{"LICENSE", "LICENSE.md", "LICENSE.txt", "LICENSE-BSD", "LICENSE-MIT", "LICENCE", "COPYING", "NOTICE"} {
			text += strings.ReplaceAll(fixture.Read(directories[module], name), "\r", "")
		}
		if text = strings.TrimSpace(text); text == "" {
			t.Errorf("%s has no licence file", module)
		} else if users[text] == nil {
			texts = append(texts, text)
		}
		users[text] = append(users[text], module)
	}
	var page string
	for _, text := range texts {
		page += fmt.Sprintf("## %s\n\n````text\n%s\n````\n\n", strings.Join(users[text], ", "), text)
	}
	assertGenerated(t, "../THIRD_PARTY_NOTICES.md", page)
}

func runGoCommand(t *testing.T, system string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = fixture.GetRoot(), append(os.Environ(), "GOOS="+system)
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}
