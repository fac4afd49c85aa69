package source

import (
	"strconv"

	"github.com/ije/esbuild-internal/helpers"
	js "github.com/ije/esbuild-internal/js_ast"
)

func (l *lowering) lowerExpressions(list []js.Expr) []*Node {
	nodes := make([]*Node, 0, len(list))
	for _, expr := range list {
		if _, text := expr.Data.(*js.EJSXText); !text && expr.Data != nil {
			nodes = append(nodes, l.lowerExpression(expr))
		}
	}
	return nodes
}

func (l *lowering) lowerExpression(expr js.Expr) *Node {
	n := &Node{Pos: int(expr.Loc.Start)}
	set := func(kind Kind, children ...*Node) { n.Kind, n.Children = kind, children }
	switch e := expr.Data.(type) {
	case nil, *js.ENull, *js.EUndefined:
		n.Kind = Undefined
	case *js.EIdentifier:
		n.Kind, n.Symbol = Ident, l.getSymbol(e.Ref)
	case *js.EImportIdentifier:
		n.Kind, n.Symbol = Ident, l.getSymbol(e.Ref)
	case *js.EPrivateIdentifier:
		n.Kind, n.Text = String, l.getSymbol(e.Ref).Name
	case *js.EThis:
		n.Kind = This
	case *js.EImportMeta:
		n.Kind = Meta
	case *js.EString:
		n.Kind, n.Text = String, helpers.UTF16ToString(e.Value)
	case *js.EJSXText: // an attribute's value, quotes included
		n.Kind, n.Text = String, e.Raw[1:len(e.Raw)-1]
	case *js.ENumber:
		n.Text = strconv.FormatFloat(e.Value, 'f', -1, 64)
	case *js.EBoolean:
		n.Kind, n.Text = Bool, strconv.FormatBool(e.Value)
	case *js.ETemplate:
		set(Concat, l.lowerTemplate(n.Pos, e)...)
	case *js.EArray:
		set(Array, l.lowerExpressions(e.Items)...)
		n.End = int(e.CloseBracketLoc.Start)
	case *js.EObject:
		set(Object, l.lowerProperties(e.Properties)...)
		n.End = int(e.CloseBraceLoc.Start)
	case *js.ESpread:
		set(Spread, l.lowerExpression(e.Value))
	case *js.EDot:
		set(Member, l.lowerExpression(e.Target), &Node{Kind: String, Pos: int(e.NameLoc.Start), Text: e.Name})
	case *js.EIndex:
		set(Member, l.lowerExpression(e.Target), l.lowerExpression(e.Index))
	case *js.ECall:
		set(Call, append([]*Node{l.lowerExpression(e.Target)}, l.lowerExpressions(e.Args)...)...)
		n.End = int(e.CloseParenLoc.Start)
	case *js.ENew:
		set(New, append([]*Node{l.lowerExpression(e.Target)}, l.lowerExpressions(e.Args)...)...)
		n.End = int(e.CloseParenLoc.Start)
	case *js.EImportString:
		record := l.tree.ImportRecords[e.ImportRecordIndex]
		set(Import, &Node{Kind: String, Pos: int(record.Range.Loc.Start), Text: record.Path.Text})
	case *js.EImportCall:
		set(Import, l.lowerExpression(e.Expr))
	case *js.EJSXElement:
		props := &Node{Kind: Object, Pos: n.Pos, Children: l.lowerProperties(e.Properties)}
		set(Element, append([]*Node{l.lowerExpression(e.TagOrNil), props}, l.lowerExpressions(e.NullableChildren)...)...)
		n.End = int(e.CloseLoc.Start)
	case *js.EArrow:
		n = l.lowerFunction(n.Pos, e.Args, e.HasRestArg, e.Body)
		n.Text = "arrow"
	case *js.EFunction:
		return l.lowerFunction(n.Pos, e.Fn.Args, e.Fn.HasRestArg, e.Fn.Body)
	case *js.EClass:
		return l.lowerClass(n.Pos, &e.Class)
	case *js.EIf:
		set(If, l.lowerExpression(e.Test), l.lowerExpression(e.Yes), l.lowerExpression(e.No))
	case *js.EAwait: // a promise is modelled as its value
		return l.lowerExpression(e.Value)
	case *js.EAnnotation:
		return l.lowerExpression(e.Value)
	case *js.EInlinedEnum:
		return l.lowerExpression(e.Value)
	case *js.EYield:
		return l.lowerExpression(e.ValueOrNil) // a saga's effect represents its result
	case *js.EUnary:
		set(Other, l.lowerExpression(e.Value))
		n.Text = operators[e.Op]
	case *js.EBinary:
		set(Other, l.lowerExpression(e.Left), l.lowerExpression(e.Right))
		n.Text = operators[e.Op]
		l.classifyBinary(n, e.Op)
	}
	if n.Kind == Other && n.Text != "" && len(n.Children) > 0 {
		n.Kind = Operator
	}
	return n
}

var operators = map[js.OpCode]string{
	js.UnOpNot: "!", js.UnOpTypeof: "typeof",
	js.BinOpLogicalAnd: "&&", js.BinOpLogicalOr: "||", js.BinOpNullishCoalescing: "??",
	js.BinOpLooseEq: "==", js.BinOpStrictEq: "==", js.BinOpLooseNe: "!=", js.BinOpStrictNe: "!=",
}

func (l *lowering) classifyBinary(n *Node, op js.OpCode) {
	switch {
	case op == js.BinOpAdd:
		n.Kind = Concat
	case op >= js.BinOpAssign:
		n.Kind = Assign
		if op == js.BinOpAddAssign {
			n.Children[1] = &Node{Kind: Concat, Pos: n.Pos, Children: []*Node{n.Children[0], n.Children[1]}}
		}
		if target := n.Children[0]; target.Kind == Ident {
			target.Symbol.Reassigned = true
		}
	}
}

// lowerTemplate ignores a tag: those around a policy or a path only trim whitespace.
func (l *lowering) lowerTemplate(pos int, e *js.ETemplate) []*Node {
	parts := []*Node{{Kind: String, Pos: pos, Text: e.HeadRaw + helpers.UTF16ToString(e.HeadCooked)}}
	for _, part := range e.Parts {
		tail := &Node{Kind: String, Pos: int(part.TailLoc.Start), Text: part.TailRaw + helpers.UTF16ToString(part.TailCooked)}
		parts = append(parts, l.lowerExpression(part.Value), tail)
	}
	return parts
}

func (l *lowering) lowerProperties(properties []js.Property) []*Node {
	nodes := make([]*Node, 0, len(properties))
	for _, p := range properties {
		node := &Node{Kind: Property, Pos: int(p.Loc.Start)}
		switch {
		case p.Kind == js.PropertySpread:
			node.Kind, node.Children = Spread, []*Node{l.lowerExpression(p.ValueOrNil)}
		case p.Kind == js.PropertyClassStaticBlock:
			node.Text, node.Children = "static", []*Node{{}, l.lowerBlock(p.ClassStaticBlock.Block.Stmts)}
		case p.ValueOrNil.Data == nil:
			node.Children = []*Node{l.lowerExpression(p.Key), l.lowerExpression(p.InitializerOrNil)}
		case p.Kind == js.PropertyGetter: // modelled as a field with the getter's return value
			node.Children = []*Node{l.lowerExpression(p.Key), {Kind: Call, Pos: node.Pos, Text: "getter", Children: []*Node{l.lowerExpression(p.ValueOrNil)}}}
		default:
			node.Children = []*Node{l.lowerExpression(p.Key), l.lowerExpression(p.ValueOrNil)}
		}
		if p.Flags.Has(js.PropertyIsStatic) {
			node.Text = "static"
		}
		nodes = append(nodes, node)
	}
	return nodes
}
