package framework

import (
	"cmp"
	"path"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

var vuePress = &Framework{
	Title:        "VuePress",
	Integrations: []string{"vue"},
	Placement:    "`.vuepress/humanbehavior`, imported by the client config.",
	ServerOnly:   []string{".vuepress/config*", "vuepress.config.*"},
	Serving:      Serving{DevCommand: "vuepress dev", BuildCommand: "vuepress build"},
	Programs:     []Program{{Name: "vuepress"}, {Name: "vuepress-vite"}, {Name: "vuepress-webpack"}},
	Hooks:        eval.Hooks{Implicit: []string{"enhance"}},
	Sample: map[string]string{
		"package.json":        `{"dependencies": {"vuepress": "*"}}`,
		".vuepress/config.js": `export default {};`,
	},
	markers:     []string{".vuepress"},
	rootProgram: "vuepress",
	find:        findVuePress,
}

func findVuePress(d *detector) []*App {
	dir := d.joinPath(".vuepress")
	if d.IsDir(dir) && !d.isBuiltWith(dir, "vuepress", "vuepress-vite", "vuepress-webpack") || !d.IsDir(dir) && (d.pkg.Dir == d.dir || !d.isBuiltWith("", "vuepress")) {
		return nil
	}
	config := d.evalConfig(cmp.Or(d.FindModule(d.pkg.Dir, "vuepress.config"), d.FindModule(dir, "config")))
	app := d.newApp("vuepress")
	app.isDocsSite = true
	d.addAliases(app, eval.Get(config, "alias"))
	addDefines(app, "", eval.Get(config, "define"))
	if d.isMentioned("viteBundler") {
		app.Env.Files, app.Env.pluginPrefixes = manifests.GetEnv().Loaders["vite"].Files, []string{"import.meta.env.VITE_"}
	}
	setting := eval.Get(config, "clientConfigFile")
	client := cmp.Or(append(d.resolveFiles(d.pkg.Dir, eval.ListStrings(setting)...), d.FindModule(d.pkg.Dir, "vuepress.client"), d.FindModule(dir, "client"))...)
	app.addBrowserEntries([]string{client, d.FindModule(dir, "enhanceApp")}, "default")
	app.InitStrategy = newImportStrategy(cmp.Or(client, path.Join(dir, "client.js")))
	app.InitStrategy.Module, app.InitStrategy.RunsDuringSSR = path.Join(dir, moduleName), true
	app.InitStrategy.PlainJS = !source.IsTypeScript(client) // in an ES module package, webpack requires the extension
	app.InitStrategy.EntryEdits[0].InitialContent = "export default {};\n"
	if d.isMentioned("clientConfigFile") && len(d.resolveFiles(d.pkg.Dir, eval.ListStrings(setting)...)) == 0 {
		app.InitStrategy.UnsupportedReason = "clientConfigFile cannot be resolved without running the config"
	}
	app.InitStrategy.UnsupportedReason = cmp.Or(d.getWebpack4Reason("vuepress", "2.0.0"), app.InitStrategy.UnsupportedReason)
	return []*App{app}
}
