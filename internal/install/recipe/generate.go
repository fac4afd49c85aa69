package recipe

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/manifests"
)

type generatedFile struct {
	path, template, code string
	isUnbundled          bool // the browser loads it as it is, so it cannot be TypeScript
}

// generator collects the files of a new install.
type generator struct {
	*planner
	snippet   manifests.Snippet
	tsconfigs []*project.TSConfig
	// stem is the module's path without extension.
	stem, extension string
	files           []generatedFile
}

// generateFiles returns what the entries must import, and the files to create, with the module first.
// It depends on the app and on p.Recording only.
func (p *planner) generateFiles() (framework.Module, []generatedFile) {
	strategy, sdk := p.App.InitStrategy, p.App.GetSDK()
	g := generator{planner: p, stem: p.findUnusedStem(cmp.Or(strategy.Module, path.Join(p.App.Dir, "humanbehavior"))), extension: p.getModuleExtension()}
	imported := framework.Module{Path: g.stem + g.extension, Export: strategy.Export}
	isTyped := g.extension == ".ts"
	if strategy.JSX && isTyped {
		imported.Path += "x"
	}
	g.tsconfigs = p.findCoveringTSConfigs(imported.Path)
	g.snippet = manifests.Snippet{
		Package: sdk.Name(), Version: sdk.Packages[0].Range, MissingTypes: sdk.MissingTypes,
		TypeScript: isTyped, SkipsTypeCheck: project.IsTSOptionEnabled(g.tsconfigs, "checkJs"),
		PrivacyLevel: cmp.Or(p.Privacy, config.PrivacyStandard), RequiresConsent: p.Consent == config.ConsentManual,
		SkipCondition: p.App.Framework.SkipCondition, LoaderPackage: strategy.LoaderPackage,
		StartFunction: framework.InitFunction, IsStatic: strategy.RejectsDynamicImport || isTyped && slices.ContainsFunc(g.tsconfigs, rejectsDynamicImport),
	}
	if p.Record == config.RecordProduction {
		g.snippet.ProductionTest, g.snippet.ProductionImport = p.getProductionTest()
	}
	if p.App.Site != nil {
		imported = g.addSiteFiles()
	} else {
		imported = g.addBundledFiles(imported)
	}
	style := p.detectStyle()
	for i, file := range g.files {
		snippet := g.snippet
		snippet.TypeScript = snippet.TypeScript && !file.isUnbundled
		snippet.SkipsTypeCheck = snippet.SkipsTypeCheck && (i == 0 || file.isUnbundled || slices.Contains([]string{"privacy", "variables", "bridge"}, file.template))
		g.files[i].code = style.Format(p.getLintDirective(file) + snippet.Render(file.template))
	}
	return imported, g.files
}

// addBundledFiles lists the module and its companions, and returns what the entries must import.
func (g *generator) addBundledFiles(imported framework.Module) framework.Module {
	p, strategy := g.planner, g.App.InitStrategy
	if p.App.RunsInBrowser() {
		g.addFile(imported.Path, "module")
		g.snippet.PrivacyImport = g.addSibling(g.stem+".privacy", "privacy")
	} else {
		g.addFile(imported.Path, p.App.Framework.Platform.Name)
	}
	g.addValueSource()

	// A build that drops side-effect imports requires a call.
	g.snippet.ExportsStart = (len(strategy.EntryEdits) > 0 || strategy.Loader != "") && p.Repo.IsSideEffectFree(imported.Path)
	switch {
	case strategy.Loader != "":
		g.snippet.ExportsStart = g.snippet.ExportsStart || strategy.LoaderCallsStart
		loader := p.findUnusedStem(strategy.Loader) + g.extension
		g.snippet.ModuleImport, g.snippet.LoaderExport = p.getSpecifier(loader, imported.Path), strategy.Export
		g.addFile(loader, cmp.Or(strategy.LoaderTemplate, "loader"))
		imported.Path = loader
	case strategy.Export != "":
		g.snippet.ExportsStart, g.snippet.StartFunction = true, strategy.Export
	case g.snippet.ExportsStart:
		imported.Export = framework.InitFunction
	}
	g.addTypeDeclarations()
	return imported
}

func (g *generator) addFile(file, template string) {
	g.files = append(g.files, generatedFile{path: file, template: template})
}

// addSibling adds a file that the module imports, and returns its import specifier.
func (g *generator) addSibling(stem, template string) string {
	file := g.findUnusedStem(stem) + g.extension
	g.addFile(file, template)
	return g.getSpecifier(g.files[0].path, file)
}

// The expressions that read the config module.
const configKey, configURL = "humanBehaviorConfig.apiKey", "humanBehaviorConfig.ingestionUrl"

// addValueSource determines where the module reads the key and the URL.
func (g *generator) addValueSource() {
	env, sdk, snippet := g.App.Env, g.App.GetSDK(), &g.snippet
	if !env.HasLoader() {
		snippet.ConfigImport = g.addSibling(path.Join(path.Dir(g.stem), framework.ConfigModule), "config")
		snippet.Key, snippet.URL = configKey, configURL
		return
	}
	read := env.Accessors[0] + "%s"
	switch {
	case g.App.Framework.LacksEnvTypes:
		read, snippet.DeclaresMeta = "(import.meta as unknown as Meta).env?.['%s']", true
	case g.requiresEnvIndexing() && !g.App.Framework.RejectsEnvIndexing:
		read = strings.TrimSuffix(env.Accessors[0], ".") + "['%s']"
	}
	snippet.KeyName, snippet.URLName = env.Prefixes[0]+sdk.KeyVariable, env.Prefixes[0]+sdk.URLVariable
	snippet.Key, snippet.URL = fmt.Sprintf(read, snippet.KeyName), fmt.Sprintf(read, snippet.URLName)
	if strings.Contains(read, "import.meta") && g.Repo.FindDeclaringPackage(g.App.Dir, "jest") != nil {
		snippet.VariablesImport = g.addSibling(g.stem+framework.VariablesSuffix, "variables")
	}
}

// getProductionTest returns an expression that is true in a production build, and the import that it requires.
func (p *planner) getProductionTest() (expression, importStatement string) {
	switch {
	case p.App.Site != nil || p.App.InitStrategy.HasNoBuildMode:
		return `!/^(localhost|127\.0\.0\.1)$/.test(location.hostname)`, ""
	case p.App.InitStrategy.ProductionTest != "":
		return p.App.InitStrategy.ProductionTest, p.App.InitStrategy.ProductionImport
	case p.App.Env.ProductionTest != "":
		return p.App.Env.ProductionTest, ""
	}
	return "process.env.NODE_ENV === 'production'", ""
}

func (p *planner) getModuleExtension() string {
	strategy := p.App.InitStrategy
	switch {
	case p.usesTypeScript():
		return ".ts"
	case strategy.PlainJS && p.App.Package.Type == "commonjs" && len(strategy.EntryEdits) > 0:
		return ".mjs" // a .js file could not use import
	}
	return ".js"
}
