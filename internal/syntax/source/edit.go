package source

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Edit replaces the bytes from Start up to End with Text.
type Edit struct {
	Start, End int
	Text       string
}

// Insert returns an Edit that removes nothing.
func Insert(offset int, text string) Edit { return Edit{offset, offset, text} }

// Apply applies edits, which must not overlap, and preserves every other byte.
func Apply(text string, edits ...Edit) string {
	var result strings.Builder
	offset := 0
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) }) {
		result.WriteString(text[offset:edit.Start] + edit.Text)
		offset = edit.End
	}
	return result.String() + text[offset:]
}

// FindLiteralEnd returns the offset just past the string literal that opens at pos.
func FindLiteralEnd(text string, pos int) int {
	for i := pos + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[pos]:
			return i + 1
		}
	}
	return len(text)
}

// IsCommonJS reports whether the file must use require rather than import.
func (f *File) IsCommonJS() bool {
	if path.Ext(f.Path) == ".cjs" {
		return true
	}
	uses := func(name string) bool { return f.Scope[name] != nil && f.Scope[name].Global && f.Scope[name].Used }
	return len(f.Dependencies) == 0 && len(f.Exports) == 0 && (f.inCommonJSPackage || uses("require") || uses("module") || uses("exports"))
}

// InCommonJSPackage returns the file as parsed in a package whose "type" is "commonjs", where a .js file cannot use import.
func (f File) InCommonJSPackage() *File {
	f.inCommonJSPackage = path.Ext(f.Path) == ".js"
	return &f
}

// AddImport imports a module on a line of its own: for its side effects, or
// for one named export. It is inserted below the file's imports, since polyfills come first.
// lines are inserted after it.
func (f *File) AddImport(specifier, name string, lines ...string) Edit {
	statement := "import '" + specifier + "';"
	switch {
	case f.IsCommonJS() && name != "":
		statement = "const { " + name + " } = require('" + specifier + "');"
	case f.IsCommonJS():
		statement = "require('" + specifier + "');"
	case name != "":
		statement = "import { " + name + " } from '" + specifier + "';"
	}
	style := f.DetectStyle()
	statement = style.Format(strings.Join(append([]string{statement}, lines...), "\n"))
	at := f.findImportOffset()
	next := f.Text[skipChars(f.Text, at, whitespace):]
	midLine := at > 0 && f.Text[:at] != BOM && f.Text[at-1] != '\n'
	switch {
	case midLine && next == "":
		return Insert(at, style.Newline+statement)
	case midLine:
		return Insert(at, style.Newline+statement+style.Newline)
	case style.Semicolon == "" && next != "" && strings.IndexByte("([`", next[0]) >= 0:
		statement += ";" // or the next line would continue this statement
	}
	return Insert(at, statement+style.Newline)
}

// findImportOffset returns the start of the line after the last import that ends its line, or else the end of the prologue.
func (f *File) findImportOffset() int {
	for _, dependency := range slices.Backward(f.Dependencies) {
		if at, ok := skipLineEnd(f.Text, FindLiteralEnd(f.Text, dependency.Pos)); ok && dependency.statement >= 0 {
			return at
		}
	}
	for _, statement := range slices.Backward(f.Body) {
		if call := findRequireCall(statement); call != nil && f.IsCommonJS() {
			if at, ok := skipLineEnd(f.Text, call.End+1); ok {
				return at
			}
		}
	}
	return findPrologueEnd(f.Text, len(f.Directives) > 0)
}

// findRequireCall returns the call of a statement such as const name = require('name'), or nil.
func findRequireCall(statement *Node) *Node {
	if statement.Kind != Other || len(statement.Children) != 1 || statement.Children[0].Kind != Declare {
		return nil
	}
	if call := statement.Children[0].Children[1]; call.Kind == Call && call.Children[0].QualifiedName() == "require" {
		return call
	}
	return nil
}

// skipLineEnd skips a semicolon and a line comment. It reports whether nothing else is on the line.
func skipLineEnd(text string, pos int) (int, bool) {
	pos = skipChars(text, pos, " \t;")
	if rest := text[pos:]; rest == "" || rest[0] == '\r' || rest[0] == '\n' || strings.HasPrefix(rest, "//") {
		return indexAfter(text, pos, "\n"), true
	}
	return pos, false
}

// findPrologueEnd skips what must remain first: a hashbang, directives and comments
// about the whole file. A comment directly above the first statement belongs to that statement.
func findPrologueEnd(text string, directives bool) int {
	end := len(text) - len(strings.TrimPrefix(text, BOM))
	for i := end; ; {
		i = skipChars(text, i, whitespace)
		start, rest := i, text[i:]
		switch {
		case directives && (strings.HasPrefix(rest, "'") || strings.HasPrefix(rest, `"`)):
			i, _ = skipLineEnd(text, FindLiteralEnd(text, i))
			end = i
			continue
		case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "#!"):
			i = indexAfter(text, i, "\n")
		case strings.HasPrefix(rest, "/*"):
			i, _ = skipLineEnd(text, indexAfter(text, i+2, "*/"))
		default:
			return end
		}
		comment, following := text[start:i], text[skipChars(text, i, " \t\r"):]
		pragma := slices.ContainsFunc([]string{"#!", "///", "@ts-nocheck", "@ts-check", "@jsx", "@flow", "@license", "eslint-disable "},
			func(marker string) bool { return strings.Contains(comment, marker) })
		if pragma || following == "" || following[0] == '\n' {
			end = i
		}
	}
}

// Prepend makes item the first entry of an array or object literal.
func (f *File) Prepend(list *Node, item string) Edit {
	open := list.Pos + 1
	gap := f.Text[open:skipChars(f.Text, open, whitespace)]
	style := f.DetectStyle()
	switch first := f.Text[open+len(gap)]; {
	case strings.Contains(gap, "\n") && first != ']' && first != '}':
		return Insert(open, GetLineBreak(f.Text, open+len(gap))+strings.ReplaceAll(item, style.Newline, GetLineBreak(f.Text, open+len(gap)))+",")
	case len(list.Children) > 0 && !strings.Contains(item, "\n"):
		return Insert(open+len(gap), item+", ")
	}
	outer := GetLineBreak(f.Text, list.Pos)
	inner := outer + style.Indent
	item = inner + strings.ReplaceAll(item, style.Newline, inner)
	if len(list.Children) > 0 {
		return Edit{open, open + len(gap), item + "," + inner}
	}
	if path.Ext(f.Path) != ".json" {
		item += ","
	}
	return Edit{open, open + len(gap), item + outer}
}

// InsertAfter adds an entry after one that starts at pos and ends with the string literal at last.
func (f *File) InsertAfter(pos, last int, item string) Edit {
	return Insert(FindLiteralEnd(f.Text, last), ","+f.getSeparator(pos)+item)
}

// getSeparator returns a line break if the entry at pos starts its line, else a space.
func (f *File) getSeparator(pos int) string {
	if strings.TrimLeft(f.Text[findLineStart(f.Text, pos):pos], " \t") == "" {
		return GetLineBreak(f.Text, pos)
	}
	return " "
}

// AppendChild makes child the last child of a JSX element.
func (f *File) AppendChild(element *Node, child string) Edit {
	closing := strings.LastIndexByte(f.Text[:element.End+1], '<')
	line := findLineStart(f.Text, closing)
	if indent := f.Text[line:closing]; strings.TrimLeft(indent, " \t") == "" {
		style := f.DetectStyle()
		return Insert(line, indent+style.Indent+child+style.Newline)
	}
	return Insert(closing, child)
}

// WrapDefaultExport gives an anonymous default export this name.
const (
	unwrappedName        = "UnwrappedRoot"
	unwrappedDeclaration = "const " + unwrappedName + " = "
)

// findDefaultValue returns the offset of the value after "export default".
func (f *File) findDefaultValue() int {
	return skipChars(f.Text, indexAfter(f.Text, f.defaultExport, "default"), whitespace)
}

// WrapDefaultExport turns the default export X into wrapper(X). It reports
// false when the file has no "export default".
func (f *File) WrapDefaultExport(wrapper string) ([]Edit, bool) {
	i := slices.IndexFunc(f.Body, func(n *Node) bool { return n.Kind == Declare && n.Children[0].Symbol == f.Exports["default"] })
	if f.defaultExport < 0 || i < 0 {
		return nil, false
	}
	name, declaration := unwrappedName, unwrappedDeclaration
	if value := f.Body[i].Children[1]; value.Kind == Declare && value.Children[0].Kind == Ident {
		name, declaration = value.Children[0].Symbol.Name, ""
	}
	keywords := Edit{f.defaultExport, f.findDefaultValue(), declaration}
	export := AppendLines(f.Text, "", f.DetectStyle().Format("export default "+wrapper+"("+name+");"))
	return []Edit{keywords, Insert(len(f.Text), export[len(f.Text):])}, true
}

// GetLineBreak returns a line break followed by the indentation of the line that contains pos.
func GetLineBreak(text string, pos int) string {
	lineStart := findLineStart(text, pos)
	return DetectNewline(text) + text[lineStart:skipChars(text, lineStart, " \t")]
}

func findLineStart(text string, pos int) int { return strings.LastIndexByte(text[:pos], '\n') + 1 }
