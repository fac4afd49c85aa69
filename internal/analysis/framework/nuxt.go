package framework

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/resolve"
)

var nuxt = &Framework{
	Title:        "Nuxt",
	Integrations: []string{"nuxt"},
	Loader:       "nuxt",
	Placement:    "A `humanbehavior` module and a client plugin, `plugins/humanbehavior.client`, in the source directory (`app/` in Nuxt 4).",
	ServerOnly:   []string{"{,src/}server/**", "**/*.server.*", "nuxt.config.*"},
	Serving: Serving{
		DevCommand: "nuxt dev", BuildCommand: "nuxt build", LockFile: ".nuxt/nuxt.lock",
		Outputs: []BuildOutput{{File: ".output/server/index.mjs", Command: "node {file}"}},
	},
	Programs: []Program{{Name: "nuxt", CheckSubcommand: "typecheck"}, {Name: "nuxi", CheckSubcommand: "typecheck"}},
	Hooks: eval.Hooks{
		Effects: []string{"onNuxtReady"}, Async: []string{"onNuxtReady"},
		Implicit: []string{"defineNuxtPlugin", "defineNuxtRouteMiddleware", "hook", "app:mounted", "app:created", "app:beforeMount"},
	},
	Sample: map[string]string{
		"package.json": `{"dependencies": {"nuxt": "4"}}`,
		"app/app.vue":  `<template />`,
	},
	rootProgram: "nuxt",
	find:        findNuxt,
}

func findNuxt(d *detector) []*App {
	configFile := d.FindModule(d.dir, "nuxt.config", ".config/nuxt")
	if !d.isBuiltWith(configFile, "nuxt", "nuxt3", "nuxt-nightly", "docus") && (configFile == "" || len(d.findCommands("nuxi")) == 0) {
		return nil
	}
	config := d.evalConfig(configFile)
	if overrides, ok := eval.Get(config, "$production").(*eval.Object); ok {
		config = d.getEvaluator().MergeSettings(config, overrides)
	}
	src := resolveDirSetting(d.dir, eval.Get(config, "srcDir"), d.getNuxtSourceDir(d.dir, config))
	hasPages := d.hasNuxtPages(src) || d.IsDir(resolveDirSetting(src, eval.Get(config, "dir", "pages"), "pages")) || configFile != "" && (d.IsDir(d.joinPath("content")) || eval.Get(config, "extends") != (eval.Undefined{}))
	if !hasPages || d.IsDir(d.joinPath(".playground")) { // a layer is developed through its playground
		return nil
	}
	app := d.newApp("")
	if d.IsVersionBelow(d.dir, "nuxt", "3.0.0") {
		return []*App{d.describeNuxt2(app, config, src)}
	}
	for i, commands := range []commandList{listDevCommands(d.pkg), listBuildCommands(d.pkg)} {
		app.Env.filesByMode[i] = append(commands.findFlagValues("nuxt", "--dotenv"), commands.findFlagValues("nuxi", "--dotenv")...)
	}
	d.addViteSettings(app, config, configFile, "vite")
	app.Env.configFile, app.Env.buildMode = "", "" // Nuxt loads .env before its config, whatever the mode
	d.addAliases(app, eval.Get(config, "alias"))
	for name, target := range map[string]string{"~": src, "@": src, "~~": d.dir, "@@": d.dir, "#shared": d.joinPath("shared")} {
		app.addAlias(name, target)
	}

	app.routeFiles = []routeFiles{{dir: resolveDirSetting(src, eval.Get(config, "dir", "pages"), "pages"), glob: "**/*.vue"}}
	runtimeConfigs := []eval.Value{eval.Get(config, "runtimeConfig")}
	d.addNuxtLayer(app, config, configFile, d.dir, src)
	for _, layer := range slices.Concat(eval.ListStrings(eval.Get(config, "extends")), d.ListNames(d.joinPath("layers"))) {
		for _, dir := range []string{fspath.Join(d.dir, layer), d.joinPath("layers", layer), d.FindLocalPackageDir(d.dir, layer)} {
			if dir == "" || !d.IsDir(dir) {
				continue
			}
			layerFile := d.FindModule(dir, "nuxt.config")
			layerConfig := d.evalConfig(layerFile)
			runtimeConfigs = slices.Insert(runtimeConfigs, 0, eval.Get(layerConfig, "runtimeConfig"))
			d.addNuxtLayer(app, layerConfig, layerFile, dir, resolveDirSetting(dir, eval.Get(layerConfig, "srcDir"), d.getNuxtSourceDir(dir, config)))
		}
	}
	runtimeConfig, isModified := d.getEvaluator().MergeSettings(runtimeConfigs...), d.isMentioned("options.runtimeConfig")
	app.Env.traceRead = func(read *eval.External) (Variable, bool) {
		variable, ok := traceRuntimeConfig(runtimeConfig, read)
		return variable, ok && (variable.Value != eval.Undefined{} || !isModified) // a module can declare the property
	}
	for _, dir := range eval.ListStrings(eval.Get(config, "imports", "dirs")) {
		app.AutoImports = append(app.AutoImports, joinGlob(src, strings.TrimLeft(strings.Split(dir, "*")[0], "~@/")+"/**"))
	}
	ignoredGlobs := d.listNuxtIgnoredGlobs(config)
	for i := range app.Entries {
		app.Entries[i].ignoredGlobs = ignoredGlobs
	}
	pluginsDir := resolveDirSetting(src, eval.Get(config, "dir", "plugins"), "plugins")
	app.InitStrategy = InitStrategy{
		Module: path.Join(src, moduleName), Loader: path.Join(pluginsDir, moduleName+".client"), LoaderTemplate: "nuxt-plugin", LoaderCallsStart: true,
	}
	for _, keys := range [][]string{{"features", "noScripts"}, {"experimental", "noScripts"}, {"routeRules", "/**", "noScripts"}} {
		if value := eval.Get(config, keys...); value == eval.Bool(true) || len(eval.ListStrings(value)) > 0 {
			d.disableClientBundle(app, configFile, "sets noScripts")
		}
	}
	return []*App{app}
}

// listNuxtIgnoredGlobs converts ignorePrefix, ignore and .nuxtignore, which have the syntax of .gitignore.
func (d *detector) listNuxtIgnoredGlobs(config eval.Value) []string {
	prefix := append(eval.ListStrings(eval.Get(config, "ignorePrefix")), "-")[0]
	var globs []string
	for _, line := range slices.Concat([]string{escapeGlob(prefix) + "*.*"}, eval.ListStrings(eval.Get(config, "ignore")), strings.Split(d.ReadText(d.joinPath(".nuxtignore")), "\n")) {
		pattern, isNegated := strings.CutPrefix(strings.TrimSuffix(strings.TrimSpace(line), "/"), "!")
		if pattern == "" || pattern == "*.*" || pattern[0] == '#' {
			continue
		}
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		if pattern = joinGlob(d.dir, pattern) + "{,/**}"; isNegated {
			pattern = "!" + pattern
		}
		globs = append(globs, pattern)
	}
	return globs
}

// addNuxtLayer adds the entries and auto-imports of the project or of one of its layers.
func (d *detector) addNuxtLayer(app *App, config eval.Value, configFile, rootDir, src string) {
	getGlob := func(name, pattern string) string {
		return joinGlob(resolveDirSetting(src, eval.Get(config, "dir", name), name), pattern)
	}
	render := []string{"default"}
	app.Entries = append(app.Entries,
		Entry{Glob: getGlob("plugins", "{*,*/index}"+AnyScript), Exports: render},
		Entry{Glob: getGlob("plugins", "{*,*/index}"+AnyScript), Exports: render, Runtime: eval.Server},
		Entry{Glob: joinGlob(src, "app.vue"), Exports: render},
		Entry{Glob: getGlob("layouts", "default.vue"), Exports: render},
		Entry{Glob: getGlob("middleware", "*.global"+AnyScript), Exports: render},
		Entry{Glob: getGlob("layouts", "**/*.vue"), Exports: render, Page: true},
		Entry{Glob: getGlob("pages", "**/*.vue"), Exports: render, Page: true})
	app.AutoImports = append(app.AutoImports, joinGlob(src, "{composables,utils,stores}/{*,*/index}"+AnyScript))
	app.Components = append(app.Components, path.Join(src, "components"))

	resolver := app.NewResolver(d.Repo)
	plugins := append(listItems(eval.Get(config, "plugins")), d.evalNuxtModules(config, resolver, configFile, rootDir, src)...)
	for _, plugin := range plugins {
		entry := Entry{Exports: render}
		if _, hasOptions := plugin.(*eval.Object); hasOptions {
			if mode, _ := eval.GetString(eval.Get(plugin, "mode")); mode == "server" {
				entry.Runtime = eval.Server
			}
			plugin = eval.Get(plugin, "src")
		}
		if name, ok := eval.GetString(plugin); ok {
			entry.File = resolver.Resolve(configFile, name)
			app.Entries = append(app.Entries, entry)
		}
	}
}

// evalNuxtModules runs the setup of each module in the repository, and returns the arguments of its addPlugin calls.
func (d *detector) evalNuxtModules(config eval.Value, resolver *resolve.Resolver, configFile, rootDir, src string) []eval.Value {
	var files []string
	for _, base := range deduplicate([]string{rootDir, src}) { // Nuxt 4 and Nuxt 3
		files = append(files, d.globFiles(resolveDirSetting(base, eval.Get(config, "dir", "modules"), "modules"), "{*,*/index}"+AnyScript)...)
	}
	callCount := len(d.calls)
	modules := d.evalLocalPlugins(eval.Get(config, "modules"), resolver, configFile)
	for _, file := range files {
		modules = append(modules, d.evalConfig(file))
	}
	for _, module := range modules {
		d.getEvaluator().Invoke(eval.Get(module, "setup"), "options")
	}
	var plugins []eval.Value
	for _, call := range d.calls[callCount:] {
		if call.Callee.GetName() == "addPlugin" {
			plugins = append(plugins, eval.Get(&eval.List{Items: call.Args}, "0"))
		}
	}
	return plugins
}

// getNuxtSourceDir returns the default source directory: app/ in Nuxt 4, unless the project uses the Nuxt 3 layout.
func (d *detector) getNuxtSourceDir(dir string, config eval.Value) string {
	compatibility, _ := eval.GetString(eval.Get(config, "future", "compatibilityVersion"))
	if d.IsVersionBelow(d.dir, "nuxt", "4.0.0") && compatibility < "4" || !d.IsDir(path.Join(dir, "app")) {
		return "."
	}
	inUse := slices.ContainsFunc(d.ListNames(path.Join(dir, "app")), func(name string) bool {
		return name != "spa-loading-template.html" && !strings.HasPrefix(name, "router.options")
	})
	if !inUse && d.hasNuxtPages(dir) {
		return "."
	}
	return "app"
}

func (d *detector) hasNuxtPages(dir string) bool {
	return d.FindFirstFile(dir, "app.vue", "App.vue") != "" || d.IsDir(path.Join(dir, "pages"))
}

// traceRuntimeConfig maps runtimeConfig.public.apiKey to NUXT_PUBLIC_API_KEY, which overrides its default.
func traceRuntimeConfig(runtimeConfig eval.Value, read *eval.External) (Variable, bool) {
	keys, ok := splitPropertiesAfter(strings.Replace(read.Path, "$config.", "useRuntimeConfig().", 1), "useRuntimeConfig().")
	if !ok {
		return Variable{}, false
	}
	property := strings.Join(keys, ".")
	variable := Variable{Name: "NUXT_" + toScreamingSnakeCase(property), Value: eval.Get(runtimeConfig, keys...)}
	switch text, isText := eval.GetString(variable.Value); {
	case keys[0] != "public" && read.Runtime == eval.Browser:
		variable.NotExposedReason = "only runtimeConfig.public reaches the browser"
	case variable.Value == eval.Undefined{}:
		variable.NotExposedReason = "runtimeConfig." + property + " is not declared in nuxt.config, so Nuxt does not fill it"
	case isText && text == "":
		variable.Note = "A production server does not read .env: set " + variable.Name + " in its environment."
	}
	return variable, true
}

func toScreamingSnakeCase(name string) string {
	var snake strings.Builder
	runes := []rune(strings.ReplaceAll(name, ".", "_"))
	for i, r := range runes {
		startsWord := i > 0 && unicode.IsUpper(r) && runes[i-1] != '_' &&
			(!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1]))
		if startsWord {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToUpper(r))
	}
	return snake.String()
}
