package source

import "strings"

const whitespace = " \t\r\n"

// indexOfAny returns the offset of the first of chars at or after start, or the end of text.
func indexOfAny(text string, start int, chars string) int {
	if i := strings.IndexAny(text[start:], chars); i >= 0 {
		return start + i
	}
	return len(text)
}

func skipChars(text string, start int, chars string) int {
	return len(text) - len(strings.TrimLeft(text[start:], chars))
}

func indexAfter(text string, start int, marker string) int {
	if i := strings.Index(text[start:], marker); i >= 0 {
		return start + i + len(marker)
	}
	return len(text)
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// skipTrivia skips whitespace and comments.
func skipTrivia(text string, pos int) int {
	for {
		switch pos = skipChars(text, pos, whitespace); {
		case strings.HasPrefix(text[pos:], "//"):
			pos = indexAfter(text, pos, "\n")
		case strings.HasPrefix(text[pos:], "/*"):
			pos = indexAfter(text, pos+2, "*/")
		default:
			return pos
		}
	}
}

// skipToken skips a string literal, a pair of brackets with its content, or else one byte.
func skipToken(text string, pos int) int {
	for depth := 0; pos < len(text); pos = skipTrivia(text, pos) {
		switch text[pos] {
		case '\'', '"', '`':
			pos = FindLiteralEnd(text, pos) - 1
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if pos++; depth <= 0 {
			break
		}
	}
	return pos
}

// findExpressionEnd returns the offset just past the expression or statement that starts at pos. It ends
// before a comma, a semicolon or a closing bracket, or at a line break that no operator continues.
func findExpressionEnd(text string, pos int) int {
	const operators = "=+-*/%&|^?:.<>"
	end := pos
	for pos < len(text) && strings.IndexByte(",;)]}", text[pos]) < 0 && !strings.HasPrefix(text[pos:], "</") {
		isContinued := end == pos || strings.IndexByte(operators, text[end-1]) >= 0 || strings.IndexByte(operators+"{", text[pos]) >= 0
		if !isContinued && (strings.Contains(text[end:pos], "\n") || text[end-1] == '}' && isIdentifierByte(text[pos])) {
			break
		}
		end = skipToken(text, pos)
		pos = skipTrivia(text, end)
	}
	return end
}
