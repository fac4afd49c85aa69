package eval

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/platform/fspath"
)

// EvalConfig returns the settings that a config file exports. It unwraps functions and wrappers such as defineConfig.
func (e *Evaluator) EvalConfig(file string) Value {
	var config Value
	e.runInContext(Context{Runtime: Server}, func() { config = e.UnwrapSettings(imported{file, "default", Server, e}) })
	return config
}

// GetExport returns a named export of file, or Undefined if it has none.
func (e *Evaluator) GetExport(file, name string) Value {
	var value Value = Undefined{}
	if parsed, err := e.Tree.ParseFile(file); err != nil || parsed.Exports[name] != nil {
		e.runInContext(Context{Runtime: Server}, func() { value = Force(imported{file, name, Server, e}) })
	}
	return value
}

// Invoke calls fn with one External argument, whose Path is argument.
func (e *Evaluator) Invoke(fn Value, argument string) Value {
	var result Value
	e.runInContext(Context{Runtime: Server}, func() { result = e.call(Force(fn), []Value{&External{Path: argument}}, noLocation, nil) })
	return result
}

// UnwrapSettings unwraps a function, an array or a wrapper call to the settings objects in it.
func (e *Evaluator) UnwrapSettings(value Value) Value { return e.unwrapSettings(value, 8) }

func (e *Evaluator) unwrapSettings(value Value, depth int) Value {
	if depth == 0 {
		return nil
	}
	switch v := Force(value).(type) {
	case *Union:
		return mapUnion(v, func(alternative Value) Value { return e.unwrapSettings(alternative, depth-1) })
	case *function:
		return e.unwrapSettings(e.applyFunction(v, e.ConfigArguments), depth-1)
	case *List: // several builds
		return e.unwrapSettings(newUnion(v.Items...), depth-1)
	case *External:
		if e.OnUnwrap != nil {
			e.OnUnwrap(v)
		}
		var parts []Value
		for _, arg := range v.Args {
			for _, alternative := range ListAlternatives(e.unwrapSettings(arg, depth-1)) {
				if _, ok := alternative.(*Object); ok {
					parts = append(parts, alternative)
				}
			}
		}
		if len(parts) == 0 {
			return nil
		}
		return newUnion(parts...)
	default:
		return v
	}
}

// callConfigLibrary models the library functions that config files use to merge settings and to resolve paths.
func (e *Evaluator) callConfigLibrary(callee *External, args []Value) (Value, bool) {
	switch name := callee.GetName(); {
	case name == "loadEnv" && slices.Contains([]string{"vite", "vite-plus", "vitepress"}, callee.Module):
		return &External{Module: "vite", Path: "loadEnv()", Args: args, Runtime: e.currentContext.Runtime}, true
	case e.currentContext.Runtime != Server || len(args) == 0:
	case name == "createResolver":
		base, ok := GetString(args[0])
		return &External{Module: callee.Module, Path: "createResolver(" + base + ")"}, ok
	case name == "resolve" && strings.HasPrefix(callee.Path, "createResolver("):
		base := strings.TrimSuffix(strings.TrimPrefix(callee.Path, "createResolver("), ").resolve")
		return mapStrings(args, func(parts []string) string { return fspath.Join(path.Dir(base), path.Join(parts...)) }), true
	case name == "mergeConfig" || name == "mergeRsbuildConfig" || callee.Module == "deepmerge" ||
		strings.HasPrefix(callee.Module, "lodash") && (name == "merge" || strings.HasSuffix(callee.Module, "merge")):
		return e.MergeSettings(args...), true
	case callee.Module == "defu": // the first argument takes precedence
		reversed := slices.Clone(args)
		slices.Reverse(reversed)
		return e.MergeSettings(reversed...), true
	}
	return nil, false
}

// MergeSettings merges configs as Vite's mergeConfig does: objects recursively, and arrays by concatenation.
func (e *Evaluator) MergeSettings(configs ...Value) Value {
	var merged Value = Undefined{}
	for _, config := range configs {
		if _, isFlag := config.(Bool); isFlag {
			continue
		}
		settings := e.UnwrapSettings(config)
		if settings == nil {
			settings = &Object{Props: map[string]Value{}, Open: true}
		}
		merged = mergeValues(merged, settings, maxMergeDepth)
	}
	return merged
}

const maxMergeDepth = 6

func mergeValues(base, override Value, depth int) Value {
	base, override = Force(base), Force(override)
	if union, ok := base.(*Union); ok {
		return mapUnion(union, func(alternative Value) Value { return mergeValues(alternative, override, depth) })
	}
	if union, ok := override.(*Union); ok {
		return mapUnion(union, func(alternative Value) Value { return mergeValues(base, alternative, depth) })
	}
	baseObject, isBaseObject := base.(*Object)
	overrideObject, isOverrideObject := override.(*Object)
	_, isBaseList := base.(*List)
	_, isOverrideList := override.(*List)
	switch {
	case override == Undefined{} || override == base:
		return base
	case base == Undefined{}:
	case isBaseList || isOverrideList:
		return &List{Items: flatten([]Value{base, override})}
	case isBaseObject && isOverrideObject && depth > 0:
		merged := newObject(overrideObject.At)
		mergeObject(merged, baseObject)
		merged.Open = merged.Open || overrideObject.Open
		for _, key := range overrideObject.Keys {
			if old, ok := merged.Props[key]; ok {
				merged.set(key, mergeValues(old, overrideObject.Props[key], depth-1))
			} else {
				merged.set(key, overrideObject.Props[key])
			}
		}
		return merged
	}
	return override
}
