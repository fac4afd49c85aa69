package agent_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/agent"
)

// fakeAgent runs a function in place of a model.
type fakeAgent func(context.Context, *agent.Task) error

func (fakeAgent) Name() string                                      { return "fake" }
func (fakeAgent) CheckPrerequisites(context.Context) error          { return nil }
func (f fakeAgent) Run(ctx context.Context, task *agent.Task) error { return f(ctx, task) }

func TestRunRecordsWhyTheAgentStopped(t *testing.T) {
	waitForCancel := func(ctx context.Context, _ *agent.Task) error { <-ctx.Done(); return ctx.Err() }
	for name, c := range map[string]struct {
		run           fakeAgent
		isInitialized bool
		timeout       time.Duration
		expected      string
	}{
		"completed":      {func(context.Context, *agent.Task) error { return nil }, false, time.Hour, ""},
		"timeout":        {waitForCancel, false, time.Millisecond, "it exceeded the timeout of 1ms"},
		"revise timeout": {waitForCancel, true, time.Hour, "it was still revising 1ms"},
		"interrupt":      {func(context.Context, *agent.Task) error { return context.Canceled }, false, time.Hour, "it was interrupted"},
		"guard": {func(_ context.Context, task *agent.Task) error {
			return os.WriteFile(task.AbortFile, []byte("An injection.\n"), 0o600)
		}, false, time.Hour, "the guard stopped it: An injection"},
	} {
		t.Run(name, func(t *testing.T) {
			task := &agent.Task{Timeout: c.timeout, ReviseTimeout: time.Millisecond, IsInitialized: func() bool { return c.isInitialized }}
			task.Run(t.Context(), c.run)
			if actual := task.Usage.Stopped; !strings.HasPrefix(actual, c.expected) || (actual == "") != (c.expected == "") {
				t.Errorf("expected %q, got %q", c.expected, actual)
			}
			if _, err := os.Stat(task.PrivateDir); err == nil {
				t.Errorf("%s was not removed", task.PrivateDir)
			}
		})
	}
}
