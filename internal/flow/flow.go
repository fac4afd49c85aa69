package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/client/dashboard"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/security/redact"
)

// Options are the user's flags.
type Options struct {
	Dir, Integration string
	Selection        framework.Selection // if it is empty, the user selects among several apps
	Settings         config.Settings
	Agents           AgentOptions
	DryRun           bool
	Prove, Offline   bool
	Audit            bool // after the proof

	Env                            config.Environment
	Dashboard                      config.Dashboard
	Project, ProjectName           string
	NoOpen, NoInstall, NoTelemetry bool
	Version                        string

	NoConsent      bool // no user can approve a plan
	UsesDefaultApp bool // no user can select an app
	NoSignIn       bool // no user would see a sign-in link
	Offers         bool // end with the offers of the MCP server and the skill
	ManualStart    bool // sign-in waits for Start

	OnChange func(State)  // receives every state in order; it must not call the flow
	OnLog    func(string) // receives lines for the verbose log
}

// Flow is one run of the wizard. It is safe for concurrent use.
type Flow struct {
	Options
	ctx       context.Context
	dashboard *dashboard.Client

	stateMu      sync.Mutex
	stateChanged *sync.Cond
	state        State
	replies      chan *string

	// Only the worker goroutine uses these, or an action while there is no worker.
	repo           *project.Repo
	apps           []*framework.App
	selectedApps   []*framework.App
	selectionNotes []string
	// dirsWithKey contains the apps that keep their key when another app requires a sign-in.
	dirsWithKey     []string
	job             pendingJob
	isHealthChecked bool // the dashboard's health
	isStarted       bool
	session         *dashboard.Session
	grant           dashboard.Grant
}

// Open detects the apps. The flow runs in the background until ctx is cancelled.
func Open(ctx context.Context, options Options) (*Flow, error) {
	repo, err := project.Open(options.Dir)
	if err != nil {
		return nil, err
	}
	redactor := redact.FromContext(ctx)
	redactor.AddSecrets(options.Settings.Key)
	f := &Flow{Options: options, ctx: redact.NewContext(ctx, redactor), dashboard: &dashboard.Client{Dashboard: options.Dashboard}, repo: repo, replies: make(chan *string, 1)}
	f.stateChanged, f.state = sync.NewCond(&f.stateMu), State{Dir: repo.Dir, Phase: Idle, HasKey: options.Settings.Key != ""}
	if name := cmp.Or(options.ProjectName, options.Project); name != "" && f.state.HasKey {
		f.state.Account = &Account{Slug: options.Project, Project: name}
	}
	apps, omitted, err := options.Selection.Find(repo, framework.Selector{Integration: options.Integration})
	if unsupported, ok := errors.AsType[*framework.UnsupportedError](err); ok {
		f.state.endWithRejection(Outcome{Result: install.NewUnsupportedResult(options.Selection.GetLabel(), unsupported), Summary: unsupported.Error()})
		return f, nil
	} else if err != nil {
		return nil, err
	}
	f.apps, f.state.Apps = apps, f.describeApps(apps)
	if len(apps) == 1 || !options.Selection.IsEmpty() {
		err = f.selectApps(apps, omitted)
	} else if options.UsesDefaultApp && framework.GetDefaultApp(apps) != nil {
		err = f.selectApps(apps[:1], nil)
	}
	return f, err
}

// GetState returns the state now.
func (f *Flow) GetState() State {
	f.stateMu.Lock()
	defer f.stateMu.Unlock()
	return f.state
}

// WaitForDecision returns the state once it needs a decision, or has ended.
func (f *Flow) WaitForDecision() State {
	f.stateMu.Lock()
	defer f.stateMu.Unlock()
	for !f.state.IsWaiting() {
		f.stateChanged.Wait()
	}
	return f.state
}

// Start signs in if necessary, then applies the plan without confirmation. It does not block.
func (f *Flow) Start() (state State, err error) {
	f.updateState(func(s *State) {
		if screen := s.GetScreen(); s.Busy || screen != Auth && screen != Plan {
			err = fmt.Errorf("the run starts from the auth or plan screen while no step is running; this is %s", screen)
			return
		}
		f.isStarted, s.Phase = true, Running
		f.startNextStep()
		state = *s
	})
	return state, err
}

// WaitUntilIdle returns once no step is running. Cancel the flow's context first.
func (f *Flow) WaitUntilIdle() {
	f.stateMu.Lock()
	defer f.stateMu.Unlock()
	for f.state.Busy {
		f.stateChanged.Wait()
	}
}

// updateState changes the state. Callers keep copies of State, so its slices are replaced, never mutated.
func (f *Flow) updateState(change func(*State)) {
	f.stateMu.Lock()
	defer f.stateMu.Unlock()
	change(&f.state)
	if f.OnChange != nil {
		f.OnChange(f.state)
	}
	f.stateChanged.Broadcast()
}

// startNextStep starts a worker if a step needs no decision. The caller must lock stateMu.
func (f *Flow) startNextStep() {
	if !f.state.Busy && f.findNextStep() != nil {
		f.state.Busy = true
		go f.runSteps(f.findNextStep())
	}
}

func (f *Flow) runSteps(step func() error) {
	for step != nil {
		err := step()
		f.updateState(func(s *State) {
			if err != nil {
				s.end(Outcome{Err: err})
			}
			step = f.findNextStep()
			s.Busy = step != nil
		})
	}
}

// findNextStep returns the next step that needs no decision, or nil. The caller must lock stateMu.
func (f *Flow) findNextStep() func() error {
	switch s := &f.state; {
	case s.Outcome != nil || !s.Confirmed || s.Selected == nil || s.Outage != "":
	case s.NeedsSignIn && !f.isHealthChecked:
		return f.checkHealth
	case s.NeedsSignIn && (f.isStarted || !f.ManualStart):
		return f.signIn
	case s.NeedsSignIn:
	case s.Plan == nil:
		return f.planInstall
	case s.Approved || f.isStarted:
		s.Approved, s.Phase = true, Running
		return f.runInstall
	}
	return nil
}

func (s *State) end(outcome Outcome) {
	if s.Phase = Completed; outcome.Err != nil {
		s.Phase, outcome.Status = Errored, finding.Failed
	}
	s.Outcome, s.Question, s.Review = &outcome, nil, ""
}

func (s *State) endWithRejection(outcome Outcome) {
	s.end(outcome)
	s.Phase = Errored
}

// appendLog adds a line to the live log.
func (f *Flow) appendLog(line string) {
	line = redact.FromContext(f.ctx).Redact(line)
	f.writeVerboseLog(line)
	f.updateState(func(s *State) { s.Log = append(s.Log, line) })
}

func (f *Flow) writeVerboseLog(line string) {
	if f.OnLog != nil {
		f.OnLog(redact.FromContext(f.ctx).Redact(line))
	}
}

// waitForReply shows a question or a review, and waits for the reply. The reply is nil if the user cancels.
func (f *Flow) waitForReply(ctx context.Context, setPrompt func(*State)) *string {
	f.updateState(setPrompt)
	select {
	case reply := <-f.replies:
		return reply
	case <-ctx.Done():
		f.updateState(func(s *State) {
			if s.Question != nil || s.Review != "" {
				f.sendReply(nil)
			}
		})
		return <-f.replies
	}
}

func (f *Flow) sendReply(answer *string) {
	f.state.Question, f.state.Review = nil, ""
	f.replies <- answer
}

func (f *Flow) answerQuestion(value string) error {
	if options := f.state.Question.Options; len(options) > 0 && !slices.Contains(options, value) {
		return fmt.Errorf("%q was not offered; the options are %q", value, options)
	}
	f.sendReply(&value)
	return nil
}
