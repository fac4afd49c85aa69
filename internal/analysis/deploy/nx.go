package deploy

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

// nx makes each variable an input of the build. Nx passes every variable to a task,
// but restores a cached build, which may lack the key, unless an input has changed.
var nx = target{findProblems: (*Build).findNxProblems, remove: (*Build).removeFromNxConfigs}

// nxDefaultInput is the built-in value of the named input "default".
const nxDefaultInput = "{projectRoot}/**/*"

// nxList is an array of inputs in a config file.
type nxList struct {
	file string
	keys []string
}

// listNxConfigs lists the configs of the app, in order of precedence. The last is nx.json.
func (b *Build) listNxConfigs() []nxList {
	for _, dir := range b.repo.ListAncestorDirs(b.app.Dir) {
		if file := path.Join(dir, "nx.json"); b.repo.IsFile(file) {
			return []nxList{{path.Join(b.app.Dir, "project.json"), nil}, {path.Join(b.app.Dir, "package.json"), []string{"nx"}}, {file, nil}}
		}
	}
	return nil
}

// findNxList returns the first array that any of the configs has at one of the paths of keys.
func (b *Build) findNxList(configs []nxList, paths ...[]string) (nxList, []any) {
	for _, config := range configs {
		for _, keys := range paths {
			list := nxList{config.file, slices.Concat(config.keys, keys)}
			if items, ok := getJSONValue(b.readJSON(list.file), list.keys...).([]any); ok {
				return list, items
			}
		}
	}
	return nxList{}, nil
}

func (b *Build) findNxProblems() []Problem {
	configs := b.listNxConfigs()
	if configs == nil {
		return nil
	}
	workspace := configs[len(configs)-1].file
	if text := b.repo.ReadText(workspace) + b.repo.ReadText(configs[0].file); !strings.Contains(text, `"cache`) && !strings.Contains(text, `"plugins"`) {
		return nil
	}
	executor, _ := getJSONValue(b.readJSON(configs[0].file), "targets", "build", "executor").(string)
	list, inputs := b.findNxList(configs, []string{"targets", "build", "inputs"}, []string{"targetDefaults", executor, "inputs"}, []string{"targetDefaults", "build", "inputs"})
	if inputs == nil && executor == "" && getJSONValue(b.readJSON(workspace), "plugins") != nil { // a plugin infers the target
		list, inputs = b.findNxList(configs, []string{"namedInputs", "production"})
	}
	if inputs == nil {
		list, inputs = b.findNxList(configs, []string{"namedInputs", "default"})
	}
	missing := slices.DeleteFunc(slices.Clone(b.variables), func(v variable) bool { return b.hasNxInput(configs, inputs, v.name, map[string]bool{}) })
	if len(missing) == 0 {
		return nil
	}
	items := mapItems(missing, func(v variable) string { return `{ "env": ` + strconv.Quote(v.name) + ` }` })
	fix := "Add " + strings.Join(items, " and ") + " to the inputs of the build target."
	if inputs == nil {
		list, items = nxList{workspace, []string{"namedInputs", "default"}}, append([]string{strconv.Quote(nxDefaultInput)}, items...)
	}
	text := b.repo.ReadText(list.file)
	return []Problem{{
		Impact: b.getImpact(missing, func(variable) bool { return true }), File: list.file, Offset: getJSONOffset(text, list.keys),
		Message: "Nx does not hash " + joinNames(missing) + ", so it can restore a cached build that lacks the value.", Fix: fix,
		FixedText: appendJSONItems(text, list.keys, items), FixSummary: "makes " + joinNames(missing) + " inputs of the build",
	}}
}

func (b *Build) hasNxInput(configs []nxList, inputs []any, name string, visited map[string]bool) bool {
	return slices.ContainsFunc(inputs, func(input any) bool {
		named, isNamed := input.(string)
		if !isNamed || visited[named] {
			return getJSONValue(input, "env") == name
		}
		visited[named] = true
		_, expanded := b.findNxList(configs, []string{"namedInputs", named})
		return b.hasNxInput(configs, expanded, name, visited)
	})
}

func (b *Build) removeFromNxConfigs() map[string]string {
	texts := map[string]string{}
	for _, config := range b.listNxConfigs() {
		texts[config.file] = removeJSONItems(b.repo.ReadText(config.file),
			func(item *source.Node) bool {
				return item.GetField("env") != nil && b.isRemovableVariable(config.file, item.GetField("env").Text)
			},
			func(keys []string, remaining []*source.Node) bool {
				return slices.Equal(keys, []string{"namedInputs", "default"}) && len(remaining) == 1 && remaining[0].Text == nxDefaultInput &&
					strings.Contains(b.repo.ReadText(config.file), `"namedInputs": { "default"`) // as appendJSONItems writes it
			})
	}
	return texts
}
