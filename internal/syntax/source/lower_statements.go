package source

import (
	"strings"

	"github.com/ije/esbuild-internal/ast"
	js "github.com/ije/esbuild-internal/js_ast"
)

// lowering converts esbuild's syntax tree to Nodes.
type lowering struct {
	tree    *js.AST
	file    *File
	symbols []Symbol
}

func lowerModule(name, text string, tree *js.AST) *File {
	file := &File{
		Path: name, Text: text, Directives: tree.Directives, defaultExport: -1,
		Exports: map[string]*Symbol{}, Scope: map[string]*Symbol{},
	}
	l := &lowering{tree: tree, file: file, symbols: make([]Symbol, len(tree.Symbols))}
	for i, symbol := range tree.Symbols {
		l.symbols[i] = Symbol{Name: symbol.OriginalName, Global: symbol.Kind == ast.SymbolUnbound, Used: symbol.UseCountEstimate > 0}
	}
	var statements []js.Stmt
	for _, part := range tree.Parts {
		statements = append(statements, part.Stmts...)
	}
	file.Body = l.lowerBlock(statements).Children
	for name, member := range tree.ModuleScope.Members {
		file.Scope[name] = l.getSymbol(member.Ref)
	}
	for name, export := range tree.NamedExports {
		file.Exports[name] = l.getSymbol(export.Ref)
		file.Exports[name].Used = true
	}
	return file
}

func (l *lowering) getSymbol(ref ast.Ref) *Symbol {
	for l.tree.Symbols[ref.InnerIndex].Link != ast.InvalidRef {
		ref = l.tree.Symbols[ref.InnerIndex].Link
	}
	return &l.symbols[ref.InnerIndex]
}

func (l *lowering) addDependency(record uint32, statement int) *Dependency {
	r := l.tree.ImportRecords[record]
	l.file.Dependencies = append(l.file.Dependencies, Dependency{
		Specifier: r.Path.Text, Pos: int(r.Range.Loc.Start), Bindings: map[*Symbol]string{}, statement: statement,
	})
	return &l.file.Dependencies[len(l.file.Dependencies)-1]
}

// lowerBlock puts function declarations first, as the language hoists them.
func (l *lowering) lowerBlock(statements []js.Stmt) *Node {
	var hoisted, rest []*Node
	for _, statement := range statements {
		data := statement.Data
		if export, ok := data.(*js.SExportDefault); ok {
			data = export.Value.Data
		}
		if _, ok := data.(*js.SFunction); ok {
			hoisted = append(hoisted, l.lowerStatement(statement))
		} else {
			rest = append(rest, l.lowerStatement(statement))
		}
	}
	return &Node{Kind: Block, Children: append(hoisted, rest...)}
}

func (l *lowering) lowerStatement(statement js.Stmt) *Node {
	pos := int(statement.Loc.Start)
	node := func(kind Kind, children ...*Node) *Node { return &Node{Kind: kind, Pos: pos, Children: children} }
	switch s := statement.Data.(type) {
	case *js.SImport:
		bindings := l.addDependency(s.ImportRecordIndex, pos).Bindings
		if s.StarNameLoc != nil {
			bindings[l.getSymbol(s.NamespaceRef)] = "*"
		}
		if s.DefaultName != nil {
			bindings[l.getSymbol(s.DefaultName.Ref)] = "default"
		}
		if s.Items != nil {
			for _, item := range *s.Items {
				bindings[l.getSymbol(item.Name.Ref)] = item.Alias
			}
		}
	case *js.SExportFrom:
		bindings := l.addDependency(s.ImportRecordIndex, -1).Bindings
		for _, item := range s.Items {
			bindings[l.getSymbol(item.Name.Ref)] = item.OriginalName
		}
	case *js.SExportStar:
		dependency := l.addDependency(s.ImportRecordIndex, -1)
		if dependency.Star = s.Alias == nil; !dependency.Star {
			dependency.Bindings[l.getSymbol(s.NamespaceRef)] = "*"
		}
	case *js.SExportDefault:
		l.file.defaultExport = strings.LastIndex(l.file.Text[:min(pos+len("export"), len(l.file.Text))], "export")
		return node(Declare, l.lowerName(&s.DefaultName), l.lowerStatement(s.Value))
	case *js.SExpr:
		return l.lowerExpression(s.Value)
	case *js.SBlock:
		return l.lowerBlock(s.Stmts)
	case *js.SFunction:
		return node(Declare, l.lowerName(s.Fn.Name), l.lowerFunction(pos, s.Fn.Args, s.Fn.HasRestArg, s.Fn.Body))
	case *js.SClass:
		return node(Declare, l.lowerName(s.Class.Name), l.lowerClass(pos, &s.Class))
	case *js.SLocal:
		declarations := node(Other)
		for _, d := range s.Decls {
			declarations.Children = append(declarations.Children, node(Declare, l.lowerPattern(d.Binding), l.lowerExpression(d.ValueOrNil)))
		}
		return declarations
	case *js.SIf:
		return node(If, l.lowerExpression(s.Test), l.lowerStatement(s.Yes), l.lowerStatement(s.NoOrNil))
	case *js.SReturn:
		return node(Return, l.lowerExpression(s.ValueOrNil))
	case *js.SThrow:
		return node(Return, node(Other, l.lowerExpression(s.Value), node(Undefined)))
	case *js.SForOf:
		pattern := node(Other)
		if local, ok := s.Init.Data.(*js.SLocal); ok {
			pattern = l.lowerPattern(local.Decls[0].Binding)
		}
		return node(Each, pattern, l.lowerExpression(s.Value), l.lowerStatement(s.Body))
	case *js.SFor:
		return node(Other, l.lowerStatement(s.InitOrNil), l.lowerExpression(s.TestOrNil), l.lowerStatement(s.Body), l.lowerExpression(s.UpdateOrNil))
	case *js.SForIn:
		return node(Other, l.lowerExpression(s.Value), l.lowerStatement(s.Body))
	case *js.SWhile:
		return node(Other, l.lowerExpression(s.Test), l.lowerStatement(s.Body))
	case *js.SDoWhile:
		return node(Other, l.lowerStatement(s.Body), l.lowerExpression(s.Test))
	case *js.SLabel:
		return l.lowerStatement(s.Stmt)
	case *js.STry:
		try := node(Other, l.lowerBlock(s.Block.Stmts))
		if s.Catch != nil {
			try.Children = append(try.Children, l.lowerBlock(s.Catch.Block.Stmts))
		}
		if s.Finally != nil {
			try.Children = append(try.Children, l.lowerBlock(s.Finally.Block.Stmts))
		}
		return try
	case *js.SSwitch:
		return l.lowerSwitch(pos, s)
	}
	return node(Other)
}

func (l *lowering) lowerName(name *ast.LocRef) *Node {
	if name == nil {
		return &Node{}
	}
	return &Node{Kind: Ident, Pos: int(name.Loc.Start), Symbol: l.getSymbol(name.Ref)}
}

func (l *lowering) lowerPattern(binding js.Binding) *Node {
	node := &Node{Pos: int(binding.Loc.Start)}
	switch b := binding.Data.(type) {
	case *js.BIdentifier:
		node.Kind, node.Symbol = Ident, l.getSymbol(b.Ref)
	case *js.BArray:
		node.Kind = Array
		for i, item := range b.Items {
			node.Children = append(node.Children, l.lowerBindingElement(item.Binding, item.DefaultValueOrNil, b.HasSpread && i == len(b.Items)-1))
		}
	case *js.BObject:
		node.Kind = Object
		for _, p := range b.Properties {
			element := l.lowerBindingElement(p.Value, p.DefaultValueOrNil, p.IsSpread)
			if !p.IsSpread {
				element = &Node{Kind: Property, Pos: int(p.Loc.Start), Children: []*Node{l.lowerExpression(p.Key), element}}
			}
			node.Children = append(node.Children, element)
		}
	}
	return node
}

// lowerBindingElement converts one element of a pattern or a parameter list.
func (l *lowering) lowerBindingElement(binding js.Binding, defaultValue js.Expr, rest bool) *Node {
	node := l.lowerPattern(binding)
	switch {
	case rest:
		return &Node{Kind: Spread, Pos: node.Pos, Children: []*Node{node}}
	case defaultValue.Data != nil:
		return &Node{Kind: Assign, Pos: node.Pos, Children: []*Node{node, l.lowerExpression(defaultValue)}}
	}
	return node
}

func (l *lowering) lowerFunction(pos int, args []js.Arg, rest bool, body js.FnBody) *Node {
	parameters := &Node{Kind: Array, Pos: pos}
	for i, arg := range args {
		parameters.Children = append(parameters.Children, l.lowerBindingElement(arg.Binding, arg.DefaultOrNil, rest && i == len(args)-1))
	}
	return &Node{Kind: Func, Pos: pos, Children: []*Node{parameters, l.lowerBlock(body.Block.Stmts)}}
}

func (l *lowering) lowerClass(pos int, class *js.Class) *Node {
	decorators := &Node{Kind: Array, Pos: pos}
	for _, decorator := range class.Decorators {
		decorators.Children = append(decorators.Children, l.lowerExpression(decorator.Value))
	}
	node := &Node{Kind: Class, Pos: pos, Children: []*Node{l.lowerExpression(class.ExtendsOrNil), decorators}}
	if class.Name != nil {
		// The class body refers to its own name through a second symbol.
		node.Symbol = l.getSymbol(class.Name.Ref)
	}
	node.Children = append(node.Children, l.lowerProperties(class.Properties)...)
	return node
}

func (l *lowering) lowerSwitch(pos int, statement *js.SSwitch) *Node {
	node := &Node{Kind: Switch, Pos: pos, Children: []*Node{l.lowerExpression(statement.Test)}}
	for _, clause := range statement.Cases {
		value, body := &Node{Pos: pos}, l.lowerBlock(clause.Body)
		if clause.ValueOrNil.Data != nil {
			value = l.lowerExpression(clause.ValueOrNil)
		}
		if endsWithBreak(clause.Body) {
			body.Text = "break"
		}
		node.Children = append(node.Children, value, body)
	}
	return node
}

func endsWithBreak(statements []js.Stmt) bool {
	if len(statements) == 0 {
		return false
	}
	last := statements[len(statements)-1].Data
	if block, ok := last.(*js.SBlock); ok {
		return endsWithBreak(block.Stmts)
	}
	_, isBreak := last.(*js.SBreak)
	return isBreak
}
