package trace

import (
	"cmp"
	"maps"
	"slices"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/internal/syntax/source"
)

// minPrunedImporterCount is the number of importers below which evaluating all of them is fast enough.
const minPrunedImporterCount = 20

// pruneEventSenders returns a graph without the imports that only send events through an SDK importer, such as
// trackEvent, so that thousands of components are not parsed. It also returns the SDK importers that lost an edge.
// Such an import still loads its module, so one path from an entry is kept, and the caller must confirm that it runs.
func (t *Trace) pruneEventSenders(g *graph) (pruned *graph, modules []string) {
	pruned = new(*g)
	for _, module := range g.sdkImporters {
		importers := g.importers[module]
		if len(importers) < minPrunedImporterCount {
			continue
		}
		file, err := t.Repo.ParseFile(module)
		if err != nil || t.App.Framework.ServerComponents && !slices.Contains(file.Directives, "use client") && slices.ContainsFunc(file.Dependencies, t.isSDKImport) {
			continue // any importer could be a server component, which is a finding
		}
		senders, isSender := t.listEventSenders(file), make([]bool, len(importers))
		parallel.ForEach(len(importers), func(i int) { isSender[i] = t.importsOnly(importers[i], module, senders) })
		kept := []string{t.findImporterNearestToEntry(g, module)}
		for i, importer := range importers {
			if !isSender[i] {
				kept = append(kept, importer)
			}
		}
		if len(modules) == 0 {
			pruned.importers = maps.Clone(g.importers)
		}
		pruned.importers[module], modules = slices.DeleteFunc(kept, func(name string) bool { return name == "" }), append(modules, module)
	}
	return pruned, modules
}

func (t *Trace) isSDKImport(dependency source.Dependency) bool {
	_, isSDK := t.App.GetSDK().ParseSubpath(dependency.Specifier)
	return isSDK
}

// listEventSenders lists the exported functions of file that can neither initialize the SDK nor return a tracker.
func (t *Trace) listEventSenders(file *source.File) (names []string) {
	functions := map[*source.Symbol]*source.Node{}
	source.Walk(file.Body, func(node *source.Node) {
		if node.Kind == source.Declare && len(node.Children) == 2 && node.Children[1].Kind == source.Func {
			functions[node.Children[0].Symbol] = node.Children[1]
		}
	})
	for name, symbol := range file.Exports {
		isSender, visited := functions[symbol] != nil && !symbol.Reassigned, map[*source.Symbol]bool{}
		var visit func(node *source.Node)
		visit = func(node *source.Node) {
			switch {
			case node.Kind == source.Import || node.QualifiedName() == "require":
				isSender = false
			case node.Kind == source.Return && len(node.Children) > 0:
				isSender = isSender && slices.Contains([]source.Kind{source.Call, source.Bool, source.Undefined, source.String}, getResultKind(node.Children[0]))
			case node.Kind == source.Ident && !visited[node.Symbol]:
				visited[node.Symbol] = true
				if function := functions[node.Symbol]; function != nil {
					source.Walk(function.Children, visit)
				}
				isSender = isSender && !slices.ContainsFunc(file.Dependencies, func(d source.Dependency) bool { return t.isSDKImport(d) && d.Bindings[node.Symbol] != "" })
			}
		}
		if visit(&source.Node{Kind: source.Ident, Symbol: symbol}); isSender {
			names = append(names, name)
		}
	}
	return names
}

// getResultKind treats a negation or a comparison as the boolean that it evaluates to.
func getResultKind(node *source.Node) source.Kind {
	if node.Kind == source.Operator && slices.Contains([]string{"!", "==", "!="}, node.Text) {
		return source.Bool
	}
	return node.Kind
}

// importsOnly reports whether every import of module in importer is a list of names from allowedNames.
func (t *Trace) importsOnly(importer, module string, allowedNames []string) (isAllowed bool) {
	_ = t.Repo.Scan(importer, func(text string) { // an unreadable importer is kept
		for _, specifier := range scanImports(t.Repo.Tree, t.App.GetSDK(), importer).specifiers {
			if t.Resolver.Resolve(importer, specifier) == module {
				names, ok := source.ListNamedImports(text, specifier)
				if isAllowed = ok && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(allowedNames, name) }); !isAllowed {
					return
				}
			}
		}
	})
	return isAllowed
}

// findImporterNearestToEntry returns the importer of module that the fewest imports separate from an entry of every page, or "".
func (t *Trace) findImporterNearestToEntry(g *graph, module string) string {
	firstStep := map[string]string{module: ""}
	for queue := []string{module}; len(queue) > 0; queue = queue[1:] {
		for _, importer := range g.importers[queue[0]] {
			if _, seen := firstStep[importer]; seen {
				continue
			}
			firstStep[importer], queue = cmp.Or(firstStep[queue[0]], importer), append(queue, importer)
			if slices.ContainsFunc(t.App.Entries, func(entry framework.Entry) bool {
				return !entry.Page && entry.Runtime != eval.Server && entry.Matches(importer)
			}) {
				return firstStep[importer]
			}
		}
	}
	return ""
}
