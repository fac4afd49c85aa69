package eval

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

// A value escapes when it is passed to code outside the project. That code can call any function in it, and definitely calls a
// known hook.

type task struct {
	fn      *function
	context Context
}

type escapeKey struct {
	value     Value
	runtime   Runtime
	certainty certainty
}

// Hooks are the names of a framework's lifecycle hooks and helper functions.
type Hooks struct {
	Effects, Implicit, Async []string // these extend effectHooks, implicitCallbacks and asyncCallbacks
	Listeners                []string // functions that take an event name and its listener
	Wrappers                 []string // functions that return their argument
	// Resumed are patterns of the hooks and events whose callback runs in the browser, with the modules
	// that it uses, although its component runs only on the server.
	Resumed []string
}

// effectHooks run their callback in the browser only.
var effectHooks = strings.Fields(`useEffect useLayoutEffect useInsertionEffect onMount onMounted onBeforeMount
	$effect afterNextRender createEffect mounted beforeMount componentDidMount`)

// implicitCallbacks are the other functions, events and methods whose callbacks frameworks and browsers always invoke.
var implicitCallbacks = strings.Fields(`setTimeout setInterval queueMicrotask requestAnimationFrame requestIdleCallback startTransition
	nextTick runOutsideAngular run load DOMContentLoaded ready useState watchEffect effect
	createApp createSSRApp mount hydrate use install setup created beforeCreate render component Component default data
	bootstrapApplication bootstrapModule provideAppInitializer provideEnvironmentInitializer useFactory useValue
	ngOnInit ngAfterViewInit ngAfterContentInit connectedCallback children createElement h`)

// cleanupEffects are the effects whose callback can return a cleanup function.
var cleanupEffects = strings.Fields(`useEffect useLayoutEffect useInsertionEffect onMount $effect`)

// teardownCallbacks are the hooks and events that occur only when a component or the page is destroyed.
var teardownCallbacks = strings.Fields(`onUnmounted onBeforeUnmount unmounted beforeUnmount destroyed beforeDestroy onScopeDispose
	onDestroy onCleanup componentWillUnmount ngOnDestroy disconnectedCallback unload beforeunload pagehide`)

// asyncCallbacks run their callback in a later task, which DOMContentLoaded does not wait for.
var asyncCallbacks = strings.Fields(`useEffect useLayoutEffect componentDidMount setTimeout setInterval
	requestAnimationFrame requestIdleCallback load`)

func (e *Evaluator) isEffectHook(name string) bool {
	return slices.Contains(effectHooks, name) || slices.Contains(e.Hooks.Effects, name)
}

func (e *Evaluator) isImplicitlyInvoked(name string) bool {
	return e.isEffectHook(name) || slices.Contains(implicitCallbacks, name) || slices.Contains(e.Hooks.Implicit, name)
}

func (e *Evaluator) runWithUncertainty(reason string, run func()) {
	context := e.currentContext
	context.UncertaintyReason = cmp.Or(context.UncertaintyReason, reason)
	e.runInContext(context, run)
}

func (e *Evaluator) runAsUnreachable(reason string, run func()) {
	context := e.currentContext
	context.UnreachableReason = cmp.Or(context.UnreachableReason, reason)
	context.UncertaintyReason = context.UnreachableReason
	e.runInContext(context, run)
}

func (e *Evaluator) runAfterLoad(run func()) {
	context := e.currentContext
	context.IsAfterLoad = true
	e.runInContext(context, run)
}

// escapeListener escapes the listener of an event or a Nuxt hook.
func (e *Evaluator) escapeListener(event string, listener Value) {
	switch {
	case event == "DOMContentLoaded" && e.currentContext.IsAfterLoad:
		e.runAsUnreachable("it is in a DOMContentLoaded listener that is added after that event", func() { e.escape(listener) })
	case e.IsDispatched != nil && !e.IsDispatched(event):
		e.runAsUnreachable("it is in a listener of "+event+", which nothing in this app dispatches", func() { e.escape(listener) })
	case e.isImplicitlyInvoked(event) || slices.Contains(teardownCallbacks, event):
		e.escapeAs(event, listener)
	default:
		e.escapeAs("on"+source.ToPascalCase(event), listener)
	}
}

// escapeAs escapes value under the name of a property, an event or a callee.
func (e *Evaluator) escapeAs(name string, value Value) {
	if !e.containsRelevantCode(value, 6) {
		return
	}
	if lazy, ok := value.(imported); ok && lazy.name != "*" && e.currentContext.Runtime != Rendering {
		value = Force(lazy)
	}
	if slices.Contains(teardownCallbacks, name) {
		e.runAsUnreachable("it runs only from "+name+", when the component or the page is destroyed", func() { e.escape(value) })
		return
	}
	context := e.currentContext
	if slices.ContainsFunc(e.Hooks.Resumed, func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok }) {
		context.Runtime = Browser
	}
	context.Effect = context.Effect || e.isEffectHook(name)
	context.IsAfterLoad = context.IsAfterLoad || slices.Contains(asyncCallbacks, name) || slices.Contains(e.Hooks.Async, name)
	fn, isFunction := value.(*function)
	if isFunction && slices.Contains(cleanupEffects, name) {
		fn.hasCleanup = true
	}
	switch event := len(name) > 2 && strings.HasPrefix(name, "on"); {
	case e.isImplicitlyInvoked(name):
	case event:
		context.UncertaintyReason = cmp.Or(context.UncertaintyReason, "it runs only from the handler "+name)
	case isFunction:
		context.UncertaintyReason = cmp.Or(context.UncertaintyReason, "it runs only if "+name+" calls it")
	}
	e.runInContext(context, func() { e.escape(value) })
}

func (e *Evaluator) escape(value Value) {
	key := escapeKey{value, e.currentContext.Runtime, e.currentContext.getCertainty()}
	if value == nil || e.escaped[key] {
		return
	}
	e.escaped[key] = true
	switch v := value.(type) {
	case *function:
		e.pending[key.certainty] = append(e.pending[key.certainty], task{v, e.currentContext})
	case imported:
		if e.isRelevant(v.file) {
			e.escape(e.lookUpExport(v))
		}
	case *class, *module, lazyComponent:
		e.render(v, nil, false, noLocation)
	case *Object:
		e.escapeObject(v)
	default:
		for _, child := range listChildren(v) {
			e.escape(child)
		}
	}
}

func (e *Evaluator) escapeObject(object *Object) {
	if factory, ok := object.Props["useFactory"]; ok { // an Angular provider
		args := []Value{}
		if deps, ok := object.Props["deps"].(*List); ok {
			for _, token := range deps.Items {
				args = append(args, e.inject(token))
			}
		}
		e.escape(e.call(factory, args, noLocation, nil))
		return
	}
	e.inject(object.Props["useClass"])
	bindMethods(object)
	for _, key := range object.Keys {
		if key != "methods" { // Vue's are called by its hooks and its template
			e.escapeAs(key, object.Props[key])
		}
	}
}

// bindMethods binds "this" to options in Vue's methods and Pinia's actions.
func bindMethods(options *Object) {
	for _, method := range slices.Concat(listChildren(options.Props["methods"]), listChildren(options.Props["actions"])) {
		if method, ok := method.(*function); ok {
			method.this = options
		}
	}
}

// runPendingTasks evaluates the escaped functions, the definite ones first. They are deferred because a callback can use
// variables that are declared after it.
func (e *Evaluator) runPendingTasks() {
	for {
		level := slices.IndexFunc(e.pending[:], func(tasks []task) bool { return len(tasks) > 0 })
		if level < 0 {
			return
		}
		next := e.pending[level][0]
		e.pending[level] = e.pending[level][1:]
		e.runInContext(next.context, func() {
			if result := e.applyFunction(next.fn, nil); next.fn.hasCleanup {
				e.runAsUnreachable("it is in the cleanup function of an effect, which runs only on unmount or before a rerun", func() { e.escape(result) })
			} else {
				e.escape(result)
			}
		})
	}
}
