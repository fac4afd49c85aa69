package framework

import (
	"cmp"
	"path"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/manifests"
)

var remix = &Framework{
	Title:        "Remix and React Router",
	Integrations: []string{"remix"},
	Loader:       "vite",
	Placement:    "`app/humanbehavior`, imported by `entry.client` if there is one, else by `root`.",
	ServerOnly:   []string{"**/*.server.*", "**/.server/**", "server{" + AnyScript + ",/**}"},
	Serving: Serving{
		DevCommand: "vite dev",
		Outputs:    []BuildOutput{{File: "build/{server/,}index.js", Command: "react-router-serve {file}", Script: "start"}},
	},
	Programs: []Program{{Name: "remix"}, {Name: "react-router"}},
	Sample: map[string]string{
		"package.json": `{"dependencies": {"@react-router/dev": "*"}}`,
		"app/root.jsx": `import './style.css';`,
	},
	find: findRemix,
}

func findRemix(d *detector) []*App {
	configFile, viteFile := d.FindModule(d.dir, "react-router.config", "remix.config"), d.findViteConfig()
	if !d.isBuiltWith(configFile, "@react-router/dev", "@remix-run/dev", "@remix-run/react") {
		return nil
	}
	viteConfig, config := d.evalConfig(viteFile), d.evalConfig(configFile)
	app := d.newApp("react-router")
	if options, onVite := d.findPluginOptions("@remix-run/dev", "vitePlugin"); onVite {
		app.Variant, config = "remix", options
	} else if d.FindDeclaringPackage(d.dir, "@react-router/dev") == nil {
		app.Variant, app.Env.Loader = "remix-classic", manifests.Loader{}
		app.Env.NodeOnlyFiles = []string{d.joinPath(".env")}
	}
	dir := resolveDirSetting(d.dir, eval.Get(config, "appDirectory"), "app")
	root, client := d.FindModule(dir, "root"), d.FindModule(dir, "entry.client")
	if root == "" {
		return nil
	}
	if app.Env.HasLoader() {
		d.addViteSettings(app, viteConfig, viteFile)
	}
	app.addAlias("~", dir)

	browser := []string{"default", "Layout", "clientLoader", "clientMiddleware", "HydrateFallback"}
	routes := []string{joinGlob(dir, "routes/**/*"+AnyScript)}
	var declared []string // routes.ts can reference files in any directory
	d.evalConfig(d.FindModule(dir, "routes"))
	for _, call := range d.calls {
		if call.Callee.Module == "@react-router/dev/routes" {
			declared = append(declared, eval.ListStrings(&eval.List{Items: call.Args})...)
		}
	}
	if _, hasFileRoutes := d.findPluginOptions("-routes"); len(declared) > 0 && !hasFileRoutes {
		routes = nil
	}
	if routes != nil {
		app.routeFiles = []routeFiles{{dir: path.Join(dir, "routes"), glob: "{*,*/route}" + AnyScript, usesFlatNames: true}}
	}
	for _, file := range d.resolveFiles(dir, declared...) {
		routes = append(routes, escapeGlob(file))
	}
	app.addBrowserEntries([]string{client})
	app.addBrowserEntries([]string{root}, browser...)
	for _, glob := range routes {
		app.Entries = append(app.Entries, Entry{Glob: glob, Exports: browser, Page: true})
	}
	for _, glob := range append(routes, escapeGlob(root)) {
		app.Entries = append(app.Entries, Entry{Glob: glob, Runtime: eval.Server, Exports: []string{"loader", "action", "middleware"}})
	}
	app.InitStrategy = InitStrategy{Module: path.Join(dir, moduleName), RunsDuringSSR: client == "", EntryEdits: []EntryEdit{newImportEdit(cmp.Or(client, root))}}
	d.checkScriptsElement(app, root)
	return []*App{app}
}
