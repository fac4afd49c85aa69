package framework

import (
	"cmp"

	"github.com/example/hbwizard/internal/analysis/eval"
)

var solidStart = &Framework{
	Title:        "SolidStart",
	Integrations: []string{"solid-start"},
	Loader:       "vite",
	Placement:    "`src/humanbehavior`, imported by `entry-client`.",
	ServerOnly:   []string{"{app,vite}.config.*", "**/entry-server.*", "src/middleware{" + AnyScript + ",/**}"},
	Serving: Serving{
		DevCommand: "vite dev", BuildCommand: "vite build",
		Outputs: []BuildOutput{{File: ".output/server/index.mjs", Command: "node {file}"}, {Command: "vite preview"}},
	},
	Programs: []Program{{Name: "solid-start"}},
	Sample: map[string]string{
		"package.json":         `{"dependencies": {"@solidjs/start": "*"}}`,
		"src/entry-client.jsx": `import './style.css';`,
	},
	find: findSolidStart,
}

func findSolidStart(d *detector) []*App {
	// Version 1 has a config of its own, which contains Vite's. The other versions are Vite plugins.
	ownConfig := d.FindModule(d.dir, "app.config")
	configFile := cmp.Or(ownConfig, d.findViteConfig())
	if !d.isBuiltWith(configFile, "@solidjs/start", "solid-start") {
		return nil
	}
	config := d.evalConfig(configFile)
	options, viteKeys := config, []string{"vite"}
	if ownConfig == "" {
		options, _ = d.findPluginOptions("start")
		viteKeys = nil
	}
	src := resolveDirSetting(d.dir, eval.Get(options, "appRoot"), "src")
	client := d.FindModule(src, "entry-client")
	if client == "" {
		return nil
	}
	app := d.newApp("")
	d.addViteSettings(app, config, configFile, viteKeys...)
	app.addAlias("~", src)
	routes, render := resolveDirSetting(src, eval.Get(options, "routeDir"), "routes"), []string{"default"}
	app.Entries = []Entry{
		{File: client, IsAsync: true},
		{Glob: joinGlob(src, "{app,root}.{jsx,tsx}"), Exports: render, IsAsync: true},
		{Glob: joinGlob(routes, "**/*.{jsx,tsx}"), Exports: render, IsAsync: true, Page: true},
	}
	app.routeFiles = []routeFiles{{dir: routes, glob: "**/*.{jsx,tsx,md,mdx}"}}
	app.InitStrategy = newImportStrategy(client)
	return []*App{app}
}
