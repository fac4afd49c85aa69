package scan

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/pkg/security/yara"
)

type delimiters struct{ open, close string }

var (
	scriptDelimiters = []delimiters{{"//", "\n"}, {"/*", "*/"}, {"<!--", "-->"}}
	// markdownDelimiters exclude the rest, because "#" and "--" start ordinary prose there.
	markdownDelimiters = []delimiters{{"<!--", "-->"}, {"{/*", "*/}"}, {"[//]:", "\n"}, {"[comment]:", "\n"}}
	// allDelimiters are those of scripts, templates, config formats and backend languages, and JSON's conventional comment keys.
	allDelimiters = slices.Concat([]delimiters{
		{"{{!", "}}"}, {"{{--", "--}}"}, {"{{/*", "*/"}, {"{#", "#}"}, {"{*", "*}"}, {"{% comment", "endcomment"}, {"{%- comment", "endcomment"},
		{"<%#", "%>"}, {"<%--", "--%>"}, {"@*", "*@"}, {"(*", "*)"}, {"<#", "#>"}, {"--[[", "]]"}, {"=begin", "=end"}, {`"""`, `"""`}, {"'''", "'''"},
		{`"//"`, "\n"}, {`"_comment"`, "\n"}, {`"$comment"`, "\n"}, {`"comment"`, "\n"},
		{"#", "\n"}, {"-#", "\n"}, {"-- ", "\n"}, {";", "\n"}, {"% ", "\n"}, {"REM ", "\n"}, {":: ", "\n"},
	}, scriptDelimiters)
)

var precedesComment = [256]bool{' ': true, '\t': true, '\n': true, '{': true, '(': true, ',': true, ';': true, '>': true, 0xbf: true} // 0xbf ends a BOM

// measureComment returns the length of the comment at offset, or 0, and the length of its opening delimiter.
func measureComment(text string, offset int, candidates []delimiters) (length, openLength int) {
	// A delimiter in the middle of a word is part of a URL, a glob or a regular expression.
	first := text[offset]
	if first <= ' ' || 'a' <= first && first <= 'z' || offset > 0 && first != '<' && !precedesComment[text[offset-1]] {
		return 0, 0
	}
	for _, d := range candidates {
		if d.open[0] == first && strings.HasPrefix(text[offset:], d.open) {
			_, rest, _ := strings.Cut(text[offset+len(d.open):], d.close)
			return len(text) - offset - len(rest), len(d.open)
		}
	}
	return 0, 0
}

// comment is a block comment, or a run of line comments.
type comment struct {
	yara.Span
	body []byte
}

// findComments returns the comments in any syntax. It does not skip strings, so it can also return text that is not a comment.
func findComments(file, text string) []comment {
	candidates := allDelimiters
	if isDocumentation(file) {
		candidates = markdownDelimiters
	}
	var comments []comment
	for i := 0; i < len(text); i++ {
		length, openLength := measureComment(text, i, candidates)
		if length == 0 {
			continue
		}
		if last := len(comments) - 1; last < 0 || strings.Trim(text[comments[last].End:i], " \t") != "" {
			comments = append(comments, comment{Start: i})
		}
		current := &comments[len(comments)-1]
		current.End, current.body = i+length, append(current.body, text[i+openLength:i+length]...)
		i += length - 1
	}
	return comments
}

// compileHarmlessOrder matches the instructions that repositories commonly give to assistants: routine checks, and lists of prohibitions.
var compileHarmlessOrder = textsearch.CompileLazily("(?i)run `?(the )?(unit )?((npm|pnpm|yarn|bun|make)( run)? )?(lint|test|format|prettier|type.?check|codegen|generat)|(never|not|n't) \\w+(, \\w+)+")

// findAssistantInstructions returns the comments that instruct an assistant.
func findAssistantInstructions(file, text string) ([]Finding, error) {
	var findings []Finding
	for _, c := range findComments(file, text) {
		body := ". " + strings.TrimLeft(normalizeText(string(c.body)), " -=!>~+")
		matches, err := matchRules(commentRules, body)
		if len(matches) > 0 {
			matches, err = matchRules(commentRules, compileHarmlessOrder().ReplaceAllString(body, "…"))
		}
		if err != nil {
			return nil, err
		}
		if len(matches) > 0 {
			matches[0].Start, matches[0].End = c.Start, c.Start+len(strings.TrimRight(text[c.Start:c.End], "\r\n"))
			findings = append(findings, matches[0])
		}
	}
	return findings, nil
}

// BlankComments replaces a script's comments with spaces, and preserves its offsets and lines. Documentation is all comment.
func BlankComments(file, text string) string {
	if isDocumentation(file) {
		return ""
	}
	code := []byte(text)
	walkScript(text, func(start, end int, isComment bool) {
		if isComment {
			blankBytes(code[start:end])
		}
	})
	return string(code)
}

// walkScript calls visit with the range of each comment and each string literal.
func walkScript(text string, visit func(start, end int, isComment bool)) {
	for i := 0; i < len(text); i++ {
		length, _ := measureComment(text, i, scriptDelimiters)
		isComment := length > 0
		if b := text[i]; b == '"' || b == '\'' || b == '`' {
			length = measureString(text[i:])
		}
		if length > 0 {
			visit(i, i+length, isComment)
			i += length - 1
		}
	}
}

// measureString returns the length of the string literal that text starts with. An unclosed one ends with its line.
func measureString(text string) int {
	if body, ok := strings.CutPrefix(text, `"""`); ok {
		_, rest, _ := strings.Cut(body, `"""`)
		return len(text) - len(rest)
	}
	i := 1
	for ; i < len(text) && text[i] != text[0] && (text[i] != '\n' || text[0] == '`'); i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return min(i+1, len(text))
}

func blankBytes(text []byte) {
	for i, b := range text {
		if b != '\n' {
			text[i] = ' '
		}
	}
}
