package consent

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

// HasCaller reports whether code that the app loads uses ModuleFunction of module.
func HasCaller(t *trace.Trace, module string) bool {
	if slices.ContainsFunc(t.ListGlobalCalls(), func(call trace.GlobalCall) bool { return call.Function == ModuleFunction }) {
		return true
	}
	search := adapter.Search{Trace: t, Files: t.ListConsentFiles()}
	return slices.ContainsFunc(search.ParseFiles(ModuleFunction), func(file *source.File) bool {
		_, isLoaded := t.RuntimeByFile[file.Path]
		if file.Path == module || framework.ForwardsToModule(file) || !isLoaded && !t.MayReachBrowser(file.Path) {
			return false
		}
		isUsed := false
		source.Walk(file.Body, func(node *source.Node) {
			isUsed = isUsed || strings.HasSuffix(node.QualifiedName(), ModuleFunction) || node.Kind == source.String && node.Text == ModuleFunction
		})
		return isUsed || slices.ContainsFunc(file.Dependencies, func(dependency source.Dependency) bool {
			for symbol, name := range dependency.Bindings { // imported under another name
				isUsed = isUsed || name == ModuleFunction && symbol.Used
			}
			return isUsed
		})
	})
}

var consentTermPattern = textsearch.CompileLazily(`(?i)consent|accept|grant|allow|permi|agree|opt(ed)?_?-?in|statistics|analytics|measurement|cookie|ActiveGroups|C0002`)

// IsGatedByCode reports whether hand-written code appears to make call depend on consent: call runs only
// from a callback, or a condition that names consent encloses it or the code that leads to it.
func IsGatedByCode(t *trace.Trace, call *trace.InitCall) bool {
	if call.UncertaintyReason != "" {
		return true
	}
	for name := range t.RuntimeByFile {
		file, err := t.Repo.ParseFile(name)
		if err != nil || trace.ParseGeneratedModule(file) != nil {
			continue
		}
		for _, script := range append([]*source.File{file}, file.Scripts...) {
			if slices.ContainsFunc(listConsentGuardedNodes(script), func(node *source.Node) bool { return leadsToInit(t, script, node, call) }) {
				return true
			}
		}
	}
	return false
}

// listConsentGuardedNodes returns the branches of the conditions that name consent, and the statements after those that return.
func listConsentGuardedNodes(file *source.File) (guarded []*source.Node) {
	source.Walk(file.Body, func(node *source.Node) {
		switch {
		case node.Kind == source.If || node.Kind == source.Operator && node.Text == "&&":
			if namesConsent(file, node.Children[0]) {
				guarded = append(guarded, node.Children[1:]...)
			}
		case node.Kind == source.Block:
			for i, statement := range node.Children {
				isReturn := func(node *source.Node) bool { return node.Kind == source.Return }
				if statement.Kind == source.If && adapter.HasNode(statement, isReturn) && namesConsent(file, statement.Children[0]) {
					guarded = append(guarded, node.Children[i+1:]...)
				}
			}
		}
	})
	return guarded
}

func namesConsent(file *source.File, condition *source.Node) bool {
	isTerm := func(node *source.Node) bool {
		name := node.Text
		if node.Kind == source.Ident {
			name = node.Symbol.Name
		}
		return name != strings.ToUpper(name) && consentTermPattern().MatchString(name) || name == "C0002" // ANALYTICS_KEY is not a choice
	}
	return adapter.HasNode(condition, func(node *source.Node) bool {
		return isTerm(node) || node.Kind == source.Ident && adapter.HasNode(adapter.ResolveConstant(file, node), isTerm)
	})
}

// leadsToInit reports whether root contains call, a local function that does, or an import of a file that depends on the SDK.
func leadsToInit(t *trace.Trace, file *source.File, root *source.Node, call *trace.InitCall) bool {
	isCall := func(node *source.Node) bool {
		return file.Path == call.At.File.Path && node.Pos == call.At.Node.Pos && node.Kind == call.At.Node.Kind
	}
	dependsOnSDK := func(specifier string) bool {
		_, isLoaded := t.RuntimeByFile[t.Resolver.Resolve(file.Path, specifier)]
		return isLoaded
	}
	return adapter.HasNode(root, func(node *source.Node) bool {
		return isCall(node) || node.Kind == source.Import && dependsOnSDK(node.Children[0].Text) ||
			node.Kind == source.Ident && (adapter.HasNode(adapter.ResolveConstant(file, node), isCall) ||
				slices.ContainsFunc(file.Dependencies, func(dependency source.Dependency) bool {
					return dependency.Bindings[node.Symbol] != "" && dependsOnSDK(dependency.Specifier)
				}))
	})
}
