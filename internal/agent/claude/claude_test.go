package claude_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/agent"
	"github.com/example/hbwizard/internal/agent/claude"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

// runFakeClaude runs a fake Claude Code that executes body, and returns the task and the fake's environment.
func runFakeClaude(t *testing.T, credentials claude.Credentials, body string) (task *agent.Task, environment string) {
	t.Helper()
	code := &claude.Code{Credentials: credentials, Path: fixture.WriteFakeClaude(t, t.TempDir(), "2.1.358", body)}
	fixture.RequireNoError(t, code.CheckPrerequisites(t.Context()))
	task = &agent.Task{Dir: t.TempDir(), Timeout: time.Minute, Model: "model", OnStep: func(string) {}, IsInitialized: func() bool { return false }}
	task.Settings.Key = fixture.Key
	task.Run(t.Context(), code)
	return task, fixture.Read("", code.Path+".env")
}

func TestEventStreamDeterminesWhyTheRunStopped(t *testing.T) {
	for body, expected := range map[string]string{
		fixture.ClaudeResult + "; trap '' TERM; sleep 600":                           "",
		"echo out of memory >&2; exit 1":                                             "out of memory",
		"echo not-json; sleep 600":                                                   "invalid character",
		`echo '{"type":"result","terminal_reason":"max_turns"}'`:                     "turn limit",
		`echo '{"type":"result","terminal_reason":"budget_exhausted"}'`:              "cost limit",
		`echo '{"type":"result","terminal_reason":"api_error","result":"529"}'`:      "service failed (529)",
		`echo '{"type":"result","terminal_reason":"hook_stopped"}'`:                  "hook_stopped",
		`echo '{"type":"system","subtype":"api_retry","error_status":401}'; sleep 9`: "rejected the token (401)",
	} {
		task, _ := runFakeClaude(t, claude.Credentials{Source: "the token"}, body)
		if actual := task.Usage.Stopped; !strings.Contains(actual, expected) || (actual == "") != (expected == "") {
			t.Errorf("%s: expected %q, got %q", body, expected, actual)
		}
	}
}

func TestUsageCountsMessagesAndSumsModels(t *testing.T) {
	const message = `echo '{"type":"assistant","message":{"id":"one","content":[{"type":"tool_use","name":"Read"}]}}'; `
	task, _ := runFakeClaude(t, claude.Credentials{}, message+message+
		`echo '{"type":"result","terminal_reason":"completed","modelUsage":{"b":{"inputTokens":1,"outputTokens":2},"a":{"inputTokens":10,"cacheReadInputTokens":5}}}'`)
	if diff := cmp.Diff(agent.Usage{Turns: 1, InputTokens: 11, OutputTokens: 2, CacheReadTokens: 5, Models: []string{"a", "b"}}, task.Usage); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyTheSelectedCredentialsReachClaude(t *testing.T) {
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR", "AWS_SECRET_ACCESS_KEY"} {
		t.Setenv(name, "inherited")
	}
	_, environment := runFakeClaude(t, claude.Credentials{Token: "placeholder-key"}, fixture.ClaudeResult)
	fixture.AssertContains(t, environment, "ANTHROPIC_API_KEY=placeholder-key", "CLAUDE_CONFIG_DIR=")
	fixture.AssertNotContains(t, environment, "inherited", fixture.Key)

	_, environment = runFakeClaude(t, claude.Credentials{}, fixture.ClaudeResult)
	fixture.AssertNotContains(t, environment, "ANTHROPIC_", "CLAUDE_CONFIG_DIR")
}

func TestFindAndVersionExplainAnUnusableInstall(t *testing.T) {
	if _, err := claude.Find("absent"); !errors.Is(err, claude.ErrNotFound) || !strings.Contains(err.Error(), "npm install -g @anthropic-ai/claude-code --allow-scripts=") {
		t.Errorf("got %v", err)
	}
	for version, expected := range map[string]string{"2.0.1": "claude update", "stub": "--allow-scripts"} {
		if _, err := claude.GetVersion(t.Context(), fixture.WriteFakeClaude(t, t.TempDir(), version, "")); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v", version, err)
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", t.TempDir())
	expected := fixture.WriteFakeClaude(t, filepath.Join(home, ".local/bin"), "2.1.358", "")
	if actual, err := claude.Find(""); actual != expected {
		t.Errorf("expected %s, got %s, %v", expected, actual, err)
	}
}
