// Package flow is the wizard's one flow. The screen is a pure function of the
// state, and every decision is a named action, so the terminal UI, plain output
// and the drive tools all run the same install.
package flow

import (
	"slices"

	"github.com/example/hbwizard/internal/agent"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/install"
)

// Screen identifies the current screen.
type Screen string

// The screens.
const (
	Intro      Screen = "intro"
	Setup      Screen = "setup"
	Health     Screen = "health-check"
	Auth       Screen = "auth"
	Plan       Screen = "plan"
	Run        Screen = "run"
	Question   Screen = "question"
	Review     Screen = "review"
	Outro      Screen = "outro"
	MCP        Screen = "mcp"
	KeepSkills Screen = "keep-skills"
	Done       Screen = "done"
)

// Phase is the progress of the run. Completed does not imply success; the outcome has the status.
type Phase string

// The phases.
const (
	Idle      Phase = "idle"
	Running   Phase = "running"
	Completed Phase = "completed"
	Errored   Phase = "error"
)

// State is everything that a screen shows. It contains no secret.
type State struct {
	Dir       string
	Apps      []App
	Confirmed bool
	Selected  []App
	Manager   string // the package manager and why; empty if no app needs one

	NeedsSignIn bool
	Outage      string
	SignIn      *SignIn
	Account     *Account
	HasKey      bool

	Plan     *Proposal
	Approved bool

	Phase    Phase
	Tasks    []Task
	Log      []string
	Question *agent.Question
	Review   string // an agent's diff, to approve before its code is run

	Outcome        *Outcome
	OutroDismissed bool
	Hosts          []Host // MCP hosts that could be offered the server
	OfferSkill     bool

	Busy bool // a step is running that needs no decision
}

// App is a detected app.
type App struct {
	framework.Summary
	Title string
}

// SignIn is what the user needs in order to approve.
type SignIn struct{ Code, Link string }

// Account is who approved, and for which project.
type Account struct{ Slug, Project, Email string }

// Proposal is what the user is asked to approve.
type Proposal struct {
	Commands    []string
	Diff        string
	Notes       []string
	Agent       string // the agent that will read and edit the project, if any
	Identify    bool
	CanIdentify bool
	SignInOnly  bool
}

// Host is an MCP host.
type Host struct{ ID, Title, File string }

// Task is a step of the run.
type Task struct {
	Step   install.Step       `json:"-"`
	Label  string             `json:"label"`
	Status install.StepStatus `json:"status"`
}

// Outcome is how the flow ended, and the install's JSON.
type Outcome struct {
	install.Outcome

	Summary string `json:"-"` // replaces the result in the output
	Err     error  `json:"-"` // set when the wizard could not run
}

// GetScreen returns the first screen whose condition is true.
func (s State) GetScreen() Screen {
	ended := s.Outcome != nil
	for _, step := range []struct {
		screen Screen
		due    bool
	}{
		{Outro, ended && !s.OutroDismissed},
		{MCP, ended && len(s.Hosts) > 0},
		{KeepSkills, ended && s.OfferSkill},
		{Done, ended},
		{Question, s.Question != nil},
		{Review, s.Review != ""},
		{Intro, !s.Confirmed},
		{Setup, s.Selected == nil},
		{Health, s.Outage != ""},
		{Auth, s.NeedsSignIn},
		{Plan, !s.Approved},
	} {
		if step.due {
			return step.screen
		}
	}
	return Run
}

// IsWaiting reports whether the flow is blocked on an action.
func (s State) IsWaiting() bool { return !s.Busy || s.Question != nil || s.Review != "" }

// IsLongRunning reports whether the running step is slow enough to need a progress display.
func (s State) IsLongRunning() bool {
	return s.GetScreen() == Auth || s.GetScreen() == Run && slices.ContainsFunc(s.Tasks, func(task Task) bool { return task.Step != install.StepWriteFiles && task.Step != install.StepCheck })
}
