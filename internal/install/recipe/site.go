package recipe

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/syntax/source"
)

// This file adds script-tag delivery. Its module is the same as that of a bundled app, and the browser loads it unbundled.

const pluginSuffix = ".plugin.cjs"

// addSiteFiles lists the files in the static directory and, for an app that has a bundle, the module that the bundle can import.
// It returns what the site's config must refer to.
func (g *generator) addSiteFiles() framework.Module {
	site := g.App.Site
	addFile := func(suffix, template string) string {
		g.files = append(g.files, generatedFile{path: path.Join(site.GetDir(), generatedPrefix+suffix), template: template, isUnbundled: true})
		return "./" + generatedPrefix + suffix
	}
	g.snippet.ModuleImport, g.snippet.PrivacyImport, g.snippet.ConfigImport = addFile(".js", "module"), addFile(".privacy.js", "privacy"), addFile(".config.js", "config")
	g.snippet.Package, g.snippet.IsStatic = "./"+framework.SDKCopy, false
	g.snippet.Key, g.snippet.URL = configKey, configURL
	addFile(strings.TrimPrefix(framework.ScriptLoader, generatedPrefix), "script")
	imported := framework.Module{Path: site.GetLoaderPath()}
	if site.PluginTemplate != "" {
		imported.Path = path.Join(site.GetDir(), addFile(pluginSuffix, site.PluginTemplate))
	}
	if g.App.InitStrategy.Module != "" {
		g.addFile(g.stem+g.extension, "bridge")
		if !g.snippet.TypeScript {
			g.addTypeDeclarations()
		}
	}
	return imported
}

// getLintDirective exempts an unbundled file from ESLint, whose rules for bundled code reject its import extensions.
// ESLint 9 reports a directive that has no effect, as in the config module.
func (p *planner) getLintDirective(file generatedFile) string {
	isStrict, _ := p.Repo.IsVersionAtLeast(p.App.Dir, "eslint", "9.0.0")
	if !file.isUnbundled || p.Repo.FindDeclaringPackage(p.App.Dir, "eslint") == nil || isStrict && file.template == "config" {
		return ""
	}
	return "/* eslint-disable */\n"
}

// addScriptTags writes the generated files and loads them from each page.
func (p *planner) addScriptTags() error {
	site := p.App.Site
	if site.UnsupportedReason != "" {
		return p.newUnsupportedError(site.UnsupportedReason)
	}
	imported, files := p.generateFiles()
	for _, file := range files {
		if p.Repo.IsFile(file.path) && !isStub(p.Repo.ReadText(file.path)) {
			return p.newUnsupportedError(p.Repo.DisplayPath(file.path) + " exists already, but does not initialize the SDK; delete it and run the wizard again")
		}
	}
	if err := p.applyEntryEdits(site.ListPendingConfigEdits(p.Repo), imported); err != nil {
		return err
	}
	p.editPages()
	p.writeGeneratedFiles(files)
	p.addNote("%s", describeSiteAPI(p.Repo.DisplayPath, files))
	return nil
}

// editPages adds the tag to each page that lacks it. The plan shows the diffs of the first few.
func (p *planner) editPages() {
	const maxDiffCount = 10
	texts := map[string]string{}
	for _, page := range p.App.Site.Pages {
		text := page.InitialContent
		if p.Repo.IsFile(page.File) {
			text = p.Repo.ReadText(page.File)
		}
		if !page.HasScript {
			texts[page.File] = htmlpage.AddScript(page.File, text, page.GetScript(text))
		}
	}
	p.writeFiles(texts)
	for i := len(p.Changes) - len(texts) + maxDiffCount; i < len(p.Changes); i++ {
		p.Changes[i].Summary = "the script tag, as above"
	}
}

func describeSiteAPI(getDisplayPath func(string) string, files []generatedFile) string {
	note := "A script tag loads the SDK from your own site. Your code can call setRecordingConsent, identifyUser, resetUser and trackEvent on window." + framework.ScriptGlobal
	if i := slices.IndexFunc(files, func(file generatedFile) bool { return file.template == "bridge" }); i >= 0 {
		note += ", or import them from " + getDisplayPath(files[i].path)
	}
	return note + "."
}

// addSDKCopy plans the download of the SDK's self-contained build. The planned content is a placeholder that satisfies the rules.
func (p *planner) addSDKCopy() {
	file, sdk := path.Join(p.App.Site.GetDir(), framework.SDKCopy), p.App.GetSDK()
	if !p.SkipDeps && !p.Repo.IsFile(file) && (!p.hasInitCall() || p.trace.FindGeneratedModule() != nil) {
		p.writeFile(file, "export { Tracker as HumanBehaviorTracker };").Summary = fmt.Sprintf("%s@%s, downloaded from your npm registry and verified", sdk.Name(), sdk.Packages[0].Range)
	}
}

// listSiteSteps returns the manual edits that load the generated files.
func (p *planner) listSiteSteps(imported framework.Module) []string {
	site := p.App.Site
	var steps []string
	for _, edit := range site.ConfigEdits {
		imported.Specifier = p.getSpecifier(edit.File, imported.Path)
		steps = append(steps, fmt.Sprintf("In `%s`, %s.", p.Repo.DisplayPath(edit.File), edit.FormatManualStep(imported)))
	}
	switch {
	case len(site.Pages) > 0:
		steps = append(steps, fmt.Sprintf("Add `%s` to the head of `%s`, and likewise to each other page or layout.", site.Pages[0].FormatScript(p.Repo), p.Repo.DisplayPath(site.Pages[0].File)))
	case site.PluginTemplate == "":
		steps = append(steps, "Load `"+p.Repo.DisplayPath(site.GetLoaderPath())+"` with a script tag in the head of every page.")
	}
	return steps
}

// mountSiteAdapter loads a self-contained adapter from the loader. One that needs the app's packages or code goes into the bundle.
func (p *planner) mountSiteAdapter(kind adapterKind, a *adapter.Adapter) error {
	code, err := a.Render("", func(string) string { return "" })
	if err != nil {
		return err
	}
	if a.Mount == adapter.AtStartup && strings.Count(code, " from '") == 1 {
		return p.mountAdapter(a, p.getAdapterPath(kind, a))
	}
	module, bridge := p.modulePath, p.findBridge()
	switch {
	case bridge == "":
		return errors.New("the code that connects it needs a bundler")
	case !p.App.Site.ParsesModernSyntax && (strings.Contains(code, "?.") || strings.Contains(code, "??")):
		return errors.New("the app's bundler cannot parse the code that connects it")
	}
	defer func() { p.modulePath = module }()
	p.modulePath = bridge
	return p.mountAdapter(a, p.getAdapterPath(kind, a))
}

// isUnbundled reports whether the browser loads file as it is.
func (p *planner) isUnbundled(file string) bool {
	return p.App.Site != nil && path.Dir(file) == p.App.Site.GetDir()
}

// importFromLoader makes the loader import file too.
func (p *planner) importFromLoader(file string) {
	loader := p.App.Site.GetLoaderPath()
	p.writeFile(loader, source.AppendLines(p.Repo.ReadText(loader), p.detectStyle().Format("import('"+p.getSpecifier(loader, file)+"');")))
}

// findBridge returns the generated module through which the bundle calls the script, or "".
func (p *planner) findBridge() string {
	if p.App.Site == nil {
		return ""
	}
	for _, name := range listProjectFiles(p.Repo, p.App) {
		if hasGeneratedName(name) && path.Base(name) != framework.ScriptLoader && path.Base(name) != framework.SDKCopy {
			if file, err := p.Repo.ParseFile(name); err == nil && framework.ForwardsToModule(file) {
				return name
			}
		}
	}
	return ""
}
