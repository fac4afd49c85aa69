package csp

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/textsearch"
)

// maxFragmentCount bounds the expansion of nginx variables, which can double with each statement.
const maxFragmentCount = 1024

// compileServerVariable matches a variable of nginx, envsubst, Caddy or Apache, and a tag of a template language.
var compileServerVariable = textsearch.CompileLazily(`\$\{[^}]*\}|\$\w+|\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|%\{[^}]*\}\w?|\{[$a-z][^}]*\}`)

// findInServerConfig reads the config of nginx, Caddy or Apache, or a template of one.
func (f Finder) findInServerConfig(file, text string, syntax dialect) (policies []Policy) {
	statements, variables := parseServerConfig(text, syntax), map[string][]fragment{}
	if syntax == nginx && strings.Contains(text, "$") {
		for _, other := range f.listNearbyConfigs() { // a map applies wherever it is declared, and include shares variables
			for _, s := range parseServerConfig(f.Resolver.Repo.ReadText(other), nginx) {
				if other != file || s.getKeyword() == "map" {
					assignVariable(other, s, variables)
				}
			}
		}
	}
	for _, s := range statements {
		assignVariable(file, s, variables)
		value, matcher, ok := findHeaderValue(s, syntax)
		if !ok {
			continue
		}
		patterns, isForApp := f.listPathPatterns(s)
		if matcher != "" {
			patterns = append(patterns, matcher)
		}
		for _, policy := range parsePolicies(file, value.offset, expandVariables(file, value, variables)) {
			if isForApp && !slices.ContainsFunc(patterns, func(pattern string) bool { return !mayMatchPages(pattern, policy) }) {
				policies = append(policies, policy)
			}
		}
	}
	return policies
}

// assignVariable evaluates nginx's set, and the first entry of a map that has a directive.
func assignVariable(file string, s *statement, variables map[string][]fragment) {
	if s.getKeyword() == "set" && len(s.words) == 3 {
		variables[s.getWord(1)] = expandVariables(file, s.words[2], variables)
	}
	if i := slices.IndexFunc(s.children, func(entry *statement) bool { return strings.Contains(entry.getWord(1), "-src") }); i >= 0 && s.getKeyword() == "map" {
		variables[s.getWord(2)] = expandVariables(file, s.children[i].words[1], variables)
	}
}

// findHeaderValue returns the policy that a statement sets, and Caddy's request matcher.
func findHeaderValue(s *statement, syntax dialect) (value word, matcher string, ok bool) {
	for i, name := range s.words {
		setter := strings.ToLower((&statement{words: s.words[:i]}).joinWords(0))
		if syntax == nginx && strings.Contains(setter, "more_set_headers") && strings.HasPrefix(strings.ToLower(name.text), strings.ToLower(headerName)+":") {
			return word{name.text[len(headerName)+1:], name.offset + len(headerName) + 1}, "", true
		}
		if !strings.EqualFold(strings.Trim(name.text, "+?>:"), headerName) || i+1 == len(s.words) {
			continue
		}
		switch {
		case syntax == nginx:
			ok = strings.HasSuffix(setter, "add_header")
		case syntax == apache:
			ok = strings.HasPrefix(setter, "header") && textsearch.ContainsAny(setter, " set", " add", " append", " merge")
		case i == 0:
			ok, matcher = s.parent.getKeyword() == "header", s.parent.getWord(1)
		default:
			ok, matcher = s.getKeyword() == "header" || s.getKeyword() == "header_down", strings.Join(strings.Fields(setter)[1:], " ")
		}
		return s.words[i+1], matcher, ok
	}
	return word{}, "", false
}

func expandVariables(file string, value word, variables map[string][]fragment) (fragments []fragment) {
	unescape := strings.NewReplacer("\\\r\n", " ", "\\\n", " ", `\`, "").Replace
	position := 0
	for _, match := range compileServerVariable().FindAllStringIndex(value.text, -1) {
		expansion, isKnown := variables[strings.NewReplacer("{", "", "}", "").Replace(value.text[match[0]:match[1]])]
		if !isKnown || len(fragments)+len(expansion) > maxFragmentCount {
			expansion = []fragment{{text: unknownPlaceholder}}
		}
		fragments = append(append(fragments, fragment{unescape(value.text[position:match[0]]), file, value.offset + position}), expansion...)
		position = match[1]
	}
	return append(fragments, fragment{unescape(value.text[position:]), file, value.offset + position})
}

// listPathPatterns returns the path patterns of the blocks around a statement, and whether its virtual host may serve the app.
func (f Finder) listPathPatterns(s *statement) (patterns []string, isForApp bool) {
	for block := s.parent; block.parent != nil; block = block.parent {
		keyword := block.getKeyword()
		if slices.Contains([]string{"location", "locationmatch", "files", "filesmatch", "handle", "handle_path", "route"}, keyword) {
			if !slices.ContainsFunc(block.children, func(child *statement) bool { return strings.Contains(child.joinWords(1), "index.html") }) {
				patterns = append(patterns, block.joinWords(1))
			}
			continue
		}
		var hosts, roots string
		if block.parent.parent == nil && strings.Contains(keyword, ".") { // the address of a Caddy site
			hosts = " " + block.joinWords(0)
		}
		for _, child := range block.children {
			switch child.getKeyword() {
			case "server_name", "servername":
				hosts += " " + child.joinWords(1)
			case "root", "documentroot":
				roots += " " + child.joinWords(1)
			}
		}
		var subdomains []string
		for host := range strings.FieldsSeq(strings.NewReplacer("https://", "", "http://", "").Replace(hosts)) {
			subdomain, _, _ := strings.Cut(host, ".")
			subdomains = append(subdomains, subdomain)
		}
		if slices.Equal(subdomains, []string{"api"}) || f.Resolver.Repo.NamesOnlyOtherProject(f.Resolver.Dir, strings.Join(subdomains, " ")+roots) {
			return nil, false
		}
	}
	return patterns, true
}

// mayMatchPages reports whether a location or a matcher may be for the app's pages. Any path can be a route of a single-page app.
func mayMatchPages(pattern string, policy Policy) bool {
	if strings.Trim(pattern, `/*^~=>" `) == "" || strings.Contains(pattern, "htm") || strings.Contains(pattern, "php") {
		return true
	}
	defaults, _ := policy.findDirective(defaultSrc)
	_, allowsScripts := policy.findDirective("script-src")
	isSubresource := textsearch.ContainsAny(strings.ReplaceAll(pattern, ".*", ""), ".") || slices.ContainsFunc([]string{
		"api", "graphql", "trpc", "ws", "socket", "health", "healthz", "metrics", "assets", "static", "media", "images", "img", "fonts", "js", "css",
		"files", "uploads", "downloads", "attachments", "docs", "swagger",
	}, func(name string) bool { return project.ContainsWord(strings.ToLower(pattern), name) })
	return !isSubresource && (allowsScripts || !slices.ContainsFunc(defaults.listSources(), isNone))
}
