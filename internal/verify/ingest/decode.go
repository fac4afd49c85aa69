package ingest

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/example/hbwizard/internal/textsearch"
)

// maxEncodingDepth is the number of nested encodings that are reversed.
const maxEncodingDepth = 3

// listDecodings returns text and each distinct result of up to maxEncodingDepth decoders.
// A decoder converts the encoded parts of its input, at any offset, and never fails.
func listDecodings(text string) []string {
	decodings, layerStart := []string{text}, 0
	for range maxEncodingDepth {
		layer := decodings[layerStart:]
		layerStart = len(decodings)
		for _, encoded := range layer {
			for _, decoded := range []string{decodePercent(encoded), decodeJSONEscapes(encoded), html.UnescapeString(encoded), decodeBase64Runs(encoded)} {
				if decoded != "" && !slices.Contains(decodings, decoded) {
					decodings = append(decodings, decoded)
				}
			}
		}
	}
	return decodings
}

// decodePercent keeps "+", which may be part of an email address or of base64. Matching ignores separators.
func decodePercent(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	var decoded []byte
	for i := 0; i < len(text); i++ {
		char := text[i]
		if char == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				char, i = byte(code), i+2
			}
		}
		decoded = append(decoded, char)
	}
	return string(decoded)
}

var compileJSONEscapes = textsearch.CompileLazily(`(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+`)

func decodeJSONEscapes(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return compileJSONEscapes().ReplaceAllStringFunc(text, func(escapes string) (decoded string) {
		_ = json.Unmarshal([]byte(`"`+escapes+`"`), &decoded) // the pattern matches only valid escapes
		return decoded
	})
}

// decodeBase64Runs returns the readable text in each run of base64 or base64url characters, one part per line.
// A run can start with unrelated characters, so each of the four alignments is decoded.
func decodeBase64Runs(text string) string {
	const groupLength = 4
	var parts []string
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return r >= utf8.RuneSelf || !isAlphanumeric(r) && !strings.ContainsRune("+/-_", r)
	}) {
		run = strings.ReplaceAll(strings.ReplaceAll(run, "-", "+"), "_", "/")
		for offset := 0; offset < groupLength && len(run)-offset >= groupLength; offset++ {
			encoded := run[offset:]
			if len(encoded)%groupLength == 1 {
				encoded = encoded[:len(encoded)-1]
			}
			decoded, _ := base64.RawStdEncoding.DecodeString(encoded) // the alphabet and the length are valid
			for part := range strings.FieldsFuncSeq(string(decoded), isBinary) {
				// Ordinary words decode to short fragments of readable text.
				if len(part) >= minLiteralLength || offset == 0 && len(part) == len(decoded) {
					parts = append(parts, part)
				}
			}
		}
	}
	return strings.Join(parts, "\n")
}

func isBinary(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
