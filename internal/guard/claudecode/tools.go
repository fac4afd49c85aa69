package claudecode

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/example/hbwizard/internal/guard"
)

// toolInput is the tool_input of an event. A model wrote it, so a value can have any type.
type toolInput map[string]any

func (in toolInput) getString(name string) string {
	text, _ := in[name].(string)
	return text
}

// getCount returns a non-negative integer, or 0. Claude Code also accepts one as a string.
func (in toolInput) getCount(name string) int {
	const maxCount = 1 << 24
	count, _ := strconv.ParseFloat(fmt.Sprint(in[name]), 64)
	return int(max(0, min(count, maxCount)))
}

// isEnabled treats every value except false as true, as a tool that coerces its input does.
func (in toolInput) isEnabled(name string) bool {
	value := in[name]
	return value != nil && value != false && value != "false"
}

var requiredInputs = map[string][]string{"Read": {"file_path"}, "Write": {"file_path", "content"}, "Edit": {"file_path", "old_string", "new_string"}}

// decodeOperation maps a call of one of Claude Code's tools to an operation.
func decodeOperation(e event) guard.Operation {
	in := e.Input
	for _, name := range requiredInputs[e.Tool] {
		if _, ok := in[name].(string); !ok {
			return guard.Unsupported{Reason: fmt.Sprintf("%s requires %s, as a string.", e.Tool, name)}
		}
	}
	switch file := in.getString("file_path"); e.Tool {
	case "Read":
		return decodeRead(in)
	case "Write":
		return guard.WriteFile{Path: file, Content: in.getString("content"), Model: e.Model}
	case "Edit":
		return guard.EditFile{Path: file, OldText: in.getString("old_string"), NewText: in.getString("new_string"), ReplaceAll: in.isEnabled("replace_all"), Model: e.Model}
	case "Glob":
		return guard.ListFiles{Dir: in.getString("path"), Glob: in.getString("pattern")}
	case "Grep":
		return decodeSearch(in)
	case "Bash":
		if in.isEnabled("run_in_background") || in.isEnabled("dangerouslyDisableSandbox") {
			return guard.Unsupported{Reason: "Run the command in the foreground, inside the sandbox."}
		}
		return guard.RunShell{Command: in.getString("command")}
	}
	// A server's name can contain "__", so a name with more separators is ambiguous.
	if parts := strings.Split(e.Tool, "__"); len(parts) == 3 && parts[0] == "mcp" {
		return guard.CallMCP{Server: parts[1], Tool: parts[2]}
	}
	return guard.Unsupported{Reason: "Only the wizard's tools and the file tools are allowed."}
}

func decodeRead(in toolInput) guard.ReadFile {
	read := guard.ReadFile{Path: in.getString("file_path")}
	if extension := strings.ToLower(path.Ext(read.Path)); extension != ".ipynb" && extension != ".pdf" { // the range does not apply to these
		read.FirstLine, read.LineCount = in.getCount("offset"), in.getCount("limit")
	}
	return read
}

func decodeSearch(in toolInput) guard.Search {
	search := guard.Search{Path: in.getString("path"), Pattern: in.getString("pattern"), ReturnsLines: in.getString("output_mode") == "content"}
	if in.isEnabled("-i") {
		search.Pattern = "(?i)" + search.Pattern
	}
	if in.isEnabled("multiline") {
		search.Pattern = "(?s)" + search.Pattern
	}
	for _, name := range []string{"-A", "-B", "-C", "context"} {
		search.ContextLineCount = max(search.ContextLineCount, in.getCount(name))
	}
	// Claude Code splits the filter at spaces, and then at commas if there are no braces.
	for glob := range strings.FieldsSeq(in.getString("glob")) {
		search.Globs = append(search.Globs, strings.FieldsFunc(glob, func(r rune) bool { return r == ',' && !strings.Contains(glob, "{") })...)
	}
	return search
}
