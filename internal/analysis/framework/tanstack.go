package framework

import (
	"cmp"
	"path"

	"github.com/example/hbwizard/internal/analysis/eval"
)

var tanStackStart = &Framework{
	Title:        "TanStack Start",
	Integrations: []string{"tanstack-start"},
	Loader:       "vite",
	Placement:    "`src/humanbehavior`, imported by `client` if there is one, else by `router`.",
	ServerOnly:   []string{"**/*.server.*", "{src,app}/{server,ssr}" + AnyScript},
	Serving: Serving{
		DevCommand: "vite dev", BuildCommand: "vite build",
		Outputs: []BuildOutput{{File: ".output/server/index.mjs", Command: "node {file}"}, {Command: "vite preview"}},
	},
	Programs: []Program{{Name: "vinxi"}},
	Hooks:    eval.Hooks{Implicit: []string{"shellComponent"}},
	Sample: map[string]string{
		"package.json":          `{"dependencies": {"@tanstack/react-start": "*"}}`,
		"src/router.jsx":        `import './style.css';`,
		"src/routes/__root.jsx": `import './style.css';`,
	},
	find: findTanStackStart,
}

func findTanStackStart(d *detector) []*App {
	if !d.hasDependency("@tanstack/react-start", "@tanstack/solid-start", "@tanstack/start") {
		return nil
	}
	viteFile := d.findViteConfig()
	viteConfig := d.evalConfig(viteFile)
	options, _ := d.findPluginOptions("@tanstack/", "tanstackStart")
	src := resolveDirSetting(d.dir, eval.Get(options, "srcDirectory"), "src")
	root := cmp.Or(d.FindModule(src, "routes/__root", "app/__root"), d.FindModule(d.dir, "app/routes/__root"))
	if root == "" {
		return nil
	}
	src = path.Dir(path.Dir(root))
	app := d.newApp("")
	d.addViteSettings(app, viteConfig, viteFile)
	client, router := d.FindModule(src, "client"), d.FindModule(src, "router")
	app.addBrowserEntries([]string{client, root})
	app.addBrowserEntries([]string{router}, "getRouter", "createRouter")
	app.Entries = append(app.Entries, Entry{Glob: joinGlob(path.Dir(root), "**/*"+AnyScript), Page: true})
	app.routeFiles = []routeFiles{{dir: path.Dir(root), glob: "**/*.{jsx,tsx}", usesFlatNames: true}}
	app.InitStrategy = InitStrategy{Module: path.Join(src, moduleName), RunsDuringSSR: client == "", EntryEdits: []EntryEdit{newImportEdit(cmp.Or(client, router, root))}}
	d.checkScriptsElement(app, root)
	return []*App{app}
}
