package recipe

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
)

// addTypeDeclarations adds what TypeScript requires to check the module and its importers.
func (g *generator) addTypeDeclarations() {
	snippet := &g.snippet
	if !snippet.TypeScript {
		hasTypedImporters := slices.ContainsFunc(g.App.InitStrategy.EntryEdits, func(edit framework.EntryEdit) bool { return source.IsTypeScript(edit.File) })
		if g.App.RunsInBrowser() && (hasTypedImporters || g.Repo.IsFile(path.Join(g.App.Dir, "tsconfig.json"))) {
			g.addFile(g.stem+".d"+strings.Replace(g.extension, "js", "ts", 1), "declaration")
		}
		return
	}
	if i := slices.IndexFunc(g.tsconfigs, checksLibraryTypes); snippet.MissingTypes != nil && i >= 0 {
		snippet.IgnoresExports = !g.resolvesPackageExports(g.tsconfigs[i])
		g.addFile(g.findUnusedStem(path.Join(path.Dir(g.stem), "humanbehavior-core"))+".d.ts", "types")
	}
	if types := g.App.Env.Types; types != "" {
		declarations := g.readGlobalDeclarations(g.tsconfigs)
		if !strings.Contains(declarations, types) && !g.App.Framework.DeclaresEnvTypes {
			snippet.EnvTypes = types
		}
		snippet.DeclaresNames = strings.Contains(declarations, "strictImportMetaEnv: ") || g.App.Framework.RejectsEnvIndexing && g.requiresEnvIndexing()
	}
}

// requiresEnvIndexing reports whether TypeScript rejects the read of an undeclared variable as a property.
func (g *generator) requiresEnvIndexing() bool {
	return g.snippet.TypeScript && g.App.RunsInBrowser() && project.IsTSOptionEnabled(g.tsconfigs, "noPropertyAccessFromIndexSignature")
}

// rejectsDynamicImport reports whether the config's module format predates import().
func rejectsDynamicImport(config *project.TSConfig) bool {
	format := strings.ToLower(fmt.Sprint(config.Options["module"]))
	return format == "es6" || format == "es2015"
}

// findCoveringTSConfigs returns the TypeScript configs that will include the module.
func (p *planner) findCoveringTSConfigs(module string) []*project.TSConfig {
	return slices.DeleteFunc(p.Repo.FindTSConfigs(p.App.Dir), func(config *project.TSConfig) bool {
		return !config.IncludesFile(module) && !slices.ContainsFunc(p.App.InitStrategy.EntryEdits, func(entryEdit framework.EntryEdit) bool { return config.IncludesFile(entryEdit.File) })
	})
}

func checksLibraryTypes(config *project.TSConfig) bool {
	return !config.Partial && config.Options["skipLibCheck"] != true
}

// resolvesPackageExports reports whether TypeScript finds a package's files through its exports field.
func (p *planner) resolvesPackageExports(config *project.TSConfig) bool {
	isDefault, _ := p.Repo.IsVersionAtLeast(p.App.Dir, "typescript", "6.0.0") // the first version that does so by default
	mode := strings.ToLower(fmt.Sprint(cmp.Or(config.Options["moduleResolution"], config.Options["module"])))
	return slices.Contains([]string{"bundler", "preserve", "node16", "node18", "node20", "nodenext"}, mode) || isDefault && config.Options["moduleResolution"] == nil
}

func (p *planner) usesTypeScript() bool {
	strategy := p.App.InitStrategy
	if len(strategy.EntryEdits) > 0 && !strategy.PlainJS {
		return strategy.RequiresTypeScript || source.IsTypeScript(strategy.EntryEdits[0].File)
	}
	return !strategy.PlainJS && p.Repo.IsFile(path.Join(p.App.Dir, "tsconfig.json"))
}

// readGlobalDeclarations returns the text in which a project declares its global types.
func (p *planner) readGlobalDeclarations(tsconfigs []*project.TSConfig) string {
	var text strings.Builder
	for _, config := range tsconfigs {
		fmt.Fprintln(&text, config.Options["types"])
	}
	for _, file := range p.Repo.ListFiles(p.App.Dir) {
		if strings.HasSuffix(file, ".d.ts") && slices.ContainsFunc(tsconfigs, func(config *project.TSConfig) bool { return config.IncludesFile(file) }) {
			text.WriteString(p.Repo.ReadText(file))
		}
	}
	return text.String()
}
