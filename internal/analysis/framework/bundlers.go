package framework

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
)

var parcel = &Framework{
	Title:        "Parcel",
	Integrations: uiLibraries,
	Loader:       "parcel",
	Placement:    "A `humanbehavior` module, imported by the script that each HTML entry loads. The `buffer` polyfill is added too, because the first build fails without it.",
	Programs:     []Program{{Name: "parcel"}},
	Sample: map[string]string{
		"package.json": `{"source": "index.html", "dependencies": {"parcel": "*"}}`,
		"index.html":   `<script type="module" src="./main.js"></script>`,
		"main.js":      `import './style.css';`,
	},
	find: func(d *detector) []*App {
		if !d.hasDependency("parcel", "parcel-bundler") {
			return nil
		}
		names := slices.Concat(append(d.findCommands("parcel"), project.ToStrings(d.pkg.Source))...)
		pages := slices.DeleteFunc(d.resolveFiles(d.dir, names...), func(file string) bool { return !source.IsMarkup(file) })
		if len(pages) == 0 || d.isPublishedLibrary() {
			return nil
		}
		app := d.newApp("parcel")
		app.addAlias("~", d.dir)
		app.addBrowserEntries(pages, "default")
		app.InitStrategy = newImportStrategy(d.findMainScripts(app, pages)...)
		app.InitStrategy.PlainJS = true
		if !d.hasDependency("parcel") || d.IsVersionBelow(d.dir, "parcel", "2.0.0") {
			app.InitStrategy.UnsupportedReason = "Parcel 1 is not known to parse the SDK"
		}
		return []*App{app}
	},
}

var rollup = &Framework{
	Title:        "Rollup",
	Integrations: uiLibraries,
	Placement:    "A `humanbehavior` module, imported by the input. The config needs the node-resolve plugin.",
	Programs:     []Program{{Name: "rollup", BuildsByDefault: true}},
	Sample: map[string]string{
		"package.json":     `{"dependencies": {"rollup": "*"}}`,
		"index.html":       `<p />`,
		"main.js":          `import './style.css';`,
		"rollup.config.js": `import resolve from '@rollup/plugin-node-resolve'; export default { input: 'main.js', plugins: [resolve()] };`,
	},
	find: func(d *detector) []*App {
		configFile := d.FindModule(d.dir, "rollup.config")
		if configFile == "" || !d.isBuiltWith(configFile, "rollup") {
			return nil
		}
		config := d.evalConfig(configFile)
		entries := d.resolveFiles(d.dir, eval.ListStrings(eval.Get(config, "input"))...)
		starters, isApp := d.findPageEntries(entries)
		if !isApp {
			return nil
		}
		app := d.newApp("rollup")
		replaced, _ := d.findPluginOptions("plugin-replace")
		addDefines(app, "", replaced)
		addDefines(app, "", eval.Get(replaced, "values"))
		aliases, _ := d.findPluginOptions("plugin-alias")
		d.addAliases(app, eval.Get(aliases, "entries"))
		app.addBrowserEntries(entries, "default")
		app.InitStrategy = newImportStrategy(d.findMainScripts(app, starters)...)
		app.InitStrategy.PlainJS, app.InitStrategy.HasNoBuildMode = true, true
		app.InitStrategy.RejectsDynamicImport = !canSplitCode(config)
		if _, resolves := d.findPluginOptions("node-resolve"); !resolves {
			app.InitStrategy.UnsupportedReason = "without @rollup/plugin-node-resolve, Rollup does not bundle packages"
		}
		d.offerSiteForSingleBundle(app, canSplitCode(config) && app.InitStrategy.UnsupportedReason == "")
		return []*App{app}
	},
}

// canSplitCode reports whether every output of a Rollup config is a directory of ES modules.
func canSplitCode(config eval.Value) bool {
	return !slices.ContainsFunc(eval.ListAlternatives(config), func(build eval.Value) bool {
		format, _ := eval.GetString(eval.Get(build, "output", "format"))
		return len(eval.ListStrings(eval.Get(build, "output", "dir"))) == 0 || !slices.Contains([]string{"", "es", "esm", "module"}, format)
	})
}

// otherBuild matches apps that call a bundler from a custom script.
var otherBuild = &Framework{
	Title:        "A custom build",
	Integrations: uiLibraries,
	find: func(d *detector) []*App {
		if !d.hasDependency("webpack", "rollup", "esbuild", "browserify") || !d.hasPages() {
			return nil
		}
		app := d.newApp("")
		app.InitStrategy.UnsupportedReason = "the build's entry file could not be found from its config"
		// A backend is detected as a site of its own, and a plugin may generate the pages.
		if !d.isServedByBackend() && !strings.Contains(d.ReadText(d.pkg.GetManifestPath()), "html") {
			d.offerSite(app, true, func() *Site { return d.findServingSite(app) })
		}
		if app.Site == nil {
			app.UnsupportedReason = app.InitStrategy.UnsupportedReason
		}
		return []*App{app}
	},
}
