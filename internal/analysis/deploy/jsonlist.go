package deploy

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/jsonedit"
	"github.com/example/hbwizard/internal/syntax/source"
)

// findJSONNode returns the node at a path of keys, or nil.
func findJSONNode(text string, keys ...string) (*source.File, *source.Node) {
	file, err := source.Parse(".json", text)
	if err != nil {
		return nil, nil
	}
	node := file.GetJSONValue()
	for _, key := range keys {
		if node != nil {
			node = node.GetField(key)
		}
	}
	return file, node
}

// getJSONOffset returns the offset of the deepest existing node on a path of keys.
func getJSONOffset(text string, keys []string) int {
	if _, node := findJSONNode(text, keys...); node != nil {
		return node.Pos
	}
	if len(keys) == 0 {
		return -1
	}
	return getJSONOffset(text, keys[:len(keys)-1])
}

// appendJSONItems appends items, which are JSON, to the array at a path of keys. It creates a missing array, and returns "" on an error.
func appendJSONItems(text string, keys, items []string) string {
	for _, item := range items {
		file, list := findJSONNode(text, keys...)
		switch {
		case list == nil:
			document, err := jsonedit.Parse(text)
			if err != nil {
				return ""
			}
			text, _ = document.Set("["+strings.Join(items, ", ")+"]", keys...)
			return text
		case list.Kind != source.Array:
			return ""
		case len(list.Children) == 0:
			text = source.Apply(text, file.Prepend(list, item))
		default:
			last := list.Children[len(list.Children)-1]
			edit := file.InsertAfter(last.Pos, last.Pos, item)
			if last.Kind == source.Object {
				edit = source.Insert(last.End+1, edit.Text)
			}
			text = source.Apply(text, edit)
		}
	}
	if _, list := findJSONNode(text, keys...); list == nil {
		return ""
	}
	return text
}

// removeJSONItems removes the items that matches accepts from every array. It deletes the whole
// member if isCreated reports, from the remaining items, that appendJSONItems created it.
func removeJSONItems(text string, matches func(item *source.Node) bool, isCreated func(keys []string, remaining []*source.Node) bool) string {
	return repeatEdit(text, func(text string) string {
		file, root := findJSONNode(text)
		document, err := jsonedit.Parse(text)
		if root == nil || err != nil {
			return text
		}
		keys, list, index := findJSONItem(root, nil, matches)
		switch {
		case list == nil:
			return text
		case isCreated(keys, slices.Delete(slices.Clone(list.Children), index, index+1)):
			return document.Delete(keys...)
		}
		return source.Apply(text, file.RemoveListItem(list, list.Children[index]))
	})
}

func findJSONItem(node *source.Node, keys []string, matches func(*source.Node) bool) ([]string, *source.Node, int) {
	for i, child := range slices.Backward(node.Children) {
		if node.Kind == source.Array && matches(child) {
			return keys, node, i
		}
		if child.Kind == source.Property {
			if found, list, index := findJSONItem(child.Children[1], append(slices.Clone(keys), child.Children[0].Text), matches); list != nil {
				return found, list, index
			}
		}
	}
	return nil, nil, 0
}

// getJSONValue returns the value at a path of keys in decoded JSON, or nil.
func getJSONValue(value any, keys ...string) any {
	for _, key := range keys {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

// readJSON decodes a file, or returns nil.
func (b *Build) readJSON(file string) any {
	return b.repo.Memoize("JSON", file, func() map[string]any {
		var object map[string]any
		_ = b.repo.DecodeJSON(file, &object) // the tool that owns the file reports the error
		return object
	})
}
