package adapter

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/internal/syntax/source"
)

// Search finds the uses of a library in some of an app's files.
type Search struct {
	*trace.Trace
	Files []string
}

// Use is a call, a construction or a JSX element whose callee is imported from a package.
type Use struct {
	source.Location
	Specifier string
	Name      string // of the export; a member of the default export has the prefix "default."
}

// IsGenerated reports whether file is the generated module or one of its siblings.
func IsGenerated(file string) bool {
	return strings.HasPrefix(path.Base(file), "humanbehavior.") || strings.HasPrefix(path.Base(file), "humanbehavior-init")
}

// MatchesPackage reports whether specifier is one of packages or a subpath of one. A package that ends in a slash is a scope.
func MatchesPackage(specifier string, packages ...string) bool {
	return slices.ContainsFunc(packages, func(name string) bool { return strings.HasPrefix(specifier+"/", strings.TrimSuffix(name, "/")+"/") })
}

// FindDependency returns the first of the app's dependencies and devDependencies, in sorted order, that matches, or "".
func (s Search) FindDependency(matches func(name string) bool) string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(s.App.Package.Dependencies)), maps.Keys(s.App.Package.DevDependencies))
	slices.Sort(names)
	if index := slices.IndexFunc(names, matches); index >= 0 {
		return names[index]
	}
	return ""
}

// ParseFiles returns the scripts of the files that contain one of texts. It omits files that do not parse.
func (s Search) ParseFiles(texts ...string) []*source.File {
	files := s.Repo.FilterFiles(source.FilterCode(s.Files), texts...)
	scripts := make([][]*source.File, len(files))
	parallel.ForEach(len(files), func(i int) {
		if file, err := s.Repo.ParseFile(files[i]); err == nil {
			scripts[i] = append([]*source.File{file}, file.Scripts...)
		}
	})
	return slices.Concat(scripts...)
}

// FindUses returns the uses of the named exports of packages, in the files that may reach the browser.
func (s Search) FindUses(packages []string, names ...string) []Use {
	var uses []Use
	for _, file := range s.ParseFiles(packages...) {
		for _, dependency := range file.Dependencies {
			if !MatchesPackage(dependency.Specifier, packages...) || !s.MayReachBrowser(file.Path) {
				continue
			}
			source.Walk(file.Body, func(node *source.Node) {
				if name := getCalledExport(node, dependency); slices.Contains(names, name) {
					uses = append(uses, Use{source.Location{File: file, Node: node}, dependency.Specifier, name})
				}
			})
		}
	}
	return uses
}

// FindProviders returns the uses that are JSX elements with children.
func (s Search) FindProviders(packages []string, names ...string) []Use {
	return slices.DeleteFunc(s.FindUses(packages, names...), func(use Use) bool {
		return use.Node.Kind != source.Element || len(use.Node.Children) == 2 || source.IsMarkup(use.File.Path)
	})
}

func getCalledExport(node *source.Node, dependency source.Dependency) string {
	if node.Kind != source.Call && node.Kind != source.New && node.Kind != source.Element {
		return ""
	}
	callee := node.Children[0]
	if callee.Kind == source.Member && dependency.Bindings[callee.Children[0].Symbol] != "" {
		return strings.TrimPrefix(dependency.Bindings[callee.Children[0].Symbol]+"."+callee.Children[1].Text, "*.")
	}
	return dependency.Bindings[callee.Symbol]
}

// HasNode reports whether root or a node below it matches.
func HasNode(root *source.Node, matches func(*source.Node) bool) (found bool) {
	source.Walk([]*source.Node{root}, func(node *source.Node) { found = found || matches(node) })
	return found
}

// ListLocations returns the location of each use.
func ListLocations(uses []Use) []source.Location {
	locations := make([]source.Location, len(uses))
	for i, use := range uses {
		locations[i] = use.Location
	}
	return locations
}

// FindProperties returns the value of each property that has the name and the kind, in an object literal of any file.
func (s Search) FindProperties(name string, kind source.Kind) []source.Location {
	var values []source.Location
	for _, file := range s.ParseFiles(name) {
		source.Walk(file.Body, func(node *source.Node) {
			if node.Kind != source.Object {
				return
			}
			if value := ResolveConstant(file, node.GetField(name)); value != nil && value.Kind == kind {
				values = append(values, source.Location{File: file, Node: value})
			}
		})
	}
	return values
}

// ResolveConstant returns the initializer of the variable that node names, if it is never reassigned, or else node.
func ResolveConstant(file *source.File, node *source.Node) *source.Node {
	resolved := node
	if node != nil && node.Kind == source.Ident && !node.Symbol.Reassigned {
		source.Walk(file.Body, func(declaration *source.Node) {
			if declaration.Kind == source.Declare && declaration.Children[0].Symbol == node.Symbol && declaration.Children[1] != nil {
				resolved = declaration.Children[1]
			}
		})
	}
	return resolved
}

// ResolveString returns the value of a string or boolean literal, or of a local or imported constant.
func (s Search) ResolveString(file *source.File, node *source.Node) (string, bool) {
	if node = ResolveConstant(file, node); node.Kind == source.String || node.Kind == source.Bool {
		return node.Text, true
	}
	for _, dependency := range file.Dependencies {
		if name := dependency.Bindings[node.Symbol]; name != "" {
			if exporter, err := s.Repo.ParseFile(s.Resolver.Resolve(file.Path, dependency.Specifier)); err == nil && exporter.Exports[name] != nil {
				value := ResolveConstant(exporter, &source.Node{Kind: source.Ident, Symbol: exporter.Exports[name]})
				return value.Text, value.Kind == source.String
			}
		}
	}
	return "", false
}

// IndexOutsideComments returns the offset of the first match that is not in a comment, or -1.
// It does not parse, so that it works on any template language; find returns an offset in its argument, or -1.
func IndexOutsideComments(text string, find func(text string) int) int {
	for start := 0; start < len(text); {
		index := find(text[start:])
		if index < 0 {
			break
		}
		before := text[:start+index]
		line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
		isOpen := func(opening, closing string) bool {
			return strings.LastIndex("\n"+before, opening) > strings.LastIndex("\n"+before, closing)
		}
		// "/*" needs a space before it, because it also occurs in globs.
		if !strings.HasPrefix(line, "//") && !strings.HasPrefix(line, "* ") && !isOpen("<!--", "-->") && !isOpen("{/*", "*/") && !isOpen(" /*", "*/") && !isOpen("\n/*", "*/") {
			return len(before)
		}
		start += index + 1
	}
	return -1
}
