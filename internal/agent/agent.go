// Package agent contains what every model-driven install shares: the system
// prompt, the budgets, and the state that is passed to child processes.
package agent

import (
	"context"
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
)

// Rules are appended to the agent's system prompt.
//
//go:embed rules.md
var Rules string

// Agent is a model with tools.
type Agent interface {
	// Name identifies the agent and the service that receives the project's source.
	Name() string
	// CheckPrerequisites returns an error with a hint if the agent cannot run.
	CheckPrerequisites(ctx context.Context) error
	// Run returns nil when the model ended its turn. Acceptance determines whether the install succeeded.
	Run(ctx context.Context, task *Task) error
}

// Question is an agent's question to the user.
type Question struct {
	Text    string   `json:"text"`
	Options []string `json:"options,omitempty"`
}

// Usage is what a run consumed.
type Usage struct {
	Turns               int      `json:"turns"`
	InputTokens         int      `json:"inputTokens"`
	OutputTokens        int      `json:"outputTokens"`
	CacheReadTokens     int      `json:"cacheReadTokens"`
	CacheCreationTokens int      `json:"cacheCreationTokens"`
	Models              []string `json:"models"`
	Stopped             string   `json:"stopped,omitempty"` // the reason, if the run ended early
}

// WritePrivateJSON writes a value as JSON into the run's private directory, and returns its path.
func (t *Task) WritePrivateJSON(name string, value any) (string, error) {
	file := filepath.Join(t.PrivateDir, name)
	data, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return file, os.WriteFile(file, data, 0o600)
}
