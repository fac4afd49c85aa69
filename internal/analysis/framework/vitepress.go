package framework

import (
	"cmp"

	"github.com/example/hbwizard/internal/analysis/eval"
)

var vitePress = &Framework{
	Title:        "VitePress",
	Integrations: []string{"html"},
	Loader:       "vite",
	Placement:    "`.vitepress/theme/humanbehavior`, imported by the theme's `index`.",
	ServerOnly:   []string{".vitepress/config*"},
	Programs:     []Program{{Name: "vitepress"}},
	Hooks:        eval.Hooks{Implicit: []string{"enhanceApp"}},
	Sample: map[string]string{
		"package.json":         `{"dependencies": {"vitepress": "*"}}`,
		".vitepress/config.js": `export default {};`,
	},
	markers: []string{".vitepress"},
	find:    findVitePress,
}

func findVitePress(d *detector) []*App {
	if !d.IsDir(d.joinPath(".vitepress")) || d.FindDeclaringPackage(d.dir, "vitepress") == nil {
		return nil
	}
	configFile := d.FindModule(d.dir, ".vitepress/config", ".vitepress/config/index")
	config := d.evalConfig(configFile)
	app := d.newApp("vitepress")
	app.isDocsSite, app.Env.Dir = true, resolveDirSetting(d.dir, eval.Get(config, "srcDir"), ".")
	d.addViteSettings(app, config, configFile, "vite")
	theme := d.FindModule(d.dir, ".vitepress/theme/index")
	app.addBrowserEntries([]string{theme}, "default")
	app.InitStrategy = newImportStrategy(cmp.Or(theme, d.joinPath(".vitepress/theme/index.js")))
	app.InitStrategy.RunsDuringSSR = true
	app.InitStrategy.EntryEdits[0].InitialContent = "import DefaultTheme from 'vitepress/theme';\n\nexport default DefaultTheme;\n"
	if eval.Get(config, "mpa") == eval.Bool(true) {
		d.disableClientBundle(app, configFile, "sets mpa")
	}
	return []*App{app}
}
