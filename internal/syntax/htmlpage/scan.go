package htmlpage

import (
	"iter"
	"slices"
	"strings"
)

// tokenKind is the text with which a token starts.
type tokenKind string

const (
	scriptElement tokenKind = "<script"
	headEnd       tokenKind = "</head"
	titleEnd      tokenKind = "</title"
	bodyStart     tokenKind = "<body"
)

// token is a tag, or a whole script element.
type token struct {
	kind       tokenKind
	start, end int
}

// commentDelimiters are those of HTML, Jinja, Django and Liquid, Blade, ERB, Hugo and Handlebars.
var commentDelimiters = [][2]string{
	{"<!--", "-->"}, {"{#", "#}"}, {"{% comment", "endcomment"}, {"{%- comment", "endcomment"}, {"{{--", "--}}"}, {"<%#", "%>"},
	{"{{/*", "*/"}, {"{{- /*", "*/"}, {"{{!--", "--}}"},
}

// skipComment returns the end of the comment that starts at offset, or offset.
func skipComment(text string, offset int) int {
	for _, delimiters := range commentDelimiters {
		if rest, isOpener := strings.CutPrefix(text[offset:], delimiters[0]); isOpener {
			if _, after, isClosed := strings.Cut(rest, delimiters[1]); isClosed {
				return len(text) - len(after)
			}
		}
	}
	return offset
}

// IsInComment reports whether offset is in a comment of HTML or of a template language.
func IsInComment(text string, offset int) bool {
	for i := 0; i < offset; i++ {
		if text[i] == '<' || text[i] == '{' {
			if i = max(i, skipComment(text, i)-1); i >= offset {
				return true
			}
		}
	}
	return false
}

func hasTagAt(text string, offset int, start tokenKind) bool {
	end := offset + len(start)
	return end < len(text) && strings.EqualFold(text[offset:end], string(start)) && strings.IndexByte("> \t\r\n", text[end]) >= 0
}

// scanTokens yields the tokens that are outside comments and scripts.
func scanTokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for i := 0; i < len(text); i++ {
			if text[i] != '<' && text[i] != '{' {
				continue
			}
			for _, kind := range []tokenKind{scriptElement, headEnd, titleEnd, bodyStart} {
				if !hasTagAt(text, i, kind) {
					continue
				}
				lastTag := i
				for kind == scriptElement && lastTag < len(text) && (text[lastTag] != '<' || !hasTagAt(text, lastTag, "</script")) {
					lastTag++
				}
				end := lastTag + strings.IndexByte(text[lastTag:], '>') + 1
				if !yield(token{kind, i, end}) {
					return
				}
				i = max(i, end-1)
				break
			}
			i = max(i, skipComment(text, i)-1)
		}
	}
}

// findToken returns the first token of one of kinds.
func findToken(text string, kinds ...tokenKind) (token, bool) {
	for next := range scanTokens(text) {
		if slices.Contains(kinds, next.kind) {
			return next, true
		}
	}
	return token{}, false
}
