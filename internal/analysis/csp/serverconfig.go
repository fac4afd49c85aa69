package csp

import (
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

// dialect is the config syntax of a web server.
type dialect int

const (
	nginx  dialect = iota // statements end with ";", and blocks are in braces
	caddy                 // statements end with the line, and blocks are in braces
	apache                // statements end with the line, and blocks are in tags
)

// word is an argument of a statement, without its quotes. Escapes are not decoded.
type word struct {
	text   string
	offset int
}

// statement is a directive or a block of a server config.
type statement struct {
	words    []word
	parent   *statement // nil for the root
	children []*statement
}

// getWord returns a word's text, or "" if there is none at index.
func (s *statement) getWord(index int) string {
	if index >= len(s.words) {
		return ""
	}
	return s.words[index].text
}

// getKeyword returns the first word in lower case, without the "<" of an Apache section.
func (s *statement) getKeyword() string {
	return strings.ToLower(strings.TrimPrefix(s.getWord(0), "<"))
}

func (s *statement) joinWords(from int) string {
	var texts []string
	for i := from; i < len(s.words); i++ {
		texts = append(texts, s.words[i].text)
	}
	return strings.Join(texts, " ")
}

// parseServerConfig returns every statement and block in file order. It accepts any text, including a template.
func parseServerConfig(text string, syntax dialect) (statements []*statement) {
	block := &statement{}
	var words []word
	endStatement := func(opensBlock bool) {
		next := &statement{words: words, parent: block}
		if len(words) > 0 || opensBlock {
			block.children, statements, words = append(block.children, next), append(statements, next), nil
		}
		if opensBlock {
			block = next
		}
	}
	endBlock := func() {
		if endStatement(false); block.parent != nil {
			block = block.parent
		}
	}
	for i := source.GetLineOffset(text, 1); i <= len(text); {
		switch rest := text[i:]; {
		case rest == "" || rest[0] == '\n' && syntax != nginx || rest[0] == ';' && syntax == nginx:
			isTag := syntax == apache && len(words) > 0 && strings.HasPrefix(words[0].text, "<")
			if i++; isTag && strings.HasPrefix(words[0].text, "</") {
				words = nil
				endBlock()
			} else {
				endStatement(isTag)
			}
		case strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, "\\\r\n"):
			i += strings.IndexByte(rest, '\n') + 1
		case strings.IndexByte(" \t\r\n", rest[0]) >= 0:
			i++
		case rest[0] == '#':
			line, _, _ := strings.Cut(rest, "\n")
			i += len(line)
		default:
			next, end := scanWord(text, i, syntax)
			isUnquoted := next.offset == i
			switch i = end; {
			case isUnquoted && next.text == "{" && syntax != apache:
				endStatement(true)
			case isUnquoted && next.text == "}" && syntax != apache:
				endBlock()
			default:
				words = append(words, next)
			}
		}
	}
	return statements
}

// scanWord returns the word that starts at start, and the offset after it.
func scanWord(text string, start int, syntax dialect) (word, int) {
	if marker, isHeredoc := strings.CutPrefix(text[start:], "<<"); isHeredoc && syntax == caddy {
		marker, body, _ := strings.Cut(marker, "\n")
		if content, rest, found := strings.Cut(body, strings.TrimSpace(marker)); found {
			return word{content, len(text) - len(body)}, len(text) - len(rest)
		}
	}
	quotes, delimiters := `"'`, " \t\r\n"
	switch syntax {
	case caddy:
		quotes = "\"`"
	case nginx:
		if delimiters += ";{}"; text[start] == '{' || text[start] == '}' {
			return word{text[start : start+1], start}, start + 1
		}
	case apache:
	}
	if strings.IndexByte(quotes, text[start]) >= 0 {
		end := source.FindLiteralEnd(text, start)
		return word{text[start+1 : max(end-1, start+1)], start + 1}, end
	}
	end := start + 1
	for ; end < len(text) && (strings.IndexByte(delimiters, text[end]) < 0 || text[end-1:end+1] == "${"); end++ {
		if text[end-1:end+1] == "${" {
			end += max(0, strings.IndexByte(text[end:], '}'))
		}
	}
	return word{text[start:end], start}, end
}
