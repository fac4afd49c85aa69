package chat_test

import (
	"errors"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/example/hbwizard/internal/client/chat"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

type response struct {
	status       int
	header, body string // header is "Name: value"
}

// scriptedEndpoint is a transport that returns its responses in order, and repeats the last one.
type scriptedEndpoint struct {
	responses []response
	requests  []string // the path and the body of each
}

func (e *scriptedEndpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(request.Body)
	next := e.responses[min(len(e.requests), len(e.responses)-1)]
	e.requests = append(e.requests, request.URL.Path+" "+string(body))
	recorder := httptest.NewRecorder()
	if name, value, ok := strings.Cut(next.header, ": "); ok {
		recorder.Header().Set(name, value)
	}
	recorder.WriteHeader(max(next.status, http.StatusOK))
	_, _ = recorder.WriteString(next.body)
	return recorder.Result(), nil
}

const compatibleURL = "https://models.invalid/v1"

func newClient(t *testing.T, options chat.Options, responses ...response) (*chat.Client, *scriptedEndpoint) {
	t.Helper()
	endpoint := &scriptedEndpoint{responses: responses}
	options.Transport = endpoint
	client, err := chat.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return client, endpoint
}

func newRequest(model string, history ...chat.Message) chat.Request {
	messages := append([]chat.Message{{Role: chat.RoleUser, Text: "hello", PNG: []byte("png")}}, history...)
	return chat.Request{Model: model, Messages: messages, Tools: []chat.Tool{{Name: "click", Schema: map[string]string{"type": "object"}}}}
}

var (
	completion = response{body: `{"choices":[{"message":{"content":"done","reasoning":"output only","reasoning_details":[{"data":"details-1"}],"tool_calls":[
		{"id":"call_1","function":{"name":"click","arguments":"{}"},"extra_content":{"google":{"thought_signature":"signature-1"}}}]}}],
		"usage":{"prompt_tokens":1000,"completion_tokens":100,"prompt_tokens_details":{"cached_tokens":900}}}`}
	responsesReply = response{body: `{"status":"completed","output":[{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"reasoning-1"},
		{"type":"message","phase":"commentary","content":[{"type":"output_text","text":"done"}]},{"type":"function_call","call_id":"call_1","name":"click","arguments":"{}"}],
		"usage":{"input_tokens":1000,"output_tokens":100,"input_tokens_details":{"cached_tokens":900}}}`}
)

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		failures     []response
		elapsed      time.Duration
		requestCount int
		expected     string
	}{
		"backoff":           {[]response{{status: 408}, {status: 409}}, 3 * time.Second, 3, ""},
		"seconds":           {[]response{{429, "Retry-After: 17", ""}}, 17 * time.Second, 2, ""},
		"milliseconds":      {[]response{{500, "Retry-After-Ms: 250", ""}}, 250 * time.Millisecond, 2, ""},
		"date":              {[]response{{502, "Retry-After: Sat, 01 Jan 2000 00:00:40 GMT", ""}}, 40 * time.Second, 2, ""},
		"delay is too long": {[]response{{429, "Retry-After: 3600", ""}}, 0, 1, "HTTP 429"},
		"retries exhausted": {slices.Repeat([]response{{status: 503}}, 3), 3 * time.Second, 3, "HTTP 503"},
		"permanent":         {[]response{{404, "", `{"error":{"message":"echoed prompt","code":"model_not_found"}}`}}, 0, 1, "HTTP 404 (model_not_found)"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, endpoint := newClient(t, chat.Options{BaseURL: compatibleURL}, append(c.failures, completion)...)
				start := time.Now()
				_, _, err := client.Complete(t.Context(), newRequest("model"))
				if elapsed := time.Since(start); elapsed != c.elapsed || len(endpoint.requests) != c.requestCount || (err == nil) != (c.expected == "") {
					t.Fatalf("got %d requests in %s, and %v", len(endpoint.requests), elapsed, err)
				}
				if err != nil && !strings.HasSuffix(err.Error(), c.expected) || len(slices.Compact(endpoint.requests)) != 1 {
					t.Errorf("got %v after %q", err, endpoint.requests)
				}
			})
		})
	}
}

func TestProviderStateIsSentBack(t *testing.T) {
	for baseURL, c := range map[string]struct {
		reply    response
		expected []string
	}{
		compatibleURL: {completion, []string{"/v1/chat/completions", `"thought_signature":"signature-1"`, "details-1", `"tool_call_id":"call_1"`}},
		"": {responsesReply, []string{
			"/v1/responses", `"encrypted_content":"reasoning-1"`, `"phase":"commentary"`, `"store":false`, `"strict":false`, `"type":"function_call_output","call_id":"call_1"`,
		}},
	} {
		client, endpoint := newClient(t, chat.Options{BaseURL: baseURL}, c.reply)
		reply, usage, err := client.Complete(t.Context(), newRequest("model"))
		if err != nil || reply.Text != "done" || len(reply.ToolCalls) != 1 || usage != (chat.Usage{InputTokens: 1000, CachedInputTokens: 900, OutputTokens: 100}) {
			t.Fatalf("got %+v, %+v, %v", reply, usage, err)
		}
		for _, model := range []string{"model", "other-model"} {
			if _, _, err := client.Complete(t.Context(), newRequest(model, reply, chat.Message{Role: chat.RoleTool, ToolCallID: "call_1", Text: "clicked"})); err != nil {
				t.Fatal(err)
			}
		}
		fixture.AssertContains(t, endpoint.requests[1], append(c.expected, "data:image/png;base64,cG5n", "clicked")...)
		fixture.AssertNotContains(t, endpoint.requests[1], "output only")
		fixture.AssertNotContains(t, endpoint.requests[2], "reasoning-1")
	}
}

func TestModelThatRequiresResponsesSwitchesOnce(t *testing.T) {
	rejection := response{status: 400, body: `{"error":{"message":"Function tools are not supported in /v1/chat/completions. Use /v1/responses."}}`}
	for model, responses := range map[string][]response{"proxied-model": {rejection, responsesReply}, "gpt-6-astra": {responsesReply}} {
		client, endpoint := newClient(t, chat.Options{BaseURL: compatibleURL}, responses...)
		for range 2 {
			if _, _, err := client.Complete(t.Context(), newRequest(model)); err != nil {
				t.Fatal(err)
			}
		}
		if len(endpoint.requests) != len(responses)+1 || !strings.HasPrefix(endpoint.requests[len(responses)], "/v1/responses") {
			t.Errorf("%s: got %q", model, endpoint.requests)
		}
	}
}

func TestIncompleteRepliesAreNamedFailures(t *testing.T) {
	for body, expected := range map[string]error{
		`"choices":[{"message":{"content":"First"},"finish_reason":"length"}]`:                    chat.ErrTruncated,
		`"choices":[{"message":{"refusal":"No."},"finish_reason":"stop"}]`:                        chat.ErrRefused,
		`"choices":[{"message":{},"finish_reason":"content_filter"}]`:                             chat.ErrRefused,
		`"output":[],"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}`:   chat.ErrTruncated,
		`"output":[],"status":"incomplete","incomplete_details":{"reason":"content_filter"}`:      chat.ErrRefused,
		`"output":[{"type":"message","content":[{"type":"refusal","refusal":"No."}]}],"id":"one"`: chat.ErrRefused,
	} {
		var options chat.Options
		if strings.HasPrefix(body, `"choices"`) {
			options.BaseURL = compatibleURL
		}
		client, _ := newClient(t, options, response{body: "{" + body + `,"usage":{"prompt_tokens":7,"input_tokens":7}}`})
		if _, usage, err := client.Complete(t.Context(), newRequest("model")); !errors.Is(err, expected) || usage.InputTokens != 7 {
			t.Errorf("%s: got %+v, %v", body, usage, err)
		}
	}
}

func TestCostLimitUsesTheCachedPrice(t *testing.T) {
	for price, expectedCount := range map[chat.Price]int{{Input: 10, Output: 10}: 1, {Input: 10, Output: 10, CachedInput: 1}: 4} {
		client, endpoint := newClient(t, chat.Options{BaseURL: compatibleURL, MaxCost: 0.01, Price: price}, completion)
		var err error
		for err == nil {
			_, _, err = client.Complete(t.Context(), newRequest("model"))
		}
		if !errors.Is(err, chat.ErrCostLimit) || len(endpoint.requests) != expectedCount {
			t.Errorf("%+v: got %v after %d requests", price, err, len(endpoint.requests))
		}
	}
	if cost := (chat.Price{Input: 2, Output: 8, CachedInput: 0.5}).GetCost(chat.Usage{InputTokens: 3e6, CachedInputTokens: 2e6, OutputTokens: 1e6}); math.Abs(cost-11) > 1e-9 {
		t.Errorf("expected a cost of 11, got %v", cost)
	}
	client, _ := newClient(t, chat.Options{BaseURL: compatibleURL, MaxCost: 1}, response{body: `{"choices":[{"message":{}}]}`})
	if _, _, err := client.Complete(t.Context(), newRequest("model")); !errors.Is(err, chat.ErrNoUsage) {
		t.Errorf("got %v", err)
	}
}
