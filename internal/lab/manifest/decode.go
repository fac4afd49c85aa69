package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

// document is a manifest that validates the constraints that its schema cannot express.
type document interface{ validate(*reader) }

// reader validates YAML against a schema, so that every error has a line number.
type reader struct {
	file  string
	lines map[string]int // by path, such as "steps.0.action"
	errs  []error
}

// decode reads one manifest. File is its name in messages.
func decode[T document](file string, text []byte) (manifest T, err error) {
	var root yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return manifest, fmt.Errorf("%s is empty; start it with `version: %d`", file, Version)
	} else if err != nil {
		return manifest, fmt.Errorf("%s is not valid YAML: %s; check its quotes, and indent with spaces", file, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	var second any
	if err := decoder.Decode(&second); second != nil || err != nil && !errors.Is(err, io.EOF) {
		return manifest, fmt.Errorf("%s contains more than one document; put each in a separate file", file)
	}
	var header struct{ Version int }
	if root.Decode(&header) == nil && header.Version > Version {
		return manifest, fmt.Errorf("%s has version %d, and this wizard reads version %d; upgrade the wizard", file, header.Version, Version)
	}
	r := &reader{file: file, lines: map[string]int{}}
	value := r.read(root.Content[0], BuildSchema[T](), "")
	if len(r.errs) == 0 {
		encoded, err := json.Marshal(value)
		if err = errors.Join(err, json.Unmarshal(encoded, &manifest)); err != nil {
			return manifest, fmt.Errorf("reading %s: %w", file, err)
		}
		manifest.validate(r)
	}
	return manifest, errors.Join(r.errs...)
}

// addError reports an error at path or, if the file lacks path, at its nearest ancestor.
func (r *reader) addError(path, format string, args ...any) {
	const maxErrors = 10
	for r.lines[path] == 0 && path != "" {
		path = path[:max(0, strings.LastIndex(path, "."))]
	}
	if len(r.errs) < maxErrors {
		r.errs = append(r.errs, fmt.Errorf("%s:%d: %s", r.file, r.lines[path], fmt.Sprintf(format, args...)))
	}
}

func joinPath(path string, key any) string {
	return strings.TrimPrefix(fmt.Sprint(path, ".", key), ".")
}

func (r *reader) read(node *yaml.Node, schema *jsonschema.Schema, path string) any {
	if r.lines[path] == 0 {
		r.lines[path] = node.Line
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch {
	case schema.Type == "object" && node.Kind == yaml.MappingNode:
		return r.readFields(node, schema, path)
	case schema.Type == "object":
		r.addError(path, "expected fields here, such as `%s: …`", schema.PropertyOrder[0])
	case schema.Type == "array" && node.Kind != yaml.SequenceNode:
		r.addError(path, "%s must be a list, such as [a, b]", path)
	case schema.Type == "array" && len(node.Content) > *schema.MaxItems:
		r.addError(path, "%s has %d entries, and the limit is %d", path, len(node.Content), *schema.MaxItems)
	case schema.Type == "array":
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = r.read(item, schema.Items, joinPath(path, i))
		}
		return items
	case node.Kind != yaml.ScalarNode:
		r.addError(path, "%s must be a single value; put quotes around text that contains brackets or a colon", path)
	default:
		return r.readScalar(node, schema, path)
	}
	return nil
}

func (r *reader) readFields(node *yaml.Node, schema *jsonschema.Schema, path string) map[string]any {
	fields := map[string]any{}
	for pair := range slices.Chunk(node.Content, 2) {
		name, fieldPath := pair[0].Value, joinPath(path, pair[0].Value)
		r.lines[fieldPath] = pair[0].Line
		if _, repeated := fields[name]; repeated {
			r.addError(fieldPath, "%s is defined twice; keep one", name)
		} else if field := schema.Properties[name]; field == nil {
			r.addError(fieldPath, "unknown field %q; the fields here are %s", name, strings.Join(schema.PropertyOrder, ", "))
		} else {
			fields[name] = r.read(pair[1], field, fieldPath)
		}
	}
	for _, name := range schema.Required {
		if value, isDefined := fields[name]; !isDefined || value == "" {
			r.addError(joinPath(path, name), "%s is missing; add it", joinPath(path, name))
		}
	}
	return fields
}

func (r *reader) readScalar(node *yaml.Node, schema *jsonschema.Schema, path string) any {
	switch {
	case node.Tag == "!!null":
		r.addError(path, "%s has no value; give it one, in quotes if it starts with #, or remove it", path)
	case schema.Type == "boolean":
		var flag bool
		if node.Decode(&flag) != nil {
			r.addError(path, "%s must be true or false", path)
		}
		return flag
	case schema.Type != "string":
		number, err := strconv.ParseFloat(node.Value, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) || schema.Type == "integer" && number != math.Trunc(number) {
			r.addError(path, "%s must be a plain %s", path, schema.Type)
		} else if number < *schema.Minimum {
			r.addError(path, "%s must be at least %v", path, *schema.Minimum)
		} else if schema.Maximum != nil && number > *schema.Maximum {
			r.addError(path, "%s must be at most %v", path, *schema.Maximum)
		}
		return number
	case schema.Enum != nil && !slices.Contains(schema.Enum, any(node.Value)):
		r.addError(path, "%s cannot be %q; use one of %v", path, node.Value, schema.Enum)
	case utf8.RuneCountInString(node.Value) > *schema.MaxLength:
		r.addError(path, "%s is longer than %d characters; shorten it", path, *schema.MaxLength)
	}
	return node.Value // as written, so that a postcode keeps its zeros
}
