package guard

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

// dataFlow follows a value through the variables of one file, regardless of control flow.
type dataFlow map[*source.Symbol][]*source.Node

func newDataFlow(nodes []*source.Node) dataFlow {
	flow := dataFlow{}
	source.Walk(nodes, func(node *source.Node) {
		if (node.Kind == source.Declare || node.Kind == source.Assign || node.Kind == source.Each) && len(node.Children) > 1 {
			flow.bind(node.Children[0], node.Children[1])
		}
	})
	return flow
}

// bind records that the variables in target receive value, or a part of it.
func (f dataFlow) bind(target, value *source.Node) {
	switch target.Kind {
	case source.Ident:
		f[target.Symbol] = append(f[target.Symbol], value)
	case source.Member: // the object then contains value
		if object := target.Children[0]; object.Kind != source.Ident || !object.Symbol.Global {
			f.bind(object, &source.Node{Kind: source.Object, Children: []*source.Node{{Kind: source.Property, Children: []*source.Node{target.Children[1], value}}}})
		}
	case source.Property:
		f.bind(target.Children[1], &source.Node{Kind: source.Member, Pos: target.Pos, Children: []*source.Node{value, target.Children[0]}})
	case source.Spread, source.Assign:
		f.bind(target.Children[0], value)
	case source.Object, source.Array:
		for _, child := range target.Children {
			f.bind(child, value)
		}
	default:
	}
}

// walkValue calls visit on each node that can be part of node's value. visit returns the nodes to continue with.
func (f dataFlow) walkValue(node *source.Node, visit func(*source.Node) []*source.Node) {
	visited := map[*source.Node]bool{}
	for pending := []*source.Node{node}; len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !visited[next] {
			visited[next] = true
			pending = append(pending, visit(next)...)
		}
	}
}

// listOperands returns the nodes from which node's value is computed. A condition contributes nothing.
func (f dataFlow) listOperands(node *source.Node) []*source.Node {
	switch {
	case node.Kind == source.Ident:
		return f[node.Symbol]
	case node.Kind == source.If || node.Kind == source.Property:
		return node.Children[1:]
	case node.Kind == source.Operator && !slices.Contains([]string{"&&", "||", "??"}, node.Text):
		return nil
	case node.Kind == source.Func:
		var returned []*source.Node
		source.Walk(node.Children, func(child *source.Node) {
			if child.Kind == source.Return {
				returned = append(returned, child.Children...)
			}
		})
		return returned
	}
	return node.Children
}

// getName returns the name of a variable, or the key of a member or a property, or "".
func getName(node *source.Node) string {
	switch {
	case node.Kind == source.Ident:
		return node.Symbol.Name
	case node.Kind == source.Member && node.Children[1].Kind == source.String:
		return node.Children[1].Text
	case node.Kind == source.Property && node.Children[0].Kind == source.String:
		return node.Children[0].Text
	}
	return ""
}

func isCallOrNew(node *source.Node) bool { return node.Kind == source.Call || node.Kind == source.New }

// isOneOf reports whether name is in a list of words.
func isOneOf(name, words string) bool {
	return name != "" && strings.Contains(" "+words+" ", " "+name+" ")
}
