package framework

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/source"
)

var createReactApp = &Framework{
	Title:        "Create React App",
	Integrations: []string{"react"},
	Loader:       "create-react-app",
	Placement:    "`src/humanbehavior`, imported by `src/index`. This covers craco and react-app-rewired.",
	Programs:     []Program{{Name: "react-scripts"}, {Name: "react-app-rewired"}, {Name: "craco"}},
	Sample: map[string]string{
		"package.json":      `{"dependencies": {"react-scripts": "*"}}`,
		"public/index.html": `<p />`,
		"src/index.js":      `import './style.css';`,
	},
	find: func(d *detector) []*App {
		entry := d.FindModule(d.dir, "src/index")
		ejected := d.IsFile(d.joinPath("config/env.js")) && d.hasDependency("react-dev-utils")
		if !d.hasDependency("react-scripts", "@craco/craco") && !ejected || entry == "" || !d.IsFile(d.joinPath("public/index.html")) {
			return nil
		}
		app := d.newApp("create-react-app")
		d.addAliases(app, eval.Get(d.evalConfig(d.FindModule(d.dir, "craco.config")), "webpack", "alias"))
		app.addBrowserEntries([]string{entry})
		app.InitStrategy = newImportStrategy(entry)
		app.InitStrategy.UnsupportedReason = cmp.Or(d.getWebpack4Reason("react-scripts", "5.0.0"), d.getWebpack4Reason("webpack", "5.0.0"))
		d.offerTemplateSite(app, d.joinPath("public/index.html"), d.joinPath("public"), "%PUBLIC_URL%/", !d.IsVersionBelow(d.dir, "react-scripts", "3.3.0"))
		return []*App{app}
	},
}

var vueCLI = &Framework{
	Title:        "Vue CLI",
	Integrations: []string{"vue"},
	Loader:       "vue-cli",
	Placement:    "`src/humanbehavior`, imported by `src/main` or by each entry in `pages`.",
	Programs:     []Program{{Name: "vue-cli-service"}},
	Sample: map[string]string{
		"package.json": `{"dependencies": {"@vue/cli-service": "*"}}`,
		"src/main.js":  `import './style.css';`,
	},
	find: entryBundler{
		variant: "vue-cli", dependencies: []string{"@vue/cli-service"}, config: "vue.config", defaultEntry: "src/main",
		entrySetting: "pages", aliasSetting: "configureWebpack.resolve.alias",
		finish: func(d *detector, app *App, config eval.Value) bool {
			app.addAlias("@", d.joinPath("src"))
			app.Env.buildMode = d.findBuildMode()
			app.InitStrategy = newImportStrategy(app.ListEntryFiles()...) // each is a page
			app.InitStrategy.UnsupportedReason = d.getWebpack4Reason("@vue/cli-service", "5.0.0")
			d.offerSite(app, app.InitStrategy.UnsupportedReason != "", func() *Site { return d.findVueCLISite(config) })
			return !slices.Contains(d.findFlagValues("vue-cli-service", "--target"), "lib")
		},
	}.findApps,
}

// findVueCLISite adds the script tag to the default template, and to that of each of the pages.
func (d *detector) findVueCLISite(config eval.Value) *Site {
	site := &Site{StaticDir: d.joinPath("public"), ParsesModernSyntax: !d.IsVersionBelow(d.dir, "@vue/cli-service", "4.0.0")}
	templates := slices.Concat(d.resolveFiles(d.dir, eval.ListStrings(eval.Get(config, "pages"))...), d.resolveFiles(d.dir, "public/index.html"))
	for _, template := range deduplicate(templates) {
		if source.IsMarkup(template) {
			site.Pages = append(site.Pages, newPage(template, "<%= BASE_URL %>"+loaderURL))
		}
	}
	if len(site.Pages) == 0 {
		return nil
	}
	return site
}

var webpack = &Framework{
	Title:        "webpack",
	Integrations: uiLibraries,
	Placement:    "A `humanbehavior` module, imported by the entry. Where webpack has the `dotenv` option, the wizard enables it.",
	ServerOnly:   []string{"webpack.*", "server/**", "server" + AnyScript},
	Programs:     []Program{{Name: "webpack", BuildsByDefault: true}},
	Sample: map[string]string{
		"package.json":      `{"dependencies": {"webpack": "5.114.0"}}`,
		"webpack.config.js": `module.exports = {};`,
		"index.html":        `<p />`,
		"src/index.js":      `import './style.css';`,
	},
	find: findWebpack,
}

// minDotenvVersion is the first webpack version whose dotenv option does not break the page when a variable is unset.
const minDotenvVersion = "5.104.0"

func findWebpack(d *detector) []*App {
	if !d.isBuiltWith(d.FindModule(d.dir, "webpack.config"), "webpack") {
		return nil
	}
	app, configFiles := d.newApp("webpack"), d.listWebpackConfigs()
	buildConfigFiles := d.resolveFiles(d.dir, listBuildCommands(d.pkg).findFlagValues("webpack", "--config", "-c")...)
	var entries, buildEntries, entryConfigFiles []string
	for _, file := range configFiles {
		for _, config := range eval.ListAlternatives(d.evalConfig(file)) {
			found := d.addWebpackSettings(app, config)
			if len(found) > 0 {
				entries, entryConfigFiles = append(entries, found...), append(entryConfigFiles, config.(*eval.Object).At.File.Path)
			}
			if slices.Contains(buildConfigFiles, file) {
				buildEntries = append(buildEntries, found...)
			}
		}
	}
	if len(entries) == 0 && !d.isMentioned("entry:") && !d.isMentioned("entry,") {
		entries, entryConfigFiles = d.resolveFiles(d.dir, "src/index"), configFiles
	}
	if len(buildEntries) == 0 {
		buildEntries = entries
	}
	pageEntries, isApp := d.findPageEntries(entries)
	if !isApp {
		return nil
	}
	app.addBrowserEntries(deduplicate(buildEntries))
	app.InitStrategy = newImportStrategy(pageEntries...)
	app.InitStrategy.PlainJS, app.InitStrategy.EnforcesPackageType = true, true
	app.InitStrategy.UnsupportedReason = cmp.Or(d.getWebpack4Reason("webpack", "5.0.0"), app.InitStrategy.UnsupportedReason)
	d.addWebpackPlugins(app)
	d.offerSite(app, d.getWebpack4Reason("webpack", "5.0.0") != "", func() *Site { return d.findWebpackSite(app) })
	if isRecentVersion, _ := d.IsVersionAtLeast(d.dir, "webpack", minDotenvVersion); isRecentVersion && !app.Env.HasLoader() {
		d.planDotenvOption(app, deduplicate(entryConfigFiles))
	} else if slices.Contains(app.Env.Accessors, "import.meta.env.") && d.IsVersionBelow(d.dir, "webpack", minDotenvVersion) {
		app.InitStrategy.UnsupportedReason = "webpack before " + minDotenvVersion + " breaks the page when a variable of its dotenv option is absent"
	}
	return []*App{app}
}

// listWebpackConfigs returns the configs that scripts name, and those named after webpack in the package or one of its directories.
func (d *detector) listWebpackConfigs() []string {
	files := d.resolveFiles(d.dir, slices.Concat([]string{"webpack.config"}, d.findFlagValues("webpack", "--config", "-c"), d.findFlagValues("webpack-dev-server", "--config"))...)
	dirs := []string{d.dir, d.joinPath("config/webpack")}
	for _, name := range d.ListNames(d.dir) {
		if dir := d.joinPath(name); name[0] != '.' && name != "node_modules" && name != "src" && d.IsDir(dir) && !d.IsFile(path.Join(dir, "package.json")) {
			dirs = append(dirs, dir)
		}
	}
	for _, file := range files { // a server may load the development config from there
		if fspath.Contains(d.dir, file) && !strings.Contains(file[len(d.dir):], "node_modules") {
			dirs = append(dirs, path.Dir(file))
		}
	}
	for _, dir := range deduplicate(dirs) {
		for _, name := range d.ListNames(dir) {
			file := path.Join(dir, name)
			if relative := file[len(d.dir):]; strings.Contains(relative, "webpack") && source.IsCode(name) && !strings.Contains(relative, "test") {
				files = append(files, file)
			}
		}
	}
	return deduplicate(files)
}

// addWebpackSettings applies one config, and returns its entries if it builds for a browser.
func (d *detector) addWebpackSettings(app *App, config eval.Value) []string {
	object, ok := config.(*eval.Object)
	target := strings.Join(eval.ListStrings(eval.Get(config, "target")), " ")
	if !ok || object.At.File == nil || strings.Contains(target, "node") || strings.Contains(target, "electron") || strings.Contains(target, "worker") {
		return nil
	}
	d.addAliases(app, eval.Get(config, "resolve", "alias"))
	for _, root := range eval.ListStrings(eval.Get(config, "resolve", "modules")) {
		app.Roots = append(app.Roots, resolveDirSetting(d.dir, eval.NewText(root), ""))
	}
	if dotenv := object.Props["dotenv"]; dotenv != nil && dotenv != eval.Bool(false) {
		d.setLoader(app, "webpack")
		app.Env.Dir = resolveDirSetting(d.dir, eval.Get(dotenv, "dir"), ".")
		if prefixes := eval.ListStrings(eval.Get(dotenv, "prefix")); len(prefixes) > 0 {
			app.Env.Prefixes = prefixes
		}
	}
	return d.resolveFiles(resolveDirSetting(d.dir, eval.Get(config, "context"), "."), eval.ListStrings(eval.Get(config, "entry"))...)
}

func (d *detector) addWebpackPlugins(app *App) {
	if options, ok := d.findPluginOptions("dotenv-webpack"); ok {
		d.setLoader(app, "dotenv-webpack")
		if names := eval.ListStrings(eval.Get(options, "path")); len(names) > 0 {
			app.Env.Files = names
		} else if eval.Get(options, "path") != (eval.Undefined{}) {
			app.Env.UnresolvedSetting = "the path given to dotenv-webpack"
		}
	}
	for _, call := range d.calls {
		if strings.Contains(call.Callee.Module, "html") {
			app.templates = append(app.templates, d.resolveFiles(d.dir, eval.ListStrings(eval.Get(&eval.List{Items: call.Args}, "0", "template"))...)...)
		}
		if arguments := (&eval.List{Items: call.Args}); call.Callee.GetName() == "DefinePlugin" {
			addDefines(app, "", eval.Get(arguments, "0"))
		} else if call.Callee.GetName() == "EnvironmentPlugin" {
			names := eval.ListStrings(arguments)
			if defaults, ok := eval.Get(arguments, "0").(*eval.Object); ok {
				names = defaults.Keys
			}
			for _, name := range names {
				app.Env.Defined["process.env."+name] = &eval.External{Path: "process.env." + name, Runtime: eval.Server}
			}
		}
	}
}

// planDotenvOption plans to enable the dotenv option, if every config that has an entry can be edited.
func (d *detector) planDotenvOption(app *App, configFiles []string) {
	enableDotenv := func(file *source.File, _ Module) []source.Edit { return addSetting(file, "dotenv", "true") }
	var edits []EntryEdit
	for _, name := range configFiles {
		if file, err := d.ParseFile(name); err != nil || enableDotenv(file, Module{}) == nil {
			return
		}
		edits = append(edits, EntryEdit{File: name, Edits: enableDotenv, FormatManualStep: func(Module) string { return "add `dotenv: true`" }})
	}
	app.InitStrategy.ConfigEdits = edits
}

// getWebpack4Reason returns why the app is unsupported if dependency is older than fixedIn, and "" otherwise.
func (d *detector) getWebpack4Reason(dependency, fixedIn string) string {
	if d.FindDeclaringPackage(d.dir, dependency) == nil || !d.IsVersionBelow(d.dir, dependency, fixedIn) {
		return ""
	}
	return dependency + " before " + strings.TrimSuffix(fixedIn, ".0.0") + " builds with webpack 4 or older, which cannot parse the SDK unless you transpile it"
}
