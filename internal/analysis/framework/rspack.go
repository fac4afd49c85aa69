package framework

import (
	"github.com/example/hbwizard/internal/analysis/eval"
)

var rspack = &Framework{
	Title:        "Rspack",
	Integrations: uiLibraries,
	Placement:    "A `humanbehavior` module, imported by the entry.",
	ServerOnly:   []string{"rspack.*", "server/**", "server" + AnyScript},
	Serving: Serving{
		DevCommand: "rspack serve", BuildCommand: "rspack build",
		ToolingPrefix: "/_rspack/", // a POST makes it compile the target of an import()
	},
	Programs: []Program{{Name: "rspack", Package: "@rspack/cli", BuildsByDefault: true}},
	Sample: map[string]string{
		"package.json": `{"dependencies": {"@rspack/cli": "*"}}`,
		"index.html":   `<p />`,
		"src/index.js": `import './style.css';`,
	},
	find: findRspack,
}

func findRspack(d *detector) []*App {
	defaultConfig := d.FindModule(d.dir, "rspack.config")
	if !d.isBuiltWith(defaultConfig, "@rspack/cli", "@rspack/core") {
		return nil
	}
	configFiles := d.resolveFiles(d.dir, listBuildCommands(d.pkg).findFlagValues("rspack", "--config", "-c")...)
	if len(configFiles) == 0 {
		configFiles = d.resolveFiles(d.dir, append(d.findFlagValues("rspack", "--config", "-c"), "rspack.config")...)
	}
	if len(configFiles) == 0 && !d.hasDependency("@rspack/cli") { // another tool uses the core package
		return nil
	}
	app := d.newApp("rspack")
	var entries []string
	for _, file := range configFiles {
		for _, config := range eval.ListAlternatives(d.evalConfig(file)) {
			entries = append(entries, d.addWebpackSettings(app, config)...)
		}
	}
	if len(entries) == 0 && !d.isMentioned("entry:") && !d.isMentioned("entry,") {
		entries = d.resolveFiles(d.dir, "src/index")
	}
	pageEntries, isApp := d.findPageEntries(entries)
	if _, generatesPage := d.findPluginOptions("@rspack/core", "HtmlRspackPlugin"); generatesPage && !d.isPublishedLibrary() {
		pageEntries, isApp = filterMainEntries(entries), len(entries) > 0
	}
	if !isApp {
		return nil
	}
	d.addWebpackPlugins(app)
	app.addBrowserEntries(deduplicate(entries))
	app.InitStrategy = newImportStrategy(pageEntries...)
	app.InitStrategy.PlainJS, app.InitStrategy.EnforcesPackageType = true, true
	return []*App{app}
}
