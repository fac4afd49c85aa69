package deploy

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

// turborepo declares each variable in the env of the build task. In strict mode, the
// default since version 2, a task does not receive an undeclared variable.
var turborepo = target{findProblems: (*Build).findTurboProblems, remove: (*Build).removeFromTurboConfigs}

// turboFrameworks is Turborepo's framework inference. Only the first entry that matches a package's dependencies applies,
// so an entry without a public prefix hides Vite.
var turboFrameworks = []struct{ dependencies, patterns string }{
	{"astro", "PUBLIC_*"},
	{"react-scripts react-dev-utils", "REACT_APP_*"},
	{"expo", "EXPO_PUBLIC_*"},
	{"gatsby", "GATSBY_*"},
	{"next blitz", "NEXT_PUBLIC_*"},
	{"nitro nitropack nitro-nightly nitropack-nightly", "NITRO_*"},
	{"nuxt nuxt3 nuxt-edge nuxt3-edge", "NUXT_*"},
	{"@redwoodjs/core @remix-run/dev @remix-run/react @remix-run/serve @sanity/cli", ""},
	{"@sveltejs/kit", "VITE_* PUBLIC_*"},
	{"vite", "VITE_*"},
	{"@vue/cli-service", "VUE_APP_*"},
}

// turboTask is a task's definition in one config file.
type turboTask struct {
	file string
	keys []string
}

func (b *Build) findTurboConfig(dir string) string {
	return b.repo.FindFirstFile(dir, "turbo.json", "turbo.jsonc")
}

// listTurboConfigs lists the configs of the app in the order they are merged: the root's, those that the app extends, its own.
func (b *Build) listTurboConfigs() []string {
	dir := b.app.Package.Dir
	if !slices.ContainsFunc(b.repo.ListAncestorDirs(dir), func(ancestor string) bool { return b.findTurboConfig(ancestor) != "" }) {
		return nil
	}
	files, own := []string{b.findTurboConfig(b.repo.FindWorkspaceRoot(dir))}, b.findTurboConfig(dir)
	if files[0] == "" {
		return nil
	}
	for _, name := range project.ToStrings(getJSONValue(b.readJSON(own), "extends")) {
		if packageDir := b.repo.FindLocalPackageDir(dir, name); packageDir != "" {
			files = append(files, b.findTurboConfig(packageDir))
		}
	}
	return slices.Compact(slices.DeleteFunc(append(files, own), func(file string) bool { return file == "" }))
}

func (b *Build) findTurboProblems() (problems []Problem) {
	configs := b.listTurboConfigs()
	if len(configs) == 0 {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(b.app.Package.Scripts)) {
		isLocalTask := textsearch.ContainsAny(name, "test", "e2e", "lint", "check", "analyze", "dev", "preview")
		if definitions := b.listTurboDefinitions(configs, name); len(definitions) > 0 && !isLocalTask && b.packageScriptRunsBuild(name, b.app.Package.Dir, 0) {
			problems = append(problems, b.checkTurboTask(configs[0], name, definitions)...)
		}
	}
	return problems
}

func (b *Build) listTurboDefinitions(configs []string, task string) (definitions []turboTask) {
	for _, file := range configs {
		// A package#task entry replaces the general one. Version 1 has "pipeline" for "tasks".
		qualified := b.app.Package.Name + "#" + task
		for _, keys := range [][]string{{"tasks", qualified}, {"tasks", task}, {"pipeline", qualified}, {"pipeline", task}} {
			if definition := getJSONValue(b.readJSON(file), keys...); definition != nil {
				if getJSONValue(definition, "extends") == false {
					definitions = nil
				}
				definitions = append(definitions, turboTask{file, keys})
				break
			}
		}
	}
	return definitions
}

// mergeTurboList returns the effective value of a task's array, and the definition that sets it last, or else the first one.
func (b *Build) mergeTurboList(definitions []turboTask, key string) (patterns []string, owner turboTask) {
	owner = definitions[0]
	for _, definition := range definitions {
		if value := getJSONValue(getJSONValue(b.readJSON(definition.file), definition.keys...), key); value != nil {
			if !slices.Contains(project.ToStrings(value), "$TURBO_EXTENDS$") {
				patterns = nil
			}
			patterns, owner = append(patterns, project.ToStrings(value)...), definition
		}
	}
	return patterns, owner
}

func (b *Build) checkTurboTask(rootFile, task string, definitions []turboTask) []Problem {
	getGlobal := func(key, namespacedKey string) []string {
		return project.ToStrings([]any{getJSONValue(b.readJSON(rootFile), key), getJSONValue(b.readJSON(rootFile), "global", namespacedKey)})
	}
	var rootScripts string
	if root, _ := b.repo.ReadPackage(path.Dir(rootFile)); root != nil {
		rootScripts = strings.ReplaceAll(root.Scripts[task], "=", " ")
	}
	env, owner := b.mergeTurboList(definitions, "env")
	passThroughEnv, _ := b.mergeTurboList(definitions, "passThroughEnv")
	globalEnv, inferred := getGlobal("globalEnv", "env"), b.inferTurboPatterns()
	if strings.Contains(rootScripts, "--framework-inference false") {
		inferred = nil
	}
	missing := slices.DeleteFunc(slices.Clone(b.variables), func(v variable) bool {
		return slices.ContainsFunc([][]string{
			env, globalEnv, passThroughEnv, getGlobal("globalPassThroughEnv", "passThroughEnv"), slices.Concat(inferred, env, globalEnv),
			{"NEXT_*"}, // a built-in pass-through
		}, func(patterns []string) bool { return matchesTurboPatterns(patterns, v.name) })
	})
	if len(missing) == 0 {
		return nil
	}
	text, keys := b.repo.ReadText(owner.file), append(slices.Clone(owner.keys), "env")
	problem := Problem{
		Impact: b.getImpact(missing, b.isCommitted), File: owner.file, Offset: getJSONOffset(text, keys),
		Message:    "Turborepo removes " + joinNames(missing) + " from the environment of the " + task + " task.",
		Fix:        "Add each name to " + strings.Join(keys, ".") + ", and remove any negated pattern that matches it.",
		FixSummary: "passes " + joinNames(missing) + " to the " + task + " task",
	}
	if owner.keys[0] == "pipeline" || slices.Contains(getGlobal("envMode", "envMode"), "loose") || strings.Contains(rootScripts, "--env-mode loose") {
		problem.Impact = min(problem.Impact, Conditional)
		problem.Message = "Turborepo does not hash " + joinNames(missing) + ", so it can restore a cached build that lacks the value."
	}
	if matchesTurboPatterns(append(env, missing[0].name), missing[0].name) {
		problem.FixedText = appendJSONItems(text, keys, mapItems(listNames(missing), strconv.Quote))
	}
	return []Problem{problem}
}

func (b *Build) inferTurboPatterns() []string {
	for _, framework := range turboFrameworks {
		if b.app.Package.HasDependency(strings.Fields(framework.dependencies)...) {
			return strings.Fields(framework.patterns)
		}
	}
	return nil
}

// matchesTurboPatterns reports whether a pattern includes name, and no negated pattern excludes it.
func matchesTurboPatterns(patterns []string, name string) (isIncluded bool) {
	for _, pattern := range patterns {
		pattern, isNegated := strings.CutPrefix(pattern, "!")
		if isMatch, _ := path.Match(pattern, name); isMatch && isNegated {
			return false
		} else if isMatch {
			isIncluded = true
		}
	}
	return isIncluded
}

func (b *Build) removeFromTurboConfigs() map[string]string {
	texts := map[string]string{}
	for _, file := range b.listTurboConfigs() {
		texts[file] = removeJSONItems(b.repo.ReadText(file),
			func(item *source.Node) bool { return b.isRemovableVariable(file, item.Text) },
			// In a package's config, an empty array overrides the inherited one.
			func(_ []string, remaining []*source.Node) bool {
				return len(remaining) == 0 && getJSONValue(b.readJSON(file), "extends") == nil
			})
	}
	return texts
}
