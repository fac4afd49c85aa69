package envfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/example/hbwizard/internal/syntax/source"
)

// findUTF16Encoding returns the encoding of a text that starts with a UTF-16 BOM, or nil.
func findUTF16Encoding(text string) encoding.Encoding {
	switch {
	case strings.HasPrefix(text, "\xff\xfe"):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case strings.HasPrefix(text, "\xfe\xff"):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

func decodeText(text string) string {
	if utf16 := findUTF16Encoding(text); utf16 != nil {
		text, _ = utf16.NewDecoder().String(text) // invalid input becomes U+FFFD
	}
	return text
}

// EditInEncoding applies edit to the UTF-8 form of text, and returns the result in the encoding of text.
// It is for a file that no loader reads, such as .env.example.
func EditInEncoding(text string, edit func(string) (string, error)) (string, error) {
	edited, err := edit(decodeText(text))
	if utf16 := findUTF16Encoding(text); utf16 != nil && err == nil {
		return utf16.NewEncoder().String(edited)
	}
	return edited, err
}

// HasValue reports whether each of dialects reads exactly value for name, whatever other variables are set.
// With no dialects, the loader is unknown.
func HasValue(text, name, value string, dialects ...Dialect) bool {
	if len(dialects) == 0 {
		dialects = []Dialect{{Dotenv, NoExpansion}, {Node, NoExpansion}, {Dotenv, ExpandUnsetToEmpty}}
	}
	return !slices.ContainsFunc(dialects, func(dialect Dialect) bool {
		entry, isAssigned := dialect.Parser.Lookup(text, name)
		actual, _ := dialect.Expansion.Expand(entry.Value, func(string) string { return "" })
		// Expanding loaders agree only on an escaped "$", and Expo removes two backslashes before one.
		isAmbiguous := strings.Contains(strings.ReplaceAll(entry.Value, `\$`, ""), "$") || strings.Contains(value, `\$`)
		return !isAssigned || actual != value || dialect.Expansion != NoExpansion && isAmbiguous
	})
}

// Set assigns value to name, in place if name is assigned and else on a new last line, so that HasValue is true.
// Its errors never contain value.
func Set(text, name, value string, dialects ...Dialect) (string, error) {
	switch {
	case len(text) > source.MaxSize:
		return "", errors.New("the file is larger than 1 MiB; move what is not a variable out of it")
	case strings.Contains(text, "\x00") || findUTF16Encoding(text) != nil:
		return "", errors.New("the file is UTF-16 or binary, and env loaders read only UTF-8; save it as UTF-8")
	case name == "" || !isAlphanumericOr(name, "_"):
		return "", fmt.Errorf("%q is not a variable name; use letters, digits and underscores", name)
	case strings.ContainsAny(value, "\r\x00") || strings.HasSuffix(value, `\`):
		return "", fmt.Errorf("the value of %s contains a carriage return, a NUL or a final backslash, which env loaders read in different ways; %s", name, shellHint)
	case HasValue(text, name, value, dialects...):
		return text, nil
	}
	literal, err := findLiteral(name, value, dialects)
	if err != nil {
		return "", err
	}
	for _, edited := range listAssignments(text, name, literal) {
		if HasValue(edited, name, value, dialects...) && maps.Equal(readOtherValues(text, name), readOtherValues(edited, name)) {
			return edited, nil
		}
	}
	return "", fmt.Errorf("%s would not be read back, because an earlier value has a quote that is never closed; close it", name)
}

// readOtherValues returns the value of each variable but name. A new literal can close an earlier quote, which changes one.
func readOtherValues(text, name string) map[string]string {
	values := map[string]string{}
	for _, entry := range Dotenv.Parse(text) {
		values[entry.Name] = entry.Value
	}
	delete(values, name)
	return values
}

const shellHint = "set it in the environment of the process instead"

// findLiteral returns the simplest literal that each of dialects reads as value.
func findLiteral(name, value string, dialects []Dialect) (string, error) {
	if isAlphanumericOr(value, "_-.,:/@+=?&%~") {
		return value, nil
	}
	escaped := strings.ReplaceAll(value, "$", `\$`)
	for _, content := range []string{value, escaped, strings.ReplaceAll(value, "\n", `\n`), strings.ReplaceAll(escaped, "\n", `\n`)} {
		for _, quote := range []string{"'", "`", `"`} {
			if literal := quote + content + quote; !strings.Contains(value, quote) && HasValue(name+"="+literal, name, value, dialects...) {
				return literal, nil
			}
		}
	}
	if strings.Contains(value, "$") {
		return "", fmt.Errorf(`the value of %s contains "$", and no escaping is read back unchanged by every loader that may read this file; %s`, name, shellHint)
	}
	return "", fmt.Errorf("the value of %s contains quotes or line breaks that this file's loader cannot represent; %s", name, shellHint)
}

// listAssignments returns the texts that may assign literal to name, the smallest edit first.
func listAssignments(text, name, literal string) []string {
	var texts []string
	if entry, ok := Dotenv.Lookup(text, name); ok {
		texts = append(texts, source.Apply(text, source.Edit{Start: entry.start, End: entry.end, Text: literal}))
		// A loader can reject the BOM, "export" or colon before the literal.
		lineStart, lineEnd := strings.LastIndexAny(text[:entry.Pos], "\r\n")+1, findLineEnd(text, entry.end)
		if strings.TrimSpace(text[entry.end:lineEnd]) == "" {
			texts = append(texts, source.Apply(text, source.Edit{Start: lineStart, End: lineEnd, Text: name + "=" + literal}))
		}
	}
	// Node reads the line after "NAME= " as that variable's value, unless it is a comment.
	return append(texts, source.AppendLines(text, name+"="+literal), source.AppendLines(source.AppendLines(text, "#"), name+"="+literal))
}

func isAlphanumericOr(text, extra string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return ('a' > r|0x20 || r|0x20 > 'z') && ('0' > r || r > '9') && !strings.ContainsRune(extra, r)
	})
}
