package mcphost

import (
	"fmt"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/config"

	"github.com/example/hbwizard/internal/mcpspec"
	"github.com/example/hbwizard/internal/syntax/jsonedit"
)

// jsonFormat keeps servers in an object under one top-level key.
type jsonFormat struct {
	section       string
	transport     string // the value of an entry's type, if the host requires one
	isCommandList bool   // command includes the arguments
	forwardsKey   bool   // the host removes the key's variable unless the entry names it
}

func (f jsonFormat) readEntry(text string) (entry, error) {
	document, err := jsonedit.Parse(text)
	if err != nil {
		return nil, err
	}
	value, err := document.Get(f.section, mcpspec.ServerName)
	found, ok := value.(map[string]any)
	if value != nil && !ok {
		return nil, fmt.Errorf("%s.%s is not an object", f.section, mcpspec.ServerName)
	}
	return found, err
}

func (f jsonFormat) getTemplate() string { return "{\n  " + formatLiteral(f.section) + ": {}\n}\n" }

func (f jsonFormat) listFields(command Command) []field {
	fields := command.listFields()
	if f.isCommandList {
		fields = []field{{name: "command", value: formatLiteral(append([]string{command.Program}, command.Args...))}}
	}
	if f.transport != "" {
		fields = slices.Insert(fields, 0, field{name: "type", value: formatLiteral(f.transport)})
	}
	if f.forwardsKey {
		fields = append(fields, field{parent: "env", name: config.APIKeyVariable, value: formatLiteral("$" + config.APIKeyVariable), isDefault: true})
	}
	return fields
}

func (jsonFormat) renderEntry(fields []field) string {
	return formatLiteral(mcpspec.ServerName) + ": " + formatJSONObject(fields)
}

func formatJSONObject(fields []field) string {
	members := make([]string, len(fields))
	for i, field := range fields {
		if members[i] = formatLiteral(field.name) + ": " + field.value; field.parent != "" {
			members[i] = formatLiteral(field.parent) + ": { " + members[i] + " }"
		}
	}
	return "{ " + strings.Join(members, ", ") + " }"
}

func (f jsonFormat) addEntry(text string, fields []field) (string, error) {
	return setJSON(text, formatJSONObject(fields), f.section, mcpspec.ServerName)
}

func (f jsonFormat) updateField(text string, field field) (string, error) {
	if field.parent != "" {
		return setJSON(text, field.value, f.section, mcpspec.ServerName, field.parent, field.name)
	}
	return setJSON(text, field.value, f.section, mcpspec.ServerName, field.name)
}

func setJSON(text, value string, keys ...string) (string, error) {
	document, err := jsonedit.Parse(text)
	if err != nil {
		return "", err
	}
	return document.Set(value, keys...)
}

func (f jsonFormat) removeEntry(text string) (string, error) {
	document, err := jsonedit.Parse(text)
	if err != nil {
		return "", err
	}
	return document.Delete(f.section, mcpspec.ServerName), nil
}
