package framework

import (
	"path"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/manifests"
)

var umi = &Framework{
	Title:        "Umi",
	Integrations: []string{"react", "vue"},
	CustomLoader: manifests.Loader{Accessors: []string{"process.env."}, Prefixes: []string{"UMI_APP_"}, Files: []string{".env.local", ".env"}},
	Placement:    "`src/humanbehavior`, imported by `src/global`. This covers `@umijs/max`.",
	ServerOnly:   []string{".umirc*", "{config,mock}/**"},
	Serving:      Serving{LoadingMarker: "<title>Umi Loading...</title>"},
	Programs:     []Program{{Name: "umi"}, {Name: "max", Package: "@umijs/max"}},
	Sample: map[string]string{
		"package.json":        `{"dependencies": {"umi": "*"}}`,
		"src/pages/index.jsx": `export default function Page() {}`,
	},
	find: findUmi,
}

func findUmi(d *detector) []*App {
	configFile := d.FindModule(d.dir, ".umirc", "config/config")
	if !d.isBuiltWith(configFile, "umi", "@umijs/max") {
		return nil
	}
	src := d.dir
	if d.IsDir(d.joinPath("src")) {
		src = d.joinPath("src")
	}
	config := d.evalConfig(configFile)
	if !d.IsDir(path.Join(src, "pages")) && !d.IsDir(path.Join(src, "page")) && eval.Get(config, "routes") == (eval.Undefined{}) {
		return nil
	}
	app := d.newApp("umi")
	if app.Integration != "vue" { // Umi provides React
		app.Integration = "react"
	}
	d.addAliases(app, eval.Get(config, "alias"))
	app.addAlias("@", src)
	addDefines(app, "", eval.Get(config, "define"))
	render := []string{"default"}
	if _, isMultiPage := eval.Get(config, "mpa").(*eval.Object); isMultiPage { // each page is an entry, and nothing else is loaded
		pages := d.globFiles(src, "pages/*/index.{js,jsx,ts,tsx}")
		app.addBrowserEntries(pages, render...)
		app.InitStrategy = newImportStrategy(pages...)
		app.InitStrategy.Module = path.Join(src, moduleName)
		return []*App{app}
	}
	app.Entries = []Entry{
		{Glob: joinGlob(src, "global"+AnyScript)},
		{Glob: joinGlob(src, "app"+AnyScript), Exports: []string{"render", "rootContainer", "getInitialState", "onRouteChange"}, ForExports: true},
		{Glob: joinGlob(src, "layouts/index"+AnyScript), Exports: render},
		{Glob: joinGlob(src, "{pages,layouts}/**/*.{jsx,tsx,vue}"), Exports: render, Page: true},
	}
	if eval.Get(config, "routes") == (eval.Undefined{}) {
		app.routeFiles = []routeFiles{{dir: path.Join(src, "pages"), glob: "**/*.{jsx,tsx,vue}"}}
	}
	app.InitStrategy = d.newConventionalStrategy(path.Join(src, "global"), src)
	app.InitStrategy.RunsDuringSSR, app.InitStrategy.UnsupportedReason = eval.Get(config, "ssr") != (eval.Undefined{}), d.getWebpack4Reason("umi", "4.0.0")
	d.offerTemplateSite(app, path.Join(src, "pages/document.ejs"), d.joinPath("public"), "<%= context.config.publicPath %>", !d.IsVersionBelow(d.dir, "umi", "3.0.0"))
	return []*App{app}
}
