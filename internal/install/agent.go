package install

import (
	"context"
	"os"

	"github.com/example/hbwizard/internal/agent"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/pkg/security"
)

// AgentRun is an agent and its task. Execute completes the task's RunConfig.
type AgentRun struct {
	Agent agent.Agent
	Task  agent.Task
	// BuildPrompt is called after the plan is applied.
	BuildPrompt func() string
}

func (r *run) runAgent(ctx context.Context, job Job) *agent.Usage {
	r.OnStep(StepRunAgent, StepRunning)
	task := job.Agent.Task
	task.Dir, task.App, task.Journal = r.repo.Dir, r.repo.DisplayPath(job.App.Dir), r.journal.ID
	task.Environment, task.Prompt = security.RemoveCredentials(os.Environ()), job.Agent.BuildPrompt()
	task.IsInitialized = func() bool {
		repo := r.repo.Reopen()
		app, err := job.App.Redetect(repo)
		return err == nil && len(trace.AnalyzeApp(repo, app).ListActiveInitCalls()) > 0
	}
	task.Run(ctx, job.Agent.Agent)
	r.endStep(StepRunAgent, task.Usage.Stopped == "")
	return &task.Usage
}
