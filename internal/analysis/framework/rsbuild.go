package framework

import (
	"github.com/example/hbwizard/internal/analysis/eval"
)

var rsbuild = &Framework{
	Title:        "Rsbuild",
	Integrations: uiLibraries,
	Loader:       "rsbuild",
	Placement:    "A `humanbehavior` module, imported by `src/index` or by each entry in `source.entry`.",
	ServerOnly:   []string{"rsbuild.config.*"},
	Programs:     []Program{{Name: "rsbuild"}},
	Sample: map[string]string{
		"package.json": `{"dependencies": {"@rsbuild/core": "*"}}`,
		"src/index.js": `import './style.css';`,
	},
	find: entryBundler{
		variant: "rsbuild", dependencies: []string{"@rsbuild/core"}, config: "rsbuild.config", defaultEntry: "src/index",
		entrySetting: "source.entry", aliasSetting: "resolve.alias", defineSetting: "source.define",
		finish: func(d *detector, app *App, config eval.Value) bool {
			app.InitStrategy.PlainJS = true
			target, _ := eval.GetString(eval.Get(config, "output", "target"))
			return target != "node" && !d.isPublishedLibrary()
		},
	}.findApps,
}
