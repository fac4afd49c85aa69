package tools

import (
	"github.com/example/hbwizard/internal/agent"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/flow"
)

// driveState is an allowlist of a flow's state, so that a new field is not exposed by default.
type driveState struct {
	Handle          string              `json:"handle"`
	CurrentScreen   flow.Screen         `json:"currentScreen"`
	RunPhase        flow.Phase          `json:"runPhase"`
	Session         driveSession        `json:"session"`
	Apps            []framework.Summary `json:"apps"`
	Tasks           []flow.Task         `json:"tasks"`
	StatusMessages  []string            `json:"statusMessages"`
	PendingQuestion *agent.Question     `json:"pendingQuestion,omitempty"`
	Actions         []flow.Action       `json:"actions"`
	Acceptance      *flow.Outcome       `json:"acceptance,omitempty"`
	Error           string              `json:"error,omitempty"`
}

type driveSession struct {
	InstallDir        string   `json:"installDir"`
	App               string   `json:"app"`
	Integration       string   `json:"integration"`
	Variant           string   `json:"variant"`
	DetectionComplete bool     `json:"detectionComplete"`
	SetupConfirmed    bool     `json:"setupConfirmed"`
	HasCredentials    bool     `json:"hasCredentials"`
	ProjectID         string   `json:"projectId,omitempty"`
	SignInCode        string   `json:"signInCode,omitempty"`
	SignInLink        string   `json:"signInLink,omitempty"`
	OfferedClients    []string `json:"offeredClients,omitempty"`
}

func (a *drivenApp) describeState(s flow.State) driveState {
	state := driveState{
		Handle: a.handle, CurrentScreen: s.GetScreen(), RunPhase: s.Phase, PendingQuestion: s.Question, Actions: s.ListActions(),
		Apps: []framework.Summary{}, Tasks: append([]flow.Task{}, s.Tasks...), StatusMessages: append([]string{}, s.Log[max(0, len(s.Log)-10):]...),
		Session: driveSession{InstallDir: s.Dir, DetectionComplete: true, SetupConfirmed: s.Confirmed, HasCredentials: s.HasKey},
	}
	session := &state.Session
	for _, app := range s.Apps {
		state.Apps = append(state.Apps, app.Summary)
	}
	for _, host := range s.Hosts {
		session.OfferedClients = append(session.OfferedClients, host.ID)
	}
	if len(s.Selected) > 0 {
		first := s.Selected[0]
		session.App, session.Integration, session.Variant = first.Root, first.Integration, first.Variant
	}
	if s.Account != nil {
		session.ProjectID = s.Account.Slug
	} else if s.SignIn != nil {
		session.SignInCode, session.SignInLink = s.SignIn.Code, s.SignIn.Link
	}
	if state.Acceptance = s.Outcome; s.Outcome != nil && s.Outcome.Err != nil {
		state.Acceptance, state.Error = nil, s.Outcome.Err.Error()
	}
	return state
}
