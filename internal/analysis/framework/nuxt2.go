package framework

import (
	"path"

	"github.com/example/hbwizard/internal/analysis/eval"
)

// nuxt2Template is the default of app.html.
const nuxt2Template = `<!DOCTYPE html>
<html {{ HTML_ATTRS }}>
  <head {{ HEAD_ATTRS }}>
    {{ HEAD }}
  </head>
  <body {{ BODY_ATTRS }}>
    {{ APP }}
  </body>
</html>
`

// describeNuxt2 gives script-tag delivery to an app of Nuxt 2, which builds with webpack 4.
func (d *detector) describeNuxt2(app *App, config eval.Value, src string) *App {
	app.Variant, app.Env = "nuxt-2", Env{Dir: d.dir}
	app.Serving = &Serving{DevCommand: "nuxt dev", BuildCommand: "nuxt build", Outputs: []BuildOutput{{File: ".nuxt/dist/server/client.manifest.json", Command: "nuxt start"}}}
	if target, _ := eval.GetString(eval.Get(config, "target")); target == "static" {
		app.Serving.Outputs = nil
	}
	app.addAlias("~", src)
	app.addAlias("@", src)
	app.Entries = []Entry{{Glob: joinGlob(src, "{plugins,layouts,pages,components,store}/**/*.{vue,js,ts}"), Exports: []string{"default"}, Page: true}}
	app.InitStrategy = InitStrategy{Module: path.Join(src, moduleName), UnsupportedReason: "Nuxt 2 builds with webpack 4, which cannot parse the SDK"}
	d.offerSite(app, true, func() *Site {
		url := "/" + loaderURL
		if eval.Get(config, "router", "base") != (eval.Undefined{}) { // Nuxt then renders a base element
			url = loaderURL
		}
		return &Site{
			StaticDir: resolveDirSetting(src, eval.Get(config, "dir", "static"), "static"), ParsesModernSyntax: true,
			Pages: []Page{newOverridePage(path.Join(src, "app.html"), url, nuxt2Template)},
		}
	})
	if app.Site == nil {
		app.UnsupportedReason = app.InitStrategy.UnsupportedReason
	}
	return app
}
