package mcphost

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/config"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/example/hbwizard/internal/mcpspec"
	"github.com/example/hbwizard/internal/syntax/source"
)

// tomlFormat keeps each server in a table, as Codex does.
type tomlFormat struct{}

const tomlSection = "mcp_servers"

func (tomlFormat) readEntry(text string) (entry, error) {
	var document map[string]any
	if err := toml.Unmarshal([]byte(text), &document); err != nil {
		// The library's message may quote the file, which contains secrets.
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return nil, fmt.Errorf("line %d: this is not valid TOML", line)
		}
		return nil, errors.New("it is not valid TOML")
	}
	servers, _ := document[tomlSection].(map[string]any)
	found, _ := servers[mcpspec.ServerName].(map[string]any)
	return found, nil
}

func (tomlFormat) getTemplate() string { return "" }

// listFields adds what Codex needs: it passes only a few variables to a server, and its default timeout is too short for a package manager.
func (tomlFormat) listFields(command Command) []field {
	return append(command.listFields(),
		field{name: "env_vars", value: formatLiteral(config.ListServerVariables()), isDefault: true},
		field{name: "tool_timeout_sec", value: "600", isDefault: true})
}

func (tomlFormat) renderEntry(fields []field) string {
	table := "[" + tomlSection + "." + mcpspec.ServerName + "]"
	for _, field := range fields {
		table += "\n" + field.name + " = " + field.value
	}
	return table
}

// addEntry appends a table after a blank line. A file with no final newline stays so, which lets remove restore it.
func (f tomlFormat) addEntry(text string, fields []field) (string, error) {
	newline := source.DetectNewline(text)
	table := strings.ReplaceAll(f.renderEntry(fields), "\n", newline)
	switch {
	case text == "":
		return table + newline, nil
	case strings.HasSuffix(text, "\n"):
		return text + newline + table + newline, nil
	}
	return text + newline + newline + table, nil
}

func (tomlFormat) updateField(text string, field field) (string, error) {
	statements, err := findEntryStatements(text)
	header := slices.IndexFunc(statements, func(s statement) bool { return s.header && len(s.keys) == 0 })
	if err != nil || header < 0 {
		return "", errors.Join(err, errUnsupportedLayout)
	}
	pair := field.name + " = " + field.value
	for _, statement := range statements {
		if slices.Equal(statement.keys, []string{field.name}) {
			return source.Apply(text, source.Edit{Start: statement.start, End: statement.end, Text: pair}), nil
		}
	}
	offset := len(strings.TrimRight(text[:findNextLine(text, statements[header].end)], "\r\n"))
	return source.Apply(text, source.Insert(offset, source.DetectNewline(text)+pair)), nil
}

func (tomlFormat) removeEntry(text string) (string, error) {
	statements, err := findEntryStatements(text)
	newline := source.DetectNewline(text)
	for _, statement := range slices.Backward(statements) {
		before := text[:strings.LastIndexByte(text[:statement.start], '\n')+1]
		end := findNextLine(text, statement.end)
		if trimmed := strings.TrimSuffix(before, newline); statement.header && strings.HasSuffix(trimmed, "\n") {
			before = trimmed
		}
		if text[end-1] != '\n' {
			before = strings.TrimSuffix(before, newline)
		}
		text = before + text[end:]
	}
	return text, err
}

// statement is a table header or a key and its value.
type statement struct {
	keys       []string // below the wizard's entry
	header     bool
	start, end int
}

// findEntryStatements finds what defines the wizard's entry, whether tables, dotted keys or an inline table.
func findEntryStatements(text string) ([]statement, error) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var found []statement
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		header, span := node.Kind != unstable.KeyValue, node.Raw
		var keys []string
		for parts := node.Key(); parts.Next(); {
			if keys = append(keys, string(parts.Node().Data)); header {
				span = parts.Node().Raw
			}
		}
		if header {
			table = keys
		} else {
			keys = slices.Concat(table, keys)
		}
		if len(keys) >= 2 && keys[0] == tomlSection && keys[1] == mcpspec.ServerName {
			found = append(found, statement{keys[2:], header, int(span.Offset), int(span.Offset + span.Length)})
		}
	}
	return found, parser.Error()
}

func findNextLine(text string, pos int) int {
	if i := strings.IndexByte(text[pos:], '\n'); i >= 0 {
		return pos + i + 1
	}
	return len(text)
}
