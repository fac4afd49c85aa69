// Package chat is the client for OpenAI-compatible endpoints. It owns retries, token usage, the cost limit and error mapping.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/sashabaranov/go-openai"

	"github.com/example/hbwizard/pkg/security"
)

// Price is in US dollars per million tokens.
type Price struct {
	Input, Output float64
	CachedInput   float64 // 0 for the price of Input
}

// Usage counts the tokens of one reply. InputTokens includes CachedInputTokens.
type Usage struct{ InputTokens, CachedInputTokens, OutputTokens int }

// GetCost returns the cost of usage in US dollars.
func (p Price) GetCost(usage Usage) float64 {
	inputCost := float64(usage.InputTokens-usage.CachedInputTokens)*p.Input + float64(usage.CachedInputTokens)*cmp.Or(p.CachedInput, p.Input)
	return (inputCost + float64(usage.OutputTokens)*p.Output) / 1e6
}

// Options configure a Client.
type Options struct {
	BaseURL string // empty for OpenAI's
	APIKey  string
	MaxCost float64 // in US dollars; 0 for no limit
	Price   Price   // required with MaxCost

	Transport http.RoundTripper // nil for the default
}

// GetBaseURL returns the URL that requests go to.
func (o Options) GetBaseURL() string {
	return strings.TrimRight(cmp.Or(o.BaseURL, openai.DefaultConfig("").BaseURL), "/")
}

// Client sends chat requests within one cost limit. It is safe for concurrent use.
type Client struct {
	options Options
	api     *openai.Client

	responsesModels sync.Map // the names of the models that rejected Chat Completions

	costMu sync.Mutex
	cost   float64
}

// The errors of the cost limit.
var (
	ErrCostLimit = errors.New("the cost limit was reached")
	ErrNoUsage   = errors.New("the model's endpoint reports no token counts, so the cost limit cannot be enforced")
)

// The errors of a reply that is not usable.
var (
	ErrTruncated = errors.New("the model's reply was truncated at its output limit")
	ErrRefused   = errors.New("the model refused the request, or the provider's content filter blocked it")
)

// StatusError is an HTTP error from the endpoint. It omits the response body, which may echo the key or the prompt.
type StatusError struct {
	StatusCode int
	Code       string // such as model_not_found, if the endpoint sent one
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the model's endpoint returned HTTP %d%s", e.StatusCode, formatErrorCode(e.Code))
}

// formatErrorCode returns " (code)" if code is an identifier, and "" for other text.
func formatErrorCode(code string) string {
	if code == "" || len(code) > 40 || strings.Trim(code, "abcdefghijklmnopqrstuvwxyz_") != "" {
		return ""
	}
	return " (" + code + ")"
}

// New returns a client, or an error if options.BaseURL is invalid. It sends no request.
func New(options Options) (*Client, error) {
	if err := security.CheckURL("model", options.GetBaseURL()); err != nil {
		return nil, err
	}
	apiConfig := openai.DefaultConfig(options.APIKey)
	apiConfig.BaseURL, apiConfig.HTTPClient = options.GetBaseURL(), providerFieldDoer{newRetryingClient(options.Transport)}
	return &Client{options: options, api: openai.NewClientWithConfig(apiConfig)}, nil
}

// IsCostLimitReached reports whether Complete would return ErrCostLimit. Concurrent requests can exceed the limit.
func (c *Client) IsCostLimitReached() bool {
	c.costMu.Lock()
	defer c.costMu.Unlock()
	return c.options.MaxCost > 0 && c.cost >= c.options.MaxCost
}

// Complete returns the model's next message. The usage is valid whenever the endpoint replied, even with an error.
func (c *Client) Complete(ctx context.Context, request Request) (Message, Usage, error) {
	if c.IsCostLimitReached() {
		return Message{}, Usage{}, ErrCostLimit
	}
	result, err := c.send(ctx, request)
	if err != nil {
		return Message{}, Usage{}, cmp.Or(ctx.Err(), mapError(err))
	}
	usage := Usage{InputTokens: max(0, result.usage.InputTokens), OutputTokens: max(0, result.usage.OutputTokens)}
	usage.CachedInputTokens = min(max(0, result.usage.CachedInputTokens), usage.InputTokens)
	c.costMu.Lock()
	c.cost += c.options.Price.GetCost(usage)
	c.costMu.Unlock()
	switch {
	case result.failure != nil:
		return Message{}, usage, result.failure
	case c.options.MaxCost > 0 && usage.InputTokens == 0:
		return Message{}, usage, ErrNoUsage
	}
	return result.message, usage, nil
}

// reply is a decoded response of either API.
type reply struct {
	message Message
	usage   Usage
	failure error // why message is not usable
}

// send uses the Responses API for OpenAI. Other endpoints get Chat Completions, unless the model requires the Responses API.
func (c *Client) send(ctx context.Context, request Request) (reply, error) {
	if _, usesResponses := c.responsesModels.Load(request.Model); !usesResponses && c.options.GetBaseURL() != (Options{}).GetBaseURL() {
		result, err := c.sendCompletion(ctx, request)
		if !requiresResponses(err) {
			return result, err
		}
		c.responsesModels.Store(request.Model, true)
	}
	return c.sendResponse(ctx, request)
}

func requiresResponses(err error) bool {
	if apiErr, ok := errors.AsType[*openai.APIError](err); ok {
		return apiErr.HTTPStatusCode < http.StatusInternalServerError && strings.Contains(apiErr.Message, "/responses")
	}
	return errors.Is(err, openai.ErrReasoningToolsRequireResponses) || errors.Is(err, openai.ErrChatCompletionInvalidModel)
}

func mapError(err error) error {
	if apiErr, ok := errors.AsType[*openai.APIError](err); ok {
		code, _ := apiErr.Code.(string)
		return &StatusError{apiErr.HTTPStatusCode, code}
	}
	if requestErr, ok := errors.AsType[*openai.RequestError](err); ok {
		return &StatusError{StatusCode: requestErr.HTTPStatusCode}
	}
	if networkErr, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("the model's endpoint is unreachable: %w", networkErr.Err)
	}
	return errors.New("the model's endpoint did not return a chat completion")
}
