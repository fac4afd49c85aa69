// Package htmlpage finds, adds and removes script tags in HTML and in the template languages that generate it.
// It matches text, because an HTML parser would misread a template's expressions.
package htmlpage

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

// IsTemplate reports whether a file is HTML, or in a language that generates HTML.
func IsTemplate(name string) bool {
	return slices.Contains([]string{
		".html", ".htm", ".php", ".erb", ".haml", ".slim", ".ejs", ".hbs", ".handlebars", ".mustache", ".liquid", ".njk", ".nunjucks",
		".pug", ".jade", ".twig", ".jinja", ".jinja2", ".j2", ".webc", ".cshtml", ".heex",
	}, strings.ToLower(path.Ext(name)))
}

// isIndented reports whether the file's language nests elements by indentation.
func isIndented(name string) bool {
	return slices.Contains([]string{".pug", ".jade", ".haml", ".slim"}, path.Ext(name))
}

// HasHead reports whether the file contains the end of a document's head.
func HasHead(name, text string) bool {
	if isIndented(name) {
		return compileHeadLine().MatchString(text)
	}
	_, found := findToken(text, headEnd)
	return found
}

var (
	compileHeadLine   = textsearch.CompileLazily(`(?m)^([ \t]*)%?head\b[^\r\n]*`)
	compileScriptLine = textsearch.CompileLazily(`(?m)^[ \t]*(%?script\b[^\r\n]*)`)
	compileNonce      = textsearch.CompileLazily(`(?i)\snonce=("[^"\n]*"|'[^'\n]*')`)
)

func getIndent(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// Script is a script element to add.
type Script struct {
	URL string // may contain expressions of the template language
	// Prefix and Suffix enclose the element: a template may have to load the function that URL calls, or open a block.
	Prefix, Suffix string
	Nonce          string // with its quotes
	IsCrossOrigin  bool   // URL can be on another origin, from which a script needs CORS in order to import
}

// Format returns the element in the language of the file.
func (s Script) Format(name string) string {
	attributes := `src="` + s.URL + `"`
	if s.IsCrossOrigin {
		attributes += ` crossorigin="anonymous"`
	}
	if s.Nonce != "" {
		attributes += " nonce=" + s.Nonce
	}
	switch {
	case path.Ext(name) == ".haml":
		return "%script(" + attributes + ")"
	case isIndented(name):
		return "script(" + attributes + ")"
	}
	return s.Prefix + "<script " + attributes + "></script>" + s.Suffix
}

// FindNonce returns the nonce attribute of the page's scripts, with its quotes, or "".
func FindNonce(text string) string {
	if !strings.Contains(text, "nonce") {
		return ""
	}
	for next := range scanTokens(text) {
		if element := text[next.start:next.end]; next.kind == scriptElement && strings.Contains(element, "nonce") {
			if match := compileNonce().FindStringSubmatch(element); match != nil {
				return match[1]
			}
		}
	}
	return ""
}

// IsDocument reports whether text is a complete page, in which the tags of the head are optional.
func IsDocument(text string) bool {
	_, found := findToken(text, headEnd, bodyStart, titleEnd)
	return found
}

// AddScript adds the element at the end of the head. A file with no head, body or title gets it at its end.
func AddScript(name, text string, script Script) string {
	element, newline := script.Format(name), source.DetectNewline(text)
	if isIndented(name) && HasHead(name, text) {
		return appendToIndentedHead(text, element)
	}
	anchor, found := findToken(text, headEnd)
	if !found {
		anchor, found = findToken(text, bodyStart, titleEnd)
	}
	offset := anchor.start
	switch {
	case !found && text != "" && !strings.HasSuffix(text, "\n"):
		return text + newline + element
	case !found:
		return text + element + newline
	case anchor.kind == titleEnd:
		offset = anchor.end
	}
	lineStart := strings.LastIndexByte(text[:offset], '\n') + 1
	if lineStart == 0 || strings.Trim(text[lineStart:offset], " \t") != "" {
		return text[:offset] + element + text[offset:]
	}
	return text[:lineStart] + getChildIndent(text[:lineStart], text[lineStart:offset]) + element + newline + text[lineStart:]
}

func appendToIndentedHead(text, element string) string {
	match := compileHeadLine().FindStringSubmatchIndex(text)
	headIndent, end, offset := text[match[2]:match[3]], match[1], match[1]
	indent := headIndent + source.DetectIndent(text)
	for line := range strings.Lines(text[offset:]) {
		if strings.TrimSpace(line) != "" {
			if len(getIndent(line)) <= len(headIndent) {
				break
			}
			if end == match[1] { // the first child
				indent = getIndent(line)
			}
			end = offset + len(strings.TrimRight(line, "\r\n"))
		}
		offset += len(line)
	}
	return text[:end] + source.DetectNewline(text) + indent + element + text[end:]
}

// getChildIndent returns the indentation of the last line of above that starts with a tag or an expression, or closingIndent if that is deeper.
func getChildIndent(above, closingIndent string) string {
	for _, line := range slices.Backward(strings.Split(above, "\n")) {
		if indent := getIndent(line); strings.HasPrefix(line[len(indent):], "<") || strings.HasPrefix(line[len(indent):], "{{") {
			return max(indent, closingIndent)
		}
	}
	return closingIndent
}

// Tag is a script element in a file.
type Tag struct {
	Start, End int
	URL        string // unreliable if it contains an expression
	HasNonce   bool
}

// FindScripts returns the script elements, outside comments, whose URL contains part.
func FindScripts(name, text, part string) []Tag {
	if !strings.Contains(text, part) {
		return nil
	}
	var tags []Tag
	if isIndented(name) {
		for _, match := range compileScriptLine().FindAllStringSubmatchIndex(text, -1) {
			if line := text[match[2]:match[3]]; strings.Contains(line, part) {
				tags = append(tags, Tag{Start: match[2], End: match[3], HasNonce: strings.Contains(line, "nonce")})
			}
		}
		return tags
	}
	lastOffset := strings.LastIndex(text, part)
	for next := range scanTokens(text) {
		if next.start > lastOffset {
			break
		}
		element := text[next.start:next.end]
		before, _, found := strings.Cut(element, part)
		// Any other ">" ends the opening tag, so that part is in inline code.
		if found && next.kind == scriptElement && strings.Count(before, ">") == strings.Count(before, "%>")+strings.Count(before, "?>")+strings.Count(before, "->") {
			tag := Tag{Start: next.start, End: next.end, HasNonce: strings.Contains(element, "nonce")}
			for _, parsed := range source.ScanTags(element) {
				tag.URL = parsed.GetAttributeValue("src")
			}
			tags = append(tags, tag)
		}
	}
	return tags
}

// RemoveScripts removes the elements that FindScripts returns, each with the prefix and the suffix if both enclose it.
func RemoveScripts(name, text, part, prefix, suffix string) string {
	for _, tag := range slices.Backward(FindScripts(name, text, part)) {
		if strings.HasSuffix(text[:tag.Start], prefix) && strings.HasPrefix(text[tag.End:], suffix) {
			tag.Start, tag.End = tag.Start-len(prefix), tag.End+len(suffix)
		}
		edit := source.RemoveRange(text, tag.Start, tag.End)
		if lineEnd := strings.IndexByte(text[tag.End:], '\n'); lineEnd >= 0 && edit.End > tag.End+lineEnd+1 { // keep the blank line below
			edit.End = tag.End + lineEnd + 1
		}
		text = source.Apply(text, edit)
	}
	return text
}
