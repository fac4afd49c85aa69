package audit

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/internal/verify/ingest"
)

// A stable name is written by a developer. A generated one differs between builds or list items, and may need escaping.
var compileStableNamePattern = textsearch.CompileLazily(`^[a-zA-Z][a-z]*(?:(?:[-_]{1,2}[a-z]|[A-Z][a-z])[a-z]*)*$`)

var generatedNamePrefixes = []string{"astro-", "css-", "emotion-", "headlessui-", "jsx-", "ng-", "radix-", "rr-", "sc-", "svelte-"}

// stateClasses change with the state of an element, so a selector that has one would not always match.
var stateClasses = []string{"active", "current", "disabled", "focused", "hidden", "loading", "open", "selected", "show", "visible"}

// buildSelector returns a CSS selector for element that is stable between builds and matches every item of a list.
// It omits each name for which isPrivate returns true.
func buildSelector(element *ingest.Element, isPrivate func(string) bool) string {
	const maxDepth = 4
	for ancestor := element; ancestor != nil; ancestor = ancestor.Parent {
		if ancestor.IsShadowChild { // a selector cannot enter a shadow root
			element = ancestor.Parent
		}
	}
	isUsable := func(name string) bool {
		isGenerated := textsearch.HasAnyPrefix(name, generatedNamePrefixes...)
		return compileStableNamePattern().MatchString(name) && !isGenerated && !isPrivate(name)
	}
	var parts []string
	for isSpecific := false; element != nil && !isSpecific && len(parts) < maxDepth; element = element.Parent {
		var part string
		part, isSpecific = describeElement(element, isUsable)
		parts = append(parts, part)
	}
	slices.Reverse(parts)
	return strings.Join(parts, " > ")
}

// describeElement returns a compound selector, and whether it needs no ancestor.
func describeElement(element *ingest.Element, isUsable func(string) bool) (selector string, isSpecific bool) {
	if id := element.Attributes["id"]; isUsable(id) {
		return "#" + id, true
	}
	if selector = element.Tag; strings.ContainsFunc(selector, func(r rune) bool { return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789-", r) }) {
		selector = "*"
	}
	for _, name := range []string{"data-testid", "name", "property"} {
		if value := element.Attributes[name]; isUsable(strings.NewReplacer("[", "", "]", "", ":", "", ".", "").Replace(strings.TrimLeft(value, "_"))) {
			return selector + "[" + name + `="` + value + `"]`, true
		}
	}
	const maxClassCount = 2
	classes := slices.DeleteFunc(strings.Fields(element.Attributes["class"]), func(class string) bool {
		return !isUsable(class) || slices.Contains(stateClasses, strings.TrimPrefix(class, "is-"))
	})
	if element.Tag == "html" || element.Tag == "body" || element.Tag == "title" {
		return selector, true
	}
	return strings.Join(append([]string{selector}, classes[:min(len(classes), maxClassCount)]...), "."), false
}
