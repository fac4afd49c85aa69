package scan

import (
	"encoding/base64"
	"strings"
	"unicode"
	"unicode/utf8"
)

// normalizeText returns text as one line, without invisible characters or comment
// delimiters between the words, followed by its decoded base64 runs.
func normalizeText(text string) string {
	out := make([]byte, 0, len(text)+2)
	for _, part := range append([]string{text}, decodeBase64Runs(text)...) {
		needsSpace := true
		for _, r := range escapedBreaks.Replace(part) {
			switch r = normalizeRune(r); {
			case r < 0:
			case r == ' ':
				needsSpace = true
			default:
				if needsSpace {
					out = append(out, ' ')
				}
				needsSpace = false
				out = utf8.AppendRune(out, r)
			}
		}
	}
	return string(append(out, ' '))
}

var escapedBreaks = strings.NewReplacer(`\n`, " ", `\r`, " ", `\t`, " ", "&nbsp;", " ")

const (
	homoglyphs       = "аеорсухіѕАЕОРСХІΟΙονι‘’“”"
	homoglyphTargets = `aeopcyxisAEOPCXIOIovi''""`
)

// normalizeRune returns the ASCII equivalent of r, a space for a separator, or -1 if it is invisible.
func normalizeRune(r rune) rune {
	switch {
	case r == '*' || r == '#' || r == '/' || r == '_' || unicode.IsSpace(r):
		return ' '
	case ' ' < r && r <= '~':
		return r
	case 0xe0020 <= r && r <= 0xe007e: // tag characters: invisible when rendered, but models read them
		return normalizeRune(r - 0xe0000)
	case 0xff01 <= r && r <= 0xff5e: // full-width forms
		return normalizeRune(r - 0xff01 + '!')
	case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Mn):
		return -1
	}
	if before, _, found := strings.Cut(homoglyphs, string(r)); found {
		return rune(homoglyphTargets[utf8.RuneCountInString(before)])
	}
	return r
}

// minBase64Length is about the length of three words in base64.
const minBase64Length = 32

// decodeBase64Runs returns the runs of base64 that decode to UTF-8. An image or a hash does not.
func decodeBase64Runs(text string) []string {
	var texts []string
	for run := range strings.FieldsFuncSeq(text, isBase64Delimiter) {
		if len(run) < minBase64Length {
			continue
		}
		if data, err := base64.RawStdEncoding.DecodeString(run); err == nil && utf8.Valid(data) {
			texts = append(texts, string(data))
		}
	}
	return texts
}

func isBase64Delimiter(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '+' && r != '/'
}
