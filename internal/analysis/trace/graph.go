package trace

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/csp"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/internal/repo/resolve"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

// graph is the import graph of an app and its workspace dependencies. It is built
// without parsing, so that only the files that depend on the SDK are parsed.
type graph struct {
	files          []string
	importers      map[string][]string
	sdkImporters   []string // files that import the SDK
	scriptTagPages []string // pages that load it from a CDN and initialize it
	policyFiles    []string // files that may set a Content Security Policy
	consentFiles   []string // files for which MayMentionConsent is true
}

type scanResult struct {
	specifiers   []string
	hasPolicy    bool
	hasScriptTag bool
	hasConsent   bool
}

func buildGraph(resolver *resolve.Resolver, sdk *manifests.SDK, roots []string) *graph {
	g := &graph{importers: map[string][]string{}}
	seen := map[string]bool{}
	markVisited := func(file string) bool {
		isNew := source.IsCode(file) && !seen[file]
		seen[file] = true
		return isNew
	}
	frontier := slices.DeleteFunc(slices.Clone(roots), func(file string) bool { return !markVisited(file) })
	for len(frontier) > 0 {
		results, imports := make([]scanResult, len(frontier)), make([][]string, len(frontier))
		parallel.ForEach(len(frontier), func(i int) {
			results[i] = scanImports(resolver.Repo.Tree, sdk, frontier[i])
			imports[i] = resolveAll(resolver, frontier[i], results[i].specifiers)
		})
		var next []string
		for i, file := range frontier {
			if slices.ContainsFunc(results[i].specifiers, func(specifier string) bool { return isSDKSpecifier(sdk, specifier) }) {
				g.sdkImporters = append(g.sdkImporters, file)
			}
			if results[i].hasScriptTag {
				g.scriptTagPages = append(g.scriptTagPages, file)
			}
			if results[i].hasPolicy {
				g.policyFiles = append(g.policyFiles, file)
			}
			if results[i].hasConsent {
				g.consentFiles = append(g.consentFiles, file)
			}
			for _, target := range imports[i] {
				g.importers[target] = append(g.importers[target], file)
				if markVisited(target) {
					next = append(next, target)
				}
			}
		}
		g.files, frontier = append(g.files, frontier...), next
	}
	return g
}

func scanImports(files *vfs.Tree, sdk *manifests.SDK, file string) scanResult {
	return files.Memoize(sdk.Name(), file, func() (result scanResult) {
		_ = files.Scan(file, func(text string) { // an unreadable file imports nothing
			hasScriptTag := source.IsMarkup(file) && initializesFromScriptTag(sdk, text)
			result = scanResult{source.ScanSpecifiers(file, text), csp.MaySetPolicy(text), hasScriptTag, MayMentionConsent(text)}
		})
		return result
	})
}

// initializesFromScriptTag reports whether a page has a hand-written init call, and loads the SDK from a CDN or from its own copy.
func initializesFromScriptTag(sdk *manifests.SDK, text string) bool {
	return strings.Contains(text, ".init(") && slices.ContainsFunc(source.ScanTags(text), func(tag source.Tag) bool {
		url := tag.GetAttributeValue("src")
		isCopy := strings.Contains(url, "humanbehavior") && !strings.Contains(url, framework.ScriptLoader) && strings.Contains(text, "HumanBehaviorTracker.init(")
		return isCopy || strings.Contains(url, "//") && strings.Contains(url, "/"+sdk.Name())
	})
}

func resolveAll(resolver *resolve.Resolver, file string, specifiers []string) []string {
	var targets []string
	for _, specifier := range specifiers {
		if strings.Contains(specifier, "*") {
			targets = append(targets, resolver.ExpandGlob(file, specifier)...)
		} else if path.Base(specifier) == framework.ScriptLoader { // it is an entry, so its pages need no evaluation
			continue
		} else if target := resolver.Resolve(file, specifier); target != "" && path.Ext(target) != ".json" {
			targets = append(targets, target)
		}
	}
	return targets
}

// findTransitiveImporters returns files and every file that imports one of them, directly or indirectly.
func (g *graph) findTransitiveImporters(files []string) map[string]bool {
	found := map[string]bool{}
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		if file := queue[0]; !found[file] {
			found[file] = true
			queue = append(queue, g.importers[file]...)
		}
	}
	return found
}
