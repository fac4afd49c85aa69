package trace

import (
	"maps"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/textsearch"
)

type export struct{ file, name string }

// findAutoImports maps the global names that a framework provides to their exports. If such an
// export depends on the SDK, every file that contains its name is added to relevantFiles.
func (t *Trace) findAutoImports(g *graph, relevantFiles map[string]bool) map[string]export {
	globals := map[string]export{}
	if len(t.App.AutoImports) == 0 || len(relevantFiles) == 0 {
		return globals
	}
	var newNames []string
	addGlobal := func(name, file, exported string) {
		if _, known := globals[name]; !known {
			globals[name] = export{file, exported}
		}
	}
	for _, file := range g.files {
		for _, name := range t.App.ListComponentNames(file) {
			addGlobal(name, file, "default")
		}
		if !t.App.IsAutoImported(file) {
			continue
		}
		if parsed, err := t.Repo.ParseFile(file); err == nil {
			for name := range parsed.Exports {
				addGlobal(strings.Replace(name, "default", framework.GetAutoImportName(file), 1), file, name)
			}
		}
	}
	for visited := map[string]bool{}; ; newNames = nil {
		for name, global := range globals {
			if relevantFiles[global.file] && !visited[name] {
				visited[name], newNames = true, append(newNames, strings.ToLower(name))
			}
		}
		if len(newNames) == 0 {
			return globals
		}
		referencingFiles := slices.DeleteFunc(slices.Clone(g.files), func(file string) bool {
			text := strings.ToLower(strings.ReplaceAll(t.Repo.ReadText(file), "-", ""))
			return !textsearch.ContainsAny(text, newNames...)
		})
		maps.Copy(relevantFiles, g.findTransitiveImporters(referencingFiles))
	}
}
