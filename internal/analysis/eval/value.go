// Package eval is an abstract interpreter for JavaScript. It determines which calls a program makes, in which runtime, and
// where their arguments come from.
//
// It evaluates both branches of an undecided condition and has no side effects. It reads framework configs and traces the SDK's
// init calls.
package eval

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

// Value is what an expression evaluates to: one of this package's value types, or nil when unknown.
type Value any

// Undefined represents both undefined and null.
type Undefined struct{}

// Bool is a statically known boolean.
type Bool bool

// Union is a value with several alternatives.
type Union struct{ Alternatives []Value }

// Text is a string, represented as the concatenation of its pieces.
type Text struct{ Pieces []Piece }

// Piece is known text with the location of its literal or, if Hole is set, an interpolated Value.
type Piece struct {
	Text           string
	At             source.Location
	IsInterpolated bool
	Value          Value
}

// List is an array.
type List struct {
	Items []Value
	At    source.Location
}

// Object is an object, a class instance or a set of props.
type Object struct {
	Keys  []string
	Props map[string]Value
	Open  bool // can have properties that are not in Props
	At    source.Location
}

// External is a value from outside the project, such as a global or a package's export, with the chain of reads and calls
// applied to it.
type External struct {
	Module   string  // "" for a global
	Path     string  // such as "process.env.KEY" or "useRuntimeConfig().public"
	Args     []Value // of the last call in Path
	At       source.Location
	Runtime  Runtime // the runtime in which it was read
	Indirect bool    // the last read was not a literal a.b.c expression, so a bundler cannot inline it
	// IsSlashTrimmed is set when the code removes a trailing slash from the value.
	IsSlashTrimmed bool
}

// GetName returns the last name in Path, without parentheses.
func (e *External) GetName() string {
	return strings.TrimRight(e.Path[strings.LastIndexByte(e.Path, '.')+1:], "()")
}

type function struct {
	node    *source.Node
	closure *frame
	this    Value
	results map[Context]Value // of calls with no arguments
	// hasCleanup is set for the callback of an effect, whose result is a cleanup function.
	hasCleanup bool
}

type class struct {
	node     *source.Node
	closure  *frame
	statics  *Object
	instance *Object // the singleton that dependency injection provides
}

// imported is an export that has not been looked up yet. Lazy lookup leaves most of a large app unparsed.
type imported struct {
	file, name string
	runtime    Runtime
	evaluator  *Evaluator
}

// deferred is the result of an operation on a lazy value. Force computes it.
type deferred struct {
	compute func() Value
	value   Value
	isCheap bool // a property of an import, or the result of a helper without arguments
}

func (d *deferred) getValue() Value {
	if compute := d.compute; compute != nil {
		d.compute = nil
		d.value = compute()
	}
	return d.value
}

// A value that exceeds these limits becomes unknown, so that generated code cannot exhaust memory.
const (
	maxAlternatives = 16
	maxItems        = 4096
)

// NewText returns a string that has no literal in the source.
func NewText(text string) *Text { return &Text{[]Piece{{Text: text}}} }

// GetString returns the string if it has no interpolated value.
func (t *Text) GetString() (string, bool) {
	var text strings.Builder
	for _, piece := range t.Pieces {
		if piece.IsInterpolated {
			return "", false
		}
		text.WriteString(piece.Text)
	}
	return text.String(), true
}

func concat(parts ...Value) Value {
	text := &Text{}
	for _, part := range parts {
		if known, ok := part.(*Text); ok {
			text.Pieces = append(text.Pieces, known.Pieces...)
		} else {
			text.Pieces = append(text.Pieces, Piece{IsInterpolated: true, Value: part})
		}
		if len(text.Pieces) > maxItems {
			return nil
		}
	}
	return text
}

func newObject(at source.Location) *Object { return &Object{Props: map[string]Value{}, At: at} }

func (o *Object) set(key string, value Value) {
	if _, ok := o.Props[key]; !ok {
		o.Keys = append(o.Keys, key)
	}
	o.Props[key] = value
}

func newUnion(values ...Value) Value {
	var options []Value
	for _, value := range values {
		for _, alternative := range listAlternatives(value) {
			if len(options) >= maxAlternatives {
				alternative = nil
			}
			if !slices.Contains(options, alternative) {
				options = append(options, alternative)
			}
		}
	}
	switch len(options) {
	case 0:
		return Undefined{}
	case 1:
		return options[0]
	}
	return &Union{options}
}

func listAlternatives(value Value) []Value {
	if union, ok := value.(*Union); ok {
		return union.Alternatives
	}
	return []Value{value}
}

// mapUnion applies operation to every alternative of union.
func mapUnion(union *Union, operation func(Value) Value) Value {
	results := make([]Value, len(union.Alternatives))
	for i, alternative := range union.Alternatives {
		results[i] = operation(alternative)
	}
	return newUnion(results...)
}

// maxLazyDepth bounds a chain of lazy values, which an import cycle makes infinite.
const maxLazyDepth = 100

// Force resolves a lazy value.
func Force(value Value) Value { return force(value, maxLazyDepth) }

func force(value Value, depth int) Value {
	if depth == 0 {
		return nil
	}
	switch v := value.(type) {
	case imported:
		return force(v.evaluator.lookUpExport(v), depth-1)
	case *deferred:
		return force(v.getValue(), depth-1)
	case constant:
		return v.value
	case *Union:
		return mapUnion(v, func(alternative Value) Value { return force(alternative, depth/2) })
	case *Text:
		if !slices.ContainsFunc(v.Pieces, func(piece Piece) bool { return piece.IsInterpolated }) {
			return v
		}
		parts := make([]Value, len(v.Pieces))
		for i, piece := range v.Pieces {
			if parts[i] = (&Text{v.Pieces[i : i+1]}); piece.IsInterpolated {
				parts[i] = force(piece.Value, depth/2)
			}
		}
		return concat(parts...)
	}
	return value
}

// ListAlternatives returns the alternatives of a Union, or else the value itself.
func ListAlternatives(value Value) []Value { return listAlternatives(Force(value)) }

// Get reads a path of property names or array indexes from value.
func Get(value Value, keys ...string) Value {
	for _, key := range keys {
		value = getProperty(Force(value), key)
	}
	return Force(value)
}

// GetString returns value if it is one statically known string.
func GetString(value Value) (string, bool) {
	if text, ok := Force(value).(*Text); ok {
		return text.GetString()
	}
	return "", false
}

// ListStrings collects the known strings among a value's alternatives, items and properties.
func ListStrings(value Value) []string {
	var found []string
	Visit(value, func(v Value) {
		if text, ok := GetString(v); ok {
			found = append(found, text)
		}
	})
	return found
}

// Visit calls visit on value and its descendants, in pre-order.
func Visit(value Value, visit func(Value)) {
	seen := map[Value]bool{}
	var walk func(Value)
	walk = func(value Value) {
		for _, alternative := range ListAlternatives(value) {
			if seen[alternative] {
				continue
			}
			seen[alternative] = true
			visit(alternative)
			for _, child := range listChildren(alternative) {
				walk(child)
			}
		}
	}
	walk(value)
}

func listChildren(value Value) []Value {
	switch v := value.(type) {
	case *Union:
		return v.Alternatives
	case *List:
		return v.Items
	case *Object:
		values := make([]Value, len(v.Keys))
		for i, key := range v.Keys {
			values[i] = v.Props[key]
		}
		return values
	}
	return nil
}
