package flow

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ActionID names an action. The values are part of the drive tools' interface.
type ActionID string

// The actions.
const (
	ActionConfirmSetup   ActionID = "confirm_setup"
	ActionChoose         ActionID = "choose"
	ActionChooseAll      ActionID = "choose_all"
	ActionDismissOutage  ActionID = "dismiss_outage"
	ActionUseLocal       ActionID = "use_local"
	ActionConfirmPlan    ActionID = "confirm_plan"
	ActionToggleIdentify ActionID = "toggle_identify"
	ActionCancel         ActionID = "cancel"
	ActionAnswerQuestion ActionID = "answer_question"
	ActionCancelQuestion ActionID = "cancel_question"
	ActionConfirmProve   ActionID = "confirm_prove"
	ActionSkipProve      ActionID = "skip_prove"
	ActionDismissOutro   ActionID = "dismiss_outro"
	ActionRegisterMCP    ActionID = "register_mcp"
	ActionSkipMCP        ActionID = "skip_mcp"
	ActionKeepSkills     ActionID = "keep_skills"
)

// Action is a decision that can be made on one screen.
type Action struct {
	ID          ActionID `json:"id"`
	Description string   `json:"description"`
	Params      []string `json:"params,omitempty"`

	screens []Screen
	// perform runs with the flow locked.
	perform func(f *Flow, params Params) error
}

// Params are an action's arguments.
type Params = map[string]string

// ErrCancelled is the outcome when the user stops before anything is written.
var ErrCancelled = errors.New("cancelled; nothing was changed")

func listAllActions() []Action {
	on := func(screens ...Screen) []Screen { return screens }
	set := func(change func(f *Flow)) func(*Flow, Params) error {
		return func(f *Flow, _ Params) error { change(f); return nil }
	}
	return []Action{
		{ActionConfirmSetup, "Continue with this project.", nil, on(Intro), set(func(f *Flow) { f.state.Confirmed = true })},
		{ActionChoose, "Select the app by its root.", []string{"value"}, on(Setup), func(f *Flow, params Params) error { return f.selectApp(params["value"]) }},
		{ActionChooseAll, "Select every app, except examples.", nil, on(Setup), func(f *Flow, _ Params) error { return f.selectAllApps() }},
		{ActionDismissOutage, "Try to sign in anyway.", nil, on(Health), set(func(f *Flow) { f.state.Outage = "" })},
		{ActionUseLocal, "Install with a placeholder key instead.", nil, on(Health), func(f *Flow, _ Params) error { return f.useLocalKey() }},
		{ActionConfirmPlan, "Apply the plan.", nil, on(Plan), set(func(f *Flow) { f.state.Approved, f.state.Phase = true, Running })},
		{ActionToggleIdentify, "Identify signed-in users, or not.", nil, on(Plan), set(func(f *Flow) { f.Settings.Identify, f.state.Plan = !f.Settings.Identify, nil })},
		{ActionCancel, "Stop, changing nothing.", nil, on(Intro, Setup, Health, Auth, Plan), set(func(f *Flow) { f.state.end(Outcome{Err: ErrCancelled}) })},
		{ActionAnswerQuestion, "Answer the agent.", []string{"value"}, on(Question), func(f *Flow, params Params) error { return f.answerQuestion(params["value"]) }},
		{ActionCancelQuestion, "Give no answer.", nil, on(Question), set(func(f *Flow) { f.sendReply(nil) })},
		{ActionConfirmProve, "Run the app with the agent's changes.", nil, on(Review), set(func(f *Flow) { f.sendReply(new("")) })},
		{ActionSkipProve, "Do not run it.", nil, on(Review), set(func(f *Flow) { f.sendReply(nil) })},
		{ActionDismissOutro, "Continue.", nil, on(Outro), set(func(f *Flow) { f.state.OutroDismissed = true })},
		{ActionRegisterMCP, "Register the MCP server with a host.", []string{"client"}, on(MCP), func(f *Flow, params Params) error { return f.registerHost(params["client"]) }},
		{ActionSkipMCP, "Do not register it.", nil, on(MCP), set(func(f *Flow) { f.state.Hosts = nil })},
		{ActionKeepSkills, "Keep the install-sdk skill in the project: true or false.", []string{"kept"}, on(KeepSkills), func(f *Flow, params Params) error { return f.keepSkill(params["kept"]) }},
	}
}

// ListActions lists the actions that are valid now.
func (s State) ListActions() []Action {
	return slices.DeleteFunc(listAllActions(), func(action Action) bool {
		return !s.IsWaiting() || !slices.Contains(action.screens, s.GetScreen()) || action.ID == ActionToggleIdentify && (s.Plan == nil || !s.Plan.CanIdentify)
	})
}

// PerformAction runs an action. If id is not valid on this screen, the error lists the valid ones.
func (f *Flow) PerformAction(id ActionID, params Params) error {
	var err error
	f.updateState(func(s *State) {
		available := s.ListActions()
		i := slices.IndexFunc(available, func(action Action) bool { return action.ID == id })
		if i < 0 {
			ids := make([]string, len(available))
			for i, action := range available {
				ids[i] = string(action.ID)
			}
			err = fmt.Errorf("%q is not an action of the %s screen now; the valid ones are [%s]", id, s.GetScreen(), strings.Join(ids, ", "))
			return
		}
		for _, name := range available[i].Params {
			if _, given := params[name]; !given {
				err = fmt.Errorf("%s needs the parameter %s", id, name)
				return
			}
		}
		if err = available[i].perform(f, params); err == nil {
			f.startNextStep()
		}
	})
	return err
}
