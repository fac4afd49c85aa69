package eval

import (
	"maps"
	"path"
	"slices"

	"github.com/example/hbwizard/internal/syntax/source"
)

func (e *Evaluator) isClientModule(file string) bool {
	parsed, err := e.Tree.ParseFile(file)
	return err == nil && slices.Contains(parsed.Directives, "use client")
}

// loadModule evaluates a module once per runtime. It returns nil for a file that cannot be parsed.
func (e *Evaluator) loadModule(file string, runtime Runtime) *module {
	if e.modules == nil {
		e.modules, e.escaped, e.callCounts = map[moduleKey]*module{}, map[escapeKey]bool{}, map[callKey]int{}
	}
	key := moduleKey{file, runtime}
	if known, ok := e.modules[key]; ok {
		return known
	}
	e.modules[key] = nil
	if !source.IsCode(file) && path.Ext(file) != ".json" {
		return nil
	}
	parsed, err := e.Tree.ParseFile(file)
	if err != nil {
		if e.OnError != nil {
			e.OnError(file, err)
		}
		return nil
	}
	loaded := newModule(parsed, runtime)
	e.modules[key] = loaded
	e.runModule(loaded)
	return loaded
}

func newModule(file *source.File, runtime Runtime) *module {
	mod := &module{file: file, runtime: runtime, commonJS: newObject(source.Location{})}
	mod.commonJS.set("exports", newObject(source.Location{}))
	mod.frame = &frame{module: mod, vars: map[*source.Symbol]Value{}}
	return mod
}

// runModule binds a module's imports and evaluates it. A component's body is evaluated when it is rendered.
func (e *Evaluator) runModule(mod *module) {
	context, branchDepth := e.currentContext, e.branchDepth
	context.Runtime, e.branchDepth = mod.runtime, 0
	e.runInContext(context, func() {
		if e.OnLoad != nil {
			e.OnLoad(mod.file, context)
		}
		for _, dependency := range mod.file.Dependencies {
			namespace := e.resolveNamespace(mod, dependency.Specifier)
			for symbol, name := range dependency.Bindings {
				if mod.frame.vars[symbol] = namespace; name != "*" {
					mod.frame.vars[symbol] = e.readMember(namespace, name, mod.frame.locate(&source.Node{Pos: dependency.Pos}))
				}
			}
		}
		for _, dependency := range mod.file.Dependencies {
			if !e.isDropped(mod.file, dependency) {
				e.runImport(e.resolveNamespace(mod, dependency.Specifier))
			}
		}
		if !mod.file.Markup {
			e.eval(&source.Node{Kind: source.Block, Children: mod.file.Body}, mod.frame)
		}
	})
	e.branchDepth = branchDepth
}

func (e *Evaluator) isDropped(file *source.File, dependency source.Dependency) bool {
	for symbol := range dependency.Bindings {
		if symbol.Used || file.Markup {
			return false
		}
	}
	return e.IsDropped != nil && !dependency.Star && e.IsDropped(file, dependency)
}

func (e *Evaluator) resolveNamespace(from *module, specifier string) Value {
	if file := e.Resolve(from.file.Path, specifier); file != "" && !from.file.Unbundled {
		return imported{file, "*", from.runtime, e}
	}
	return &External{Module: specifier, Runtime: e.currentContext.Runtime}
}

// runImport evaluates an import's side effects. A server component only references a client module.
func (e *Evaluator) runImport(namespace Value) Value {
	if v, ok := namespace.(imported); ok && e.isRelevant(v.file) && (v.runtime != Rendering || !e.isClientModule(v.file)) {
		e.loadModule(v.file, e.getImportRuntime(v))
	}
	return namespace
}

// getImportRuntime returns the runtime that loads a module. A resumed callback loads its imports again, in the browser.
func (e *Evaluator) getImportRuntime(v imported) Runtime {
	if len(e.Hooks.Resumed) > 0 && e.currentContext.Runtime == Browser {
		return Browser
	}
	return v.runtime
}

// lookUpExport resolves one level: the result is lazy again when the export is a re-export.
func (e *Evaluator) lookUpExport(v imported) Value {
	v.runtime = e.getImportRuntime(v)
	mod := e.loadModule(v.file, v.runtime)
	switch {
	case mod == nil:
		return nil
	case v.name == "*" && (mod.file.IsCommonJS() || path.Ext(v.file) == ".json"):
		return e.lookUpExport(imported{v.file, "default", v.runtime, e})
	case v.name == "*":
		namespace := newObject(source.Location{})
		for _, name := range mod.listExportNames() {
			namespace.set(name, imported{v.file, name, v.runtime, e})
		}
		namespace.Open = true
		return namespace
	case mod.file.Markup && v.name == "default":
		return mod
	case mod.file.Markup:
		e.renderComponent(mod, nil)
	}
	if symbol := mod.file.Exports[v.name]; symbol != nil {
		return e.readVariable(symbol, nil, mod.frame)
	}
	if exports := mod.commonJS.Props["exports"]; mod.file.IsCommonJS() {
		if v.name == "default" {
			return exports
		}
		return e.readMember(exports, v.name, source.Location{})
	}
	return e.findStarExport(mod, v.name, map[*module]bool{})
}

func (e *Evaluator) findStarExport(mod *module, name string, seen map[*module]bool) Value {
	var external Value
	seen[mod] = true
	for _, dependency := range mod.file.Dependencies {
		if !dependency.Star {
			continue
		}
		namespace := e.resolveNamespace(mod, dependency.Specifier)
		from, local := namespace.(imported)
		if !local {
			external = e.readMember(namespace, name, source.Location{})
			continue
		}
		parsed, err := e.Tree.ParseFile(from.file)
		if err != nil {
			continue
		}
		if parsed.Exports[name] != nil {
			return imported{from.file, name, mod.runtime, e}
		}
		if !slices.ContainsFunc(parsed.Dependencies, func(d source.Dependency) bool { return d.Star }) {
			continue
		}
		if barrel := e.loadModule(from.file, mod.runtime); barrel != nil && !seen[barrel] {
			if found := e.findStarExport(barrel, name, seen); found != nil {
				return found
			}
		}
	}
	return external
}

func (mod *module) listExportNames() []string {
	if mod.file.Markup {
		return []string{"default"}
	}
	if exports, ok := mod.commonJS.Props["exports"].(*Object); ok && len(exports.Keys) > 0 {
		return exports.Keys
	}
	if mod.file.IsCommonJS() {
		return []string{"default"}
	}
	return slices.Sorted(maps.Keys(mod.file.Exports))
}
