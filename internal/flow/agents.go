package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/example/hbwizard/internal/agent"
	"github.com/example/hbwizard/internal/agent/claude"
	"github.com/example/hbwizard/internal/agent/openai"
	"github.com/example/hbwizard/internal/client/chat"
	"github.com/example/hbwizard/internal/client/dashboard"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/install/brief"
	"github.com/example/hbwizard/pkg/security"
)

// AgentOptions select and configure the agent.
type AgentOptions struct {
	Kind       string // auto, builtin, claude or openai
	Model      string
	ClaudePath string
	AllowShell bool
	MaxCost    float64
	Price      []float64 // of a million input, output and optionally cached input tokens, for openai
}

func (o AgentOptions) isExplicit() bool { return o.Kind == "claude" || o.Kind == "openai" }

// Validate returns an error for options that cannot work.
func (o AgentOptions) Validate(env config.Environment) error {
	_, err := env.ParseBudget()
	switch {
	case !slices.Contains([]string{"auto", "builtin", "claude", "openai"}, o.Kind):
		return fmt.Errorf("unknown agent %q; use auto, builtin, claude or openai", o.Kind)
	case o.MaxCost < 0:
		return errors.New("--max-cost must be an amount in US dollars above 0")
	case o.Kind != "openai":
	case o.getModel(env) == "":
		return errors.New("--agent openai needs --model")
	case o.AllowShell:
		return errors.New("--allow-shell needs Claude Code's sandbox, so it cannot be combined with --agent openai")
	case o.MaxCost > 0 && (len(o.Price) < 2 || len(o.Price) > 3 || slices.Min(o.Price) <= 0):
		return errors.New("--max-cost with --agent openai needs --model-price IN,OUT or IN,OUT,CACHED: positive amounts in US dollars per million tokens")
	}
	return err
}

func (o AgentOptions) getModel(env config.Environment) string {
	if model := cmp.Or(o.Model, env.Model); model != "" || o.Kind == "openai" {
		return model
	}
	return claude.DefaultModel
}

// selectAgent returns the available agent, or nil. The user's own Claude login is used only on request.
func (f *Flow) selectAgent() (agent.Agent, error) {
	code := &claude.Code{Path: f.Agents.ClaudePath, AllowShell: f.Agents.AllowShell}
	switch key, gateway := f.Env.Anthropic.APIKey, f.grant.LLMGateway; {
	case f.Agents.Kind == "builtin":
		return nil, nil
	case f.Agents.Kind == "openai":
		loop := openai.Loop{Endpoint: f.Env.OpenAI}
		if price := f.Agents.Price; len(price) >= 2 {
			loop.Price = chat.Price{Input: price[0], Output: price[1]}
			if len(price) == 3 {
				loop.Price.CachedInput = price[2]
			}
		}
		return loop, nil
	case key != "":
		code.Credentials = claude.Credentials{Source: "HB_WIZARD_ANTHROPIC_API_KEY", Token: key, BaseURL: f.Env.Anthropic.BaseURL}
		if code.BaseURL != "" {
			return code, security.CheckURL("HB_WIZARD_ANTHROPIC_BASE_URL", code.BaseURL)
		}
	case gateway.BaseURL != "" && gateway.AuthToken != "":
		code.Credentials = claude.Credentials{Source: "the Human Behavior gateway's token", Token: gateway.AuthToken, BaseURL: gateway.BaseURL, Bearer: true}
		if secret := f.dashboard.GetBypassSecret(gateway.BaseURL); secret != "" {
			code.Header = dashboard.BypassHeader + ": " + secret
		}
	case f.Agents.Kind == "claude":
		code.Source = "your own Claude login"
	default:
		return nil, nil
	}
	return code, nil
}

func (f *Flow) buildPrompt() string {
	repo := f.repo.Reopen()
	return brief.BuildPrompt(brief.Build(f.ctx, repo, f.selectedApps[0], f.Settings.URL), f.job.remainingFindings, f.Settings.Identify)
}

// newAgentRun returns nil if the job has no agent.
func (f *Flow) newAgentRun() *install.AgentRun {
	if f.job.agent == nil {
		return nil
	}
	task := agent.Task{
		Settings: f.Settings, Model: f.Agents.getModel(f.Env), StopRemarks: f.Env.StopRemarks, OnStep: f.appendLog, OnLog: f.writeVerboseLog,
		Ask: func(ctx context.Context, question agent.Question) (string, bool) {
			if reply := f.waitForReply(ctx, func(s *State) { s.Question = &question }); reply != nil {
				return *reply, true
			}
			return "", false
		},
	}
	task.Budget, _ = f.Env.ParseBudget() // validated with the options
	if task.MaxCost = f.Agents.MaxCost; f.Env.FastModel != task.Model {
		task.FastModel = f.Env.FastModel
	}
	return &install.AgentRun{Agent: f.job.agent, Task: task, BuildPrompt: f.buildPrompt}
}
