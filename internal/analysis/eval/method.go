package eval

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

// callMethod models the methods of promises, functions, strings and arrays.
func (e *Evaluator) callMethod(receiver Value, name string, args []Value, at source.Location, f *frame) (Value, bool) {
	first := getProperty(&List{Items: args}, "0")
	if object, ok := receiver.(*Object); ok && object.Props[name] != nil {
		return nil, false
	}
	switch name {
	case "then":
		var result Value
		run := func() { result = e.call(first, []Value{receiver}, at, f) }
		if waitsForNetwork(at.Node) {
			e.runAfterLoad(run)
		} else {
			run()
		}
		return result, true
	case "catch", "finally":
		e.escapeAs(name, first)
		return receiver, true
	case "hook": // of the app that Nuxt passes to a plugin
		if receiver == nil {
			return e.callExternal(&External{Path: name}, args, at, f), true
		}
	case "bind":
		if e.containsRelevantCode(receiver, 0) {
			return receiver, true
		}
	case "call":
		if _, isExternal := receiver.(*External); (isExternal || e.containsRelevantCode(receiver, 0)) && len(args) > 0 && !isNamespace(receiver) {
			return e.call(receiver, args[1:], at, f), true
		}
	case "trim", "toString":
		return receiver, true
	case "replace", "replaceAll":
		// A regular expression here collapses whitespace or removes a slash; a string pattern can replace a placeholder.
		if _, placeholder := first.(*Text); !placeholder && len(args) == 2 && !e.containsRelevantCode(args[1], 0) {
			return trimSlashIfMatched(receiver, at), true
		}
		if pattern, _ := GetString(first); strings.TrimSpace(pattern) == "" {
			return receiver, true
		}
	case "map", "flatMap", "forEach", "filter", "concat", "push", "join", "reduce", "reduceRight", "slice", "reverse", "toReversed", "sort", "toSorted", "flat":
		switch v := receiver.(type) {
		case *List:
			return e.callListMethod(v, name, args, at, f), true
		case imported, *deferred, *Union:
			run := func() Value {
				if options := ListAlternatives(v); slices.ContainsFunc(options, func(alternative Value) bool { _, ok := alternative.(*List); return ok }) {
					return e.callListMethod(&List{Items: listItems(newUnion(options...))}, name, args, at, f)
				}
				return e.call(e.readMember(Force(v), name, at), args, at, f)
			}
			if e.containsRelevantCode(v, 2) || e.containsRelevantCode(first, 0) {
				return run(), true
			}
			return e.deferValue(run), true
		}
	default:
		if list, ok := receiver.(*List); ok && e.containsRelevantCode(list, 3) {
			e.runWithUncertainty("it is in an array that is read with "+name+"()", func() { e.escape(list) })
		}
	}
	return nil, false
}

func isNamespace(value Value) bool {
	external, ok := value.(*External)
	return ok && external.Path == ""
}

// waitsForNetwork reports whether a chain of method calls starts with import() or fetch().
func waitsForNetwork(node *source.Node) bool {
	for ; node.Kind == source.Call || node.Kind == source.Member; node = node.Children[0] {
		if node.Children[0].QualifiedName() == "fetch" {
			return true
		}
	}
	return node.Kind == source.Import
}

// trimSlashIfMatched removes the trailing slash of value, if that is the pattern of the replace call at the location.
func trimSlashIfMatched(value Value, at source.Location) Value {
	if len(at.Node.Children) < 2 || !strings.HasPrefix(at.File.Text[min(at.Node.Children[1].Pos, len(at.File.Text)):], `/\/`) {
		return value
	}
	var trim func(Value) Value
	trim = func(value Value) Value {
		switch v := Force(value).(type) {
		case *Union:
			return mapUnion(v, trim)
		case *External:
			trimmed := *v
			trimmed.IsSlashTrimmed = true
			return &trimmed
		case *Text:
			if text, ok := v.GetString(); ok && strings.HasSuffix(text, "/") {
				return &Text{[]Piece{{Text: strings.TrimRight(text, "/"), At: v.Pieces[0].At}}}
			}
		}
		return value
	}
	return trim(value)
}

func (e *Evaluator) callListMethod(list *List, name string, args []Value, at source.Location, f *frame) Value {
	result := &List{}
	switch first := getProperty(&List{Items: args}, "0"); name {
	case "push":
		if len(list.Items) < maxItems {
			list.Items = append(list.Items, args...)
		}
		return nil
	case "join":
		var parts []Value
		for _, item := range list.Items {
			parts = append(parts, first, item)
		}
		return concat(parts[min(1, len(parts)):]...)
	case "filter":
		result.Items = slices.DeleteFunc(slices.Clone(list.Items), func(item Value) bool { return item == Bool(false) || item == Undefined{} })
	case "slice", "reverse", "toReversed", "sort", "toSorted": // order and range are not modelled
		return list
	case "flat":
		result.Items = flatten(list.Items)
	case "reduce", "reduceRight":
		accumulator := getProperty(&List{Items: args}, "1")
		if len(args) < 2 {
			accumulator = newUnion(list.Items...)
		}
		for _, item := range list.Items {
			accumulator = e.call(first, []Value{accumulator, item, nil}, at, f)
		}
		return accumulator
	case "concat":
		result.Items = flatten(append([]Value{list}, args...))
	default:
		items := list.Items
		if len(items) == 0 && e.containsRelevantCode(first, 0) { // items can be pushed later
			items = []Value{nil}
		}
		for _, item := range items {
			result.Items = append(result.Items, e.call(first, []Value{item, nil}, at, f))
		}
		if name == "flatMap" {
			result.Items = flatten(result.Items)
		}
	}
	return result
}

func flatten(values []Value) []Value {
	var items []Value
	for _, value := range values {
		if list, ok := Force(value).(*List); ok && len(items) < maxItems {
			items = append(items, list.Items...)
		} else {
			items = append(items, value)
		}
	}
	return items
}
