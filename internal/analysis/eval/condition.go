package eval

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

// constant is a Bool, a Text or Undefined that is fixed at build time. Unlike a literal, it still decides
// a condition after it is stored in an object. Only an Evaluator with ResolveEnv creates one.
type constant struct{ value Value }

// NewConstant marks a Bool, a known Text or Undefined as fixed at build time.
func NewConstant(value Value) Value { return constant{value} }

func (e *Evaluator) newBuildFlag(value bool) Value {
	if e.ResolveEnv != nil {
		return constant{Bool(value)}
	}
	return Bool(value)
}

// resolveOperand replaces a build constant or an env read with its value. Of the deferred values, it forces only the cheap ones.
func (e *Evaluator) resolveOperand(value Value) Value {
	for range maxLazyDepth {
		switch v := value.(type) {
		case imported:
			value = e.lookUpExport(v)
		case *deferred:
			if !v.isCheap {
				return value
			}
			value = v.getValue()
		case *External:
			return e.resolveExternal(v)
		default:
			return value
		}
	}
	return nil
}

func (e *Evaluator) resolveExternal(read *External) Value {
	if value := e.resolveEnvRead(read); value != nil {
		return value
	}
	switch read.Path {
	case "__DEV__":
		return constant{Bool(false)}
	case "typeof window":
		if read.Runtime == Browser {
			return constant{NewText("object")}
		}
		return constant{NewText("undefined")}
	case "process.env.NODE_ENV":
		return constant{NewText("production")}
	case "import.meta.env.MODE":
		return constant{NewText(cmp.Or(e.Mode, "production"))}
	}
	return read
}

// resolveEnvRead returns the constant that ResolveEnv supplies for read, or nil.
func (e *Evaluator) resolveEnvRead(read *External) Value {
	if e.ResolveEnv != nil {
		if value := e.ResolveEnv(read); value != nil {
			return constant{value}
		}
	}
	return nil
}

// decideCondition evaluates a condition. Only booleans and build constants decide one; a mutable value is undecided.
func (e *Evaluator) decideCondition(value Value, f *frame) (result, decided bool) {
	switch v := e.resolveOperand(value).(type) {
	case Bool:
		result, decided = bool(v), true
	case constant:
		text, _ := GetString(v.value)
		result, decided = text != "" || v.value == Bool(true), true
	}
	return result, decided && !e.runsDeadCode(f)
}

// evalBranch evaluates a branch of an undecided condition.
func (e *Evaluator) evalBranch(node *source.Node, f *frame) Value {
	e.branchDepth++
	defer func() { e.branchDepth-- }()
	return e.eval(node, f)
}

func (e *Evaluator) evalConditional(node *source.Node, f *frame) Value {
	if result, decided := e.decideCondition(e.eval(node.Children[0], f), f); decided && result {
		return e.eval(node.Children[1], f)
	} else if decided {
		return e.eval(node.Children[2], f)
	}
	return newUnion(e.evalBranch(node.Children[1], f), e.evalBranch(node.Children[2], f))
}

// evalSwitch evaluates the selected cases if the test is a build constant, and otherwise all of them.
func (e *Evaluator) evalSwitch(node *source.Node, f *frame) {
	test, cases := e.eval(node.Children[0], f), node.Children[1:]
	start := len(cases)
	for i := 0; i < len(cases); i += 2 {
		if value := cases[i]; value.Kind == source.Other && value.Text == "" && len(value.Children) == 0 { // default
			start = i
		} else if equal, decided := e.compareOperands(test, e.eval(value, f)); !decided || e.runsDeadCode(f) {
			for _, child := range cases {
				e.evalBranch(child, f)
			}
			return
		} else if equal {
			start = i
			break
		}
	}
	for i := start + 1; i < len(cases); i += 2 {
		if e.eval(cases[i], f) == (returned{}) || cases[i].Text == "break" {
			return
		}
	}
}

func (e *Evaluator) evalOperator(node *source.Node, f *frame) Value {
	left := e.eval(node.Children[0], f)
	switch node.Text {
	case "typeof":
		if global, ok := left.(*External); ok && global.Module == "" && (global.Path == "window" || global.Path == "document") {
			return &External{Path: "typeof window", Runtime: e.currentContext.Runtime}
		}
		return nil
	case "==", "!=":
		if equal, decided := e.compareOperands(left, e.eval(node.Children[1], f)); decided {
			return e.newBuildFlag(equal == (node.Text == "=="))
		}
		return nil
	case "!":
		if result, decided := e.decideCondition(left, f); decided {
			return e.newBuildFlag(!result)
		}
		return nil
	}
	return e.evalLogical(node, left, f)
}

// evalLogical evaluates &&, || and ??, given the left operand.
func (e *Evaluator) evalLogical(node *source.Node, left Value, f *frame) Value {
	if result, decided := e.decideCondition(left, f); decided {
		if node.Text == "??" {
			result = e.resolveOperand(left) != constant{Undefined{}}
		}
		if result != (node.Text == "&&") {
			return left
		}
		right := e.eval(node.Children[1], f)
		if node.Children[1].Kind == source.String && e.ResolveEnv != nil { // the default of an unset variable
			return constant{right}
		}
		return right
	}
	right := e.evalBranch(node.Children[1], f)
	isRightTrue, _ := e.decideCondition(right, f)
	if node.Text == "&&" && !isRightTrue {
		return right
	}
	if node.Text == "||" && right == (constant{Bool(true)}) {
		return right
	}
	if text, ok := left.(*Text); ok && node.Text != "&&" {
		if known, _ := text.GetString(); known != "" {
			return left
		}
	}
	if left == (Undefined{}) && node.Text != "&&" {
		return right
	}
	return newUnion(left, right)
}

// compareOperands decides the equality of a build constant and a literal or another constant.
func (e *Evaluator) compareOperands(left, right Value) (equal, decided bool) {
	if _, isConstant := e.resolveOperand(left).(constant); !isConstant {
		left, right = right, left
	}
	fixed, ok := e.resolveOperand(left).(constant)
	if !ok {
		return false, false
	}
	right = e.resolveOperand(right)
	if other, ok := right.(constant); ok {
		right = other.value
	}
	switch other := right.(type) {
	case Bool:
		return fixed.value == other, true
	case Undefined: // null has the same representation, so two of them can differ
		return false, fixed.value != Undefined{}
	case *Text:
		expected, isKnown := other.GetString()
		actual, isText := GetString(fixed.value)
		return isText && actual == expected, isKnown
	}
	return false, false
}

// callConstantMethod evaluates the string and array methods that conditions apply to a build constant.
func (e *Evaluator) callConstantMethod(receiver Value, name string, argument Value) (Value, bool) {
	if list, ok := receiver.(*List); ok && name == "includes" && len(list.Items) > 0 {
		for _, item := range list.Items {
			if equal, decided := e.compareOperands(argument, item); !decided {
				return nil, true
			} else if equal {
				return e.newBuildFlag(true), true
			}
		}
		return e.newBuildFlag(false), true
	}
	if !slices.Contains([]string{"toLowerCase", "startsWith", "includes"}, name) {
		return nil, false
	}
	fixed, ok := e.resolveOperand(receiver).(constant)
	if !ok {
		return nil, false
	}
	text, isText := GetString(fixed.value)
	part, isKnown := GetString(argument)
	switch {
	case !isText: // optional chaining on an unset variable
		return fixed, true
	case name == "toLowerCase":
		return constant{NewText(strings.ToLower(text))}, true
	case name == "startsWith":
		return e.newBuildFlag(strings.HasPrefix(text, part)), isKnown
	}
	return e.newBuildFlag(strings.Contains(text, part)), isKnown
}

// isEnvironmentObject reports whether object is a literal in an Angular environment file, which is immutable by convention.
func isEnvironmentObject(object Value) bool {
	literal, ok := object.(*Object)
	return ok && literal.At.File != nil && strings.HasPrefix(path.Base(literal.At.File.Path), "environment.")
}
