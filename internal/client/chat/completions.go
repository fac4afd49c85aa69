package chat

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"

	"github.com/sashabaranov/go-openai"
)

// sendCompletion uses the Chat Completions API.
func (c *Client) sendCompletion(ctx context.Context, request Request) (reply, error) {
	exchange := &completionExchange{messages: request.Messages}
	response, err := c.api.CreateChatCompletion(context.WithValue(ctx, exchangeKey{}, exchange), encodeCompletionRequest(request))
	if err != nil {
		return reply{}, err
	}
	result := reply{usage: Usage{InputTokens: response.Usage.PromptTokens, OutputTokens: response.Usage.CompletionTokens}}
	if details := response.Usage.PromptTokensDetails; details != nil {
		result.usage.CachedInputTokens = details.CachedTokens
	}
	if len(response.Choices) == 0 {
		result.failure = errors.New("the model's endpoint returned no choices")
		return result, nil
	}
	switch choice := response.Choices[0]; {
	case choice.Message.Refusal != "" || choice.FinishReason == openai.FinishReasonContentFilter:
		result.failure = ErrRefused
	case choice.FinishReason == openai.FinishReasonLength:
		result.failure = ErrTruncated
	default:
		result.message = exchange.decodeMessage(choice.Message)
	}
	return result, nil
}

func encodeCompletionRequest(request Request) openai.ChatCompletionRequest {
	encoded := openai.ChatCompletionRequest{Model: request.Model}
	for _, message := range request.Messages {
		encoded.Messages = append(encoded.Messages, encodeCompletionMessage(message))
	}
	for _, tool := range request.Tools {
		function := &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}
		encoded.Tools = append(encoded.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	return encoded
}

func encodeCompletionMessage(message Message) openai.ChatCompletionMessage {
	encoded := openai.ChatCompletionMessage{Role: string(message.Role), Content: message.Text, ToolCallID: message.ToolCallID}
	if len(message.PNG) > 0 {
		encoded.Content, encoded.MultiContent = "", []openai.ChatMessagePart{
			{Type: openai.ChatMessagePartTypeText, Text: message.Text},
			{Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: message.encodeImageURL()}},
		}
	}
	for _, call := range message.ToolCalls {
		function := openai.FunctionCall{Name: call.Name, Arguments: call.Arguments}
		encoded.ToolCalls = append(encoded.ToolCalls, openai.ToolCall{ID: call.ID, Type: openai.ToolTypeFunction, Function: function})
	}
	return encoded
}

// providerFieldNames are the fields of a message or a tool call that a provider requires in later requests,
// such as Gemini's thought signature. It is an allowlist, because other providers reject their own output fields.
var providerFieldNames = []string{"extra_content", "reasoning_content", "reasoning_details", "thinking_blocks", "provider_specific_fields"}

// completionExchange carries the provider fields of one request around go-openai, which drops unknown fields.
type completionExchange struct {
	messages     []Message
	responseBody bytes.Buffer
}

type exchangeKey struct{}

// providerFieldDoer adds the provider fields to the request of a completionExchange, and records its response.
type providerFieldDoer struct{ client *http.Client }

func (d providerFieldDoer) Do(request *http.Request) (*http.Response, error) {
	exchange, ok := request.Context().Value(exchangeKey{}).(*completionExchange)
	if !ok {
		return d.client.Do(request)
	}
	var body jsonObject
	if err := json.NewDecoder(request.Body).Decode(&body); err != nil {
		return nil, err
	}
	for i, encoded := range getObjects(body, "messages") {
		maps.Copy(encoded, exchange.messages[i].providerFields)
		for j, call := range getObjects(encoded, "tool_calls") {
			maps.Copy(call, exchange.messages[i].ToolCalls[j].providerFields)
		}
	}
	data, _ := json.Marshal(body) // it was decoded from JSON
	request.Body, request.GetBody, request.ContentLength = io.NopCloser(bytes.NewReader(data)), nil, int64(len(data))
	response, err := d.client.Do(request)
	if err == nil {
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(response.Body, &exchange.responseBody), response.Body}
	}
	return response, err
}

func (e *completionExchange) decodeMessage(decoded openai.ChatCompletionMessage) Message {
	var response struct {
		Choices []struct{ Message jsonObject }
	}
	_ = json.NewDecoder(&e.responseBody).Decode(&response) // go-openai has decoded the same bytes
	raw := response.Choices[0].Message
	message := Message{Role: RoleAssistant, Text: decoded.Content, providerFields: selectProviderFields(raw)}
	rawCalls := getObjects(raw, "tool_calls")
	for i, call := range decoded.ToolCalls {
		message.ToolCalls = append(message.ToolCalls, ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
		if i < len(rawCalls) {
			message.ToolCalls[i].providerFields = selectProviderFields(rawCalls[i])
		}
	}
	return message
}

func selectProviderFields(object jsonObject) jsonObject {
	fields := maps.Clone(object)
	maps.DeleteFunc(fields, func(name string, value any) bool { return value == nil || !slices.Contains(providerFieldNames, name) })
	return fields
}

// getObjects returns the items of the array object[key]. An item that is not an object is nil.
func getObjects(object jsonObject, key string) []jsonObject {
	items, _ := object[key].([]any)
	objects := make([]jsonObject, len(items))
	for i, item := range items {
		objects[i], _ = item.(jsonObject)
	}
	return objects
}
