package framework

import (
	"path"
	"slices"

	"github.com/example/hbwizard/internal/analysis/eval"
)

var qwik = &Framework{
	Title:        "Qwik",
	Integrations: []string{"qwik"},
	Loader:       "vite",
	Placement:    "`src/humanbehavior`, started by a component in the `<body>` of `root`. An import would run only on the server.",
	ServerOnly:   []string{"vite.config.*", "adapters/**", "src/entry.*", "src/routes/plugin*"},
	Serving: Serving{
		DevCommand: "vite --mode ssr", BuildCommand: "qwik build",
		Outputs: []BuildOutput{
			{File: "server/entry.{express,fastify,node-server}.js", Command: "node {file}"}, {File: "dist/index.html"}, {Command: "vite preview", Script: "preview"},
		},
	},
	Programs: []Program{{Name: "qwik"}},
	Hooks: eval.Hooks{
		Effects:   []string{"useVisibleTask$"},
		Implicit:  []string{"useTask$", "qinit", "qidle", "qvisible", "document:onQInit$"},
		Resumed:   []string{"useVisibleTask$", "qinit", "qidle", "qvisible", "load", "DOMContentLoaded", "on[A-Z]*", "*:on*"},
		Listeners: []string{"useOn", "useOnDocument", "useOnWindow"},
		Wrappers:  []string{"component$", "$"},
	},
	Sample: map[string]string{
		"package.json": `{"dependencies": {"@builder.io/qwik-city": "*"}}`,
		"src/root.tsx": `export default () => <body><p /></body>;`,
	},
	find: findQwik,
}

// findQwik finds apps with the router. One that renders only in the browser is a Vite app.
func findQwik(d *detector) []*App {
	configFile := d.findViteConfig()
	if !d.isBuiltWith(configFile, "@builder.io/qwik-city", "@qwik.dev/router") {
		return nil
	}
	config := d.evalConfig(configFile)
	options, _ := d.findPluginOptions("qwik", "qwikVite")
	src := resolveDirSetting(d.dir, eval.Get(options, "srcDir"), "src")
	root := d.FindModule(src, "root")
	if root == "" || d.isPublishedLibrary() && !d.IsDir(path.Join(src, "routes")) {
		return nil
	}
	app := d.newApp("")
	d.addViteSettings(app, config, configFile)
	app.Env.Prefixes = deduplicate(slices.Concat([]string{"VITE_", "PUBLIC_"}, app.Env.Prefixes)) // the plugin adds these to envPrefix
	options, _ = d.findPluginOptions("qwik", "qwikCity", "qwikRouter")
	routes, render := resolveDirSetting(d.dir, eval.Get(options, "routesDir"), path.Join(src, "routes")), []string{"default"}
	app.Entries = []Entry{
		{File: root, Runtime: eval.Server, Exports: render},
		{Glob: joinGlob(routes, "layout.{jsx,tsx}"), Runtime: eval.Server, Exports: render},
		{Glob: joinGlob(routes, "**/{index,layout}*.{jsx,tsx}"), Runtime: eval.Server, Exports: render, Page: true},
	}
	app.routeFiles = []routeFiles{{dir: routes, glob: "**/index.{jsx,tsx,md,mdx}"}}
	app.InitStrategy = InitStrategy{
		Module: path.Join(src, moduleName), RunsDuringSSR: true, EntryEdits: []EntryEdit{newRenderEdit(root)}, Export: "HumanBehavior",
		Loader: path.Join(src, moduleName+".component"), LoaderTemplate: "qwik-component", LoaderPackage: "@builder.io/qwik", LoaderCallsStart: true,
		RequiresTypeScript: true, // the optimizer skips .js files
	}
	if d.FindDeclaringPackage(d.dir, "@qwik.dev/router") != nil {
		app.InitStrategy.LoaderPackage = "@qwik.dev/core"
	}
	return []*App{app}
}
