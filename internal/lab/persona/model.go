package persona

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/example/hbwizard/internal/client/chat"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/pkg/security"
)

// Model is an endpoint, and the budget that a run's lanes share.
type Model struct {
	manifest.Model
	client *chat.Client
}

// NewModel returns an error if the settings do not allow a live run. It makes no request.
func NewModel(settings manifest.Model, getenv func(string) string) (*Model, error) {
	if settings.MaxTurns == 0 && settings.MaxUSD == 0 {
		return nil, diagnostic.WithHint(errors.New("a live model needs a limit"), "set model.maxTurns or model.maxUsd in the lab")
	}
	options := chat.Options{BaseURL: cmp.Or(settings.BaseURL, config.Load(getenv).OpenAI.BaseURL), APIKey: getenv(settings.KeyEnv), MaxCost: settings.MaxUSD}
	if settings.Price != nil {
		options.Price = chat.Price{Input: settings.Price.Input, Output: settings.Price.Output}
	}
	client, err := chat.New(options)
	if err != nil {
		return nil, err
	}
	if baseURL, _ := url.Parse(options.GetBaseURL()); options.APIKey == "" && !security.IsLoopback(baseURL) {
		return nil, diagnostic.WithHint(fmt.Errorf("%s is not set", settings.KeyEnv), "export it, or pass --env-file")
	}
	return &Model{Model: settings, client: client}, nil
}

// getReachedLimit describes the limit that prevents another turn, or returns "". Requests in progress can exceed the cost limit.
func (m *Model) getReachedLimit(usage bundle.Usage) string {
	switch {
	case m.MaxTurns > 0 && usage.Turns >= m.MaxTurns:
		return fmt.Sprintf("the limit of %d turns", m.MaxTurns)
	case m.client.IsCostLimitReached():
		return fmt.Sprintf("the run's limit of $%v", m.MaxUSD)
	}
	return ""
}

// requestTurn requests one reply and adds its tokens to usage.
func (m *Model) requestTurn(ctx context.Context, messages []chat.Message, usage *bundle.Usage) (chat.Message, error) {
	reply, turn, err := m.client.Complete(ctx, chat.Request{Model: m.Name, Messages: messages, Tools: getTools()})
	usage.InputTokens, usage.OutputTokens = usage.InputTokens+turn.InputTokens, usage.OutputTokens+turn.OutputTokens
	switch {
	case err == nil:
		usage.Turns++
		return reply, nil
	case errors.Is(err, chat.ErrCostLimit): // another lane reached it
		return reply, errLimitReached
	case errors.Is(err, chat.ErrNoUsage):
		return reply, diagnostic.WithHint(err, "use model.maxTurns instead of model.maxUsd")
	}
	return reply, diagnostic.WithHint(err, "check model.name, model.baseUrl, "+m.KeyEnv+" and your quota")
}
