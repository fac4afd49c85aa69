package framework

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
)

// findViteConfig returns the config that the build script passes to Vite, or else the default one.
func (d *detector) findViteConfig() string {
	if d.viteConfig != nil {
		return *d.viteConfig
	}
	files := []string{d.FindModule(d.dir, "vite.config")}
	if d.pkg.Dir == d.dir {
		buildFiles := d.resolveFiles(d.dir, listBuildCommands(d.pkg).findFlagValues("vite", "--config", "-c")...)
		if len(listBuildCommands(d.pkg).findArguments("vite")) > len(buildFiles) { // these are additional builds
			buildFiles = nil
		}
		files = slices.Concat(buildFiles, files, d.resolveFiles(d.dir, d.findFlagValues("vite", "--config", "-c")...))
	}
	d.viteConfig = new(cmp.Or(files...))
	return *d.viteConfig
}

// addViteSettings applies the Vite settings at keys in config, which is the value of configFile.
func (d *detector) addViteSettings(app *App, config eval.Value, configFile string, keys ...string) {
	app.Env.configFile, app.Env.buildMode, app.KeepsPageScripts = configFile, d.findBuildMode(), true
	config = eval.Get(config, keys...)
	pluginSettings := d.evalConfigHooks(config)
	merge := func(config eval.Value) eval.Value {
		if len(pluginSettings) == 0 {
			return config
		}
		return d.getEvaluator().MergeSettings(append([]eval.Value{config}, pluginSettings...)...)
	}
	config = merge(config)
	d.addAliases(app, eval.Get(config, "resolve", "alias"))
	addDefines(app, "", eval.Get(config, "define"))
	app.viteCacheDir = resolveDirSetting(d.dir, eval.Get(config, "cacheDir"), "node_modules/.vite")
	d.addViteEnvPlugins(app)
	if d.isMentioned("envDir") || d.isMentioned("envPrefix") {
		buildConfig := merge(eval.Get(d.evalBuildConfig(configFile, app.Env.GetBuildMode()), keys...))
		d.setViteEnvDir(&app.Env, eval.Get(buildConfig, "envDir"))
		d.setViteEnvPrefixes(&app.Env, eval.Get(config, "envPrefix"), eval.Get(buildConfig, "envPrefix"))
	}
	for _, wrapper := range d.wrappers[configFile] {
		name, _ := project.SplitSpecifier(wrapper.Module)
		if strings.HasPrefix(path.Base(configFile), "vite.") && !slices.Contains([]string{"", "vite", "vitest", "vite-plus", "rolldown-vite"}, name) {
			app.Env.UnresolvedSetting = "the part of " + d.DisplayPath(configFile) + " that comes from " + name + " (it can set envPrefix)"
		}
	}
}

// evalConfigHooks returns the settings that the project's own plugins add with a config hook.
func (d *detector) evalConfigHooks(config eval.Value) []eval.Value {
	var settings []eval.Value
	eval.Visit(eval.Get(config, "plugins"), func(value eval.Value) {
		if plugin, ok := value.(*eval.Object); ok && plugin.Props["name"] != nil && plugin.Props["config"] != nil {
			settings = append(settings, d.getEvaluator().Invoke(plugin.Props["config"], "config"))
		}
	})
	return settings
}

func (d *detector) setViteEnvDir(env *Env, dir eval.Value) {
	name, isKnown := eval.GetString(dir)
	switch {
	case dir == eval.Undefined{} || !d.isMentioned("envDir"):
	case isKnown:
		env.Dir = fspath.Join(env.Dir, name)
	case dir == eval.Bool(false):
		env.Files = nil
	default:
		env.UnresolvedSetting = "envDir in " + d.DisplayPath(env.configFile)
	}
}

// setViteEnvPrefixes takes the values of envPrefix in any evaluation of the config, and in that of the build script.
func (d *detector) setViteEnvPrefixes(env *Env, anyValue, buildValue eval.Value) {
	if !d.isMentioned("envPrefix") {
		return
	}
	defaults := env.Prefixes
	listCommonPrefixes := func(value eval.Value) []string {
		var common []string
		for i, alternative := range eval.ListAlternatives(value) {
			prefixes := eval.ListStrings(alternative)
			if alternative == (eval.Undefined{}) {
				prefixes = defaults
			}
			if i == 0 {
				common = slices.Clone(prefixes)
			}
			common = slices.DeleteFunc(common, func(prefix string) bool { return !slices.Contains(prefixes, prefix) })
		}
		return common
	}
	prefixes, unconditional := listCommonPrefixes(buildValue), listCommonPrefixes(anyValue)
	if len(prefixes) == 0 {
		env.UnresolvedSetting = "envPrefix in " + d.DisplayPath(env.configFile)
		return
	}
	// New variables get the first prefix: preferably an unconditional one, and among those the default.
	env.Prefixes = nil
	for _, prefix := range deduplicate(slices.Concat(defaults, prefixes)) {
		if slices.Contains(prefixes, prefix) && slices.Contains(unconditional, prefix) {
			env.Prefixes = append(env.Prefixes, prefix)
		} else if slices.Contains(prefixes, prefix) {
			env.conditionalPrefixes = append(env.conditionalPrefixes, prefix)
		}
	}
	env.Prefixes = append(env.Prefixes, env.conditionalPrefixes...)
}

// addViteEnvPlugins applies the plugins that expose variables, usually as process.env.
func (d *detector) addViteEnvPlugins(app *App) {
	for _, call := range d.calls {
		args := &eval.List{Items: call.Args}
		getOption := func(index, name, fallback string) string {
			return append(eval.ListStrings(eval.Get(args, index, name)), fallback)[0]
		}
		switch module := call.Callee.Module; {
		case module == "vite-plugin-environment":
			accessor, prefix := getOption("1", "defineOn", "process.env")+".", getOption("1", "prefix", "")
			names := eval.ListStrings(eval.Get(args, "0"))
			defaults, hasDefaults := eval.Get(args, "0").(*eval.Object)
			if selector, _ := eval.GetString(eval.Get(args, "0")); selector == "all" {
				app.Env.pluginPrefixes, names = append(app.Env.pluginPrefixes, accessor+prefix), nil
			} else if hasDefaults {
				names = defaults.Keys
			} else if len(names) == 0 {
				app.Env.unknownPlugin = module
			}
			for _, name := range names {
				read := &eval.External{Path: "loadEnv()." + name, Args: []eval.Value{nil, nil, eval.NewText(prefix)}}
				if app.Env.Defined[accessor+name] = read; hasDefaults {
					app.Env.Defined[accessor+name] = &eval.Union{Alternatives: []eval.Value{read, defaults.Props[name]}}
				}
			}
		case module == "vite-plugin-env-compatible":
			app.Env.pluginPrefixes = append(app.Env.pluginPrefixes, getOption("0", "mountedPath", "process.env")+"."+getOption("0", "prefix", "VUE_APP_"))
		case module == "@rollup/plugin-replace":
			addDefines(app, "", eval.Get(args, "0"))
			addDefines(app, "", eval.Get(args, "0", "values"))
		case strings.Contains(module, "plugin") && strings.Contains(module, "env") && !strings.Contains(module, "validate"):
			app.Env.unknownPlugin = module
		}
	}
}
