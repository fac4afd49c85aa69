package source

import (
	"path"
	"slices"
	"strings"
)

// IsMarkup reports whether the file is a component or a page.
func IsMarkup(name string) bool {
	return slices.Contains([]string{".vue", ".svelte", ".astro", ".html"}, path.Ext(name))
}

// parseMarkup reads a component or a page. The component's own code becomes
// the Body, followed by an Element for each tag of its template.
func parseMarkup(name, text string) (*File, error) {
	kind := path.Ext(name)
	template, scriptRanges, language := text, [][2]int(nil), ".js"
	if kind == ".astro" {
		start, end := findFrontMatter(text)
		template, scriptRanges, language = blankOutside(text, [2]int{end, len(text)}), [][2]int{{start, end}}, ".ts"
	}
	var scripts []*File
	var elements []Tag
	for _, tag := range ScanTags(template) {
		switch {
		case !strings.EqualFold(tag.Name, "script"):
			elements = append(elements, tag)
		case !slices.Contains([]string{"", "module", "text/javascript"}, strings.ToLower(tag.GetAttributeValue("type"))):
		case kind == ".vue" || kind == ".svelte":
			if len(scriptRanges) < 2 && tag.End > tag.Start { // a third is the template's, as in svelte:head
				scriptRanges = append(scriptRanges, [2]int{tag.Start, tag.End})
			}
			if lang := tag.GetAttributeValue("lang"); lang == "ts" || lang == "tsx" {
				language = "." + lang
			}
		default:
			script, err := parsePageScript(name, text, tag)
			if err != nil && !script.Unbundled {
				return nil, err
			}
			scripts = append(scripts, script)
		}
	}
	file, err := parseModule(name, text, blankOutside(text, scriptRanges...), language)
	if err != nil {
		return nil, err
	}
	file.Markup, file.Scripts = true, scripts
	for _, tag := range elements {
		file.Body = append(file.Body, file.lowerTag(tag))
	}
	return file, nil
}

// findFrontMatter returns the range of the code between Astro's fences.
func findFrontMatter(text string) (start, end int) {
	fence := skipChars(text, 0, BOM+whitespace)
	if !strings.HasPrefix(text[fence:], "---") {
		return 0, 0
	}
	start = fence + len("---")
	return start, start + max(strings.Index(text[start:], "\n---"), 0)
}

// blankOutside keeps the given ranges and the line breaks, so that offsets and lines still match.
func blankOutside(text string, keep ...[2]int) string {
	code := []byte(text)
	for i, c := range code {
		if c != '\n' {
			code[i] = ' '
		}
	}
	for _, span := range keep {
		copy(code[span[0]:], text[span[0]:span[1]])
	}
	return string(code)
}

// parsePageScript returns an empty script together with any error.
func parsePageScript(name, text string, tag Tag) (*File, error) {
	src, external := tag.FindAttribute("src")
	// Astro bundles a script with no attribute but src; other bundlers require type="module" or a src.
	language, unbundled := ".js", !external && !strings.EqualFold(tag.GetAttributeValue("type"), "module")
	if path.Ext(name) == ".astro" {
		language, unbundled = ".ts", slices.ContainsFunc(tag.Attributes, func(a Attribute) bool { return a.Name != "src" })
	}
	script := &File{Path: name, Text: text, Unbundled: unbundled}
	if external {
		script.Dependencies = []Dependency{{Specifier: toScriptSpecifier(src.Value), Pos: src.Pos - 1, statement: -1}}
		return script, nil
	}
	parsed, err := parseModule(name, text, blankOutside(text[:tag.End], [2]int{tag.Start, tag.End}), language)
	if err != nil {
		return script, err
	}
	parsed.Unbundled = unbundled
	return parsed, nil
}

// toScriptSpecifier converts a script's URL to an import specifier: "main.js" is a relative path there.
func toScriptSpecifier(src string) string {
	if src == "" || strings.ContainsAny(src[:1], "./@~") || strings.Contains(src, "://") {
		return src
	}
	return "./" + src
}

func (f *File) lowerTag(tag Tag) *Node {
	props := &Node{Kind: Object, Pos: tag.Pos}
	element := &Node{Kind: Element, Pos: tag.Pos, Children: []*Node{{Kind: String, Pos: tag.Pos, Text: tag.Name}, props}}
	if strings.Contains(tag.Name, "-") || tag.Name != strings.ToLower(tag.Name) {
		element.Children[0] = f.lowerReference(ToPascalCase(tag.Name), tag.Pos)
	}
	for _, attribute := range tag.Attributes {
		name, bound := strings.CutPrefix(strings.TrimPrefix(attribute.Name, "v-bind"), ":")
		for _, prefix := range []string{"@", "v-on:", "on:"} {
			if event, ok := strings.CutPrefix(name, prefix); ok {
				name, bound = "on"+ToPascalCase(event), true
			}
		}
		if strings.HasPrefix(name, "client:") {
			element.Text = "client"
		}
		value := &Node{Kind: String, Pos: attribute.Pos - 1, Text: attribute.Value}
		if bound || attribute.Braced {
			value = f.lowerTemplateExpression(name, attribute)
		}
		if head, tail, kebab := strings.Cut(name, "-"); kebab {
			name = head + ToPascalCase(tail)
		}
		key := &Node{Kind: String, Pos: tag.Pos, Text: name}
		props.Children = append(props.Children, &Node{Kind: Property, Pos: tag.Pos, Children: []*Node{key, value}})
	}
	return element
}

// lowerTemplateExpression models a qualified name exactly, and an event handler as
// an array of the names it references. Any other expression is unknown.
func (f *File) lowerTemplateExpression(name string, attribute Attribute) *Node {
	names := strings.FieldsFunc(attribute.Value, func(r rune) bool { return r != '.' && (r > 0x7f || !isIdentifierByte(byte(r))) })
	switch {
	case len(names) == 1 && names[0] == strings.Trim(attribute.Value, whitespace+"!"):
		return f.lowerReference(names[0], attribute.Pos)
	case strings.HasPrefix(name, "on"):
		references := &Node{Kind: Array, Pos: attribute.Pos}
		for _, name := range names {
			references.Children = append(references.Children, f.lowerReference(name, attribute.Pos))
		}
		return references
	}
	return &Node{Pos: attribute.Pos}
}

func (f *File) lowerReference(qualifiedName string, pos int) *Node {
	names := strings.Split(qualifiedName, ".")
	node := &Node{Kind: Ident, Pos: pos, Symbol: f.Scope[names[0]]}
	if strings.HasPrefix(qualifiedName, "import.meta.") {
		node.Kind, names = Meta, names[1:]
	} else if node.Symbol == nil {
		node.Symbol = &Symbol{Name: names[0], Global: true}
	}
	for _, name := range names[1:] {
		node = &Node{Kind: Member, Pos: pos, Children: []*Node{node, {Kind: String, Pos: pos, Text: name}}}
	}
	return node
}

// ToPascalCase joins the words of a tag or a path: "session-recorder" is "SessionRecorder".
func ToPascalCase(name string) string {
	var joined strings.Builder
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '/' || r == '_' }) {
		joined.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return joined.String()
}
