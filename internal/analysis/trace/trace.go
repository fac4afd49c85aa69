// Package trace finds an app's calls to the SDK, the runtime that executes each,
// and the origins of the API key and the ingestion URL.
package trace

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/resolve"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/syntax/source"
)

// Trace describes one app's use of the SDK.
type Trace struct {
	Repo     *project.Repo // includes the app's inline code
	App      *framework.App
	Resolver *resolve.Resolver

	Calls          []*SDKCall  // in evaluation order; includes the init calls
	InitCalls      []*InitCall // the most likely to run first
	Imports        []Import
	RuntimeByFile  map[string]eval.Runtime // by file that depends on the SDK; Browser takes precedence
	ParseErrors    map[string]error        // by file that depends on the SDK
	SDKImporters   []string                // files that import the SDK
	ScriptTagPages []string                // pages that load it with a hand-written script tag and initialize it
	PolicyFiles    []string                // scripts that may set a Content Security Policy
	// StepLimitExceeded is set if the evaluator stopped before it had visited the whole app.
	StepLimitExceeded bool

	graph             *graph
	appFiles          []string
	renderedFiles     map[string]bool
	loadedOnEveryPage map[string]bool
	relevantFiles     map[string]bool   // the files that depend on the SDK
	globals           map[string]export // the auto-imported names
}

// Import is an import or a require of the SDK.
type Import struct {
	File *source.File
	source.Dependency
	// Rendering is set when a server component loads the file.
	Rendering bool
}

// AnalyzeApp evaluates an app from its entries.
func AnalyzeApp(repo *project.Repo, app *framework.App) *Trace {
	if len(app.Inline) > 0 {
		repo = repo.WithOverlay(app.Inline)
	}
	t := &Trace{Repo: repo, App: app, Resolver: app.NewResolver(repo)}
	appFiles := slices.DeleteFunc(app.ListFiles(repo), func(file string) bool { return vfs.IsTestPath(file[len(app.Dir)+1:]) })
	g := buildGraph(t.Resolver, app.GetSDK(), append(appFiles, app.ListEntryFiles()...))
	t.graph, t.appFiles = g, appFiles
	t.SDKImporters, t.ScriptTagPages, t.PolicyFiles = g.sdkImporters, t.filterServedPages(g.scriptTagPages), g.policyFiles
	if app.Site != nil {
		t.scanSiteFiles()
	}
	if pruned, modules := t.pruneEventSenders(g); len(modules) > 0 {
		attempt := *t
		if attempt.evaluate(pruned); !slices.ContainsFunc(modules, func(module string) bool { return !attempt.loadedOnEveryPage[module] }) {
			return &attempt
		}
	}
	t.evaluate(g)
	return t
}

// evaluate runs the files of g that depend on the SDK, and records the results in t.
func (t *Trace) evaluate(g *graph) {
	t.RuntimeByFile, t.ParseErrors = map[string]eval.Runtime{}, map[string]error{}
	t.renderedFiles, t.loadedOnEveryPage = map[string]bool{}, map[string]bool{}
	t.relevantFiles = g.findTransitiveImporters(g.sdkImporters)
	t.globals = t.findAutoImports(g, t.relevantFiles)

	evaluator := t.newEvaluator(t.relevantFiles, true)
	evaluator.OnLoad = t.recordLoad
	evaluator.OnError = func(file string, err error) {
		if t.relevantFiles[file] {
			t.ParseErrors[file] = err
		}
	}
	t.evalEntries(evaluator)
	t.StepLimitExceeded = evaluator.StepLimitExceeded

	// Findings also report unreachable calls.
	for _, file := range slices.Sorted(maps.Keys(t.relevantFiles)) {
		if slices.Contains(g.sdkImporters, file) || !t.hasInitCall() && slices.ContainsFunc(g.sdkImporters, func(importer string) bool { return slices.Contains(g.importers[importer], file) }) {
			t.newEvaluator(t.relevantFiles, false).EvalAllFunctions(file, eval.Browser, true)
		}
	}
	t.collectImports()
	t.collectInitCalls()
}

func (t *Trace) evalEntries(evaluator *eval.Evaluator) {
	evaluator.IsDropped, evaluator.IsDispatched = t.newDropPredicate(), t.isDispatched
	files := slices.Sorted(maps.Keys(t.relevantFiles))
	for _, entry := range t.App.Entries {
		for _, file := range files {
			if entry.Matches(file) && (entry.Runtime == eval.Server || !t.App.IsServerOnly(file)) && !t.isEntryDropped(entry, file) {
				context := eval.Context{Runtime: entry.Runtime, UncertaintyReason: entry.UncertaintyReason, IsAfterLoad: entry.IsAsync}
				if entry.Page {
					context.Page = file
				}
				evaluator.EvalEntry(file, context, entry.Exports...)
			}
		}
	}
}

// isDispatched returns false for an event of a framework feature that the app does not use.
func (t *Trace) isDispatched(event string) bool {
	markers, isOptional := t.App.Framework.OptionalEvents[event]
	return !isOptional || slices.ContainsFunc(t.graph.files, func(file string) bool {
		return slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(t.Repo.ReadText(file), marker) })
	})
}

// ReachesInitCall evaluates the app again, with the conditions on env variables decided by resolveEnv,
// and reports whether the browser can still reach an init call.
func (t *Trace) ReachesInitCall(resolveEnv func(*eval.External) eval.Value) bool {
	rerun := *t
	rerun.Calls = nil
	evaluator := rerun.newEvaluator(t.relevantFiles, true)
	evaluator.ResolveEnv = resolveEnv
	rerun.evalEntries(evaluator)
	return evaluator.StepLimitExceeded || slices.ContainsFunc(rerun.Calls, func(call *SDKCall) bool {
		_, isInit := t.findInitSignature(call)
		return isInit && call.IsActive()
	})
}

// filterServedPages keeps the pages and components that are, or are imported by, an entry or a page template.
func (t *Trace) filterServedPages(pages []string) []string {
	return slices.DeleteFunc(pages, func(page string) bool {
		for file := range t.graph.findTransitiveImporters([]string{page}) {
			isEntry := slices.ContainsFunc(t.App.Entries, func(entry framework.Entry) bool { return entry.Matches(file) })
			if isEntry || t.App.IsPageTemplate(file) || len(t.App.ListComponentNames(file)) > 0 {
				return false
			}
		}
		return true
	})
}

// newEvaluator returns an evaluator of relevantFiles that records SDK calls in t.
func (t *Trace) newEvaluator(relevantFiles map[string]bool, reached bool) *eval.Evaluator {
	return &eval.Evaluator{
		Tree: t.Repo.Tree, Dir: t.App.Dir, Resolve: t.resolveProjectFile, Glob: t.Resolver.ExpandGlob,
		ShouldEvaluate: func(file string) bool { return relevantFiles[file] },
		Mode:           t.App.Env.GetBuildMode(),
		Hooks:          t.App.Framework.Hooks,
		AutoImport:     func(name string) (string, string) { return t.globals[name].file, t.globals[name].name },
		OnCall:         func(call eval.Call) { t.recordCall(call, reached) },
	}
}

func (t *Trace) recordLoad(file *source.File, context eval.Context) {
	if runtime, ok := t.RuntimeByFile[file.Path]; !ok || runtime != eval.Browser {
		t.RuntimeByFile[file.Path] = context.Runtime
	}
	if context.Runtime == eval.Browser && context.Page == "" && context.UncertaintyReason == "" {
		t.loadedOnEveryPage[file.Path] = true
	}
	if context.Runtime == eval.Rendering {
		t.renderedFiles[file.Path] = true
	}
}

// newDropPredicate returns a function that reports whether the build removes an unused import,
// by TypeScript import elision or because of sideEffects in package.json.
func (t *Trace) newDropPredicate() func(*source.File, source.Dependency) bool {
	keepsImports := project.IsTSOptionEnabled(t.Repo.FindTSConfigs(t.App.Dir), "verbatimModuleSyntax", "preserveValueImports", "importsNotUsedAsValues")
	return func(importer *source.File, dependency source.Dependency) bool {
		if len(dependency.Bindings) > 0 && source.IsTypeScript(importer.Path) && !keepsImports {
			return true
		}
		target := t.Resolver.Resolve(importer.Path, dependency.Specifier)
		if target == "" || importer.Markup || path.Ext(importer.Path) == ".html" && t.App.KeepsPageScripts {
			return false
		}
		return t.Repo.IsSideEffectFree(target)
	}
}

// isEntryDropped reports whether the build removes an entry that has no exports and no side effects.
func (t *Trace) isEntryDropped(entry framework.Entry, file string) bool {
	if !entry.ForExports || !t.Repo.IsSideEffectFree(file) {
		return false
	}
	parsed, err := t.Repo.ParseFile(file)
	return err == nil && len(parsed.Exports) == 0
}

func (t *Trace) collectImports() {
	for _, name := range t.SDKImporters {
		file, err := t.Repo.ParseFile(name)
		if err != nil {
			continue
		}
		for _, script := range append([]*source.File{file}, file.Scripts...) {
			for _, dependency := range slices.Concat(script.Dependencies, script.ListDynamicDependencies()) {
				if t.isSDKImport(dependency) {
					t.Imports = append(t.Imports, Import{script, dependency, t.renderedFiles[name] && script == file})
				}
			}
		}
	}
}
