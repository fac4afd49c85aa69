package chat

import (
	"encoding/base64"
)

// Role is the author of a message.
type Role string

// The roles.
const (
	RoleSystem    Role = "system"
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Request is a conversation and the tools that the model may call.
type Request struct {
	Model    string
	Messages []Message
	Tools    []Tool
}

// Message is one entry of a conversation. Append a reply to the history as it is, because it has unexported state.
type Message struct {
	Role       Role
	Text       string
	PNG        []byte     // an image that follows Text
	ToolCalls  []ToolCall // with RoleAssistant
	ToolCallID string     // with RoleTool

	// The provider requires these in later requests.
	providerFields jsonObject // of Chat Completions
	reasoningItems []any      // of the Responses API
	model, phase   string     // of the Responses API
}

// Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	Schema            any // marshals to the JSON Schema of the arguments
}

// ToolCall is the model's request to call a Tool. Arguments may be invalid JSON.
type ToolCall struct {
	ID, Name, Arguments string

	providerFields jsonObject
}

type jsonObject = map[string]any

func (m Message) encodeImageURL() string {
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(m.PNG)
}
