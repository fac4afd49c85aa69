// Package source parses JavaScript, TypeScript, JSON, components and HTML into
// one small syntax tree, and edits files as byte ranges in their own style.
//
// It is the only importer of esbuild's parser, whose API is not stable.
package source

import "strings"

// Kind is the type of a Node, and determines its Children. A binding pattern uses the
// kind of the expression with the same syntax; a default value is an Assign.
type Kind uint8

// The kinds of node.
const (
	Other     Kind = iota // any other construct; Children are evaluated in order
	Ident                 // Symbol
	This                  //
	Meta                  // import.meta
	String                // Text
	Bool                  // Text is "true" or "false"
	Undefined             // null or undefined
	Concat                // a template or a sum: the parts
	Array                 // the items
	Object                // Property and Spread nodes
	Property              // key, value; Text is "static" on a static class member
	Spread                // the operand
	Member                // object, key
	Call                  // callee, arguments
	New                   // callee, arguments
	Import                // import(): the specifier
	Element               // tag, an Object of props, children; Text is "client" on an island
	Func                  // an Array of parameters, the body; Text is "arrow" on an arrow function
	Class                 // the base class, an Array of decorators, then Property nodes
	Operator              // Text is one of ! typeof && || ?? == !=; the operands
	Declare               // pattern, value
	Assign                // target, value
	If                    // test, yes, no: a statement or a conditional expression
	Each                  // for-of: pattern, iterable, body
	Block                 // statements
	Return                // the value
	Switch                // the test, then each case's value (Other for default) and Block; Text is "break" on a Block that ends with one
)

// Node is an expression or a statement.
type Node struct {
	Kind     Kind
	Pos      int // byte offset in the file
	End      int // offset of the closing bracket of an Array, Object or Call, or of an Element's closing tag
	Text     string
	Symbol   *Symbol
	Children []*Node
}

// Symbol is a bound name: all identifiers that refer to the same variable share one.
type Symbol struct {
	Name       string
	Global     bool // not declared in the file
	Reassigned bool
	Used       bool
}

// Dependency is a static import or re-export.
type Dependency struct {
	Specifier string
	Pos       int                // of the specifier's opening quote
	Bindings  map[*Symbol]string // the export each local name is bound to; "*" is the namespace
	Star      bool               // export * from
	statement int                // offset of the import keyword; -1 for a re-export
}

// File is a parsed module. Treat it as read-only.
type File struct {
	Path, Text   string
	Body         []*Node
	Directives   []string
	Dependencies []Dependency
	Exports      map[string]*Symbol
	Scope        map[string]*Symbol // top-level names

	// Markup is set for components and HTML, whose Body runs when they are rendered.
	Markup bool
	// Scripts are the script elements that a page sends to the browser.
	Scripts []*File
	// Unbundled marks a script that is served unmodified, so its imports are not resolved.
	Unbundled bool

	defaultExport     int // offset of "export default", or -1
	inCommonJSPackage bool
}

// ListDynamicDependencies lists the import() and require() calls that name a literal.
func (f *File) ListDynamicDependencies() []Dependency {
	var found []Dependency
	Walk(f.Body, func(node *Node) {
		required := node.Kind == Call && len(node.Children) == 2 && node.Children[0].QualifiedName() == "require"
		if node.Kind != Import && !required {
			return
		}
		if specifier := node.Children[len(node.Children)-1]; specifier.Kind == String {
			found = append(found, Dependency{Specifier: specifier.Text, Pos: specifier.Pos})
		}
	})
	return found
}

// Location is a node and the file that contains it.
type Location struct {
	File *File
	Node *Node
}

// Walk calls visit on every node below the given ones, parents first.
func Walk(nodes []*Node, visit func(*Node)) {
	for _, node := range nodes {
		visit(node)
		Walk(node.Children, visit)
	}
}

// QualifiedName returns a chain of plain names such as "process.env.X", or "" for any other expression.
func (n *Node) QualifiedName() string {
	switch {
	case n.Kind == Ident:
		return n.Symbol.Name
	case n.Kind == Meta:
		return "import.meta"
	case n.Kind == Member && n.Children[1].Kind == String:
		if object := n.Children[0].QualifiedName(); object != "" {
			return object + "." + n.Children[1].Text
		}
	}
	return ""
}

// GetField returns the value of an object literal's property, or nil.
func (n *Node) GetField(name string) *Node {
	for _, property := range n.Children {
		if property.Kind == Property && property.Children[0].Kind == String && property.Children[0].Text == name {
			return property.Children[1]
		}
	}
	return nil
}

// GetLineNumber returns the 1-based line of a byte offset.
func GetLineNumber(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}
