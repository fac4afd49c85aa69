package eval

import (
	"path"
	"strconv"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

func (e *Evaluator) readVariable(symbol *source.Symbol, node *source.Node, f *frame) Value {
	for scope := f; scope != nil; scope = scope.parent {
		if value, ok := scope.vars[symbol]; ok {
			if symbol.Reassigned && e.canDecideCondition(value) { // unevaluated code can assign another value
				return nil
			}
			return value
		}
	}
	if !symbol.Global {
		return nil
	}
	return e.readGlobal(symbol.Name, f.locate(node), f.module)
}

func (e *Evaluator) canDecideCondition(value Value) bool {
	switch v := value.(type) {
	case Bool, Undefined, constant:
		return true
	case *External:
		return e.resolveExternal(v) != value
	case *deferred:
		return e.ResolveEnv != nil && v.isCheap
	}
	return false
}

func (e *Evaluator) readGlobal(name string, at source.Location, mod *module) Value {
	switch name {
	case "module":
		return mod.commonJS
	case "exports":
		return mod.commonJS.Props["exports"]
	case "__dirname":
		return NewText(path.Dir(mod.file.Path))
	}
	if symbol := mod.file.Exports["default"]; symbol != nil && mod.file.Markup { // Vue's options, read from its template
		if options, ok := mod.frame.vars[symbol].(*Object); ok {
			if value := getProperty(options, name); value != nil && value != (Undefined{}) {
				return value
			}
		}
	}
	if e.AutoImport != nil {
		if file, export := e.AutoImport(name); file != "" {
			return e.runImport(imported{file, export, mod.runtime, e})
		}
	}
	return &External{Path: name, At: at, Runtime: e.currentContext.Runtime}
}

// bindPattern assigns value to pattern, in a declaration or an assignment.
func (e *Evaluator) bindPattern(pattern *source.Node, value Value, f *frame, declare bool) {
	switch children := pattern.Children; pattern.Kind {
	case source.Ident:
		e.storeVariable(pattern.Symbol, value, f, declare)
	case source.Assign:
		switch value {
		case Undefined{}:
			value = e.eval(children[1], f)
		case nil:
			value = newUnion(nil, e.eval(children[1], f))
		}
		e.bindPattern(children[0], value, f, declare)
	case source.Spread:
		e.bindPattern(children[0], value, f, declare)
	case source.Array:
		for i, element := range children {
			if list, ok := value.(*List); ok && element.Kind == source.Spread {
				e.bindPattern(element, &List{Items: list.Items[min(i, len(list.Items)):]}, f, declare)
			} else {
				e.bindPattern(element, getProperty(value, strconv.Itoa(i)), f, declare)
			}
		}
	case source.Object:
		for _, entry := range children {
			if entry.Kind == source.Spread {
				e.bindPattern(entry, value, f, declare)
			} else {
				e.bindPattern(entry.Children[1], e.readMember(value, entry.Children[0].Text, f.locate(entry)), f, declare)
			}
		}
	case source.Member:
		key, _ := GetString(e.eval(children[1], f))
		e.assignProperty(e.eval(children[0], f), key, value)
	default:
	}
}

func (e *Evaluator) storeVariable(symbol *source.Symbol, value Value, f *frame, declare bool) {
	if mod := f.module; declare && mod.file.Markup && mod.file.Exports[symbol.Name] == symbol { // Svelte's "export let"
		if prop := getProperty(mod.props, symbol.Name); prop != (Undefined{}) {
			value = prop
		}
	}
	for !declare && f.parent != nil {
		if _, ok := f.vars[symbol]; ok {
			break
		}
		f = f.parent
	}
	if old, ok := f.vars[symbol]; ok && !declare && e.branchDepth > 0 {
		value = newUnion(old, value)
	}
	f.vars[symbol] = value
}

func (e *Evaluator) assignProperty(target Value, key string, value Value) {
	switch owner := target.(type) {
	case *Object:
		if old, ok := owner.Props[key]; ok && e.branchDepth > 0 {
			value = newUnion(old, value)
		}
		owner.set(key, value)
	case *class:
		e.assignProperty(owner.statics, key, value)
	case *function:
	default: // such as window.onload
		if event, isHandler := strings.CutPrefix(key, "on"); isHandler {
			e.escapeListener(event, value)
		} else {
			e.escapeAs(key, value)
		}
	}
}
