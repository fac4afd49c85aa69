package guard

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/security"
)

const (
	// inliningKeys and inliningPlugins are the options and plugins whose values a bundler writes into the bundle.
	inliningKeys    = "define env public publicRuntimeConfig extra customFields"
	inliningPlugins = "DefinePlugin EnvironmentPlugin replace injectProcessEnv"
)

// defaultPrefixes has the options that select the public variables by prefix, and the default of each.
var defaultPrefixes = map[string]string{"envPrefix": "VITE_", "publicPrefix": "PUBLIC_", "prefixes": "PUBLIC_", "ngxEnv": "NG_APP"}

func isBuildConfig(name string) bool {
	base := path.Base(name)
	return security.IsExecutedByTooling(name) || isOneOf(base, "angular.json project.json") ||
		textsearch.HasAnyPrefix(base, "webpack", "rollup", "esbuild", "build.", "config-overrides")
}

// findEnvExposures reports the private environment variables that a file makes available to the browser.
func findEnvExposures(name string, nodes []*source.Node, flow dataFlow, report func(offset int, rule, message string)) {
	isConfig := isBuildConfig(name)
	source.Walk(nodes, func(sink *source.Node) {
		reportExposure := func(what string) {
			report(sink.Pos, "exposes_environment", "This exposes "+what+" to the browser. Expose only the SDK's variables, each by name.")
		}
		key := getName(sink)
		if sink.Kind == source.Assign || isCallOrNew(sink) {
			key = getName(sink.Children[0])
		} else if sink.Kind != source.Property {
			return
		}
		value := &source.Node{Kind: source.Array, Children: sink.Children[1:]}
		defaultPrefix, isPrefixOption := defaultPrefixes[key]
		isInlined := isConfig && (isCallOrNew(sink) && isOneOf(key, inliningPlugins) || !isCallOrNew(sink) && isOneOf(key, inliningKeys))
		isSerialized := isOneOf(key, "stringify ENV") // a server can write it into a page
		if isPrefixOption = isPrefixOption && isConfig; !isInlined && !isPrefixOption && !isSerialized {
			return
		}
		flow.walkValue(value, func(node *source.Node) []*source.Node {
			switch {
			case isEnvObject(flow, node):
				reportExposure("every environment variable")
				return nil
			case node.Kind == source.Member && getName(node) != "":
				if isInlined && isEnvObject(flow, node.Children[0]) && !isPublicVariable(getName(node)) {
					reportExposure(getName(node))
				}
				return nil
			case node.Kind == source.String && isPrefixOption && !strings.HasPrefix(node.Text, defaultPrefix) && !strings.Contains(node.Text, "HUMANBEHAVIOR"):
				reportExposure(fmt.Sprintf("every variable with the prefix %q", node.Text))
			case node.Kind == source.String && key == "EnvironmentPlugin" && !isPublicVariable(node.Text):
				reportExposure(node.Text)
			case node.Kind == source.Property && key == "EnvironmentPlugin": // its value is a default
				return node.Children[:1]
			case isCallOrNew(node) && node.Children[0].Kind == source.Member:
				return append([]*source.Node{node.Children[0].Children[0]}, node.Children[1:]...)
			}
			return flow.listOperands(node)
		})
	})
}

// isEnvObject reports whether node evaluates to an object with every variable, private ones included.
func isEnvObject(flow dataFlow, node *source.Node) (found bool) {
	flow.walkValue(node, func(node *source.Node) []*source.Node {
		switch {
		case node.QualifiedName() == "process.env", node.Kind == source.Member && getName(node) == "parsed":
			found = true
		case node.Kind == source.Call && getName(node.Children[0]) == "loadEnv": // Vite's third argument is the prefix
			found = found || len(node.Children) == 4 && node.Children[3].Kind == source.String && node.Children[3].Text == ""
		case node.Kind == source.Ident, node.Kind == source.Spread:
			return flow.listOperands(node)
		case node.Kind == source.Object:
			return slices.DeleteFunc(slices.Clone(node.Children), func(child *source.Node) bool { return child.Kind != source.Spread })
		}
		return nil
	})
	return found
}

func isPublicVariable(name string) bool {
	loaders := slices.Collect(maps.Values(manifests.GetEnv().Loaders))
	for _, described := range framework.ListFrameworks() {
		loaders = append(loaders, described.CustomLoader)
	}
	for _, loader := range loaders {
		if slices.ContainsFunc(loader.Prefixes, func(prefix string) bool { return prefix != "" && strings.HasPrefix(name, prefix) }) {
			return true
		}
	}
	return strings.Contains(name, "HUMANBEHAVIOR") || isOneOf(name, "NODE_ENV npm_package_version npm_package_name")
}
