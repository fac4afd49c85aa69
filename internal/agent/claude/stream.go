package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/example/hbwizard/internal/agent"
)

// event is the part of Claude Code's stream that the wizard reads.
type event struct {
	Type, Subtype string
	Outcome       string // of a hook
	RequestID     string `json:"request_id"`
	ErrorStatus   int    `json:"error_status"`
	Request       struct {
		Subtype, Message, URL string
		Form                  agent.Form `json:"requested_schema"`
	}
	Response struct {
		RequestID string `json:"request_id"`
		Response  struct{ MCPServers []struct{ Status string } }
	}
	Message struct {
		ID, Model string
		Content   []struct {
			Type, Name string
			Input      map[string]any
		}
	}

	Result         string
	TerminalReason string `json:"terminal_reason"`
	APIErrorStatus int    `json:"api_error_status"`
	ModelUsage     map[string]struct{ InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int }
}

// conversation is the client side of Claude Code's stream-json protocol.
type conversation struct {
	task   *agent.Task
	source string
	out    *json.Encoder
	model  string

	isHookVerified    bool
	lastMessageID     string
	isAwaitingRemarks bool
	isDone            bool
}

// send ignores failure: if Claude Code has exited, the next read fails.
func (c *conversation) send(message object) { _ = c.out.Encode(message) }

func (c *conversation) sendControlRequest(id string, request object) {
	c.send(object{"type": "control_request", "request_id": id, "request": request})
}

func (c *conversation) sendUserMessage(text string) {
	c.send(object{"type": "user", "message": object{"role": "user", "content": text}})
}

func (c *conversation) processEvents(ctx context.Context, in *json.Decoder) error {
	c.sendControlRequest("status", object{"subtype": "mcp_status"})
	for !c.isDone {
		var e event
		err := in.Decode(&e)
		if _, hasOtherSchema := errors.AsType[*json.UnmarshalTypeError](err); err == nil || hasOtherSchema {
			err = c.handleEvent(ctx, &e)
		}
		if err != nil && c.isAwaitingRemarks {
			return nil // the install is complete, and the remarks are optional
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *conversation) handleEvent(ctx context.Context, e *event) error {
	switch {
	case e.Subtype == "hook_response":
		c.isHookVerified = e.Outcome == "success"
	case e.Type == "control_response" && e.Response.RequestID == "status":
		return c.sendPrompt(e)
	case e.Type == "control_request" && e.Request.Subtype == "elicitation":
		action, content := c.task.Elicit(ctx, e.Request.Message, e.Request.URL, e.Request.Form)
		answer := object{"action": action}
		if content != nil {
			answer["content"] = content
		}
		c.send(object{"type": "control_response", "response": object{"subtype": "success", "request_id": e.RequestID, "response": answer}})
	case e.ErrorStatus == http.StatusUnauthorized || e.APIErrorStatus == http.StatusUnauthorized:
		return agent.NewUnauthorizedError(c.source)
	case e.Type == "assistant":
		c.handleAssistantMessage(e)
	case e.Type == "user":
		c.task.NoteToolResult()
	case e.Type == "result":
		return c.handleResult(e)
	}
	return nil
}

// sendPrompt sends the prompt only once the hook and the server are known to work: both fail silently.
func (c *conversation) sendPrompt(e *event) error {
	if !c.isHookVerified {
		return errors.New("the wizard's hook did not run, so no prompt was sent")
	}
	if servers := e.Response.Response.MCPServers; len(servers) != 1 || servers[0].Status != "connected" {
		return errors.New("the wizard's MCP server did not connect, so no prompt was sent")
	}
	c.sendUserMessage(c.task.Prompt)
	return nil
}

func (c *conversation) handleAssistantMessage(e *event) {
	if e.Message.ID != c.lastMessageID { // one reply arrives as an event per block
		c.lastMessageID = e.Message.ID
		c.task.Usage.Turns++
	}
	for _, block := range e.Message.Content {
		if block.Type == "tool_use" && c.task.NoteToolCall(block.Name, block.Input) && c.model != c.task.Model {
			c.model = c.task.Model
			c.sendControlRequest("model", object{"subtype": "set_model", "model": c.model})
		}
	}
}

func (c *conversation) handleResult(e *event) error {
	usage := &c.task.Usage
	usage.InputTokens, usage.OutputTokens, usage.CacheReadTokens, usage.CacheCreationTokens = 0, 0, 0, 0 // each result has the totals
	for _, model := range slices.Sorted(maps.Keys(e.ModelUsage)) {
		c.task.RecordModel(model)
		usage.InputTokens += e.ModelUsage[model].InputTokens
		usage.OutputTokens += e.ModelUsage[model].OutputTokens
		usage.CacheReadTokens += e.ModelUsage[model].CacheReadInputTokens
		usage.CacheCreationTokens += e.ModelUsage[model].CacheCreationInputTokens
	}
	switch {
	case c.isAwaitingRemarks:
		c.task.OnLog("The agent's remarks: " + e.Result)
	case e.TerminalReason == "max_turns":
		return agent.ErrTurnLimit
	case e.TerminalReason == "budget_exhausted":
		return agent.ErrCostLimit
	case e.TerminalReason == "api_error":
		return fmt.Errorf("the model's service failed (%.200s)", e.Result)
	case e.TerminalReason != "completed":
		return fmt.Errorf("it stopped early (%s)", e.TerminalReason)
	case c.task.StopRemarks:
		c.isAwaitingRemarks = true
		c.sendUserMessage(agent.RemarksPrompt)
		return nil
	}
	c.isDone = true
	return nil
}
