package framework

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

// IsAutoImported reports whether a file's exports are available without an import.
func (a *App) IsAutoImported(file string) bool {
	return slices.ContainsFunc(a.AutoImports, func(glob string) bool { return Entry{Glob: glob}.Matches(file) })
}

// GetAutoImportName is the name under which a file's default export is auto-imported.
func GetAutoImportName(file string) string {
	name := source.ToPascalCase(strings.TrimSuffix(strings.Split(path.Base(file), ".")[0], "index"))
	name = cmp.Or(name, source.ToPascalCase(path.Base(path.Dir(file))), "_")
	return strings.ToLower(name[:1]) + name[1:]
}

// ListComponentNames lists the tags that can refer to file without an import: components/base/Button.client.vue is BaseButton, or
// Button with pathPrefix off.
func (a *App) ListComponentNames(file string) []string {
	var names []string
	for _, dir := range a.Components {
		if relative, ok := strings.CutPrefix(file, dir+"/"); ok {
			stem := strings.TrimSuffix(strings.Split(relative, ".")[0], "/index")
			for _, name := range []string{source.ToPascalCase(stem), source.ToPascalCase(path.Base(stem))} {
				names = append(names, name, "Lazy"+name)
			}
		}
	}
	return names
}
