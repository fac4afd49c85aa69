package framework

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
)

var esbuild = &Framework{
	Title:        "esbuild",
	Integrations: uiLibraries,
	Placement:    "A `humanbehavior` module, imported by the entry that a package script or a build script names.",
	ServerOnly:   []string{"esbuild.*"},
	Programs:     []Program{{Name: "esbuild", BuildsByDefault: true}},
	Sample: map[string]string{
		"package.json": `{"scripts": {"build": "esbuild main.js --bundle --outdir=dist"}, "dependencies": {"esbuild": "*"}}`,
		"index.html":   `<p />`,
		"main.js":      `import './style.css';`,
	},
	find: findEsbuild,
}

func findEsbuild(d *detector) []*App {
	if !d.hasDependency("esbuild") {
		return nil
	}
	app := d.newApp("esbuild")
	var entries []string
	hasGlob := false
	for _, name := range slices.Concat(d.listEsbuildArguments(), d.evalEsbuildEntryPoints(app)) {
		if strings.Contains(name, "*") {
			hasGlob, entries = true, append(entries, d.globFiles(d.dir, path.Clean(name))...)
		} else {
			entries = append(entries, d.resolveFiles(d.dir, name)...)
		}
	}
	pageEntries, isApp := d.findPageEntries(entries)
	if !isApp {
		return nil
	}
	app.addBrowserEntries(deduplicate(entries))
	app.InitStrategy = newImportStrategy(pageEntries...)
	if hasGlob && len(app.InitStrategy.EntryEdits) > 0 { // a file in the entries' directory would match the glob
		app.InitStrategy.Module = path.Join(path.Dir(app.InitStrategy.Module), "lib", moduleName)
	}
	app.InitStrategy.HasNoBuildMode = true
	d.offerSiteForSingleBundle(app, d.isMentioned("splitting") || slices.Contains(slices.Concat(d.findCommands("esbuild")...), "--splitting"))
	return []*App{app}
}

// listEsbuildArguments lists the candidate entries in the commands that bundle for a browser.
func (d *detector) listEsbuildArguments() []string {
	var names []string
	for _, words := range d.findCommands("esbuild") {
		line := strings.Join(words, " ")
		if slices.Contains(words, "--bundle") && !strings.Contains(line, "--platform node") && !strings.Contains(line, "--packages external") {
			names = append(names, words...)
		}
	}
	outputs := slices.Concat(d.findFlagValues("esbuild", "--outfile"), d.findFlagValues("esbuild", "--outdir"), d.findFlagValues("esbuild", "--servedir"))
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(outputs, name) })
}

// evalEsbuildEntryPoints reads the build scripts, and applies the settings of their browser bundles.
func (d *detector) evalEsbuildEntryPoints(app *App) []string {
	scripts := slices.Concat(append(append(d.findCommands("node"), d.findCommands("tsx")...), []string{"esbuild.config"})...)
	for _, script := range d.resolveFiles(d.dir, scripts...) {
		if strings.Contains(d.ReadText(script), "esbuild") {
			d.evalConfig(script)
		}
	}
	var names []string
	for _, call := range d.calls {
		if call.Callee.Module != "esbuild" || len(call.Args) == 0 {
			continue
		}
		for _, options := range eval.ListAlternatives(call.Args[0]) {
			is := func(key, value string) bool { return slices.Contains(eval.ListStrings(eval.Get(options, key)), value) }
			if eval.Get(options, "bundle") == eval.Bool(true) && !is("platform", "node") && !is("packages", "external") {
				names = append(names, eval.ListStrings(eval.Get(options, "entryPoints"))...)
				addDefines(app, "", eval.Get(options, "define"))
			}
		}
	}
	return names
}
