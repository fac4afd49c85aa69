package eval

import (
	"path"
	"slices"

	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/syntax/source"
)

// Runtime is where code runs.
type Runtime uint8

// The runtimes.
const (
	Browser   Runtime = iota
	Server            // never reaches the browser
	Rendering         // a server component or an Astro page, which can render client components
)

// Context describes how the current code was reached.
type Context struct {
	Runtime           Runtime
	Effect            bool   // inside a hook that runs only in a browser
	Page              string // the entry file, when it is one page rather than the whole app
	UncertaintyReason string // why the code is not statically known to run
	// UnreachableReason is set, with UncertaintyReason, in a callback that does not run while the app is in use.
	UnreachableReason string
	// IsAfterLoad is set in code that can run after the DOMContentLoaded event.
	IsAfterLoad bool
}

// certainty orders contexts by the likelihood that their code runs.
type certainty uint8

const (
	definite certainty = iota
	uncertain
	unreachable
)

func (c Context) getCertainty() certainty {
	switch {
	case c.UnreachableReason != "":
		return unreachable
	case c.UncertaintyReason != "":
		return uncertain
	}
	return definite
}

// Call is a call, construction or rendering of an External.
type Call struct {
	Callee *External
	Args   []Value
	At     source.Location
	Context
}

// Evaluator evaluates one project's modules. Set its exported fields before use;
// only Tree, Dir and Resolve are required.
type Evaluator struct {
	Tree *vfs.Tree
	Dir  string // the working directory
	// Resolve returns the project file that a specifier names, or "".
	Resolve func(from, specifier string) string
	// ShouldEvaluate selects the modules that are evaluated on import. Others are evaluated only when one of their exports is
	// forced.
	ShouldEvaluate func(file string) bool
	// Glob lists the files that a pattern of import.meta.glob matches.
	Glob func(from, pattern string) []string
	// AutoImport finds the file and export that a framework provides under a global name.
	AutoImport func(name string) (file, export string)
	// IsDropped reports whether the build tree-shakes an import that has no used binding.
	IsDropped func(importer *source.File, dependency source.Dependency) bool
	// IsDispatched reports whether an event can occur in the app.
	IsDispatched func(event string) bool
	Hooks        Hooks
	// Mode is the value of import.meta.env.MODE; "production" if empty.
	Mode string
	// ResolveEnv returns the Text, Bool or Undefined that a read has in the build, or nil if it is unknown. With it,
	// conditions on env variables are decided, so the origins of values are no longer complete.
	ResolveEnv func(*External) Value
	// ConfigArguments are passed to a config function; they are unknown if nil.
	ConfigArguments []Value

	OnCall   func(Call)
	OnMethod func(Call) // any method call, whatever its receiver; Callee is nil
	OnObject func(*Object)
	OnLoad   func(*source.File, Context)
	OnUnwrap func(*External) // a value that Settings treats as a transparent wrapper
	OnError  func(file string, err error)

	// StepLimitExceeded is set when the step limit ended the evaluation early.
	StepLimitExceeded bool

	currentContext  Context
	modules         map[moduleKey]*module
	pending         [unreachable + 1][]task // by certainty
	escaped         map[escapeKey]bool
	callCounts      map[callKey]int
	forcedFunctions []*function
	forcedFile      string // the argument of the current EvalAllFunctions call
	includeDeadCode bool
	branchDepth     int // the number of undecided conditions that enclose the current code
	stepCount       int
}

const (
	maxSteps = 5_000_000
	maxCalls = 32 // per function; this also bounds recursion
)

type moduleKey struct {
	file    string
	runtime Runtime
}

type module struct {
	file     *source.File
	runtime  Runtime
	frame    *frame
	commonJS *Object
	props    Value // of a component
	rendered bool
}

// frame stores the variables of one function call or module.
type frame struct {
	module  *module
	parent  *frame
	vars    map[*source.Symbol]Value
	this    Value
	returns []Value
}

func (f *frame) locate(node *source.Node) source.Location {
	return source.Location{File: f.module.file, Node: node}
}

// EvalEntry evaluates file as a framework entry: it loads the module and calls or renders the exports that match a pattern.
func (e *Evaluator) EvalEntry(file string, context Context, exports ...string) {
	e.runInContext(context, func() {
		if context.Runtime == Rendering && e.isClientModule(file) {
			e.currentContext.Runtime = Browser
		}
		entry := e.loadModule(file, e.currentContext.Runtime)
		if entry == nil {
			return
		}
		for _, name := range entry.listExportNames() {
			if slices.ContainsFunc(exports, func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok }) {
				e.escape(e.render(imported{file, name, e.currentContext.Runtime, e}, nil, false, source.Location{}))
			}
		}
	})
	e.runPendingTasks()
}

// EvalAllFunctions evaluates every function of file, whether or not it is called. With includeDeadCode it also evaluates the
// branches that a production build skips.
func (e *Evaluator) EvalAllFunctions(file string, runtime Runtime, includeDeadCode bool) {
	e.forcedFile, e.includeDeadCode = file, includeDeadCode
	e.EvalEntry(file, Context{Runtime: runtime}, "*")
	e.runInContext(Context{Runtime: runtime}, func() {
		for i := 0; i < len(e.forcedFunctions); i++ { // the loop appends to the slice
			if fn := e.forcedFunctions[i]; e.callCounts[callKey{fn.node, runtime, definite}] == 0 {
				e.applyFunction(fn, nil)
				e.runPendingTasks()
			}
		}
	})
	e.forcedFile, e.forcedFunctions = "", nil
}

func (e *Evaluator) runInContext(context Context, run func()) {
	outer := e.currentContext
	e.currentContext = context
	run()
	e.currentContext = outer
}

func (e *Evaluator) isRelevant(file string) bool {
	return file == e.forcedFile || e.ShouldEvaluate != nil && e.ShouldEvaluate(file)
}
