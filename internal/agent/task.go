package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/mcpspec"
	"github.com/example/hbwizard/internal/platform/process"
)

// The errors of an exhausted budget.
var (
	ErrTurnLimit = errors.New("it reached the turn limit (HB_WIZARD_MAX_TURNS)")
	ErrCostLimit = errors.New("it reached the cost limit (--max-cost)")
)

// NewUnauthorizedError is the error for a 401. It names the source of the credential, never its value.
func NewUnauthorizedError(source string) error {
	return fmt.Errorf("the model's service rejected %s (401); `wizard --agent builtin` needs no model", source)
}

// RemarksPrompt is asked once at the end, if the user requested the agent's remarks.
const RemarksPrompt = "The install is over; call no more tools. In a few sentences: what would have helped you?"

// Task is one run of an agent.
type Task struct {
	config.RunConfig
	config.Budget
	Prompt      string
	Model       string // the model that edits
	StopRemarks bool

	OnStep        func(string)
	OnLog         func(string)
	Ask           func(context.Context, Question) (answer string, ok bool)
	IsInitialized func() bool

	// Set by Run, for the agent.
	PrivateDir string // outside the project
	RunFile    string // contains the RunConfig
	Usage      Usage

	stop        context.CancelCauseFunc
	reviseTimer *time.Timer
}

// Run runs agent within the timeouts, and records in Usage why it stopped.
func (t *Task) Run(ctx context.Context, agent Agent) {
	if err := t.run(ctx, agent); errors.Is(err, context.Canceled) {
		t.Usage.Stopped = "it was interrupted"
	} else if err != nil {
		t.Usage.Stopped = err.Error()
	}
}

func (t *Task) run(ctx context.Context, agent Agent) (err error) {
	if t.PrivateDir, err = os.MkdirTemp("", "wizard-run-"); err != nil {
		return err
	}
	defer process.RemoveOnExit(t.PrivateDir)()
	t.AbortFile = filepath.Join(t.PrivateDir, "abort")
	if t.RunFile, err = t.WritePrivateJSON("run.json", t.RunConfig); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, t.Timeout, fmt.Errorf("it exceeded the timeout of %s (HB_WIZARD_MAX_MS)", t.Timeout))
	defer cancel()
	ctx, t.stop = context.WithCancelCause(ctx)
	t.NoteToolResult()
	err = agent.Run(ctx, t)
	if t.reviseTimer != nil {
		t.reviseTimer.Stop()
	}
	if reason, readErr := os.ReadFile(t.AbortFile); readErr == nil {
		return errors.New("the guard stopped it: " + strings.TrimSuffix(strings.TrimSpace(string(reason)), "."))
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// NoteToolResult starts the revise timeout once the SDK is initialized.
func (t *Task) NoteToolResult() {
	if t.reviseTimer == nil && t.IsInitialized() {
		t.reviseTimer = time.AfterFunc(t.ReviseTimeout, func() {
			t.stop(fmt.Errorf("it was still revising %s after the SDK was initialized (HB_WIZARD_REVISE_MAX_MS)", t.ReviseTimeout))
		})
	}
}

// GetInitialModel returns the model of the first request.
func (t *Task) GetInitialModel() string { return cmp.Or(t.FastModel, t.Model) }

// NoteToolCall displays a tool call as a step. It reports whether the step begins the editing, which the fast model must not do.
func (t *Task) NoteToolCall(name string, input map[string]any) (beginsEditing bool) {
	name = strings.TrimPrefix(name, mcpspec.ToolPrefix)
	step := name
	for _, key := range []string{"file_path", "filePath", "pattern", "command", "status"} {
		if text, ok := input[key].(string); ok {
			step = fmt.Sprintf("%s %.100s", name, strings.Join(strings.Fields(strings.TrimPrefix(text, t.Dir+"/")), " "))
			break
		}
	}
	t.OnStep(step)
	return mcpspec.BeginsEditing(name) || name == "Write" || name == "Edit"
}

// RecordModel adds a model to the usage.
func (t *Task) RecordModel(model string) {
	if !slices.Contains(t.Usage.Models, model) {
		t.Usage.Models = append(t.Usage.Models, model)
	}
}

// Form is the schema of an MCP elicitation.
type Form struct {
	Properties map[string]struct {
		Description string
		Enum        []string
	}
}

// Elicit forwards an elicitation to the user, and returns the MCP action and content.
func (t *Task) Elicit(ctx context.Context, message, pageURL string, form Form) (action string, content map[string]any) {
	if pageURL != "" {
		if answer, _ := t.Ask(ctx, Question{message + " Open " + pageURL, []string{"done", "skip"}}); answer != "done" {
			return "cancel", nil
		}
		return "accept", nil
	}
	content = map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(form.Properties)) {
		answer, ok := t.Ask(ctx, Question{cmp.Or(form.Properties[name].Description, message), form.Properties[name].Enum})
		if !ok {
			return "cancel", nil
		}
		content[name] = answer
	}
	return "accept", content
}
