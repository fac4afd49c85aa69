// Package yamlnode reads YAML documents as nodes, and edits them as byte ranges. Encoding a document again would reformat it.
package yamlnode

import (
	"iter"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/example/hbwizard/internal/syntax/source"
)

// Parse returns the root of the first document, or nil if text is not valid YAML.
func Parse(text string) *yaml.Node {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return nil
	}
	return document.Content[0]
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// ListEntries yields the keys and values of a mapping, then those of the mappings that it merges with "<<". It resolves aliases.
// It yields nothing for another node, or for nil.
func ListEntries(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		seen := map[*yaml.Node]bool{nil: true} // a merge may be cyclic
		for pending := []*yaml.Node{mapping}; len(pending) > 0; pending = pending[1:] {
			node := pending[0]
			if seen[node] || node.Kind != yaml.MappingNode {
				continue
			}
			seen[node] = true
			for i := 0; i+1 < len(node.Content); i += 2 {
				if key, value := node.Content[i], resolveAlias(node.Content[i+1]); key.Value == "<<" {
					pending = append(append(pending, value), ListItems(value)...)
				} else if !yield(key, value) {
					return
				}
			}
		}
	}
}

// ListItems returns the items of a sequence with aliases resolved, or nil for another node.
func ListItems(sequence *yaml.Node) (items []*yaml.Node) {
	if sequence != nil && sequence.Kind == yaml.SequenceNode {
		for _, item := range sequence.Content {
			items = append(items, resolveAlias(item))
		}
	}
	return items
}

// Get returns the node at a path of keys, or nil.
func Get(node *yaml.Node, keys ...string) *yaml.Node {
	if len(keys) == 0 {
		return node
	}
	for key, value := range ListEntries(node) {
		if key.Value == keys[0] {
			return Get(value, keys[1:]...)
		}
	}
	return nil
}

// GetString returns the scalar at a path of keys, or "".
func GetString(node *yaml.Node, keys ...string) string {
	if value := Get(node, keys...); value != nil {
		return value.Value
	}
	return ""
}

// GetOffset returns the byte offset of a node in the text from which it was parsed.
func GetOffset(text string, node *yaml.Node) int {
	offset := source.GetLineOffset(text, node.Line)
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	return offset
}

// DetectIndent returns the indentation of the first indented line that is not a comment, or two spaces.
func DetectIndent(text string) string {
	for line := range strings.Lines(text) {
		if content := strings.TrimLeft(line, " "); len(content) < len(line) && strings.TrimSpace(content) != "" && content[0] != '#' {
			return line[:len(line)-len(content)]
		}
	}
	return "  "
}

// AddEntries adds lines to a block mapping or sequence, or flowText to a flow collection. The caller must check that the result parses.
func AddEntries(text string, collection *yaml.Node, lines []string, flowText string) source.Edit {
	if collection.Style&yaml.FlowStyle != 0 {
		if len(collection.Content) > 0 {
			return source.Insert(GetOffset(text, collection.Content[0]), flowText+", ")
		}
		start := GetOffset(text, collection)
		return source.Insert(start+strings.IndexAny(text[start:], "[{")+1, flowText)
	}
	first := GetOffset(text, collection.Content[0])
	lineBreak := source.GetLineBreak(text, first)
	return source.Insert(findBlockEnd(text, first, collection.Kind == yaml.SequenceNode), lineBreak+strings.Join(lines, lineBreak))
}

// findBlockEnd returns the end of the last line of the block collection whose first entry is at offset, before its line break.
func findBlockEnd(text string, offset int, isSequence bool) (end int) {
	getIndent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	offset = strings.LastIndexByte(text[:offset], '\n') + 1
	indent := getIndent(text[offset:])
	for line := range strings.Lines(text[offset:]) {
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' {
			if getIndent(line) < indent || getIndent(line) == indent && isSequence && content[0] != '-' {
				break
			}
			end = offset + len(strings.TrimRight(line, "\r\n"))
		}
		offset += len(line)
	}
	return end
}

// RemoveEntry removes the entry of a collection that starts at the node first and ends on the line of the node last.
// It reverses AddEntries. The caller must check that the result parses.
func RemoveEntry(text string, collection, first, last *yaml.Node) source.Edit {
	start := GetOffset(text, first)
	if collection.Style&yaml.FlowStyle == 0 {
		lineEnd := len(strings.TrimRight(text[:source.GetLineOffset(text, last.Line+1)], "\r\n"))
		return source.Edit{Start: len(strings.TrimSuffix(text[:source.GetLineOffset(text, first.Line)], source.DetectNewline(text))), End: lineEnd}
	}
	end := start
	for depth := 0; end < len(text) && (depth > 0 || !strings.ContainsRune(",]}", rune(text[end]))); end++ {
		depth += strings.Count("[{", text[end:end+1]) - strings.Count("]}", text[end:end+1])
	}
	return source.Edit{Start: start, End: len(text) - len(strings.TrimLeft(strings.TrimPrefix(text[end:], ","), " "))}
}
