// Package claude runs Claude Code with pinned settings, the wizard's MCP server and its hooks.
package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/example/hbwizard/internal/agent"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/pkg/security/redact"
)

// DefaultModel is the model that edits.
const DefaultModel = "claude-sonnet-4-6"

// Credentials are the only ones that Claude Code gets. With no Token it uses the user's own login.
type Credentials struct {
	Source         string // their origin, for messages
	Token, BaseURL string
	Bearer         bool   // the token is a gateway's, not an API key
	Header         string // an additional header, as "Name: value"
}

// Code is Claude Code as an agent.
type Code struct {
	Credentials
	Path       string // chosen by the user, or ""
	AllowShell bool

	binary string
}

// Name implements agent.Agent.
func (c *Code) Name() string { return "Claude Code, using " + c.Source }

// CheckPrerequisites implements agent.Agent.
func (c *Code) CheckPrerequisites(ctx context.Context) (err error) {
	if c.binary, err = Find(c.Path); err != nil {
		return err
	}
	if _, err = GetVersion(ctx, c.binary); err != nil || !c.AllowShell {
		return err
	}
	if c.Header != "" {
		return errors.New("--allow-shell would expose the staging bypass secret to shell commands; omit the flag")
	}
	return checkSandbox()
}

// Run implements agent.Agent.
func (c *Code) Run(ctx context.Context, task *agent.Task) error {
	argv, err := c.buildArguments(task)
	if err != nil {
		return fmt.Errorf("its settings could not be written: %w", err)
	}
	processCtx, stop := context.WithCancel(ctx)
	defer stop()
	redact.FromContext(ctx).AddSecrets(c.Token)
	stderr := process.NewOutput(ctx)
	cmd := process.NewCommand(processCtx, task.Dir, argv...)
	cmd.Env, cmd.Stderr = c.buildEnvironment(task), stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, process.Start(cmd)); err != nil {
		return fmt.Errorf("it could not be started: %w", err)
	}
	defer context.AfterFunc(processCtx, func() { _ = stdout.Close() })() // even if it ignores the signal
	stream := &conversation{task: task, source: c.Source, out: json.NewEncoder(stdin), model: task.GetInitialModel()}
	err = stream.processEvents(processCtx, json.NewDecoder(stdout))
	stop()                // it may stay alive after its result
	_ = process.Wait(cmd) // the exit status is unreliable; the result event is authoritative
	if errors.Is(err, io.EOF) {
		return errors.New("it ended without a result" + strings.ReplaceAll(stderr.FormatTail(4), "\n ", ";"))
	}
	return err
}
