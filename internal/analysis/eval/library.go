package eval

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/source"
)

var noLocation source.Location

// callExternal evaluates a call of an External. It models the library functions that forward values or callbacks.
func (e *Evaluator) callExternal(callee *External, args []Value, at source.Location, f *frame) Value {
	e.reportCall(callee, args, at)
	first := getProperty(&List{Items: args}, "0")
	if result, ok := e.callNodeLibrary(callee, first, args, f); ok {
		return result
	}
	if result, ok := e.callFrameworkLibrary(callee, first, args, f); ok {
		return result
	}
	if result, ok := e.callConfigLibrary(callee, args); ok {
		return result
	}
	if strings.HasSuffix(callee.Module, "redux-saga/effects") || callee.Module == "typed-redux-saga" {
		if result, ok := e.callSagaEffect(callee.GetName(), args, at, f); ok {
			return result
		}
	}
	name, context := callee.GetName(), e.currentContext
	event, isEvent := "", false
	if text, ok := first.(*Text); ok && (name == "addEventListener" || name == "hook" || slices.Contains(e.Hooks.Listeners, name)) {
		event, isEvent = text.GetString()
	}
	if strings.HasPrefix(callee.Path, "createServerFn") {
		context.Runtime = Server
	}
	e.runInContext(context, func() {
		for _, arg := range args {
			if isEvent {
				e.escapeListener(event, arg)
			} else if name != "removeEventListener" {
				e.escapeAs(name, arg)
			}
		}
	})
	return &External{Module: callee.Module, Path: callee.Path + "()", Args: args, At: at, Runtime: e.currentContext.Runtime}
}

func (e *Evaluator) callNodeLibrary(callee *External, first Value, args []Value, f *frame) (Value, bool) {
	name := callee.Path
	if callee.Module != "" {
		name = strings.TrimPrefix(callee.Module, "node:") + ":" + callee.GetName()
	}
	switch name {
	case "require":
		if specifier, ok := GetString(first); ok && f != nil {
			return e.runImport(e.resolveNamespace(f.module, specifier)), true
		}
	case "import.meta.glob":
		e.importGlob(first, getProperty(&List{Items: args}, "1"), f)
		return nil, true
	case "require.resolve":
		if specifier, ok := GetString(first); ok && f != nil {
			return NewText(e.Resolve(f.module.file.Path, specifier)), true
		}
	case "process.cwd":
		return NewText(e.Dir), true
	case "path:resolve", "pathe:resolve":
		return mapStrings(args, func(parts []string) string {
			resolved := e.Dir
			for _, part := range parts {
				resolved = fspath.Join(resolved, part)
			}
			return resolved
		}), true
	case "path:join", "pathe:join":
		return mapStrings(args, func(parts []string) string { return path.Join(parts...) }), true
	case "path:dirname", "pathe:dirname":
		return mapStrings(args, func(parts []string) string { return path.Dir(path.Join(parts...)) }), true
	case "URL", "url:URL":
		url := newObject(noLocation)
		url.Open = true
		if len(args) == 2 {
			url.set("pathname", mapStrings(args, func(parts []string) string { return fspath.Join(path.Dir(parts[1]), parts[0]) }))
		}
		return url, true
	case "url:fileURLToPath":
		if url, ok := Force(first).(*Object); ok {
			return url.Props["pathname"], true
		}
		return first, true
	case "JSON.stringify", "String", "Object.freeze", "Promise.resolve", "Promise.all", "Array.from", "Set", "vite:normalizePath":
		return first, true
	case "Object.assign":
		if target, ok := first.(*Object); ok {
			for _, other := range args[1:] {
				mergeObject(target, other)
			}
			return target, true
		}
	case "Object.entries", "Object.keys", "Object.values":
		if object, ok := Force(first).(*Object); ok {
			return enumerateObject(object, callee.GetName()), true
		}
	case "Boolean":
		if _, isConstant := e.resolveOperand(first).(constant); isConstant && f != nil {
			result, decided := e.decideCondition(first, f)
			return e.newBuildFlag(result), decided
		}
	}
	return nil, false
}

func (e *Evaluator) callFrameworkLibrary(callee *External, first Value, args []Value, f *frame) (Value, bool) {
	isSchema := callee.Module == "zod" && callee.GetName() == "parse"
	if e.ResolveEnv != nil && (isSchema || callee.GetName() == "createEnv") { // a schema can supply defaults and convert values
		return nil, true
	} else if isSchema {
		return first, true
	}
	if strings.Contains(callee.Path, "()") {
		return nil, false
	}
	if slices.Contains(e.Hooks.Wrappers, callee.GetName()) {
		return first, true
	}
	switch callee.GetName() {
	case "memo", "forwardRef", "useCallback", "defineComponent", "defineNuxtComponent", "markRaw", "withDefaults", "json", "data":
		return first, true
	case "useMemo":
		return e.call(first, []Value{}, noLocation, nil), true
	case "lazy", "defineAsyncComponent":
		return lazyComponent{first}, true
	case "defineStore":
		if len(args) > 0 {
			return store{args[len(args)-1]}, true
		}
	case "isDevMode":
		return e.newBuildFlag(false), callee.Module == "@angular/core"
	case "inject":
		return e.inject(first), true
	case "createEnv": // t3-env returns its runtimeEnv argument
		if values, ok := Get(first, "runtimeEnv").(*Object); ok {
			return values, true
		}
		if values := Get(first, "experimental__runtimeEnv"); values != (Undefined{}) {
			return values, true
		}
		return Get(first, "runtimeEnv"), true
	case "defineProps", "$props":
		if f != nil {
			return f.module.props, true
		}
	case "useLoaderData":
		if f != nil && f.module.file.Exports["loader"] != nil {
			var data Value
			loader := imported{f.module.file.Path, "loader", Server, e}
			e.runInContext(Context{Runtime: Server}, func() { data = e.call(Force(loader), nil, noLocation, nil) })
			return data, true
		}
	}
	if callee.Module == "next/dynamic" {
		return lazyComponent{first}, true
	}
	return nil, false
}

// callSagaEffect evaluates the redux-saga effects that call their argument unconditionally.
func (e *Evaluator) callSagaEffect(name string, args []Value, at source.Location, f *frame) (Value, bool) {
	if !slices.Contains([]string{"call", "fork", "spawn", "apply"}, name) || len(args) == 0 {
		return nil, false
	}
	target, args := args[0], args[1:]
	if name == "apply" && len(args) > 0 { // apply(context, fn, [arguments])
		target, args = &List{Items: []Value{target, args[0]}}, listItems(getProperty(&List{Items: args}, "1"))
	}
	if pair, ok := target.(*List); ok && len(pair.Items) == 2 { // [context, fn] or [context, 'name']
		target = pair.Items[1]
		if text, ok := target.(*Text); ok {
			methodName, _ := text.GetString()
			target = e.readMember(pair.Items[0], methodName, at)
		}
	}
	return e.call(target, args, at, f), true
}

func (e *Evaluator) importGlob(patterns, options Value, f *frame) {
	if e.Glob == nil || f == nil {
		return
	}
	for _, pattern := range ListStrings(patterns) {
		for _, file := range e.Glob(f.module.file.Path, pattern) {
			namespace := imported{file, "*", f.module.runtime, e}
			if Get(options, "eager") == Bool(true) {
				e.runImport(namespace)
			}
			e.runWithUncertainty("it is loaded through import.meta.glob", func() { e.escape(namespace) })
		}
	}
}

func mapStrings(args []Value, compute func([]string) string) Value {
	parts := make([]string, len(args))
	for i, arg := range args {
		var ok bool
		if parts[i], ok = GetString(arg); !ok {
			return nil
		}
	}
	return NewText(compute(parts))
}

func enumerateObject(object *Object, methodName string) *List {
	list := &List{}
	for _, key := range object.Keys {
		switch methodName {
		case "keys":
			list.Items = append(list.Items, NewText(key))
		case "values":
			list.Items = append(list.Items, object.Props[key])
		default:
			list.Items = append(list.Items, &List{Items: []Value{NewText(key), object.Props[key]}})
		}
	}
	if object.Open {
		list.Items = append(list.Items, nil)
	}
	return list
}
