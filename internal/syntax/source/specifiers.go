package source

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/textsearch"
)

var (
	importKeywords   = [...]string{"from", "import", "require", ".glob"}
	importKeywordSet = textsearch.NewSet(importKeywords[:]...)
)

// ScanSpecifiers lists what a file may import, without parsing it. It misses no
// literal specifier, but may add some from comments and strings. Patterns given
// to import.meta.glob are included.
func ScanSpecifiers(name, text string) []string {
	var found []string
	var scannedEnds [len(importKeywords)]int // by keyword, so that no text is scanned twice
	for keyword, i := range importKeywordSet.FindAll(text) {
		end := &scannedEnds[slices.Index(importKeywords[:], keyword)]
		if i < *end {
			continue
		}
		if i += len(keyword); keyword == ".glob" { // may take a type argument
			i = indexOfAny(text, i, "(\n")
		}
		i = skipChars(text, i, whitespace+"([")
		for strings.HasPrefix(text[i:], "/*") {
			i = skipChars(text, indexAfter(text, i, "*/"), whitespace)
		}
		if *end = i; i < len(text) && strings.IndexByte("'\"`", text[i]) >= 0 {
			found = append(found, strings.Clone(text[i+1:indexOfAny(text, i+1, "'\"`\n")]))
		}
	}
	if IsMarkup(name) && strings.Contains(text, "src") {
		for _, tag := range ScanTags(text) {
			if strings.EqualFold(tag.Name, "script") {
				found = append(found, strings.Clone(toScriptSpecifier(tag.GetAttributeValue("src"))))
			}
		}
	}
	return slices.DeleteFunc(found, func(specifier string) bool { return specifier == "" })
}

// ListNamedImports lists the names that text imports from specifier, without parsing it.
// ok is false unless every occurrence of the specifier is in a plain `import { a, b as c } from` statement.
func ListNamedImports(text, specifier string) (names []string, ok bool) {
	for start := 0; ; {
		offset := strings.Index(text[start:], specifier)
		if offset < 0 {
			return names, ok
		}
		offset += start
		if start = offset + len(specifier); offset == 0 || start == len(text) || text[offset-1] != text[start] || strings.IndexByte("'\"`", text[start]) < 0 {
			continue // part of another string
		}
		clause, hasFrom := strings.CutSuffix(strings.TrimRight(text[:offset-1], whitespace), "from")
		clause, hasBrace := strings.CutSuffix(strings.TrimRight(clause, whitespace), "}")
		open := strings.LastIndexByte(clause, '{')
		if ok = hasFrom && hasBrace && open >= 0 && strings.HasSuffix(strings.TrimRight(clause[:open], whitespace), "import") && !strings.Contains(clause[open:], "/"); !ok {
			return nil, false
		}
		for item := range strings.SplitSeq(clause[open+1:], ",") {
			if words := strings.Fields(item); len(words) > 0 && (words[0] != "type" || len(words)%2 == 1) {
				names = append(names, strings.Clone(words[0]))
			}
		}
	}
}
