package framework

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/resolve"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/syntax/source"
)

// detector has the state of one framework's detection in one directory.
type detector struct {
	*project.Repo
	framework       *Framework
	dir             string
	pkg             *project.Package // the nearest at or above dir
	viteConfig      *string          // caches findViteConfig, which many frameworks call for the same directory
	resolver        *resolve.Resolver
	configEvaluator *eval.Evaluator
	calls           []eval.Call // the external calls that the config files made
	// configFiles are the files that the evaluated configs consist of.
	configFiles []*source.File
	// wrappers are the external functions and values through which each config file's settings passed.
	wrappers map[string][]*eval.External
}

// hasDependency reports whether the directory's own package.json declares one of dependencies.
func (d *detector) hasDependency(dependencies ...string) bool {
	return d.pkg.Dir == d.dir && d.pkg.HasDependency(dependencies...)
}

// isBuiltWith is like hasDependency, and accepts a directory that a script passes to the framework's program.
// If the config file exists, it also accepts a dependency of an ancestor package, or a
// script that runs the tool, whose binary can come from a fork or a plugin's peer dependency.
func (d *detector) isBuiltWith(config string, dependencies ...string) bool {
	isArgument := d.pkg.Dir != d.dir && d.framework.rootProgram != "" && slices.Contains(listArgumentDirs(d.Repo, d.pkg, d.framework.rootProgram), d.dir)
	return isArgument || d.hasDependency(dependencies...) || config != "" && slices.ContainsFunc(dependencies, func(dependency string) bool {
		return d.FindDeclaringPackage(d.dir, dependency) != nil || d.pkg.Dir == d.dir && len(d.findCommands(dependency)) > 0
	})
}

func (d *detector) joinPath(parts ...string) string { return path.Join(d.dir, path.Join(parts...)) }

// newApp returns an App with the framework's defaults.
func (d *detector) newApp(variant string) *App {
	app := &App{Framework: d.framework, Dir: d.dir, Package: d.pkg, Integration: d.framework.Integrations[0], Variant: variant}
	if len(d.framework.Integrations) > 1 {
		app.Integration = d.detectUILibrary()
	}
	app.Env = Env{Dir: d.dir, Defined: map[string]eval.Value{}}
	d.setLoader(app, d.framework.Loader)
	app.Env.Loader = d.framework.GetLoader()
	return app
}

// detectUILibrary returns the integration name of an app that has no meta-framework.
func (d *detector) detectUILibrary() string {
	for _, known := range [][]string{
		{"svelte", "svelte"}, {"vue", "vue", "@vitejs/plugin-vue"},
		{"react", "react-dom", "react", "@vitejs/plugin-react"}, {"angular", "@angular/core"},
	} {
		if d.pkg.HasDependency(known[1:]...) {
			return known[0]
		}
	}
	return "html"
}

func (d *detector) getEvaluator() *eval.Evaluator {
	if d.configEvaluator == nil {
		d.wrappers = map[string][]*eval.External{}
		d.resolver = &resolve.Resolver{Repo: d.Repo, Dir: d.dir}
		d.configEvaluator = &eval.Evaluator{
			Tree: d.Tree, Dir: d.dir, Resolve: d.resolver.Resolve,
			OnCall: func(call eval.Call) { d.calls = append(d.calls, call) },
			OnLoad: func(file *source.File, _ eval.Context) { d.configFiles = append(d.configFiles, file) },
		}
	}
	return d.configEvaluator
}

// evalConfig returns the settings that file exports, or Undefined if file is empty.
func (d *detector) evalConfig(file string) eval.Value {
	if evaluator := d.getEvaluator(); file != "" {
		evaluator.OnUnwrap = func(wrapper *eval.External) { d.wrappers[file] = append(d.wrappers[file], wrapper) }
		return evaluator.EvalConfig(file)
	}
	return eval.Undefined{}
}

// evalBuildConfig is like evalConfig, with its conditions decided for the build script in a shell with no variables.
func (d *detector) evalBuildConfig(file, mode string) eval.Value {
	variables := listBuildCommands(d.pkg).findAssignments()
	arguments := map[string]eval.Value{"command": eval.NewConstant(eval.NewText("build")), "mode": eval.NewConstant(eval.NewText(mode))}
	evaluator := &eval.Evaluator{
		Tree: d.Tree, Dir: d.dir, Resolve: d.resolver.Resolve, ConfigArguments: []eval.Value{&eval.Object{Props: arguments, Open: true}},
		ResolveEnv: func(read *eval.External) eval.Value {
			name, isVariable := strings.CutPrefix(read.Path, "process.env.")
			if value, isSet := variables[name]; isVariable && isSet {
				return eval.NewText(value)
			} else if isVariable && !strings.ContainsAny(name, ".(") {
				return eval.Undefined{}
			}
			return nil
		},
	}
	return evaluator.EvalConfig(file)
}

// isMentioned reports whether the text of an evaluated config file contains word.
func (d *detector) isMentioned(word string) bool {
	return slices.ContainsFunc(d.configFiles, func(file *source.File) bool { return strings.Contains(file.Text, word) })
}

// findPluginOptions returns the first argument of a config's call to module, or to its export with one of names.
func (d *detector) findPluginOptions(module string, names ...string) (eval.Value, bool) {
	for _, call := range d.calls {
		if strings.Contains(call.Callee.Module, module) && (len(names) == 0 || slices.Contains(names, call.Callee.GetName())) {
			return eval.Get(&eval.List{Items: call.Args}, "0"), true
		}
	}
	return eval.Undefined{}, false
}

// listItems returns the alternatives of each item of an array setting, without the disabled ones. An unknown item is nil.
func listItems(setting eval.Value) []eval.Value {
	var items []eval.Value
	for _, alternative := range eval.ListAlternatives(setting) {
		if list, ok := alternative.(*eval.List); ok {
			for _, item := range list.Items {
				items = append(items, eval.ListAlternatives(item)...)
			}
		} else {
			items = append(items, alternative)
		}
	}
	return slices.DeleteFunc(items, func(item eval.Value) bool { return item == eval.Undefined{} || item == eval.Bool(false) })
}

// evalLocalPlugins returns the definition of each plugin in setting that is inline or in the repository.
// An item is a specifier or a function, alone or in a pair with its options.
func (d *detector) evalLocalPlugins(setting eval.Value, resolver *resolve.Resolver, configFile string) []eval.Value {
	var plugins []eval.Value
	for _, plugin := range listItems(setting) {
		if _, hasOptions := plugin.(*eval.List); hasOptions {
			plugin = eval.Get(plugin, "0")
		}
		if specifier, ok := eval.GetString(plugin); ok {
			plugins = append(plugins, d.evalConfig(resolver.Resolve(configFile, specifier)))
		} else {
			plugins = append(plugins, d.getEvaluator().UnwrapSettings(plugin))
		}
	}
	return plugins
}

// resolveDirSetting resolves a directory setting, or else fallback, against base.
func resolveDirSetting(base string, setting eval.Value, fallback string) string {
	return fspath.Join(base, cmp.Or(append(eval.ListStrings(setting), fallback)...))
}

// resolveFiles resolves names against base and returns the scripts and pages that exist.
func (d *detector) resolveFiles(base string, names ...string) []string {
	d.getEvaluator()
	var files []string
	for _, name := range names {
		file := cmp.Or(d.resolver.ResolveFile(fspath.Join(base, name)), d.resolver.ResolveFile(path.Join(base, name)))
		if name != "" && file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// globFiles lists the non-test files that match pattern, which is relative to dir.
func (d *detector) globFiles(dir, pattern string) []string {
	if !d.IsDir(dir) {
		return nil
	}
	return slices.DeleteFunc(d.ListFiles(dir), func(file string) bool {
		relative := file[len(dir)+1:]
		return !doublestar.MatchUnvalidated(pattern, relative) || vfs.IsTestPath(relative)
	})
}

// addAliases reads aliases given as an object, or as a list of find and replacement.
func (d *detector) addAliases(app *App, setting eval.Value) {
	add := func(name string, target eval.Value) {
		for _, text := range eval.ListStrings(target) {
			if strings.HasPrefix(text, "/") && !fspath.Contains(d.Root, text) { // relative to the web root
				text = "." + text
			}
			app.addAlias(strings.TrimSuffix(strings.TrimSuffix(name, "$"), "/*"), fspath.Join(d.dir, strings.TrimSuffix(text, "/*")))
		}
	}
	for _, option := range eval.ListAlternatives(setting) {
		switch aliases := option.(type) {
		case *eval.Object:
			for _, name := range aliases.Keys {
				add(name, aliases.Props[name])
			}
		case *eval.List:
			for _, item := range aliases.Items {
				if name, ok := eval.GetString(eval.Get(item, "find")); ok {
					add(name, eval.Get(item, "replacement"))
				}
			}
		}
	}
}

// addDefines records the expressions that the build replaces.
func addDefines(app *App, prefix string, setting eval.Value) {
	for _, option := range eval.ListAlternatives(setting) {
		if object, ok := option.(*eval.Object); ok {
			for _, name := range object.Keys {
				value := object.Props[name]
				if other, isDefined := app.Env.Defined[prefix+name]; isDefined { // by another config or branch
					value = &eval.Union{Alternatives: []eval.Value{value, other}}
				}
				app.Env.Defined[prefix+name] = value
			}
		}
	}
}
