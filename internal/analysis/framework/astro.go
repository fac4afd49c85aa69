package framework

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/platform/fspath"
)

var astro = &Framework{
	Title:        "Astro",
	Integrations: []string{"astro"},
	Loader:       "astro",
	Placement:    "`src/humanbehavior`, injected into every page by a small integration in `astro.config`. This covers Starlight too.",
	ServerOnly:   []string{"src/middleware{" + AnyScript + ",/**}", "src/pages/**/*.{js,ts}", "src/actions/**", "astro.config" + AnyScript},
	Serving: Serving{
		DevCommand: "astro dev", BuildCommand: "astro build", LockFile: ".astro/dev.json",
		Outputs: []BuildOutput{{File: "dist/server/entry.mjs", Command: "astro preview"}, {File: "dist/index.html", Command: "astro preview"}},
		// When it detects a coding agent, Astro detaches its server unless these mark it as detached already.
		Variables: []string{"ASTRO_DEV_BACKGROUND=1", "ASTRO_PREVIEW_BACKGROUND=1"},
	},
	OptionalEvents: map[string][]string{"astro:page-load": astroRouters, "astro:after-swap": astroRouters},
	Programs:       []Program{{Name: "astro", CheckSubcommand: "check"}},
	TypeChecker: &TypeChecker{
		Dependency: "@astrojs/check", Command: []string{"astro", "check", "--minimumSeverity", "error"}, ErrorPattern: `^(.+?):(\d+):\d+ - error (.*)`,
	},
	Sample: map[string]string{
		"package.json":          `{"dependencies": {"astro": "*"}}`,
		"astro.config.mjs":      `export default {};`,
		"src/pages/index.astro": `<p />`,
	},
	find: findAstro,
}

var astroRouters = []string{"astro:transitions", "astro/components/", "swup", "astro-vtbot"}

const astroIntegration = `{
  name: 'humanbehavior',
  hooks: {
    'astro:config:setup': ({ injectScript }) =>
      injectScript('page', ` + "`%s`" + `),
  },
}`

func findAstro(d *detector) []*App {
	configFile := d.FindModule(d.dir, "astro.config")
	if !d.isBuiltWith(configFile, "astro") {
		return nil
	}
	config := d.evalConfig(configFile)
	src := resolveDirSetting(d.dir, eval.Get(config, "srcDir"), "src")
	if !d.IsDir(path.Join(src, "pages")) && (configFile == "" || !d.IsDir(path.Join(src, "content"))) {
		return nil
	}
	app := d.newApp("")
	d.addViteSettings(app, config, configFile, "vite")
	app.Env.traceRead = func(read *eval.External) (Variable, bool) {
		variable := Variable{Name: read.Path}
		if context, _ := eval.GetString(eval.Get(getFirstArgument(eval.Get(config, "env", "schema", read.Path)), "context")); context == "server" {
			variable.NotExposedReason = "env.schema declares it for the server only"
		}
		return variable, read.Module == "astro:env/client"
	}

	app.routeFiles = []routeFiles{{dir: path.Join(src, "pages"), glob: "**/*.{astro,md,mdx,html}"}}
	render := []string{"default"}
	starlight, isStarlight := d.findPluginOptions("@astrojs/starlight")
	if isStarlight {
		app.Variant, app.isDocsSite = "starlight", true
		for _, file := range d.resolveFiles(d.dir, eval.ListStrings(eval.Get(starlight, "components"))...) {
			app.Entries = append(app.Entries, Entry{File: file, Runtime: eval.Rendering, Exports: render})
		}
	}
	d.addInjectedScripts(app, config, configFile)
	app.Entries = append(app.Entries, Entry{Glob: joinGlob(src, "pages/**/*.astro"), Runtime: eval.Rendering, Exports: render, Page: true})
	if len(d.globFiles(src, "pages/**/*.{md,mdx}")) > 0 {
		app.Entries = append(app.Entries, Entry{
			Glob: joinGlob(src, "layouts/**/*.astro"), Runtime: eval.Rendering, Exports: render, UncertaintyReason: "only a Markdown page can be using this layout",
		})
	}

	edit := newListItemEdit(cmp.Or(configFile, d.joinPath("astro.config.mjs")), "integrations", func(module Module) string {
		specifier := "'/" + fspath.Rel(d.dir, module.Path) + "'"
		if module.Export != "" {
			return fmt.Sprintf(astroIntegration, "import { "+module.Export+" } from "+specifier+"; "+module.Export+"();")
		}
		return fmt.Sprintf(astroIntegration, "import "+specifier+";")
	})
	edit.InitialContent = "import { defineConfig } from 'astro/config';\n\nexport default defineConfig({});\n"
	app.InitStrategy = InitStrategy{Module: path.Join(src, moduleName), PlainJS: true, EntryEdits: []EntryEdit{edit}}
	return []*App{app}
}

// addInjectedScripts runs the setup hook of each integration that the project defines itself.
func (d *detector) addInjectedScripts(app *App, config eval.Value, configFile string) {
	eval.Visit(eval.Get(config, "integrations"), func(integration eval.Value) {
		if _, ok := integration.(*eval.Object); ok {
			d.getEvaluator().Invoke(eval.Get(integration, "hooks", "astro:config:setup"), "astro")
		}
	})
	app.Inline = map[string]string{}
	for i, call := range d.calls {
		args := eval.ListStrings(&eval.List{Items: call.Args})
		if call.Callee.Path != "astro.injectScript" || len(args) != 2 {
			continue
		}
		file := fmt.Sprintf("%s#%d.js", configFile, i)
		app.Inline[file] = args[1]
		if args[0] == "page" {
			app.addBrowserEntries([]string{file})
		} else if strings.HasSuffix(args[0], "ssr") {
			app.Entries = append(app.Entries, Entry{File: file, Runtime: eval.Server})
		}
	}
}

func getFirstArgument(value eval.Value) eval.Value {
	if call, ok := value.(*eval.External); ok && len(call.Args) > 0 {
		return call.Args[0]
	}
	return nil
}
