// Package openai is a small tool loop for any OpenAI-compatible endpoint, behind the same guard as Claude Code.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/example/hbwizard/internal/agent"
	"github.com/example/hbwizard/internal/client/chat"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/pkg/security"
)

// Loop is the agent.
type Loop struct {
	config.Endpoint
	Price chat.Price // required for a cost limit
}

// Name implements agent.Agent.
func (l Loop) Name() string { return "The model at " + chat.Options{BaseURL: l.BaseURL}.GetBaseURL() }

// CheckPrerequisites implements agent.Agent.
func (l Loop) CheckPrerequisites(context.Context) error {
	if l.Endpoint == (config.Endpoint{}) {
		return errors.New("--agent openai requires OPENAI_API_KEY, or OPENAI_BASE_URL for a local server such as Ollama")
	}
	return security.CheckURL("OPENAI_BASE_URL", chat.Options{BaseURL: l.BaseURL}.GetBaseURL())
}

// Run implements agent.Agent.
func (l Loop) Run(ctx context.Context, task *agent.Task) error {
	client, err := chat.New(chat.Options{BaseURL: l.BaseURL, APIKey: l.APIKey, MaxCost: task.MaxCost, Price: l.Price})
	if err != nil {
		return err
	}
	tools, err := openToolbox(ctx, task)
	if err != nil {
		return err
	}
	defer tools.close()
	request := chat.Request{Model: task.GetInitialModel(), Tools: tools.definitions, Messages: []chat.Message{
		{Role: chat.RoleSystem, Text: agent.Rules}, {Role: chat.RoleUser, Text: task.Prompt},
	}}
	for {
		reply, err := completeTurn(ctx, client, task, request)
		if err != nil {
			return err
		}
		request.Messages = append(request.Messages, reply)
		if len(reply.ToolCalls) == 0 {
			break
		}
		issuingModel := request.Model
		for _, call := range reply.ToolCalls {
			var input map[string]any
			output := "The arguments are not a JSON object; call again."
			if json.Unmarshal([]byte(cmp.Or(call.Arguments, "{}")), &input) == nil {
				if task.NoteToolCall(call.Name, input) {
					request.Model = task.Model
				}
				if output, err = tools.callTool(ctx, call.Name, input, issuingModel); err != nil {
					return err
				}
			}
			request.Messages = append(request.Messages, chat.Message{Role: chat.RoleTool, ToolCallID: call.ID, Text: cmp.Or(output, "(empty)")})
		}
		task.NoteToolResult()
	}
	if task.StopRemarks {
		request.Messages = append(request.Messages, chat.Message{Role: chat.RoleUser, Text: agent.RemarksPrompt})
		if reply, err := completeTurn(ctx, client, task, request); err == nil {
			task.OnLog("The agent's remarks: " + reply.Text)
		}
	}
	return nil
}

// completeTurn sends one request, if the budget allows another, and records its usage.
func completeTurn(ctx context.Context, client *chat.Client, task *agent.Task, request chat.Request) (chat.Message, error) {
	if task.Usage.Turns >= task.MaxTurns {
		return chat.Message{}, agent.ErrTurnLimit
	}
	reply, usage, err := client.Complete(ctx, request)
	task.Usage.InputTokens += usage.InputTokens - usage.CachedInputTokens // as Claude Code counts them
	task.Usage.CacheReadTokens += usage.CachedInputTokens
	task.Usage.OutputTokens += usage.OutputTokens
	switch status, _ := errors.AsType[*chat.StatusError](err); {
	case status != nil && status.StatusCode == http.StatusUnauthorized:
		return reply, agent.NewUnauthorizedError("OPENAI_API_KEY")
	case errors.Is(err, chat.ErrCostLimit):
		return reply, agent.ErrCostLimit
	case err != nil:
		return reply, err
	}
	task.RecordModel(request.Model)
	task.Usage.Turns++
	return reply, nil
}
