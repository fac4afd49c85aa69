package framework

import (
	"cmp"
	"path"
	"slices"

	"github.com/example/hbwizard/internal/analysis/eval"
)

// uiLibraries are the integrations of an app that has a bundler but no meta-framework.
var uiLibraries = []string{"react", "vue", "svelte", "html"}

var vite = &Framework{
	Title:        "Vite",
	Integrations: uiLibraries,
	Loader:       "vite",
	Placement:    "A `humanbehavior` module, imported by the script that each HTML entry loads, or by the entry that Laravel, Rails or Django names.",
	ServerOnly:   []string{"vite.config.*", "**/entry-server.*", "{server,api}/**", "server" + AnyScript},
	Serving: Serving{
		DevCommand: "vite", BuildCommand: "vite build", Outputs: []BuildOutput{{File: "dist/index.html", Command: "vite preview"}},
	},
	Programs: []Program{{Name: "vite"}, {Name: "vite-ssg"}},
	Sample: map[string]string{
		"package.json": `{"dependencies": {"vite": "*"}}`,
		"index.html":   `<script type="module" src="./main.js"></script>`,
		"main.js":      `import './style.css';`,
	},
	markers:     []string{"vite.config.ts", "vite.config.js", "vite.config.mts", "vite.config.mjs"},
	rootProgram: "vite",
	find:        findVite,
}

func findVite(d *detector) []*App {
	configFile := d.findViteConfig()
	if !d.isBuiltWith(configFile, "vite", "rolldown-vite", "vite-plus", "vite-plugin-ruby", "vite-plugin-rails") && (d.pkg.Dir != d.dir || len(d.findCommands("vite")) == 0) {
		return nil
	}
	config := d.evalConfig(configFile)
	app := d.newApp("vite")
	app.WebRoot = resolveDirSetting(d.dir, eval.Get(config, "root"), ".")
	if configFile != "" && !d.IsFile(path.Join(app.WebRoot, "index.html")) && d.IsFile(path.Join(path.Dir(configFile), "index.html")) {
		app.WebRoot = path.Dir(configFile)
	}
	app.Env.Dir = app.WebRoot
	d.addViteSettings(app, config, configFile)
	if _, isLibrary := eval.Get(config, "build", "lib").(*eval.Object); isLibrary {
		return nil
	}
	entries := d.listViteInputs(app, config)
	if len(entries) == 0 {
		return nil
	}
	app.addBrowserEntries(entries, "default")
	app.InitStrategy = newImportStrategy(d.findMainScripts(app, entries)...)
	if app.Variant == "rails" && len(app.InitStrategy.EntryEdits) > 0 { // every file in the entrypoints directory becomes an entry
		app.InitStrategy.Module = path.Join(app.WebRoot, moduleName)
	}
	return []*App{app}
}

// listViteInputs lists the pages and scripts that are the build's inputs.
func (d *detector) listViteInputs(app *App, config eval.Value) []string {
	if options, ok := d.findPluginOptions("laravel-vite-plugin"); ok {
		// Laravel itself would load .env.local in place of .env when APP_ENV is local.
		app.Variant, app.Env.ExcludedFile, app.IsServedByBackend = "laravel", ".env.local", true
		if d.hasLayoutsWithoutBundle() {
			return nil
		}
		app.addAlias("@", d.joinPath("resources/js"))
		if _, isObject := options.(*eval.Object); isObject {
			options = eval.Get(options, "input")
		}
		return filterMainEntries(d.resolveFiles(d.dir, eval.ListStrings(options)...))
	}
	var ruby struct {
		All struct{ SourceCodeDir, EntrypointsDir string }
	}
	if d.DecodeJSON(d.joinPath("config/vite.json"), &ruby) == nil {
		app.Variant, app.WebRoot, app.IsServedByBackend = "rails", d.joinPath(cmp.Or(ruby.All.SourceCodeDir, "app/frontend")), true
		app.addAlias("~", app.WebRoot)
		app.addAlias("@", app.WebRoot)
		return filterMainEntries(d.globFiles(path.Join(app.WebRoot, cmp.Or(ruby.All.EntrypointsDir, "entrypoints")), "*"))
	}
	names := eval.ListStrings(&eval.List{Items: []eval.Value{
		eval.Get(config, "build", "rollupOptions", "input"), eval.Get(config, "build", "rolldownOptions", "input"),
	}})
	inputs := slices.Concat(d.resolveFiles(app.WebRoot, "index.html"), d.resolveFiles(d.dir, names...), d.resolveFiles(app.WebRoot, names...))
	pages := slices.DeleteFunc(slices.Clone(inputs), func(file string) bool { return path.Ext(file) != ".html" })
	switch {
	case len(pages) > 0 || d.isPublishedLibrary():
		return deduplicate(pages)
	case eval.Get(config, "build", "manifest") != eval.Undefined{}:
		return filterMainEntries(inputs)
	}
	if pageEntries, isApp := d.findPageEntries(inputs); isApp {
		return pageEntries
	}
	return nil
}
