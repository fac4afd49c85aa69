package source

import "strings"

// GetLineOffset returns the offset of a 1-based line, or len(text) if there is no such line. Line 1 starts after a BOM.
func GetLineOffset(text string, line int) int {
	offset := len(text) - len(strings.TrimPrefix(text, BOM))
	for content := range strings.Lines(text[offset:]) {
		if line--; line <= 0 {
			break
		}
		offset += len(content)
	}
	return offset
}

// RemoveLines removes each line that matches accepts. matches receives a line without its line break.
func RemoveLines(text string, matches func(line string) bool) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !matches(strings.TrimRight(line, "\r\n")) {
			kept.WriteString(line)
		}
	}
	if !strings.HasSuffix(text, "\n") {
		return strings.TrimSuffix(kept.String(), DetectNewline(text))
	}
	return kept.String()
}
