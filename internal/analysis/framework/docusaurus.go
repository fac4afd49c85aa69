package framework

import "github.com/example/hbwizard/internal/analysis/eval"

var docusaurus = &Framework{
	Title:        "Docusaurus",
	Integrations: []string{"docusaurus"},
	Placement:    "`src/humanbehavior`, listed in `clientModules`.",
	ServerOnly:   []string{"docusaurus.config.*", "sidebars.*"},
	Serving: Serving{
		DevCommand: "docusaurus start", BuildCommand: "docusaurus build",
	},
	Programs: []Program{{Name: "docusaurus"}},
	Sample: map[string]string{
		"package.json":         `{"dependencies": {"@docusaurus/core": "*"}}`,
		"docusaurus.config.js": `export default {};`,
	},
	find: findDocusaurus,
}

func findDocusaurus(d *detector) []*App {
	configFile := d.FindModule(d.dir, "docusaurus.config")
	if configFile == "" || !d.isBuiltWith(configFile, "@docusaurus/core") {
		return nil
	}
	config := d.evalConfig(configFile)
	app := d.newApp("")
	app.routeFiles = []routeFiles{{dir: d.joinPath("src/pages"), glob: "**/*.{js,jsx,tsx,md,mdx}"}}
	app.isDocsSite = true
	app.addAlias("@site", d.dir)
	app.Env.traceRead = func(read *eval.External) (Variable, bool) {
		keys, ok := splitPropertiesAfter(read.Path, "siteConfig.customFields.")
		if !ok && read.Module == "@generated/docusaurus.config" {
			keys, ok = splitPropertiesAfter(read.Path, "customFields.")
		}
		return Variable{Value: eval.Get(eval.Get(config, "customFields"), keys...)}, ok
	}
	clientModules := eval.ListStrings(eval.Get(config, "clientModules"))
	for _, plugin := range d.evalLocalPlugins(eval.Get(config, "plugins"), app.NewResolver(d.Repo), configFile) {
		clientModules = append(clientModules, eval.ListStrings(d.getEvaluator().Invoke(eval.Get(plugin, "getClientModules"), "context"))...)
	}
	app.addBrowserEntries(d.resolveFiles(d.dir, clientModules...), "onRoute*")
	app.Entries = append(app.Entries,
		Entry{Glob: joinGlob(d.dir, "src/theme/**/*"+AnyScript), Exports: []string{"default"}},
		Entry{Glob: joinGlob(d.dir, "src/pages/**/*"+AnyScript), Exports: []string{"default"}, Page: true})
	edit := newListItemEdit(configFile, "clientModules", func(module Module) string { return "'" + module.Specifier + "'" })
	app.InitStrategy = InitStrategy{Module: d.joinPath("src", moduleName), PlainJS: true, RunsDuringSSR: true, EntryEdits: []EntryEdit{edit}}
	if d.IsSideEffectFree(app.InitStrategy.Module + ".js") {
		app.InitStrategy.Export = "onRouteDidUpdate" // the SDK ignores every init call after the first
	}
	return []*App{app}
}
