package chat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sashabaranov/go-openai"
)

// sendResponse uses the Responses API. Nothing is stored at the provider, so each request repeats the encrypted reasoning.
func (c *Client) sendResponse(ctx context.Context, request Request) (reply, error) {
	var input []any
	for _, message := range request.Messages {
		input = append(input, encodeInputItems(message, request.Model)...)
	}
	encoded := openai.CreateResponseRequest{
		Model: request.Model, Input: input, Store: new(false), Include: []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent},
	}
	for _, tool := range request.Tools {
		function := openai.NewResponseFunctionTool(openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema})
		function.Parameters["strict"] = false // the default makes every optional parameter required
		encoded.Tools = append(encoded.Tools, function)
	}
	response, err := c.api.CreateResponse(ctx, encoded)
	if err != nil {
		return reply{}, err
	}
	result := decodeOutputItems(response.Output, request.Model)
	if usage := response.Usage; usage != nil {
		result.usage = Usage{InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens}
		if usage.InputTokensDetails != nil {
			result.usage.CachedInputTokens = usage.InputTokensDetails.CachedTokens
		}
	}
	switch {
	case response.IncompleteDetails != nil && response.IncompleteDetails.Reason == "content_filter":
		result.failure = ErrRefused
	case response.Status == openai.ResponseStatusIncomplete:
		result.failure = ErrTruncated
	case response.Error != nil:
		result.failure = fmt.Errorf("the model's endpoint returned a failed response%s", formatErrorCode(response.Error.Code))
	case response.Output == nil:
		result.failure = errors.New("the model's endpoint returned no output")
	}
	return result, nil
}

func encodeInputItems(message Message, model string) (items []any) {
	if message.Role == RoleTool {
		return []any{openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: message.ToolCallID, Output: message.Text}}
	}
	if message.model == model { // another model cannot decrypt them
		items = slices.Clone(message.reasoningItems)
	}
	encoded := openai.ResponseInputMessage{Role: string(message.Role), Content: message.Text, Phase: message.phase}
	if len(message.PNG) > 0 {
		encoded.Content = []any{
			openai.ResponseInputText{Type: "input_text", Text: message.Text}, openai.ResponseInputImage{Type: "input_image", Detail: "auto", ImageURL: message.encodeImageURL()},
		}
	}
	if message.Text != "" || len(message.ToolCalls) == 0 {
		items = append(items, encoded)
	}
	for _, call := range message.ToolCalls {
		items = append(items, jsonObject{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.Arguments})
	}
	return items
}

func decodeOutputItems(output []any, model string) reply {
	result := reply{message: Message{Role: RoleAssistant, model: model}}
	message := &result.message
	for _, raw := range output {
		var item struct {
			openai.ResponseOutputItem
			Phase            string `json:"phase"`
			EncryptedContent string `json:"encrypted_content"`
		}
		data, _ := json.Marshal(raw)    // it was decoded from JSON
		_ = json.Unmarshal(data, &item) // an item of another shape has no type that is used below
		switch {
		case item.Type == "reasoning" && item.EncryptedContent != "":
			message.reasoningItems = append(message.reasoningItems, raw)
		case item.Type == "function_call":
			message.ToolCalls = append(message.ToolCalls, ToolCall{ID: item.CallID, Name: item.Name, Arguments: item.Arguments})
		case item.Type == "message":
			for _, content := range item.Content {
				if message.Text, message.phase = message.Text+content.Text, item.Phase; content.Type == "refusal" {
					result.failure = ErrRefused
				}
			}
		}
	}
	return result
}
