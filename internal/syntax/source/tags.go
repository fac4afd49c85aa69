package source

import "strings"

// Tag is an opening tag in HTML or in a component's template.
type Tag struct {
	Name       string
	Pos        int
	Attributes []Attribute
	Start, End int // the content of a script or style element
}

// Attribute is a name and its value as written, without quotes or braces.
type Attribute struct {
	Name, Value string
	Pos         int  // of the value
	Braced      bool // written as {expression}
}

// FindAttribute finds an attribute by name, ignoring case.
func (t Tag) FindAttribute(name string) (Attribute, bool) {
	for _, attribute := range t.Attributes {
		if strings.EqualFold(attribute.Name, name) {
			return attribute, true
		}
	}
	return Attribute{}, false
}

// GetAttributeValue returns an attribute's value, or "".
func (t Tag) GetAttributeValue(name string) string {
	attribute, _ := t.FindAttribute(name)
	return attribute.Value
}

// ScanTags lists the opening tags outside comments. An HTML tokenizer is unsuitable, because
// templates contain expressions such as {#if a<b}.
func ScanTags(text string) []Tag {
	var tags []Tag
	for i := 0; i < len(text); {
		switch rest := text[i:]; {
		case strings.HasPrefix(rest, "<!--"):
			i = indexAfter(text, i, "-->")
		case strings.HasPrefix(rest, "{/*"):
			i = indexAfter(text, i, "*/")
		case len(rest) > 1 && rest[0] == '<' && 'a' <= rest[1]|0x20 && rest[1]|0x20 <= 'z':
			var tag Tag
			if tag, i = scanTag(text, i); tag.Name != "" {
				tags = append(tags, tag)
			}
		default:
			i++
		}
	}
	return tags
}

// scanTag returns a zero Tag when the "<" is an operator.
func scanTag(text string, start int) (Tag, int) {
	i := indexOfAny(text, start+1, whitespace+"/<>{}")
	tag := Tag{Name: text[start+1 : i], Pos: start}
	for i < len(text) && text[i] != '>' {
		switch text[i] {
		case '<', '}':
			return Tag{}, i
		case ' ', '\t', '\r', '\n', '/':
			i++
		default:
			var attribute Attribute
			attribute, i = scanAttribute(text, i)
			tag.Attributes = append(tag.Attributes, attribute)
		}
	}
	tag.Start = min(i+1, len(text))
	tag.End = tag.Start
	if name := strings.ToLower(tag.Name); (name == "script" || name == "style") && text[i-1] != '/' {
		for tag.End < len(text) && !hasPrefixFold(text[tag.End:], "</"+name) {
			tag.End = indexOfAny(text, tag.End+1, "<")
		}
	}
	return tag, tag.End
}

func scanAttribute(text string, start int) (Attribute, int) {
	i := indexOfAny(text, start, whitespace+"=<>{}/")
	attribute := Attribute{Name: text[start:i], Pos: i}
	if i > start {
		equals := skipChars(text, i, whitespace)
		if !strings.HasPrefix(text[equals:], "=") {
			return attribute, i
		}
		i = equals
	}
	if text[i] == '=' {
		i = skipChars(text, i+1, whitespace)
	}
	end := indexOfAny(text, i, whitespace+">")
	next := end
	if i < len(text) && strings.IndexByte(`{"'`, text[i]) >= 0 {
		attribute.Braced = text[i] == '{'
		end = findClosingDelimiter(text, i)
		i, next = i+1, min(end+1, len(text))
	}
	attribute.Value, attribute.Pos = text[i:end], i
	if attribute.Name == "" { // the shorthand {apiKey}
		attribute.Name = attribute.Value
	}
	return attribute, next
}

// findClosingDelimiter finds the quote or brace that closes the one at start.
func findClosingDelimiter(text string, start int) int {
	if text[start] != '{' {
		return indexOfAny(text, start+1, text[start:start+1])
	}
	for i, depth := start, 0; i < len(text); i = indexOfAny(text, i+1, "{}") {
		if text[i] == '{' {
			depth++
		} else if depth--; depth == 0 {
			return i
		}
	}
	return len(text)
}
