package manifest

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// BuildSchema returns the JSON BuildSchema of a manifest type.
func BuildSchema[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err) // an invalid struct tag
	}
	applyConstraints(schema, reflect.TypeFor[T](), "")
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "Persona labs: "+reflect.TypeFor[T]().Name()
	return schema
}

// applyConstraints applies the enum, min and max tags to schema.
func applyConstraints(schema *jsonschema.Schema, goType reflect.Type, tag reflect.StructTag) {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if len(schema.Types) > 0 { // "null" comes first
		schema.Type, schema.Types = schema.Types[len(schema.Types)-1], nil
	}
	limit, err := strconv.Atoi(tag.Get("max"))
	limited := err == nil
	switch schema.Type {
	case "object":
		for field := range goType.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			applyConstraints(schema.Properties[name], field.Type, field.Tag)
		}
	case "array":
		schema.MaxItems = &limit
		applyConstraints(schema.Items, goType.Elem(), reflect.StructTag("enum:"+strconv.Quote(tag.Get("enum"))))
	case "string":
		for choice := range strings.FieldsSeq(tag.Get("enum")) {
			schema.Enum = append(schema.Enum, choice)
		}
		if !limited {
			limit = defaultMaxLength
		}
		schema.MaxLength = &limit
	case "integer", "number":
		minimum, _ := strconv.ParseFloat(tag.Get("min"), 64)
		if schema.Minimum = &minimum; limited {
			schema.Maximum = new(float64(limit))
		}
	}
}

// defaultMaxLength is the length limit of a string that has no max tag.
const defaultMaxLength = 2000
