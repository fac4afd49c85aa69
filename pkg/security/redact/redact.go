// Package redact removes secrets from text. A run has one Redactor, which its context carries to every output.
package redact

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/secrets"
)

// Placeholder replaces a secret.
const Placeholder = "[redacted]"

// MinSecretLength is the length below which a value is too likely to occur in ordinary text, as a PIN or "yes" does.
const MinSecretLength = 6

// Redactor removes known values and anything in the format of a credential.
// The zero value is ready to use, and it is safe for concurrent use.
type Redactor struct {
	valuesMu      sync.Mutex
	secrets       []knownValue
	projectValues []knownValue

	patterns []pattern // in addition to credentials
}

type knownValue struct {
	text    string
	compile func() *regexp.Regexp
}

// NewForStorage returns a Redactor that also removes local paths, and matches of the given expressions, which must be valid.
func NewForStorage(expressions ...string) *Redactor {
	r := &Redactor{}
	for _, expression := range expressions {
		custom := newPattern("", "", "()(?:"+expression+")")
		custom.keywords = []string{""}
		r.patterns = append(r.patterns, custom)
	}
	r.patterns = append(r.patterns, localPathPatterns...)
	return r
}

type contextKey struct{}

// NewContext returns a context that carries r.
func NewContext(ctx context.Context, r *Redactor) context.Context {
	return context.WithValue(ctx, contextKey{}, r)
}

// FromContext returns the Redactor of the run. Without one it returns a new Redactor, so the patterns always apply.
func FromContext(ctx context.Context) *Redactor {
	if r, ok := ctx.Value(contextKey{}).(*Redactor); ok {
		return r
	}
	return &Redactor{}
}

// Text removes values and the credential patterns from text, for code that has no context.
func Text(text string, values ...string) string {
	var r Redactor
	r.Add(values...)
	return r.Redact(text)
}

// Add registers values to remove from all text. It ignores values of one or two bytes.
func (r *Redactor) Add(values ...string) { r.insertValues(&r.secrets, values, 3) }

// AddSecrets is Add for credentials. It ignores values below MinSecretLength, such as the dummy key of a local model server.
func (r *Redactor) AddSecrets(values ...string) { r.insertValues(&r.secrets, values, MinSecretLength) }

// AddProjectValues registers values to remove only from the output of the project's programs.
// An env file also contains ordinary words and URLs, which the wizard's own messages must keep.
func (r *Redactor) AddProjectValues(values ...string) {
	const minLength = 8 // shorter values are flags and ports
	r.insertValues(&r.projectValues, values, minLength)
}

func (r *Redactor) insertValues(list *[]knownValue, values []string, minLength int) {
	r.valuesMu.Lock()
	defer r.valuesMu.Unlock()
	for _, value := range values {
		if len(value) >= minLength && !slices.ContainsFunc(*list, func(known knownValue) bool { return known.text == value }) {
			*list = append(*list, knownValue{value, sync.OnceValue(func() *regexp.Regexp { return Value(value) })})
		}
	}
}

// Redact removes the secrets and the patterns from text.
func (r *Redactor) Redact(text string) string { return r.redact(text, false) }

// Clean is Redact for a terminal or a file: it also replaces control characters.
func (r *Redactor) Clean(text string) string {
	// A secret may contain a control character, and removing one may join the parts of a secret.
	text = r.Redact(text)
	if sanitized := security.SanitizeControlChars(text); sanitized != text {
		return r.Redact(sanitized)
	}
	return text
}

// RedactProgramOutput is Redact for text from a child process or a page: it also removes the project's values.
func (r *Redactor) RedactProgramOutput(text string) string { return r.redact(text, true) }

func (r *Redactor) redact(text string, withProjectValues bool) string {
	r.valuesMu.Lock()
	values := r.secrets
	if withProjectValues {
		values = slices.Concat(values, r.projectValues)
	}
	r.valuesMu.Unlock()
	text = replacePatterns(replaceValues(text, values), r.patterns)
	return secrets.Replace(text, secrets.FindAll(text), Placeholder)
}

// replaceValues finds every match before it replaces any, so that overlapping values leave no remainder.
func replaceValues(text string, values []knownValue) string {
	var spans [][2]int
	for _, value := range values {
		if len(value.text) > len(text) {
			continue
		}
		for _, match := range value.compile().FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, [2]int{match[3], match[4]}) // between the two context groups
		}
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	var result strings.Builder
	end := 0
	for _, span := range spans {
		if span[0] >= end {
			result.WriteString(text[end:span[0]] + Placeholder)
		}
		end = max(end, span[1])
	}
	return result.String() + text[end:]
}

// RedactJSON applies Redact to each string of a valid JSON document, and keeps every other byte.
func (r *Redactor) RedactJSON(document []byte) []byte {
	decoder := jsontext.NewDecoder(bytes.NewReader(document), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var result []byte
	copied := 0
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.ReadToken()
		if err != nil {
			return append(result, document[copied:]...)
		}
		if token.Kind() != '"' {
			continue
		}
		end := int(decoder.InputOffset())
		if text, redacted := token.String(), r.Redact(token.String()); redacted != text {
			start += bytes.IndexByte(document[start:], '"')
			result, _ = jsontext.AppendQuote(append(result, document[copied:start]...), redacted) // it replaces invalid UTF-8
			copied = end
		}
	}
}
