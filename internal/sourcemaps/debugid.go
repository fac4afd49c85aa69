package sourcemaps

import (
	"encoding/json/jsontext"
	"errors"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/example/hbwizard/internal/syntax/source"
)

// sourceMap is a map's text, and where its top-level values are. Maps are large, so nothing more is decoded.
type sourceMap struct {
	text   string
	values map[string]span
	end    int // of the last value
}

type span struct{ start, end int }

// parseMap reads text that has no BOM.
func parseMap(text string) (sourceMap, error) {
	parsed := sourceMap{text: text, values: map[string]span{}}
	options := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	if !jsontext.Value(text).IsValid(options...) {
		return parsed, errors.New("it is not valid JSON; build again, or remove it if it is not a source map")
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), options...)
	if opening, _ := decoder.ReadToken(); opening.Kind() == '{' { // the text is valid, so no read fails
		for decoder.PeekKind() == '"' {
			token, _ := decoder.ReadToken()
			key := token.String()
			value, _ := decoder.ReadValue()
			parsed.end = int(decoder.InputOffset())
			parsed.values[key] = span{parsed.end - len(value), parsed.end}
		}
	}
	if parsed.getValue("mappings") == "" && parsed.getValue("sections") == "" {
		return parsed, errors.New("it has no mappings, so it is not a source map; remove it, or pass the build's directory")
	}
	return parsed, nil
}

func (m sourceMap) getValue(key string) string { return m.text[m.values[key].start:m.values[key].end] }

// getDebugID is the debug ID that the map has, or "".
func (m sourceMap) getDebugID() string {
	for _, key := range []string{"debug_id", "debugId"} {
		// Validate also takes longer and shorter forms.
		if id := strings.Trim(m.getValue(key), `"`); len(id) == len(uuid.Nil.String()) && uuid.Validate(id) == nil {
			return id
		}
	}
	return ""
}

// withDebugID returns the map's debug ID, and its text with that as debug_id.
// A new ID comes from the content, so that the same build always gets the same one.
func (m sourceMap) withDebugID() (id, text string) {
	if id = m.getDebugID(); id == "" {
		id = uuid.NewSHA1(uuid.Nil, []byte(m.text)).String()
	}
	edit := source.Insert(m.end, `,"debug_id":`+strconv.Quote(id))
	if old, ok := m.values["debug_id"]; ok {
		edit = source.Edit{Start: old.start, End: old.end, Text: strconv.Quote(id)}
	}
	return id, source.Apply(m.text, edit)
}
