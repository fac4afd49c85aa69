package csp

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/syntax/source"
)

// evaluateScript returns the objects that a script, a JSON file or markup creates, and the calls that it makes.
func (f Finder) evaluateScript(file string) (objects []*eval.Object, calls []eval.Call) {
	onCall := func(call eval.Call) { calls = append(calls, call) }
	evaluator := &eval.Evaluator{
		Tree: f.Resolver.Repo.Tree, Dir: f.Resolver.Dir, Resolve: f.Resolver.Resolve,
		OnObject: func(object *eval.Object) { objects = append(objects, object) }, OnMethod: onCall, OnCall: onCall,
	}
	evaluator.EvalAllFunctions(file, eval.Server, false)
	return slices.DeleteFunc(objects, func(object *eval.Object) bool { return object.At.File.Path != file }),
		slices.DeleteFunc(calls, func(call eval.Call) bool { return call.At.File.Path != file })
}

// findInScript finds policies by the shapes of the objects and calls that set them.
func (f Finder) findInScript(file string) (policies []Policy) {
	objects, calls := f.evaluateScript(file)
	seen := map[*source.Node]bool{}
	for _, object := range objects {
		for _, excluded := range listExcludedValues(object) {
			eval.Visit(excluded, func(value eval.Value) {
				if inner, ok := value.(*eval.Object); ok {
					seen[inner.At.Node] = true
				}
			})
		}
	}
	for _, object := range objects {
		if seen[object.At.Node] {
			continue
		}
		seen[object.At.Node] = true
		if value, ok := getHeaderValue(object); ok {
			policies = append(policies, f.parseHeaderValue(object.At, value)...)
		}
		policies = slices.Concat(policies, f.findDirectives(object), f.findNuxtSecurityPolicy(object))
	}
	for _, call := range calls {
		if seen[call.At.Node] {
			continue
		}
		found := f.findHelmetPolicy(call)
		if len(call.Args) == 2 && isHeaderName(call.Args[0]) {
			found = f.parseHeaderValue(call.At, call.Args[1])
		}
		seen[call.At.Node], policies = len(found) > 0, append(policies, found...)
	}
	return policies
}

// listExcludedValues returns the parts of an object that are report-only, or apply to one route.
func listExcludedValues(object *eval.Object) []eval.Value {
	pattern, isRule := eval.GetString(eval.Get(object, "source"))
	if isRule && !matchesAllPages(pattern) || isReportOnly(object) {
		return []eval.Value{object}
	}
	var values []eval.Value
	for _, key := range object.Keys {
		if strings.HasPrefix(key, "/") && !matchesAllPages(key) {
			values = append(values, object.Props[key])
		}
	}
	return values
}

func isReportOnly(options eval.Value) bool {
	return eval.Get(options, "reportOnly") == eval.Bool(true) || eval.Get(options, "contentSecurityPolicyReportOnly") == eval.Bool(true)
}

func isHeaderName(value eval.Value) bool {
	name, _ := eval.GetString(value)
	return strings.EqualFold(name, headerName)
}

// getHeaderValue recognizes a map of headers, a key and value pair, and a meta element.
func getHeaderValue(object *eval.Object) (eval.Value, bool) {
	for _, key := range object.Keys {
		switch {
		case strings.EqualFold(key, headerName):
			return object.Props[key], true
		case key == "key" && isHeaderName(object.Props[key]):
			return object.Props["value"], true
		case strings.EqualFold(strings.ReplaceAll(key, "-", ""), "httpEquiv") && isHeaderName(object.Props[key]):
			return object.Props["content"], true
		}
	}
	return nil, false
}

// findDirectives recognizes the options of helmet, SvelteKit, nuxt-security, Astro and similar libraries.
func (f Finder) findDirectives(options *eval.Object) []Policy {
	if list, ok := eval.Get(options, "csp", "directives").(*eval.List); ok && list.At.File != nil {
		return []Policy{f.parseDirectivesList(list)}
	}
	for _, keys := range [][]string{{"directives"}, {"directives", "fetch"}, {"contentSecurityPolicy"}} {
		object, ok := eval.Get(options, keys...).(*eval.Object)
		if ok && object.At.File != nil && slices.ContainsFunc(object.Keys, func(key string) bool { return strings.HasSuffix(toDirectiveName(key), "-src") }) {
			return []Policy{f.parseDirectivesObject(object)}
		}
	}
	return nil
}

func toDirectiveName(key string) string { return strings.Replace(key, "Src", "-src", 1) }

func (f Finder) parseHeaderValue(location source.Location, value eval.Value) (policies []Policy) {
	for _, alternative := range eval.ListAlternatives(value) {
		policies = append(policies, parsePolicies(location.File.Path, location.Node.Pos, f.flattenToFragments(alternative))...)
	}
	return policies
}

func (f Finder) parseDirectivesObject(object *eval.Object) Policy {
	file, node := object.At.File, object.At.Node
	var fragments []fragment
	for _, key := range object.Keys {
		if sources := eval.Force(object.Props[key]); sources != eval.Bool(false) && sources != (eval.Undefined{}) {
			fragments = append(fragments, fragment{toDirectiveName(key) + " ", file.Path, node.Pos})
			fragments = append(append(fragments, f.flattenToFragments(sources)...), fragment{text: ";"})
		}
	}
	policy := parsePolicies(file.Path, node.Pos, fragments)[0]
	policy.object = node
	policy.listEdits = func(effective directive, origin string) []candidate {
		if effective.hasName(connectSrc) && effective.name.fragment.file != "" {
			return nil
		}
		sources := appendOrigin(effective, origin)
		key, value := quoteString(file, connectSrc), formatArray(file, sources)
		if slices.ContainsFunc(object.Keys, func(key string) bool { return strings.HasSuffix(key, "Src") }) {
			key = "connectSrc"
		}
		if _, isText := object.Props[defaultSrc].(*eval.Text); isText {
			value = quoteString(file, strings.Join(sources, " "))
		}
		return []candidate{{file.Path, file.Prepend(node, key+": "+value)}}
	}
	return policy
}

// parseDirectivesList parses Astro's form, in which each item is one directive.
func (f Finder) parseDirectivesList(list *eval.List) Policy {
	file := list.At.File
	var fragments []fragment
	for _, item := range list.Items {
		fragments = append(append(fragments, f.flattenToFragments(item)...), fragment{text: ";"})
	}
	policy := parsePolicies(file.Path, list.At.Node.Pos, fragments)[0]
	policy.listEdits = func(effective directive, origin string) []candidate {
		if effective.hasName(connectSrc) {
			return nil
		}
		return []candidate{{file.Path, file.Prepend(list.At.Node, quoteString(file, connectSrc+" "+strings.Join(appendOrigin(effective, origin), " ")))}}
	}
	return policy
}

// flattenToFragments converts a value to text. It includes the sources of every alternative.
func (f Finder) flattenToFragments(value eval.Value) (fragments []fragment) {
	if text, ok := eval.Force(value).(*eval.Text); ok {
		for _, piece := range text.Pieces {
			switch {
			case piece.IsInterpolated:
				fragments = append(fragments, f.flattenToFragments(piece.Value)...)
			case piece.At.File != nil:
				fragments = append(fragments, fragment{piece.Text, piece.At.File.Path, piece.At.Node.Pos})
			default:
				fragments = append(fragments, fragment{text: piece.Text})
			}
		}
		return fragments
	}
	eval.Visit(value, func(part eval.Value) {
		if len(fragments) > 0 {
			fragments = append(fragments, fragment{text: " "})
		}
		switch part.(type) {
		case *eval.List, eval.Undefined, eval.Bool:
		case *eval.Text:
			fragments = append(fragments, f.flattenToFragments(part)...)
		default:
			if text, known := f.ResolveValue(part); known && text != "" {
				fragments = append(fragments, fragment{text: text})
			} else {
				fragments = append(fragments, fragment{text: unknownPlaceholder})
			}
		}
	})
	return fragments
}
