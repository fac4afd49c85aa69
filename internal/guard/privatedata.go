package guard

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

const (
	sdkCallNames = "trackEvent identifyUser customEvent identifyUserGlobally sendEventGlobally addUserInfo " +
		"setUserProperty setUserProperties setSessionProperty setSessionProperties"
	// conversionNames are the functions whose result contains their arguments.
	conversionNames = "stringify parse entries fromEntries values assign from String btoa encodeURIComponent decodeURIComponent structuredClone URLSearchParams Map"
)

// compileHarmlessKey matches the storage keys of preferences and of the user's opaque ID.
var compileHarmlessKey = textsearch.CompileLazily(`(?i)(theme|locale|lang|language|currency|color.?scheme|consent|variant|plan|utm_\w+|user.?id)$`)

// findPrivateDataCalls reports the SDK calls whose arguments contain cookies, storage or an entire form.
func findPrivateDataCalls(file *source.File, flow dataFlow, report func(offset int, rule, message string)) {
	forms := findFormParameters(file.Body)
	source.Walk(file.Body, func(call *source.Node) {
		if call.Kind != source.Call || !isSDKCall(file, call.Children[0]) {
			return
		}
		flow.walkValue(&source.Node{Kind: source.Array, Children: call.Children[1:]}, func(node *source.Node) []*source.Node {
			if kind := classifyPrivateData(node, forms); kind != "" {
				report(call.Pos, "private_data_in_call", "This passes "+kind+" to the SDK. Pass individual values that are not private.")
				return nil
			}
			return listDataOperands(flow, node)
		})
	})
}

func isSDKCall(file *source.File, callee *source.Node) bool {
	name := getName(callee)
	for _, dependency := range file.Dependencies {
		if exportName, ok := dependency.Bindings[callee.Symbol]; ok {
			name = exportName
		}
	}
	return isOneOf(name, sdkCallNames) ||
		callee.Kind == source.Member && isOneOf(name, "capture identify track") && isOneOf(getName(callee.Children[0]), "posthog tracker")
}

// findFormParameters returns the parameters in which form libraries pass all values to a submit handler.
func findFormParameters(nodes []*source.Node) (parameters []*source.Symbol) {
	source.Walk(nodes, func(node *source.Node) {
		if len(node.Children) < 2 || node.Children[1].Kind != source.Func {
			return
		}
		if name := getName(node) + getName(node.Children[0]); strings.HasSuffix(name, "Submit") || name == "submit" || name == "onFinish" {
			if list := node.Children[1].Children[0].Children; len(list) > 0 && list[0].Kind == source.Ident {
				parameters = append(parameters, list[0].Symbol)
			}
		}
	})
	return parameters
}

// classifyPrivateData describes the private data that node evaluates to, or returns "".
func classifyPrivateData(node *source.Node, forms []*source.Symbol) string {
	name := getName(node)
	switch {
	case node.Kind == source.Property:
	case name == "cookie" && node.Kind == source.Member && isOneOf(getName(node.Children[0]), "document headers"), isOneOf(name, "cookieStore Cookies cookies"):
		return "cookies"
	case isOneOf(name, "localStorage sessionStorage AsyncStorage"):
		return "browser storage"
	case isOneOf(name, "FormData formData formValues formFields"), node.Kind == source.Ident && slices.Contains(forms, node.Symbol),
		node.Kind == source.Member && (name == "elements" || isOneOf(name, "value values") && strings.HasSuffix(strings.ToLower(getName(node.Children[0])), "form")),
		node.Kind == source.Call && len(node.Children) == 1 && isOneOf(getName(node.Children[0]), "getValues getFieldsValue getRawValue serialize serializeArray"):
		return "an entire form"
	}
	return ""
}

// listDataOperands is listOperands without the containers from which the code selects one field.
func listDataOperands(flow dataFlow, node *source.Node) []*source.Node {
	switch {
	case node.Kind == source.Member && getName(node) != "":
		return selectField(flow, node.Children[0], getName(node))
	case !isCallOrNew(node):
		return flow.listOperands(node)
	}
	callee := node.Children[0]
	if len(node.Children) == 2 && node.Children[1].Kind == source.String && callee.Kind == source.Member && isOneOf(getName(callee), "get getItem has") {
		if receiver := classifyPrivateData(callee.Children[0], nil); receiver == "" || receiver == "an entire form" || compileHarmlessKey().MatchString(node.Children[1].Text) {
			return nil
		}
	}
	operands := []*source.Node{callee}
	if callee.Kind == source.Member && !isOneOf(getName(callee), "includes startsWith") {
		operands = append(operands, callee.Children[0])
	}
	if isOneOf(getName(callee), conversionNames) {
		operands = append(operands, node.Children[1:]...)
	}
	return operands
}

// selectField returns what object.key can be, if object is an object literal or the storage itself.
func selectField(flow dataFlow, object *source.Node, key string) (values []*source.Node) {
	if classifyPrivateData(object, nil) == "browser storage" && !isOneOf(key, "length getItem") && !compileHarmlessKey().MatchString(key) {
		return []*source.Node{object}
	}
	for _, literal := range append([]*source.Node{object}, flow[object.Symbol]...) {
		if literal.Kind == source.Object && literal.GetField(key) != nil {
			values = append(values, literal.GetField(key))
		}
	}
	return values
}
