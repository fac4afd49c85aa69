package eval

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

type callKey struct {
	node      *source.Node
	runtime   Runtime
	certainty certainty
}

func (e *Evaluator) newFunction(node *source.Node, f *frame) *function {
	fn := &function{node: node, closure: f, this: f.this}
	if e.isForced(f) {
		e.forcedFunctions = append(e.forcedFunctions, fn)
	}
	return fn
}

func (e *Evaluator) evalCall(node *source.Node, f *frame) Value {
	target := node.Children[0]
	if target.Kind != source.Member {
		return e.call(e.eval(target, f), e.evalItems(node.Children[1:], f), f.locate(node), f)
	}
	receiver := e.eval(target.Children[0], f)
	args := e.evalItems(node.Children[1:], f)
	if e.OnMethod != nil {
		e.OnMethod(Call{Args: args, At: f.locate(node), Context: e.currentContext})
	}
	if result, ok := e.callConstantMethod(receiver, target.Children[1].Text, getProperty(&List{Items: args}, "0")); ok {
		return result
	}
	if result, ok := e.callMethod(receiver, target.Children[1].Text, args, f.locate(node), f); ok {
		return result
	}
	return e.call(e.evalMember(receiver, target, f), args, f.locate(node), f)
}

// call evaluates a call of callee. A nil args means that the arguments are unknown.
func (e *Evaluator) call(callee Value, args []Value, at source.Location, f *frame) Value {
	switch v := callee.(type) {
	case *Union:
		return mapUnion(v, func(alternative Value) Value { return e.call(alternative, args, at, f) })
	case imported, *deferred:
		run := func() Value { return e.call(Force(v), args, at, f) }
		if e.containsRelevantCode(v, 1) || e.containsRelevantCode(&List{Items: args}, 4) {
			return run()
		}
		result := e.deferValue(run)
		// A helper such as isEnabled() can test a build flag. A hook can load most of the app.
		helper, isImport := v.(imported)
		result.isCheap = isImport && e.ResolveEnv != nil && len(args) == 0 && !strings.HasPrefix(helper.name, "use")
		return result
	case *function:
		return e.applyFunction(v, args)
	case *class:
		return e.construct(v, args)
	case store:
		if options, ok := v.definition.(*Object); ok {
			bindMethods(options)
			return options
		}
		return e.call(v.definition, []Value{}, at, f)
	case *External:
		return e.callExternal(v, args, at, f)
	case Undefined:
		return v
	}
	e.runWithUncertainty("it is passed to a function that could not be resolved", func() { e.escape(&List{Items: args}) })
	return nil
}

// containsRelevantCode reports whether using value can evaluate a module that ShouldEvaluate selects.
func (e *Evaluator) containsRelevantCode(value Value, depth int) bool {
	switch v := value.(type) {
	case imported:
		return e.isRelevant(v.file)
	case *function:
		return e.isRelevant(v.closure.module.file.Path)
	case *class:
		return e.isRelevant(v.closure.module.file.Path)
	case *module:
		return e.isRelevant(v.file.Path)
	}
	return depth > 0 && slices.ContainsFunc(listChildren(value), func(child Value) bool { return e.containsRelevantCode(child, depth-1) })
}

func (e *Evaluator) applyFunction(fn *function, args []Value) Value {
	if result, ok := fn.results[e.currentContext]; ok && len(fn.node.Children[0].Children) == 0 {
		return result
	}
	key := callKey{fn.node, e.currentContext.Runtime, e.currentContext.getCertainty()}
	if e.callCounts[key]++; e.callCounts[key] > maxCalls {
		return e.call(nil, args, source.Location{}, nil)
	}
	f := &frame{module: fn.closure.module, parent: fn.closure, vars: map[*source.Symbol]Value{}, this: fn.this}
	var arguments Value
	if args != nil {
		arguments = &List{Items: args}
	}
	e.bindPattern(fn.node.Children[0], arguments, f, true)
	if slices.Contains(f.module.file.Directives, "use server") {
		outer := e.currentContext.Runtime
		e.currentContext.Runtime = Server
		defer func() { e.currentContext.Runtime = outer }()
	}
	if e.eval(fn.node.Children[1], f) != (returned{}) {
		f.returns = append(f.returns, Undefined{})
	}
	if fn.results == nil {
		fn.results = map[Context]Value{}
	}
	fn.results[e.currentContext] = newUnion(f.returns...)
	return fn.results[e.currentContext]
}

// render evaluates tag as a component. The runtime changes from Rendering to Browser at a "use client" module, or immediately
// for an island.
func (e *Evaluator) render(tag, props Value, isIsland bool, at source.Location) (result Value) {
	var args []Value
	if props != nil {
		args = []Value{props}
	}
	outer := e.currentContext
	defer func() { e.currentContext = outer }()
	for range maxLazyDepth {
		switch v := tag.(type) {
		case imported:
			if !e.containsRelevantCode(v, 1) && !e.containsRelevantCode(props, 3) {
				return nil
			}
			if e.currentContext.Runtime == Rendering && (isIsland || e.isClientModule(v.file)) {
				e.currentContext.Runtime, v.runtime = Browser, Browser
			}
			if v.name == "*" {
				v.name = "default"
			}
			tag = e.lookUpExport(v)
			continue
		case lazyComponent:
			tag = e.call(v.load, []Value{}, at, nil)
			continue
		case *Union:
			return mapUnion(v, func(alternative Value) Value { return e.render(alternative, props, isIsland, at) })
		case *module:
			e.renderComponent(v, props)
		case *class:
			e.mountClass(v, args)
		case *Object, *List, *Text: // a component's options, or a plain element
			e.escape(v)
			e.escape(props)
		case *External:
			if isIsland {
				e.currentContext.Runtime = Browser
			}
			e.reportCall(v, args, at)
			e.escape(props)
		default:
			return e.call(v, args, at, nil)
		}
		break
	}
	return nil
}

// store is the function that Pinia's defineStore returns for an options object or a setup function.
type store struct{ definition Value }

// lazyComponent is the result of React.lazy or an equivalent.
type lazyComponent struct{ load Value }

// renderComponent runs the body of a .vue, .svelte, .astro or .html file, and its scripts.
func (e *Evaluator) renderComponent(mod *module, props Value) {
	if mod.rendered {
		return
	}
	mod.rendered, mod.props = true, props
	e.evalItems(mod.file.Body, mod.frame)
	if options := mod.file.Exports["default"]; options != nil {
		e.escape(mod.frame.vars[options])
	}
	for _, script := range mod.file.Scripts {
		e.runModule(newModule(script, Browser))
	}
}

func (e *Evaluator) reportCall(callee *External, args []Value, at source.Location) {
	if e.OnCall != nil && at.File != nil {
		e.OnCall(Call{Callee: callee, Args: args, At: at, Context: e.currentContext})
	}
}
