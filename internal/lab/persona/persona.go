// Package persona lets a model simulate a lane's persona. The model selects actions; only a success rule passes the lane.
package persona

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/example/hbwizard/internal/client/chat"
	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/evidence"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/verify/journey"
)

// maxInvalidReplies is the limit on consecutive invalid replies.
const maxInvalidReplies = 3

type actor struct {
	*evidence.Recorder
	model     *Model
	variables []string
	history   []chat.Message
}

// RunLane continues a journey and sets the final status of its lane. The model can type the named variables, and never receives their values.
func (m *Model) RunLane(ctx context.Context, recorder *evidence.Recorder, plan manifest.Lane, variables []string) {
	a := &actor{recorder, m, variables, buildInitialMessages(plan, variables)}
	lane, rules := recorder.Lane, plan.Scenario.Success
	if a.FindMetRule(ctx, rules, false) != nil {
		lane.SetOutcome(bundle.Errored, "success-too-early", "A success rule is met before the persona's first action, so it would prove nothing. Make the rule stricter.")
		return
	}
	for acted := false; lane.Status == bundle.Running; {
		if limit := m.getReachedLimit(lane.Usage); limit != "" {
			lane.SetOutcome(bundle.Failed, "cap-reached", "No success rule was met within "+limit+".")
			return
		}
		action, err := a.requestAction(ctx)
		switch {
		case errors.Is(err, errLimitReached):
			continue
		case err != nil:
			lane.SetOutcome(bundle.Errored, "model-error", "The persona could not continue: "+err.Error()+".")
			return
		case action.Action == "give_up":
			lane.SetOutcome(bundle.Failed, "gave-up", "The persona gave up, and said: "+action.Remark)
		case action.Action == "done":
			lane.SetOutcome(bundle.Failed, "goal-not-observed", "The persona claimed its goal, but no success rule was met. It said: "+action.Remark)
		default:
			step := a.RecordAction(ctx, action)
			acted = acted || step.Status == bundle.Passed
			a.appendReply(string(step.Status) + ". " + step.Message)
		}
		if acted && a.RecordSuccess(ctx, rules, action.Action == "done") {
			lane.SetOutcome(bundle.Passed, "", "")
		} else if ctx.Err() != nil && action.Action != "give_up" {
			lane.SetOutcome(bundle.Interrupted, "interrupted", "The run was interrupted.")
		}
	}
}

var errLimitReached = errors.New("limit reached")

// requestAction requests replies until one is a valid action.
func (a *actor) requestAction(ctx context.Context) (journey.Action, error) {
	for attempt := 1; a.model.getReachedLimit(a.Lane.Usage) == ""; attempt++ {
		state, stateErr := a.Page.ReadState()
		outline, err := a.Page.ReadOutline()
		if err = errors.Join(stateErr, err); err != nil {
			return journey.Action{}, fmt.Errorf("the page could not be read: %w", err)
		}
		screenshot, _ := a.Page.CaptureScreenshot() // the outline is sufficient
		reply, err := a.model.requestTurn(ctx, append(slices.Clip(a.history), buildPageMessage(journey.RedactURL(state.URL), outline, screenshot, a.Redactor.Clean)), &a.Lane.Usage)
		if err != nil {
			return journey.Action{}, err
		}
		var action journey.Action
		if err = errors.New("the reply contained no function call"); len(reply.ToolCalls) > 0 {
			reply.ToolCalls = reply.ToolCalls[:1]
			a.history = append(a.history, reply)
			action, err = parseToolCall(reply.ToolCalls[0], outline, a.listAllowedVariables(state.URL))
		}
		if err == nil {
			return action, nil
		} else if attempt == maxInvalidReplies {
			return action, fmt.Errorf("%d consecutive replies were invalid (%w); use a model that supports images and function calls", maxInvalidReplies, err)
		}
		a.appendReply("Nothing was done: " + err.Error() + ".")
	}
	return journey.Action{}, errLimitReached
}

// listAllowedVariables returns no variables on another host, whose page could instruct the model to type a credential.
func (a *actor) listAllowedVariables(pageURL string) []string {
	if page, err := url.Parse(pageURL); err != nil || page.Host != a.App.Host {
		return nil
	}
	return a.variables
}

// appendReply appends the result of the model's last tool call, or a user message if it made none.
func (a *actor) appendReply(text string) {
	message := chat.Message{Role: chat.RoleUser, Text: a.Redactor.Clean(text)}
	if calls := a.history[len(a.history)-1].ToolCalls; len(calls) > 0 {
		message.Role, message.ToolCallID = chat.RoleTool, calls[0].ID
	}
	a.history = append(a.history, message)
}
