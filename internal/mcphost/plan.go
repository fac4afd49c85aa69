package mcphost

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/platform/atomicfile"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/pkg/security/redact"
)

// maxSize accommodates Claude Code's user file, which also contains its history.
const maxSize = 32 << 20

var errUnsupportedLayout = errors.New("its servers are defined in a layout that the wizard cannot edit")

// config is one of a host's files, as it was read.
type configFile struct {
	path, displayPath string
	isMissing         bool
	bom, text         string
	entry             entry
}

func (h Host) openConfig(repo *project.Repo, scope Scope) (configFile, error) {
	file, displayPath, err := h.resolveFile(repo, scope)
	if err != nil {
		return configFile{}, err
	}
	content, isMissing, err := readConfigFile(file)
	text := strings.TrimPrefix(content, source.BOM)
	if isMissing {
		text = h.format.getTemplate()
	}
	opened := configFile{path: file, displayPath: displayPath, isMissing: isMissing, bom: strings.TrimSuffix(content, text), text: text}
	if err == nil {
		opened.entry, err = h.format.readEntry(text)
	}
	if err != nil {
		return configFile{}, fmt.Errorf("%s: %w; fix the file and try again", displayPath, err)
	}
	return opened, nil
}

func readConfigFile(file string) (content string, isMissing bool, err error) {
	switch info, err := os.Stat(file); {
	case errors.Is(err, fs.ErrNotExist):
		return "", true, nil
	case err != nil:
		return "", false, err
	case !info.Mode().IsRegular():
		return "", false, errors.New("it is not a regular file")
	case info.Size() > maxSize:
		return "", false, fmt.Errorf("it is larger than %d MiB", maxSize>>20)
	}
	data, err := os.ReadFile(file)
	return string(data), false, err
}

// Plan is a change to one of a host's files. Nothing is written until Apply.
type Plan struct {
	// File is the name to show: relative to the project, or absolute for the user's.
	File string

	before         configFile
	after          string
	mode           fs.FileMode
	removed, added string // the wizard's entry, for the diff
}

// PlanAdd plans to register the command. An existing entry keeps its other settings.
func (h Host) PlanAdd(repo *project.Repo, scope Scope, command Command) (Plan, error) {
	config, err := h.openConfig(repo, scope)
	if err != nil {
		return Plan{}, err
	}
	fields := h.format.listFields(command)
	plan := Plan{File: config.displayPath, before: config, mode: 0o666, added: h.format.renderEntry(fields)}
	if scope == User {
		plan.mode = 0o600 // other servers' entries may contain secrets
	}
	if config.entry != nil {
		plan.removed = h.format.renderEntry(h.listCommandFields(config.entry))
		plan.added = h.format.renderEntry(slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return f.isDefault && config.entry.hasField(f) }))
	}
	if plan.after, err = applyFields(h.format, config, fields); err != nil {
		return Plan{}, fmt.Errorf("%s: %w; add this entry yourself:\n%s", plan.File, err, plan.added)
	}
	return plan, nil
}

// listCommandFields returns the fields of an existing entry that are safe to display.
func (h Host) listCommandFields(existing entry) []field {
	return slices.DeleteFunc(h.format.listFields(existing.getCommand()), func(f field) bool { return f.isDefault })
}

func applyFields(format format, config configFile, fields []field) (text string, err error) {
	if text = config.text; config.entry == nil {
		text, err = format.addEntry(text, fields)
	} else {
		for _, field := range fields {
			if err == nil && !config.entry.hasField(field) {
				text, err = format.updateField(text, field)
			}
		}
	}
	if err != nil {
		return "", err
	}
	if written, err := format.readEntry(text); err != nil || slices.ContainsFunc(fields, func(f field) bool { return !written.hasField(f) }) {
		return "", errUnsupportedLayout
	}
	return text, nil
}

// PlanRemove plans to remove the wizard's entry, with any settings that were added to it.
func (h Host) PlanRemove(repo *project.Repo, scope Scope) (Plan, error) {
	config, err := h.openConfig(repo, scope)
	plan := Plan{File: config.displayPath, before: config, after: config.text}
	if err != nil || config.entry == nil {
		return plan, err
	}
	plan.after, err = h.format.removeEntry(config.text)
	if remaining, readErr := h.format.readEntry(plan.after); err != nil || readErr != nil || remaining != nil {
		return Plan{}, fmt.Errorf("%s: %w; remove the entry yourself", plan.File, errUnsupportedLayout)
	}
	fields := h.listCommandFields(config.entry)
	for _, name := range slices.Sorted(maps.Keys(config.entry)) {
		if !slices.ContainsFunc(fields, func(f field) bool { return f.name == name }) {
			fields = append(fields, field{name: name, value: redact.Placeholder})
		}
	}
	plan.removed = h.format.renderEntry(fields)
	return plan, nil
}

// Empty reports whether the plan changes nothing.
func (p Plan) Empty() bool { return p.after == p.before.text }

// Diff shows the wizard's entry before and after. It is not derived from the file's
// lines, since even the changed line may contain another server's secret.
func (p Plan) Diff() string {
	if p.Empty() {
		return ""
	}
	from := p.File
	if p.before.isMissing {
		from = "/dev/null"
	}
	var diff strings.Builder
	fmt.Fprintf(&diff, "--- %s\n+++ %s\n@@ this server only @@\n", from, p.File)
	for _, side := range [][2]string{{"-", p.removed}, {"+", p.added}} {
		for line := range strings.Lines(side[1]) {
			diff.WriteString(side[0] + strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	return redact.Text(diff.String())
}

// Apply writes the file atomically. It fails if the file has changed since the plan was made: running hosts write theirs.
func (p Plan) Apply() error {
	if p.Empty() {
		return nil
	}
	content, isMissing, err := readConfigFile(p.before.path)
	if err == nil && (isMissing != p.before.isMissing || !isMissing && content != p.before.bom+p.before.text) {
		return fmt.Errorf("%s has changed since it was read, so it was not written; run the command again", p.File)
	}
	if err == nil {
		err = atomicfile.Write(p.before.path, []byte(p.before.bom+p.after), p.mode)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", p.File, err)
	}
	return nil
}
