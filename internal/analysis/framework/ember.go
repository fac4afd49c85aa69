package framework

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

var ember = &Framework{
	Title:        "Ember",
	Integrations: []string{"ember"},
	Loader:       "vite",
	Placement:    "A `humanbehavior` module, imported by `app/app`. In the classic build, two options in `ember-cli-build` enable `import()`.",
	ServerOnly:   []string{"ember-cli-build.*", "vite.config.*", "{config,server}/**"},
	Serving:      Serving{DevCommand: "ember serve", BuildCommand: "ember build --environment=production"},
	Programs:     []Program{{Name: "ember", Package: "ember-cli"}},
	// FastBoot defines window on the server, and the tests load the app in a real browser.
	SkipCondition: "'FastBoot' in window || 'Testem' in window",
	Sample: map[string]string{
		"package.json": `{"dependencies": {"ember-source": "*", "@embroider/vite": "*"}}`,
		"app/app.js":   `import './style.css';`,
	},
	find: findEmber,
}

func findEmber(d *detector) []*App {
	entry := d.FindModule(d.dir, "app/app")
	if entry == "" || !d.hasDependency("ember-source", "ember-cli") {
		return nil
	}
	app := d.newApp("")
	settings := d.evalConfig(d.FindModule(d.dir, "config/environment"))
	for _, prefix := range eval.ListStrings(eval.Get(settings, "modulePrefix")) {
		app.addAlias(prefix, d.joinPath("app"))
	}
	app.addBrowserEntries([]string{entry, d.FindModule(d.dir, "app/router"), d.FindModule(d.dir, "app/routes/application")}, "default")
	app.Entries = append(app.Entries,
		Entry{Glob: joinGlob(d.dir, "app/{initializers,instance-initializers}/*"+AnyScript), Exports: []string{"initialize"}},
		Entry{Glob: joinGlob(d.dir, "app/{services,routes,controllers,components}/**/*"+AnyScript), Exports: []string{"default"}, UncertaintyReason: "Ember loads it only when the app looks it up"})
	app.InitStrategy = newImportStrategy(entry)
	if d.hasDependency("@embroider/vite") {
		configFile := d.findViteConfig()
		d.addViteSettings(app, d.evalConfig(configFile), configFile)
		app.InitStrategy.Module = d.joinPath("src", moduleName) // every file in app/ is in the initial bundle
		return []*App{app}
	}
	app.Variant, app.Env.Loader = "classic", manifests.Loader{}
	app.Env.traceRead = func(read *eval.External) (Variable, bool) {
		return Variable{Value: eval.Get(settings, strings.Split(strings.TrimPrefix(read.Path, "default."), ".")...)}, strings.HasSuffix(read.Module, "/config/environment")
	}
	app.InitStrategy.ProductionTest, app.InitStrategy.ProductionImport = "appConfig.environment === 'production'", "import appConfig from './config/environment';"
	switch {
	case d.hasDependency("@embroider/webpack"):
	case !d.hasDependency("ember-auto-import"):
		app.InitStrategy.UnsupportedReason = "without ember-auto-import, the classic build does not bundle packages"
	default:
		app.InitStrategy.UnsupportedReason = d.getWebpack4Reason("ember-auto-import", "2.0.0")
		d.planDynamicImports(app)
	}
	return []*App{app}
}

// planDynamicImports enables import() in the classic build, or else selects static imports.
func (d *detector) planDynamicImports(app *App) {
	const plugin, scrubberPattern = "ember-auto-import/babel-plugin", moduleName + ".privacy*"
	// An uninstall removes the items whose names resolve to generated files.
	app.addAlias(moduleName, d.joinPath("app", moduleName))
	app.addAlias(scrubberPattern, d.joinPath("app", moduleName+".privacy"))
	file, err := d.ParseFile(d.FindModule(d.dir, "ember-cli-build"))
	if err != nil || strings.Contains(file.Text, "useBabelConfig") || d.IsVersionBelow(d.dir, "ember-auto-import", "2.7.0") {
		app.InitStrategy.RejectsDynamicImport = true
		return
	}
	var edits []EntryEdit
	if !strings.Contains(file.Text, plugin) {
		edits = append(edits, newEmberOptionEdit(file.Path, "babel", "plugins", "['"+plugin+"', {}, '"+moduleName+"']"))
	}
	if !strings.Contains(file.Text, scrubberPattern) { // import() accepts only the files in app/ that this lists
		edits = append(edits, newEmberOptionEdit(file.Path, "autoImport", "allowAppImports", "'"+scrubberPattern+"'"))
	}
	if slices.ContainsFunc(edits, func(edit EntryEdit) bool { return edit.Edits(file, Module{}) == nil }) {
		app.InitStrategy.RejectsDynamicImport = true
	} else {
		app.InitStrategy.ConfigEdits = edits
	}
}

// newEmberOptionEdit adds item to the array options[group][key] of new EmberApp(defaults, options).
func newEmberOptionEdit(buildFile, group, key, item string) EntryEdit {
	return EntryEdit{
		File: buildFile,
		Edits: func(file *source.File, _ Module) (edits []source.Edit) {
			source.Walk(file.Body, func(node *source.Node) {
				if node.Kind == source.New && len(node.Children) == 3 && node.Children[0].QualifiedName() == "EmberApp" {
					edits = append(edits, addNestedListItem(file, node.Children[2], group, key, item)...)
				}
			})
			return edits
		},
		FormatManualStep: func(Module) string { return "add `" + item + "` to `" + group + "." + key + "`" },
	}
}
