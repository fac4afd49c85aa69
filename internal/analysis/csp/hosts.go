package csp

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/syntax/yamlnode"
	"github.com/example/hbwizard/internal/textsearch"
)

var (
	compileComment = textsearch.CompileLazily(`(?m)(^|[ \t])#.*$`)
	// compileHostLine matches a line that selects paths in _headers or netlify.toml, or one that sets the header there or in web.config.
	compileHostLine = textsearch.CompileLazily(`(?im)^(?:((?:/|https?://)\S*)|[ \t]*for[ \t]*=[ \t]*["']([^"'\n]*)|[ \t]*(?:<add name=)?["']?` + headerName +
		`["']?(?:\s+value)?[ \t:=]+(?:"""((?s:.*?))"""|'''((?s:.*?))'''|"([^"]*)"|(.*)))`)
	compileTauriPolicy   = textsearch.CompileLazily(`(?m)^\s*["']?csp["']?\s*[=:]\s*"([^"]*)"`)
	compileTauriFrontend = textsearch.CompileLazily(`(?:frontendDist|frontend-dist|distDir|dist-dir)["']?\s*[=:]\s*["']([^"']*)`)
)

// blankComments replaces # comments and a BOM with spaces, so that offsets are unchanged.
func blankComments(text string) string {
	return compileComment().ReplaceAllStringFunc(strings.Replace(text, source.BOM, "  \n", 1), func(match string) string { return strings.Repeat(" ", len(match)) })
}

func findInHostConfig(file, text string) (policies []Policy) {
	text, appliesToPages := blankComments(text), true
	for _, match := range compileHostLine().FindAllStringSubmatchIndex(text, -1) {
		group := slices.IndexFunc(match[2:], func(offset int) bool { return offset >= 0 }) + 2
		start, value := match[group], text[match[group]:match[group+1]]
		if group <= 4 {
			appliesToPages = matchesAllPages(value)
		} else if appliesToPages { // a backslash continues a line in TOML
			policies = append(policies, parsePolicies(file, start, []fragment{{strings.ReplaceAll(value, `\`, " "), file, start}})...)
		}
	}
	return policies
}

// findInYAML reads the custom headers of Amplify and Render, and a Traefik middleware.
func (f Finder) findInYAML(file, text string) (policies []Policy) {
	var visit func(node *yaml.Node)
	visit = func(node *yaml.Node) {
		root := cmp.Or(yamlnode.GetString(node, "appRoot"), yamlnode.GetString(node, "rootDir"))
		if root != "" && !fspath.Contains(path.Join(path.Dir(file), root), f.Resolver.Dir) ||
			!matchesAllPages(cmp.Or(yamlnode.GetString(node, "pattern"), yamlnode.GetString(node, "path"))) {
			return
		}
		for key, value := range yamlnode.ListEntries(node) {
			isNamedValue := key.Value == "value" && strings.EqualFold(cmp.Or(yamlnode.GetString(node, "key"), yamlnode.GetString(node, "name")), headerName)
			if isNamedValue || strings.EqualFold(key.Value, headerName) || key.Value == "contentSecurityPolicy" {
				offset := yamlnode.GetOffset(text, value)
				policies = append(policies, parsePolicies(file, offset, []fragment{{value.Value, file, offset}})...)
			}
		}
		for _, child := range node.Content {
			visit(child)
		}
	}
	if root := yamlnode.Parse(text); root != nil {
		visit(root)
	}
	return policies
}

func isTauriConfig(name string) bool {
	return strings.HasPrefix(name, "tauri.") && strings.Contains(name, ".conf.json") || strings.HasPrefix(name, "Tauri.") && path.Ext(name) == ".toml"
}

// findInTauriConfig reads the policy of a Tauri app whose frontend is this app.
func (f Finder) findInTauriConfig(file, text string) (policies []Policy) {
	frontend := path.Dir(file)
	if match := compileTauriFrontend().FindStringSubmatch(text); match != nil && !strings.Contains(match[1], "://") {
		frontend = path.Join(frontend, match[1])
	}
	if appDir := f.Resolver.Dir; !fspath.Contains(appDir, frontend) && (!strings.Contains(frontend, "/dist/") || !project.ContainsWord(path.Base(frontend), path.Base(appDir))) {
		return nil
	}
	if path.Ext(file) != ".json" {
		for _, match := range compileTauriPolicy().FindAllStringSubmatchIndex(text, -1) {
			policies = append(policies, parsePolicies(file, match[2], []fragment{{text[match[2]:match[3]], file, match[2]}})...)
		}
		return policies
	}
	objects, _ := f.evaluateScript(file)
	for _, object := range objects {
		switch value := eval.Get(object, "security", "csp").(type) {
		case *eval.Text:
			return f.parseHeaderValue(object.At, value)
		case *eval.Object:
			return []Policy{f.parseDirectivesObject(value)}
		}
	}
	return nil
}
