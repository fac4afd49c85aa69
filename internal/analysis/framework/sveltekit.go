package framework

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
)

var svelteKit = &Framework{
	Title:        "SvelteKit",
	Integrations: []string{"svelte"},
	Loader:       "vite",
	Placement:    "`src/humanbehavior`, imported by `src/hooks.client`. It reads `import.meta.env`, because `$env/static/public` breaks the build when a name is absent.",
	ServerOnly:   []string{"**/*.server.*", "**/+server.*", "src/lib/server/**", "src/hooks.server/**"},
	Serving: Serving{
		DevCommand: "vite dev", BuildCommand: "vite build", Outputs: []BuildOutput{{Command: "vite preview"}},
	},
	DeclaresEnvTypes: true,
	Hooks:            eval.Hooks{Effects: []string{"afterNavigate"}},
	Sample: map[string]string{
		"package.json":            `{"dependencies": {"@sveltejs/kit": "*"}}`,
		"src/routes/+page.svelte": `<p />`,
	},
	find: findSvelteKit,
}

func findSvelteKit(d *detector) []*App {
	configFile, viteFile := d.FindModule(d.dir, "svelte.config"), d.findViteConfig()
	if !d.isBuiltWith(configFile, "@sveltejs/kit") || d.hasDependency("@sveltejs/package") && d.isPublishedLibrary() && !d.pkg.Private {
		return nil
	}
	viteConfig := d.evalConfig(viteFile)
	kit, _ := d.findPluginOptions("@sveltejs/kit") // newer versions take their settings from the Vite plugin
	if _, isObject := kit.(*eval.Object); !isObject {
		kit = eval.Get(d.evalConfig(configFile), "kit")
	}
	src := resolveDirSetting(d.dir, eval.Get(kit, "files", "src"), "src")
	routes := resolveDirSetting(d.dir, eval.Get(kit, "files", "routes"), path.Join(src, "routes"))
	if len(d.globFiles(routes, "**/+{page,layout}*")) == 0 {
		return nil
	}
	app := d.newApp("sveltekit")
	d.addViteSettings(app, viteConfig, viteFile)
	d.addAliases(app, eval.Get(kit, "alias"))
	app.addAlias("$lib", resolveDirSetting(d.dir, eval.Get(kit, "files", "lib"), path.Join(src, "lib")))
	if dir := resolveDirSetting(d.dir, eval.Get(kit, "env", "dir"), "."); dir != app.Env.Dir {
		app.Env.ExplicitFiles = []string{path.Join(dir, ".env.local"), path.Join(dir, ".env")}
	}
	prefix := cmp.Or(append(eval.ListStrings(eval.Get(kit, "env", "publicPrefix")), "PUBLIC_")...)
	isVersion3, _ := d.IsVersionAtLeast(d.dir, "@sveltejs/kit", "3.0.0")
	app.Env.traceRead = func(read *eval.External) (Variable, bool) {
		variable := Variable{Name: read.GetName()}
		switch {
		case read.Runtime != eval.Browser:
		case strings.HasSuffix(read.Module, "/private"):
			variable.NotExposedReason = "SvelteKit keeps " + read.Module + " out of the browser"
		case !strings.HasPrefix(variable.Name, prefix):
			variable.NotExposedReason = read.Module + " exports only names that start with " + prefix
		case isVersion3:
			variable.Note = "SvelteKit 3 does not fill " + read.Module + " from an env file alone. Run `wizard prove` to see whether the value arrives."
		}
		return variable, strings.HasPrefix(read.Module, "$env/")
	}

	hooks := resolveDirSetting(d.dir, eval.Get(kit, "files", "hooks", "client"), path.Join(src, "hooks.client"))
	if d.IsFile(hooks) {
		hooks = strings.TrimSuffix(hooks, path.Ext(hooks))
	}
	app.Entries = append(app.Entries,
		Entry{Glob: escapeGlob(hooks) + AnyScript, Exports: []string{"init"}, ForExports: true},
		Entry{Glob: joinGlob(src, "hooks"+AnyScript), ForExports: true})
	app.routeFiles = []routeFiles{{dir: routes, glob: "**/+page{,@*}.svelte"}}
	used := []string{"default", "load"}
	app.Entries = append(app.Entries,
		Entry{Glob: joinGlob(routes, "+layout.{svelte,js,ts}"), Exports: used},
		Entry{Glob: joinGlob(routes, "**/+{layout,page,error}{,@*}.{svelte,js,ts}"), Exports: used, Page: true})
	app.InitStrategy = d.newConventionalStrategy(hooks, src)
	if hasInit, _ := d.IsVersionAtLeast(d.dir, "@sveltejs/kit", "2.10.0"); hasInit && len(app.InitStrategy.EntryEdits) == 0 && d.IsSideEffectFree(hooks+".js") {
		app.InitStrategy.Export, app.InitStrategy.LoaderCallsStart = "init", true
	}
	if file := d.findCSROptOut(routes); file != "" {
		d.disableClientBundle(app, file, "sets csr to false in a production build")
	}
	return []*App{app}
}

// findCSROptOut returns the root layout that disables client-side rendering, unless a route enables it again.
func (d *detector) findCSROptOut(routes string) string {
	layouts := []string{d.FindModule(routes, "+layout"), d.FindModule(routes, "+layout.server")}
	getCSR := func(file string) eval.Value {
		if !strings.Contains(d.ReadText(file), "csr") {
			return eval.Undefined{}
		}
		return d.getEvaluator().GetExport(file, "csr")
	}
	index := slices.IndexFunc(layouts, func(file string) bool { return getCSR(file) == eval.Bool(false) })
	if index < 0 {
		return ""
	}
	for _, file := range d.globFiles(routes, "**/+{page,layout}{,.server}.{js,ts}") {
		if csr := getCSR(file); csr != (eval.Undefined{}) && csr != eval.Bool(false) {
			return ""
		}
	}
	return layouts[index]
}
