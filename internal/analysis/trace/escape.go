package trace

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

// FindIndirectInit returns a place where code uses an export that initializes the SDK other than by calling
// or rendering it, as in an array of providers. The evaluator may have missed an init call through that value.
func (t *Trace) FindIndirectInit() (source.Location, bool) {
	for _, sdkImport := range t.Imports {
		callees := map[*source.Node]bool{}
		var indirect *source.Node
		source.Walk(sdkImport.File.Body, func(node *source.Node) {
			switch node.Kind {
			case source.Call, source.New, source.Element:
				callees[node.Children[0]] = true
			case source.Member:
				callees[node.Children[0]] = callees[node] && node.Children[1].Kind == source.String
			case source.Ident:
				if indirect == nil && !callees[node] && t.IsInitExport(sdkImport.Bindings[node.Symbol]) {
					indirect = node
				}
			default:
			}
		})
		if indirect != nil {
			return source.Location{File: sdkImport.File, Node: indirect}, true
		}
	}
	return source.Location{}, false
}

// IsInitExport reports whether the SDK's export called name can initialize it. "*" is the namespace.
func (t *Trace) IsInitExport(name string) bool {
	return name == "*" || slices.ContainsFunc(t.App.GetSDK().InitSignatures, func(signature manifests.InitSignature) bool {
		return strings.HasPrefix(signature.Call+".", name+".")
	})
}
