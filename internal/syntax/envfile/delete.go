package envfile

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

// Delete removes the line of every assignment of name, and preserves the encoding.
func Delete(text, name string) string {
	edited, _ := EditInEncoding(text, func(text string) (string, error) { return deleteLines(text, name), nil }) // decoded text can always be encoded
	return edited
}

func deleteLines(text, name string) string {
	for _, entry := range slices.Backward(Dotenv.Parse(text)) {
		if entry.Name == name {
			start := max(strings.LastIndexAny(text[:entry.Pos], "\r\n")+1, len(text)-len(strings.TrimPrefix(text, source.BOM)))
			if rest := text[findLineEnd(text, entry.end):]; rest != "" {
				text = text[:start] + strings.TrimPrefix(strings.TrimPrefix(rest, "\r"), "\n")
			} else { // the file has no final line break
				text = strings.TrimSuffix(strings.TrimSuffix(text[:start], "\n"), "\r")
			}
		}
	}
	return text
}
