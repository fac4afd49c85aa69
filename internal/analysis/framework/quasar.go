package framework

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/envfile"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

var quasar = &Framework{
	Title:        "Quasar",
	Integrations: []string{"vue"},
	CustomLoader: manifests.Loader{
		Accessors: []string{"import.meta.env."}, Prefixes: []string{"QCLI_"}, Files: []string{".env.local", ".env"}, ProductionTest: "import.meta.env.PROD",
	},
	Placement:  "`src/humanbehavior`, and a boot file that is listed in `boot`.",
	ServerOnly: []string{"quasar.conf*", "src-{ssr,electron}/**"},
	Serving: Serving{
		DevCommand: "quasar dev", BuildCommand: "quasar build", Outputs: []BuildOutput{{File: "dist/ssr/index.js", Command: "node {file}"}},
	},
	Programs: []Program{{Name: "quasar"}},
	Hooks:    eval.Hooks{Wrappers: []string{"boot", "defineBoot", "route", "defineRouter"}},
	Sample: map[string]string{
		"package.json":     `{"dependencies": {"@quasar/app-vite": "3.0.0"}}`,
		"quasar.config.js": `export default () => ({ boot: [] });`,
	},
	find: findQuasar,
}

func findQuasar(d *detector) []*App {
	configFile := d.FindModule(d.dir, "quasar.config", "quasar.conf")
	if configFile == "" || !d.isBuiltWith(configFile, "@quasar/app-vite", "@quasar/app-webpack", "@quasar/app") {
		return nil
	}
	config, src := d.evalConfig(configFile), d.joinPath("src")
	app := d.newApp("quasar")
	d.addAliases(app, eval.Get(config, "build", "alias"))
	app.addAlias("@", src)
	app.addAlias("src", src)
	app.addAlias("app", d.dir)
	for _, name := range []string{"boot", "components", "layouts", "pages", "stores"} {
		app.addAlias(name, path.Join(src, name))
	}
	d.addQuasarEnv(app, eval.Get(config, "build"))
	app.addBrowserEntries(d.resolveFiles(d.dir, cmp.Or(append(eval.ListStrings(eval.Get(config, "sourceFiles", "rootComponent")), "src/App.vue")...), "src/router/index"), "default")
	for _, item := range listItems(eval.Get(config, "boot")) {
		entry := Entry{Exports: []string{"default"}, IsAsync: true}
		if _, hasOptions := item.(*eval.Object); hasOptions {
			if eval.Get(item, "client") == eval.Bool(false) {
				entry.Runtime = eval.Server
			}
			item = eval.Get(item, "path")
		}
		for _, entry.File = range d.resolveFiles(path.Join(src, "boot"), eval.ListStrings(item)...) {
			app.Entries = append(app.Entries, entry)
			if name, _ := eval.GetString(item); strings.HasPrefix(name, moduleName) { // so that an uninstall finds the item
				app.addAlias(name, entry.File)
			}
		}
	}
	edit := newListItemEdit(configFile, "boot", func(module Module) string {
		return "'" + strings.TrimSuffix(fspath.Rel(path.Join(src, "boot"), module.Path), path.Ext(module.Path)) + "'"
	})
	app.InitStrategy = InitStrategy{
		Module: path.Join(src, moduleName), Loader: path.Join(src, "boot", moduleName), Export: "default", LoaderCallsStart: true,
		PlainJS:    !source.IsTypeScript(configFile), // in an ES module package, webpack requires the extension
		EntryEdits: []EntryEdit{edit}, RunsDuringSSR: true, UnsupportedReason: d.getWebpack4Reason("@quasar/app", "3.0.0"),
	}
	if d.FindDeclaringPackage(d.dir, "@quasar/app-vite") == nil && !slices.Contains(eval.ListStrings(eval.Get(config, "vendor", "remove")), moduleName) {
		d.planVendorExclusion(app, configFile)
	}
	if d.FindDeclaringPackage(d.dir, "@quasar/app") != nil && !d.IsVersionBelow(d.dir, "@quasar/app", "2.0.0") { // earlier versions have no public directory
		d.offerTemplateSite(app, path.Join(src, "index.template.html"), d.joinPath("public"), "", true) // the build adds <base>
	}
	return []*App{app}
}

// planVendorExclusion keeps the SDK out of the webpack build's vendor chunk, which every page loads. The item is a pattern of file paths.
func (d *detector) planVendorExclusion(app *App, configFile string) {
	const item = "'" + moduleName + "'"
	addItem := func(file *source.File, _ Module) []source.Edit {
		if config, ok := evalConfigInIsolation(file).(*eval.Object); ok && config.At.File != nil {
			return addNestedListItem(file, config.At.Node, "vendor", "remove", item)
		}
		return nil
	}
	if file, err := d.ParseFile(configFile); err == nil && addItem(file, Module{}) != nil {
		formatManualStep := func(Module) string { return "add `" + item + "` to `vendor.remove`" }
		app.InitStrategy.ConfigEdits = []EntryEdit{{File: configFile, Edits: addItem, FormatManualStep: formatManualStep}}
	}
}

// addQuasarEnv applies the env mechanism of the CLI's version, given the config's build settings.
func (d *detector) addQuasarEnv(app *App, build eval.Value) {
	env := &app.Env
	usesVite := d.FindDeclaringPackage(d.dir, "@quasar/app-vite") != nil
	if usesVite && !d.IsVersionBelow(d.dir, "@quasar/app-vite", "3.0.0") {
		env.dialect.Parser, env.Dir = envfile.Node, resolveDirSetting(d.dir, eval.Get(build, "env", "folder"), ".")
		if prefixes := eval.ListStrings(eval.Get(build, "env", "clientPrefix")); len(prefixes) > 0 {
			env.Prefixes = prefixes
		}
		addDefines(app, "import.meta.env.", eval.Get(build, "defineEnv"))
		if eval.Get(build, "env", "filter") != (eval.Undefined{}) { // it may remove any variable
			env.Loader, env.pluginPrefixes = manifests.Loader{Files: env.Files}, []string{"import.meta.env."}
		}
		return
	}
	// Older versions replace process.env.NAME only if it is set, and a read of an unset one can throw, so new code reads no variable.
	env.Loader = manifests.Loader{}
	addDefines(app, "process.env.", eval.Get(build, "env"))
	if usesVite {
		env.pluginPrefixes = []string{"import.meta.env.VITE_"}
	}
	env.Dir, env.pluginPrefixes = resolveDirSetting(d.dir, eval.Get(build, "envFolder"), "."), append(env.pluginPrefixes, "process.env.")
	env.filesByMode = [2][]string{{".env.local.dev", ".env.dev", ".env.local", ".env"}, {".env.local.prod", ".env.prod", ".env.local", ".env"}}
}
