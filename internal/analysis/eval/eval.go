package eval

import (
	"github.com/example/hbwizard/internal/syntax/source"
)

// returned is the result of a statement that exits the function.
type returned struct{}

func (e *Evaluator) eval(node *source.Node, f *frame) Value {
	if e.stepCount++; e.stepCount > maxSteps {
		e.StepLimitExceeded = true
		return nil
	}
	children := node.Children
	switch node.Kind {
	case source.Ident:
		return e.readVariable(node.Symbol, node, f)
	case source.This:
		return f.this
	case source.Meta:
		return &External{Path: "import.meta", At: f.locate(node), Runtime: e.currentContext.Runtime}
	case source.String:
		return &Text{[]Piece{{Text: node.Text, At: f.locate(node)}}}
	case source.Bool:
		return Bool(node.Text == "true")
	case source.Undefined:
		return Undefined{}
	case source.Concat:
		return concat(e.evalItems(children, f)...)
	case source.Array:
		return &List{Items: e.evalItems(children, f), At: f.locate(node)}
	case source.Object:
		return e.evalObject(node, f)
	case source.Member:
		return e.evalMember(e.eval(children[0], f), node, f)
	case source.Call, source.New:
		return e.evalCall(node, f)
	case source.Import:
		if specifier, ok := GetString(e.eval(children[0], f)); ok {
			var namespace Value
			e.runAfterLoad(func() { namespace = e.runImport(e.resolveNamespace(f.module, specifier)) })
			return namespace
		}
	case source.Element:
		tag, props := e.eval(children[0], f), e.evalObject(children[1], f)
		if len(children) > 2 {
			props.set("children", &List{Items: e.evalItems(children[2:], f)})
		}
		e.render(tag, props, node.Text == "client", f.locate(node))
	case source.Func:
		return e.newFunction(node, f)
	case source.Class:
		return e.evalClass(node, f)
	case source.Operator:
		return e.evalOperator(node, f)
	case source.Declare:
		value := e.eval(children[1], f)
		e.bindPattern(children[0], value, f, true)
		return value
	case source.Assign:
		value := e.eval(children[1], f)
		e.bindPattern(children[0], value, f, false)
		return value
	case source.If:
		return e.evalConditional(node, f)
	case source.Switch:
		e.evalSwitch(node, f)
	case source.Each:
		for _, item := range listItems(e.eval(children[1], f)) {
			e.bindPattern(children[0], item, f, true)
			e.eval(children[2], f)
		}
	case source.Block:
		for _, statement := range children {
			if e.eval(statement, f) == (returned{}) && !e.runsDeadCode(f) {
				return returned{}
			}
		}
	case source.Return:
		f.returns = append(f.returns, e.eval(children[0], f))
		return returned{}
	default:
		e.evalItems(children, f)
		if node.Text != "" { // a number
			return NewText(node.Text)
		}
	}
	return nil
}

func (e *Evaluator) isForced(f *frame) bool { return f.module.file.Path == e.forcedFile }

func (e *Evaluator) runsDeadCode(f *frame) bool { return e.includeDeadCode && e.isForced(f) }

func (e *Evaluator) evalItems(nodes []*source.Node, f *frame) []Value {
	values := make([]Value, 0, len(nodes))
	for _, node := range nodes {
		if node.Kind != source.Spread {
			values = append(values, e.eval(node, f))
		} else if items := listItems(Force(e.eval(node.Children[0], f))); len(values) < maxItems {
			values = append(values, items...)
		}
	}
	return values
}

// listItems returns what iterating over a value may yield.
func listItems(value Value) []Value {
	var items []Value
	for _, alternative := range listAlternatives(value) {
		if list, ok := alternative.(*List); ok {
			items = append(items, list.Items...)
		} else {
			items = append(items, nil)
		}
	}
	return items
}

func (e *Evaluator) evalObject(node *source.Node, f *frame) *Object {
	object := newObject(f.locate(node))
	for _, entry := range node.Children {
		if entry.Kind == source.Spread {
			mergeObject(object, e.eval(entry.Children[0], f))
		} else if key, ok := GetString(e.eval(entry.Children[0], f)); ok {
			object.set(key, e.evalField(entry.Children[1], object, f))
		} else {
			e.eval(entry.Children[1], f)
			object.Open = true
		}
	}
	if e.OnObject != nil {
		e.OnObject(object)
	}
	return object
}

// evalField evaluates a property's value, and binds "this" to owner in a method or a getter.
func (e *Evaluator) evalField(node *source.Node, owner *Object, f *frame) Value {
	if node.Kind == source.Call && node.Text == "getter" {
		getter := e.evalField(node.Children[0], owner, f).(*function)
		return e.deferValue(func() Value { return e.applyFunction(getter, nil) })
	}
	value := e.eval(node, f)
	if method, ok := value.(*function); ok && node.Kind == source.Func && node.Text != "arrow" {
		method.this = owner
	}
	return value
}

func mergeObject(into *Object, from Value) {
	options := ListAlternatives(from)
	for _, alternative := range options {
		switch other := alternative.(type) {
		case *Object:
			for _, key := range other.Keys {
				if old, ok := into.Props[key]; ok && len(options) > 1 {
					into.set(key, newUnion(old, other.Props[key]))
				} else {
					into.set(key, other.Props[key])
				}
			}
			into.Open = into.Open || other.Open
		case Undefined, Bool:
		default:
			into.Open = true
		}
	}
}

func (e *Evaluator) deferValue(compute func() Value) *deferred {
	context := e.currentContext
	return &deferred{compute: func() (value Value) {
		e.runInContext(context, func() { value = compute() })
		return value
	}}
}
