package persona

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/example/hbwizard/internal/client/chat"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/journey"
)

var getTools = sync.OnceValue(func() []chat.Tool {
	type object = map[string]any
	type fields = map[string]object
	newStringSchema := func(description string, choices ...string) object {
		schema := object{"type": "string", "description": description}
		if len(choices) > 0 {
			schema["enum"] = choices
		}
		return schema
	}
	newTool := func(name, description string, properties fields, required ...string) chat.Tool {
		properties["remark"] = newStringSchema("One sentence in character: what you expect, or what confuses you.")
		return chat.Tool{Name: name, Description: description, Schema: object{"type": "object", "properties": properties, "required": append(required, "remark")}}
	}
	ref := object{"type": "integer", "description": "The element's ref in the newest outline."}
	return []chat.Tool{
		newTool("click", "Click an element.", fields{"ref": ref}, "ref"),
		newTool("fill", "Replace a field's value, or select an option.",
			fields{"ref": ref, "text": newStringSchema("Synthetic text, or an option's name."), "variable": newStringSchema("In place of text, the name of a value that you were given.")}, "ref"),
		newTool("press", "Press a key.", fields{"key": newStringSchema("The key.", "Enter", "Tab", "Escape", "Space", "ArrowUp", "ArrowDown")}, "key"),
		newTool("scroll", "Scroll by most of the viewport.", fields{"toward": newStringSchema("The direction.", "up", "down")}, "toward"),
		newTool("goto", "Go back to a page of this app that you have seen.", fields{"path": newStringSchema("Such as /.")}, "path"),
		newTool("wait", "Wait a moment and look again.", fields{}),
		newTool("done", "Report that you reached your goal.", fields{}),
		newTool("give_up", "Leave, as this user would by now.", fields{}),
	}
})

// parseToolCall converts a model's tool call to an action. Its errors are sent to the model.
func parseToolCall(call chat.ToolCall, outline []browser.AXNode, variables []string) (journey.Action, error) {
	var arguments struct {
		Ref                                       json.Number // some models quote it
		Text, Variable, Key, Toward, Path, Remark string
	}
	if !slices.ContainsFunc(getTools(), func(tool chat.Tool) bool { return tool.Name == call.Name }) {
		return journey.Action{}, errors.New("there is no such function")
	}
	if strings.TrimSpace(call.Arguments) != "" && json.Unmarshal([]byte(call.Arguments), &arguments) != nil {
		return journey.Action{}, errors.New("the arguments are not the JSON that the function takes")
	}
	action := journey.Action{Action: call.Name, Remark: arguments.Remark}
	switch call.Name {
	case "click", "fill":
		action.Reference, _ = arguments.Ref.Int64() // 0 matches nothing
		i := slices.IndexFunc(outline, func(node browser.AXNode) bool { return node.Reference == action.Reference })
		if i < 0 || action.Reference == 0 {
			return action, errors.New("that ref is not in the newest outline")
		}
		if arguments.Variable != "" && !slices.Contains(variables, arguments.Variable) {
			return action, errors.New("you have no such value to type here")
		}
		action.Value, action.ValueEnv = arguments.Text, arguments.Variable
		action.Label = fmt.Sprintf(`%s %s "%s"`, strings.TrimSpace(action.GetTitle()), outline[i].Role, outline[i].Name)
	case "press":
		action.Key = arguments.Key
	case "scroll":
		if arguments.Toward == "up" {
			action.Toward = "up"
		}
	case "goto":
		if action.Path = arguments.Path; !manifest.IsAppPath(action.Path) {
			return action, errors.New("goto takes a path in this app")
		}
	}
	return action, nil
}
