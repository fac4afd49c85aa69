package eval

import (
	"slices"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

func (e *Evaluator) evalClass(node *source.Node, f *frame) *class {
	c := &class{node: node, closure: f, statics: newObject(f.locate(node))}
	c.statics.Open = true
	if node.Symbol != nil {
		f.vars[node.Symbol] = c
	}
	e.addMembers(c, c.statics, "static")
	return c
}

func (e *Evaluator) addMembers(c *class, owner *Object, kind string) {
	f := &frame{module: c.closure.module, parent: c.closure, vars: map[*source.Symbol]Value{}, this: owner}
	for _, methodsFirst := range []bool{true, false} { // a field's initializer may call a method
		for _, member := range c.node.Children[2:] {
			if member.Text == kind && (member.Children[1].Kind == source.Func) == methodsFirst {
				if value := e.evalField(member.Children[1], owner, f); value != (Undefined{}) {
					owner.set(member.Children[0].Text, value)
				}
			}
		}
	}
}

// construct injects the constructor's arguments when args is nil, as Angular does.
func (e *Evaluator) construct(c *class, args []Value) *Object {
	self := newObject(c.closure.locate(c.node))
	self.Open = true
	key := callKey{c.node, e.currentContext.Runtime, e.currentContext.getCertainty()}
	if e.callCounts[key]++; e.callCounts[key] > maxCalls {
		return self
	}
	if args == nil {
		c.instance = self
	}
	for _, level := range slices.Backward(e.listAncestry(c)) {
		delete(self.Props, "constructor")
		e.addMembers(level, self, "")
		if constructor, ok := self.Props["constructor"].(*function); ok && args != nil {
			e.applyFunction(constructor, args)
		} else if ok {
			e.applyFunction(constructor, e.injectArguments(constructor))
		}
	}
	return self
}

// The parser drops types, so a parameter's type is read from the text.
var getParameterTypePattern = textsearch.CompileLazily(`^[\w$]+\s*\??\s*:\s*([\w$]+)`)

func (e *Evaluator) injectArguments(constructor *function) []Value {
	mod := constructor.closure.module
	args := make([]Value, len(constructor.node.Children[0].Children))
	for i, parameter := range constructor.node.Children[0].Children {
		if match := getParameterTypePattern().FindStringSubmatch(mod.file.Text[parameter.Pos:]); match != nil {
			args[i] = e.inject(mod.frame.vars[mod.file.Scope[match[1]]])
		}
	}
	return args
}

func (e *Evaluator) inject(token Value) Value {
	instance := func() Value {
		c, ok := Force(token).(*class)
		if external, isExternal := token.(*External); isExternal {
			return external
		} else if !ok {
			return nil
		}
		if c.instance == nil {
			return e.construct(c, nil)
		}
		return c.instance
	}
	if _, lazy := token.(imported); !lazy || e.containsRelevantCode(token, 1) {
		return instance()
	}
	return e.deferValue(instance)
}

// mountClass instantiates a class that was passed to a framework, and schedules its lifecycle hooks.
func (e *Evaluator) mountClass(c *class, args []Value) {
	hasTemplate := false
	for _, decorator := range c.node.Children[1].Children {
		if decorator.Kind != source.Call {
			continue
		}
		if decorator.Children[0].QualifiedName() == "Injectable" && !e.isForced(c.closure) {
			return // listed as a provider: it is created only when injected
		}
		hasTemplate = true
		e.escape(&List{Items: e.evalItems(decorator.Children[1:], c.closure)})
	}
	self := e.construct(c, args)
	if len(args) > 0 {
		self.set("props", args[0])
	}
	isFrameworkClass := hasTemplate || e.extendsLibraryClass(c)
	for _, name := range self.Keys {
		isCalled := isFrameworkClass || e.isImplicitlyInvoked(name) || slices.Contains(teardownCallbacks, name)
		if _, isMethod := self.Props[name].(*function); isMethod && name != "constructor" && isCalled {
			e.escapeAs(name, self.Props[name])
		}
	}
}

// extendsLibraryClass reports whether c inherits from a library that can call any of its methods, as Stimulus does.
// React is excluded, because its lifecycle methods are all known.
func (e *Evaluator) extendsLibraryClass(c *class) bool {
	ancestry := e.listAncestry(c)
	root := ancestry[len(ancestry)-1]
	base, ok := Force(e.eval(root.node.Children[0], root.closure)).(*External)
	return ok && base.Module != "" && base.Module != "react" && base.Module != "preact"
}

// listAncestry returns c followed by its base classes in the project.
func (e *Evaluator) listAncestry(c *class) []*class {
	var ancestry []*class
	for base, ok := c, true; ok && !slices.Contains(ancestry, base); base, ok = Force(e.eval(base.node.Children[0], base.closure)).(*class) {
		ancestry = append(ancestry, base)
	}
	return ancestry
}
