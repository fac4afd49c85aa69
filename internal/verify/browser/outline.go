package browser

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
)

// AXNode is a named or focusable node of the accessibility tree.
type AXNode struct {
	Reference  int64 // for Resolve; 0 for plain text
	Role, Name string
	States     []string // such as "checked" or "filled"; never a field's value
}

// ReadOutline returns the top frame's accessibility tree in reading order.
func (p *Page) ReadOutline() ([]AXNode, error) {
	tree, err := p.call(accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
	if err != nil || len(tree.Nodes) == 0 {
		return nil, err
	}
	nodes := map[accessibility.NodeID]*accessibility.Node{}
	for _, node := range tree.Nodes {
		nodes[node.NodeID] = node
	}
	var outline []AXNode
	var visit func(node *accessibility.Node, parentName string)
	visit = func(node *accessibility.Node, parentName string) {
		converted := convertAXNode(node)
		isTextField := slices.Contains([]string{"textbox", "searchbox", "spinbutton"}, converted.Role)
		switch {
		case node.Ignored || converted.Role == "InlineTextBox":
		case converted.Role == "StaticText":
			if !strings.Contains(parentName, converted.Name) {
				outline = append(outline, AXNode{Role: "text", Name: converted.Name})
			}
		case converted.Name != "" || slices.Contains(converted.States, "focusable"):
			outline, parentName = append(outline, converted), converted.Name
		}
		for _, id := range node.ChildIDs {
			if child := nodes[id]; child != nil && !isTextField { // a field's children contain its value
				visit(child, parentName)
			}
		}
	}
	for _, id := range tree.Nodes[0].ChildIDs {
		if child := nodes[id]; child != nil {
			visit(child, "")
		}
	}
	return outline, nil
}

func convertAXNode(node *accessibility.Node) AXNode {
	converted := AXNode{Reference: int64(node.BackendDOMNodeID), Role: formatAXValue(node.Role), Name: formatAXValue(node.Name)}
	if formatAXValue(node.Value) != "" {
		converted.States = append(converted.States, "filled")
	}
	for _, property := range node.Properties {
		if formatAXValue(property.Value) == "true" {
			converted.States = append(converted.States, string(property.Name))
		}
	}
	return converted
}

func formatAXValue(value *accessibility.Value) string {
	var decoded any
	if value == nil || json.Unmarshal(value.Value, &decoded) != nil {
		return ""
	}
	return strings.TrimSpace(fmt.Sprint(decoded))
}
