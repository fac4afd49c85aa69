// Package jsonedit sets and deletes the members of a JSON object, and preserves every other byte.
package jsonedit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/example/hbwizard/internal/syntax/source"
)

const whitespace = " \t\r\n"

// Document is a JSON object. Its text may be blank, and may have a BOM, comments and trailing commas.
//
// Delete reverses an insertion byte for byte. It keeps no record: the spacing of its
// braces distinguishes an object that Set created from one that existed and was empty.
type Document struct {
	text string
	root *hujson.Value // nil if text is blank
}

// Parse reads a JSON object. Its errors never quote text, which may contain secrets.
func Parse(text string) (*Document, error) {
	content := strings.TrimPrefix(text, source.BOM)
	if strings.Trim(content, whitespace) == "" {
		return &Document{text: text}, nil
	}
	if err := source.CheckNesting(content); err != nil {
		return nil, err
	}
	// The padding preserves offsets, and hujson requires a line break after a final comment.
	root, err := hujson.Parse([]byte(strings.Repeat(" ", len(text)-len(content)) + content + "\n"))
	if err != nil {
		syntaxErr := &source.SyntaxError{Line: 1, Message: "this is not valid JSON"}
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &syntaxErr.Line) // the error has no fields
		return nil, syntaxErr
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	return &Document{text, &root}, nil
}

// Get returns the value at a path of keys, or nil.
func (d *Document) Get(keys ...string) (value any, err error) {
	if chain := d.resolvePath(keys); len(chain) > len(keys) {
		found := chain[len(keys)].Clone()
		found.Standardize()
		err = json.Unmarshal(found.Pack(), &value)
	}
	return value, err
}

// Set returns the text with value, which is one line of JSON, at a path of keys. A new member is the first of its object.
func (d *Document) Set(value string, keys ...string) (string, error) {
	return d.SetBefore(func(string) bool { return true }, value, keys...)
}

// SetBefore is like Set, but inserts a new member before the first whose key satisfies isSuccessor, or else last.
func (d *Document) SetBefore(isSuccessor func(key string) bool, value string, keys ...string) (string, error) {
	text, chain := d.text, d.resolvePath(keys)
	if len(chain) == 0 {
		start := len(text) - len(strings.TrimPrefix(text, source.BOM))
		return source.Apply(text, source.Insert(start, "{ "+formatMember(keys, value)+d.getCreatedRootEnd())), nil
	}
	depth := len(chain) - 1
	parent := chain[depth]
	if depth == len(keys) {
		return source.Apply(text, source.Edit{Start: parent.StartOffset, End: parent.EndOffset, Text: value}), nil
	}
	if parent.Value.Kind() != '{' {
		return "", fmt.Errorf("line %d: %s is not an object", source.GetLineNumber(text, parent.StartOffset), keys[depth-1])
	}
	member, siblings := formatMember(keys[depth:], value), listMembers(parent)
	if len(siblings) == 0 {
		lineBreak := source.GetLineBreak(text, parent.StartOffset)
		return source.Apply(text, source.Insert(parent.StartOffset+1, lineBreak+source.DetectIndent(text)+member+lineBreak)), nil
	}
	index := slices.IndexFunc(siblings, func(sibling hujson.ObjectMember) bool { return isSuccessor(getKey(sibling)) })
	if index < 0 {
		last := siblings[len(siblings)-1]
		gap := text[len(strings.TrimRight(text[:last.Name.StartOffset], whitespace)):last.Name.StartOffset]
		return source.Apply(text, source.Insert(last.Value.EndOffset, ","+gap+member)), nil
	}
	// The member goes before the successor's leading comments.
	offset := siblings[index].Name.StartOffset - len(siblings[index].Name.BeforeExtra)
	gap := text[offset : len(text)-len(strings.TrimLeft(text[offset:], whitespace))]
	return source.Apply(text, source.Insert(offset, gap+member+",")), nil
}

// formatMember returns a member that contains value at the end of a path of keys.
func formatMember(keys []string, value string) string {
	if len(keys) > 1 {
		value = "{ " + formatMember(keys[1:], value) + " }"
	}
	return strconv.Quote(keys[0]) + ": " + value
}

// getCreatedRootEnd closes the object that Set writes into a blank file. Its braces are
// asymmetric, so that Delete never empties a file that a user or a formatter wrote.
func (d *Document) getCreatedRootEnd() string { return source.DetectNewline(d.text) + "}" }

// Delete returns the text without the member at a path of keys, and without the objects that Set created for it.
func (d *Document) Delete(keys ...string) string {
	text, chain := d.text, d.resolvePath(keys)
	if len(chain) <= len(keys) {
		return text
	}
	depth := len(keys) - 1
	parent := chain[depth]
	members, contentStart := listMembers(parent), parent.StartOffset+1
	index := findMember(parent, keys[depth])
	start, end := members[index].Name.StartOffset, members[index].Value.EndOffset
	before, after := text[contentStart:start], text[end:parent.EndOffset]
	switch {
	case before == " " && after == " }" && depth > 0:
		return d.Delete(keys[:depth]...)
	case before == " " && after == d.getCreatedRootEnd() && depth == 0:
		return source.Apply(text, source.Edit{Start: parent.StartOffset, End: parent.EndOffset})
	}

	var edits []source.Edit
	switch comma := getCommaOffset(members[index]); {
	case text[comma] == ',' && comma == end:
		end++
	case text[comma] == ',':
		edits = append(edits, source.Edit{Start: comma, End: comma + 1})
	case index > 0:
		edits = append(edits, source.Edit{Start: getCommaOffset(members[index-1]), End: getCommaOffset(members[index-1]) + 1})
	case strings.Trim(before, whitespace) == "":
		end += len(after) - len(strings.TrimPrefix(after, source.GetLineBreak(text, parent.StartOffset)))
	}
	// The preceding whitespace is deleted too, unless what follows would then join a line comment.
	gapStart := len(strings.TrimRight(text[:start], whitespace))
	if gapStart <= start-len(members[index].Name.BeforeExtra) || strings.IndexByte("\r\n", text[end]) >= 0 {
		start = gapStart
	}
	return source.Apply(text, append(edits, source.Edit{Start: start, End: end})...)
}

// resolvePath returns the root, then the value of each key up to the first that is missing.
func (d *Document) resolvePath(keys []string) []*hujson.Value {
	if d.root == nil {
		return nil
	}
	chain := []*hujson.Value{d.root}
	for depth, key := range keys {
		index := findMember(chain[depth], key)
		if index < 0 {
			break
		}
		chain = append(chain, &listMembers(chain[depth])[index].Value)
	}
	return chain
}

func listMembers(value *hujson.Value) []hujson.ObjectMember {
	object, _ := value.Value.(*hujson.Object)
	return cmp.Or(object, new(hujson.Object)).Members
}

func getKey(member hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() }

// findMember returns the index of the last member with key, which is the one that parsers use, or -1.
func findMember(object *hujson.Value, key string) int {
	for index, member := range slices.Backward(listMembers(object)) {
		if getKey(member) == key {
			return index
		}
	}
	return -1
}

// getCommaOffset returns the offset of the comma after member, if it has one.
func getCommaOffset(member hujson.ObjectMember) int {
	return member.Value.EndOffset + len(member.Value.AfterExtra)
}
