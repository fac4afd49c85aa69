package framework

import (
	"path"
	"slices"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/platform/fspath"
)

var gatsby = &Framework{
	Title:        "Gatsby",
	Integrations: []string{"gatsby"},
	Loader:       "gatsby",
	Placement:    "`src/humanbehavior`, imported by `gatsby-browser`. The values go into both mode files, because Gatsby does not read `.env.local`.",
	ServerOnly:   []string{"gatsby-{ssr,node,config}" + AnyScript, "src/api/**", "src/html" + AnyScript},
	Serving: Serving{
		DevCommand: "gatsby develop", BuildCommand: "gatsby build",
	},
	Programs: []Program{{Name: "gatsby"}},
	Sample: map[string]string{
		"package.json":     `{"dependencies": {"gatsby": "*"}}`,
		"gatsby-config.js": `module.exports = {};`,
	},
	find: findGatsby,
}

func findGatsby(d *detector) []*App {
	configFile := d.FindModule(d.dir, "gatsby-config")
	isPlugin := d.pkg.PeerDependencies["gatsby"] != ""
	if !d.isBuiltWith(configFile, "gatsby") || isPlugin || configFile == "" && !d.IsDir(d.joinPath("src/pages")) {
		return nil
	}
	app, plugins := d.newApp(""), listGatsbyPlugins(d.evalConfig(configFile))
	app.routeFiles = []routeFiles{{dir: d.joinPath("src/pages"), glob: "**/*.{js,jsx,tsx,mdx}"}}
	browserDirs, browserAPIs := []string{d.dir}, []string{"on*", "wrap*", "replace*"}
	for _, name := range plugins {
		browserDirs = append(browserDirs, d.resolveGatsbyPlugin(name))
	}
	for _, dir := range deduplicate(browserDirs) {
		if file := d.FindModule(dir, "gatsby-browser"); dir != "" && file != "" {
			app.Entries = append(app.Entries, Entry{File: file, Exports: browserAPIs, IsAsync: true})
		}
	}
	if slices.Contains(plugins, "") {
		app.Entries = append(app.Entries, Entry{
			Glob: joinGlob(d.dir, "plugins/*/gatsby-browser"+AnyScript), Exports: browserAPIs,
			UncertaintyReason: "the plugins in gatsby-config cannot be resolved statically",
		})
	}
	app.Entries = append(app.Entries, Entry{Glob: joinGlob(d.dir, "src/{pages,templates}/**/*"+AnyScript), Exports: []string{"default"}, Page: true})
	app.InitStrategy = d.newConventionalStrategy(d.joinPath("gatsby-browser"), d.joinPath("src"))
	app.InitStrategy.PlainJS, app.InitStrategy.UnsupportedReason = true, d.getWebpack4Reason("gatsby", "3.0.0")
	if slices.Contains(plugins, "gatsby-plugin-no-javascript") {
		d.disableClientBundle(app, configFile, "lists gatsby-plugin-no-javascript")
	}
	return []*App{app}
}

// listGatsbyPlugins returns the name or path of each plugin, and "" for one that is not statically known.
func listGatsbyPlugins(config eval.Value) []string {
	var names []string
	for _, plugin := range listItems(eval.Get(config, "plugins")) {
		if _, hasOptions := plugin.(*eval.Object); hasOptions {
			plugin = eval.Get(plugin, "resolve")
		}
		name, _ := eval.GetString(plugin)
		names = append(names, name)
	}
	return names
}

// resolveGatsbyPlugin returns the directory of a plugin that is in the repository, or "".
func (d *detector) resolveGatsbyPlugin(name string) string {
	if name == "" {
		return ""
	}
	if file := fspath.Join(d.dir, name); d.IsFile(file) { // the result of require.resolve
		return path.Dir(file)
	}
	for _, dir := range []string{d.joinPath("plugins", name), fspath.Join(d.dir, name)} {
		if d.IsDir(dir) {
			return dir
		}
	}
	return d.FindLocalPackageDir(d.dir, name)
}
