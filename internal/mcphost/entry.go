package mcphost

import (
	"encoding/json"
	"fmt"
	"strings"
)

// format reads and edits the wizard's entry in the text of a config file, which has no BOM.
type format interface {
	// readEntry returns nil if there is no entry.
	readEntry(text string) (entry, error)
	// getTemplate returns the initial content of a new file.
	getTemplate() string
	// listFields returns the fields that start the command.
	listFields(Command) []field
	// renderEntry formats a complete entry.
	renderEntry([]field) string
	addEntry(text string, fields []field) (string, error)
	// updateField sets one field of the existing entry.
	updateField(text string, field field) (string, error)
	removeEntry(text string) (string, error)
}

// entry is the server's settings, as decoded. The user may have added to them.
type entry map[string]any

// field is a setting, with its value as a literal that is valid in both JSON and TOML.
type field struct {
	name, value string
	parent      string // the object of the entry that contains it, if any
	isDefault   bool   // an existing value is kept
}

func (c Command) listFields() []field {
	return []field{{name: "command", value: formatLiteral(c.Program)}, {name: "args", value: formatLiteral(c.Args)}}
}

// getCommand reads command and args. In opencode, command is a list that includes the arguments.
func (e entry) getCommand() Command {
	if argv := toStrings(e["command"]); len(argv) > 0 {
		return Command{argv[0], argv[1:]}
	}
	program, _ := e["command"].(string)
	return Command{program, toStrings(e["args"])}
}

func toStrings(value any) (texts []string) {
	items, _ := value.([]any)
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

// hasField reports whether the entry needs no change for expected. An absent list equals an empty one.
func (e entry) hasField(expected field) bool {
	value := e[expected.name]
	if expected.parent != "" {
		parent, _ := e[expected.parent].(map[string]any)
		value = parent[expected.name]
	}
	text, isText := value.(string)
	return expected.isDefault && value != nil || isText && formatLiteral(text) == expected.value || !isText && formatLiteral(toStrings(value)) == expected.value
}

func formatLiteral[T string | []string](value T) string {
	if list, ok := any(value).([]string); ok {
		items := make([]string, len(list))
		for i, item := range list {
			items[i] = formatLiteral(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	quoted, _ := json.Marshal(value) // a string cannot fail
	return string(quoted)
}
