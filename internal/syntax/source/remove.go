package source

import (
	"slices"
	"strings"
)

// The edits in this file find the end of a node with findExpressionEnd, which does not
// recognise regular expressions or JSX text. The caller must check that the result parses.

// RemoveImport removes a static import. It reverses AddImport. It returns false for a re-export.
func (f *File) RemoveImport(dependency Dependency) (Edit, bool) {
	if dependency.statement < 0 {
		return Edit{}, false
	}
	return f.removeStatementRange(dependency.statement, findExpressionEnd(f.Text, dependency.Pos)), true
}

// RemoveImportedName removes a local name from the braces of an import, and keeps the statement.
func (f *File) RemoveImportedName(dependency Dependency, name string) (Edit, bool) {
	if dependency.statement < 0 {
		return Edit{}, false
	}
	listStart := indexOfAny(f.Text, dependency.statement, "{")
	for start := listStart + 1; start < dependency.Pos; {
		start = skipTrivia(f.Text, start)
		end := findExpressionEnd(f.Text, start)
		if words := strings.Fields(f.Text[start:end]); len(words) > 0 && words[len(words)-1] == name {
			return f.removeItemRange(listStart, start, end), true
		}
		start = skipTrivia(f.Text, end) + 1
	}
	return Edit{}, false
}

// RemoveStatement removes the expression statement, declaration, or if statement without else, that starts at pos.
// It returns false if pos is not the start of a statement in a block.
func (f *File) RemoveStatement(pos int) (Edit, bool) {
	isAtPos := func(node *Node) bool { return node.Pos == pos }
	isStatement := slices.ContainsFunc(f.Body, isAtPos)
	Walk(f.Body, func(node *Node) {
		isStatement = isStatement || node.Kind == Block && slices.ContainsFunc(node.Children, isAtPos)
	})
	// The tree omits an await or a parenthesis before pos.
	if prefix := strings.Trim(f.Text[findLineStart(f.Text, pos):pos], " \t"+BOM); !isStatement || prefix != "" && !strings.ContainsAny(prefix[len(prefix)-1:], ";{}>") {
		return Edit{}, false
	}
	return f.removeStatementRange(pos, findExpressionEnd(f.Text, pos)), true
}

func (f *File) removeStatementRange(start, end int) Edit {
	if afterSpaces := skipChars(f.Text, end, " \t"); strings.HasPrefix(f.Text[afterSpaces:], ";") {
		end = afterSpaces + 1
	}
	previous, next := strings.TrimRight(f.Text[:start], whitespace+BOM), f.Text[skipTrivia(f.Text, end):]
	if previous != "" && !strings.HasSuffix(previous, ";") && next != "" && strings.IndexByte("([`", next[0]) >= 0 {
		return Edit{start, end, ";"} // or the next statement would continue the previous one
	}
	return RemoveRange(f.Text, start, end)
}

// RemoveRange removes the bytes from start up to end, and their lines if nothing else is on them.
// Of blank lines both above and below, one remains.
func RemoveRange(text string, start, end int) Edit {
	textStart := len(text) - len(strings.TrimPrefix(text, BOM))
	lineStart, lineEnd := max(findLineStart(text, start), textStart), indexAfter(text, end, "\n")
	if strings.Trim(text[lineStart:start]+text[end:lineEnd], whitespace) != "" {
		return Edit{Start: start, End: end}
	}
	above, below, newline := text[textStart:lineStart], text[lineEnd:], DetectNewline(text)
	switch {
	case !strings.HasSuffix(text[:lineEnd], "\n"): // the file has no final line break
		lineStart = textStart + len(strings.TrimSuffix(above, newline))
	case strings.HasSuffix(above, newline+newline) && strings.HasPrefix(below, newline):
		lineEnd += len(newline)
	}
	return Edit{Start: lineStart, End: lineEnd}
}

// RemoveListItem removes an item of an array literal, or a property of an object literal. It reverses Prepend.
func (f *File) RemoveListItem(list, item *Node) Edit {
	return f.removeItemRange(list.Pos, item.Pos, findExpressionEnd(f.Text, item.Pos))
}

func (f *File) removeItemRange(listStart, start, end int) Edit {
	text := f.Text
	gapStart := len(strings.TrimRight(text[:start], whitespace))
	isFirst, followsComment := gapStart == listStart+1, strings.Contains(text[max(findLineStart(text, gapStart), listStart):gapStart], "//")
	comma := skipTrivia(text, end)
	hasComma := text[comma] == ','
	if hasComma {
		end = comma + 1
	}
	next := skipChars(text, end, whitespace)
	isLast := strings.IndexByte("]}", text[next]) >= 0
	switch {
	case isFirst && isLast:
		return Edit{Start: gapStart, End: next}
	case isFirst:
		// Prepend expands a one-line list only at its start.
		listEnd := skipToken(text, listStart) - 1
		if padding := text[len(strings.TrimRight(text[:listEnd], whitespace)):listEnd]; !strings.Contains(padding, "\n") && strings.Contains(text[start:end], "\n") {
			return Edit{gapStart, next, padding}
		}
	case !hasComma && text[gapStart-1] == ',' && !followsComment:
		return Edit{Start: gapStart - 1, End: end}
	}
	if edit := RemoveRange(text, start, end); edit.Start < start || strings.Contains(text[end:next], "\n") {
		return edit
	}
	return Edit{Start: start, End: next}
}

// RemoveChild removes a self-closing JSX element from its parent. It reverses AppendChild.
func (f *File) RemoveChild(element *Node) (Edit, bool) {
	end := indexAfter(f.Text, element.Pos, ">")
	isChild := false
	Walk(f.Body, func(node *Node) {
		isChild = isChild || node.Kind == Element && slices.Contains(node.Children[2:], element)
	})
	if !isChild || !strings.HasSuffix(f.Text[:end], "/>") {
		return Edit{}, false
	}
	return RemoveRange(f.Text, element.Pos, end), true
}

// UnwrapCall replaces a call of one argument with that argument. It reverses WrapDefaultExport.
func (f *File) UnwrapCall(call *Node) []Edit {
	if argument := call.Children[1]; argument.Kind == Ident && f.defaultExport >= 0 && f.findDefaultValue() == call.Pos {
		export := f.removeStatementRange(f.defaultExport, call.End+1)
		newline := DetectNewline(f.Text)
		if above := f.Text[:findLineStart(f.Text, f.defaultExport)]; strings.HasSuffix(above, newline+newline) && !strings.HasSuffix(f.Text[:export.End], newline+newline) {
			export.Start -= len(newline)
		}
		name := argument.Symbol.Name
		for _, statement := range f.Body {
			switch rest := f.Text[statement.Pos:]; {
			case name == unwrappedName && strings.HasPrefix(rest, unwrappedDeclaration) && strings.Count(f.Text, name) == 2:
				return []Edit{{statement.Pos, statement.Pos + len(unwrappedDeclaration), "export default "}, export}
			case statement.Kind == Declare && statement.Children[0].Symbol == argument.Symbol && strings.Trim(f.Text[findLineStart(f.Text, statement.Pos):statement.Pos], BOM) == "":
				return []Edit{Insert(statement.Pos, "export default "), export}
			}
		}
	}
	return []Edit{{Start: call.Pos, End: indexAfter(f.Text, call.Pos, "(")}, {Start: len(strings.TrimRight(f.Text[:call.End], whitespace+",")), End: call.End + 1}}
}
