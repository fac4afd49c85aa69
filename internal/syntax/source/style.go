package source

import (
	"strings"
)

// BOM is the byte order mark that some editors put before UTF-8.
const BOM = "\ufeff"

// Style is the formatting of a file, which added code follows.
type Style struct {
	Newline, Indent, Quote, Semicolon string
}

// DetectNewline returns the line ending that text uses.
func DetectNewline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// AppendLines adds lines to the end of text, with its line ending. A text without a final
// line break stays without one, so that removing the lines restores it.
func AppendLines(text string, lines ...string) string {
	newline := DetectNewline(text)
	if text != "" && !strings.HasSuffix(text, "\n") {
		return text + newline + strings.Join(lines, newline)
	}
	return text + strings.Join(lines, newline) + newline
}

// DetectIndent returns the indentation of the first indented line outside a block comment, or two spaces.
func DetectIndent(text string) string {
	for line := range strings.Lines(text) {
		if code := strings.TrimLeft(line, " \t"); code != line && strings.Trim(code, whitespace) != "" && code[0] != '*' {
			return line[:len(line)-len(code)]
		}
	}
	return "  "
}

// DetectStyle detects the file's style from its imports, or else from its strings and line ends.
func (f *File) DetectStyle() Style {
	style := Style{Newline: DetectNewline(f.Text), Indent: DetectIndent(f.Text), Quote: "'"}
	for line := range strings.Lines(f.Text) {
		if strings.HasSuffix(strings.TrimRight(line, whitespace), ";") {
			style.Semicolon = ";"
		}
	}
	if strings.Count(f.Text, `"`) > strings.Count(f.Text, "'") {
		style.Quote = `"`
	}
	if len(f.Dependencies) > 0 {
		pos := f.Dependencies[0].Pos
		style.Quote, style.Semicolon = f.Text[pos:pos+1], ""
		if strings.HasPrefix(f.Text[FindLiteralEnd(f.Text, pos):], ";") {
			style.Semicolon = ";"
		}
	}
	return style
}

// Format converts generated code from single quotes, semicolons, two spaces and LF to the style.
// code must have no quote inside a string.
func (s Style) Format(code string) string {
	lines := strings.Split(code, "\n")
	for i, line := range lines {
		body := strings.TrimLeft(line, " ")
		depth := (len(line) - len(body)) / 2
		if !strings.HasPrefix(body, "//") {
			body = strings.ReplaceAll(body, "'", s.Quote)
			if statement, ok := strings.CutSuffix(body, ";"); ok {
				body = statement + s.Semicolon
			}
		}
		lines[i] = strings.Repeat(s.Indent, depth) + body
	}
	return strings.Join(lines, s.Newline)
}

// QuoteString returns a JavaScript string literal. Like formatters, it uses the other quote if that avoids an escape.
func QuoteString(text, quote string) string {
	if other := strings.Trim(`'"`, quote); strings.Count(text, quote) > strings.Count(text, other) {
		quote = other
	}
	return quote + strings.NewReplacer(`\`, `\\`, quote, `\`+quote, "\n", `\n`, "\r", `\r`).Replace(text) + quote
}
