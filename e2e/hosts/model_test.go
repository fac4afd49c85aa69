//go:build e2e

package hosts

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
)

type object = map[string]any

// toolCall is one scripted reply. Each host adds its own prefix to the tool's name.
type toolCall struct {
	tool      string
	arguments object
}

// scriptedModel streams tool calls in the three hosts' protocols. It is also their HTTP proxy, so that it rejects every other request.
type scriptedModel struct {
	url    string
	script []toolCall

	requestsMu sync.Mutex
	requests   []string
}

func newScriptedModel(t *testing.T, script ...toolCall) *scriptedModel {
	model := &scriptedModel{script: script}
	server := httptest.NewServer(model)
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	model.url = server.URL
	return model
}

func (m *scriptedModel) joinRequests() string {
	m.requestsMu.Lock()
	defer m.requestsMu.Unlock()
	return strings.Join(m.requests, "\n")
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost || "http://"+r.Host != m.url {
		http.NotFound(w, r)
		return
	}
	data, _ := io.ReadAll(r.Body)
	body := string(data)
	m.requestsMu.Lock()
	m.requests = append(m.requests, body)
	m.requestsMu.Unlock()

	index := len(regexp.MustCompile(`"type":"function_call_output"|"functionResponse":|"role":"tool"`).FindAllString(body, -1))
	var call toolCall // a request without the tool, such as one for a title, gets text
	if index < len(m.script) {
		if match := regexp.MustCompile(`"name":"(\w*` + m.script[index].tool + `)"`).FindStringSubmatch(body); match != nil {
			call = toolCall{match[1], m.script[index].arguments}
		}
	}
	buildEvents := buildGeminiEvents
	if strings.HasSuffix(r.URL.Path, "/responses") {
		buildEvents = buildResponsesEvents
	} else if strings.HasSuffix(r.URL.Path, "/chat/completions") {
		buildEvents = buildCompletionEvents
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range buildEvents(call, fmt.Sprint("call_", index)) {
		fmt.Fprintf(w, "data: %s\n\n", encodeJSON(event))
	}
}

func encodeJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func buildResponsesEvents(call toolCall, id string) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "Done."}}}
	if call.tool != "" {
		item = object{"type": "function_call", "call_id": id, "namespace": "mcp__human_behavior_wizard", "name": call.tool, "arguments": encodeJSON(call.arguments)}
	}
	return []object{{"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": object{"id": id}}}
}

func buildCompletionEvents(call toolCall, id string) []object {
	delta, finishReason := object{"role": "assistant", "content": "Done."}, "stop"
	if call.tool != "" {
		function := object{"name": call.tool, "arguments": encodeJSON(call.arguments)}
		delta, finishReason = object{"role": "assistant", "tool_calls": []object{{"index": 0, "id": id, "type": "function", "function": function}}}, "tool_calls"
	}
	return []object{{"choices": []object{{"index": 0, "delta": delta, "finish_reason": finishReason}}}}
}

// buildGeminiEvents sets wait_for_previous, as Gemini CLI instructs its model to.
func buildGeminiEvents(call toolCall, _ string) []object {
	part := object{"text": "Done."}
	if call.tool != "" {
		arguments := object{"wait_for_previous": true}
		maps.Copy(arguments, call.arguments)
		part = object{"functionCall": object{"name": call.tool, "args": arguments}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
