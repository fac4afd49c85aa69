package flow

import (
	"cmp"
	"slices"

	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/verify/prove"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

var stepLabels = map[install.Step]string{
	install.StepAddPackages: "Add the package",
	install.StepWriteFiles:  "Write the files",
	install.StepRunAgent:    "Let the agent work",
	install.StepCheck:       "Check the files",
	install.StepProve:       "Watch for events in a browser",
	install.StepAudit:       "Search the traffic for canaries",
}

// runInstall executes the approved job, and mirrors its events in the state.
func (f *Flow) runInstall() error {
	if f.NoInstall {
		outcome := Outcome{Summary: "Nothing was installed, because of --no-install."}
		outcome.Report, outcome.Changed = finding.NewReport(f.repo.DisplayPath(f.selectedApps[0].Dir)), []string{}
		f.updateState(func(s *State) { s.end(outcome) })
		return nil
	}
	batch := f.job.Batch
	for i := range batch.Jobs {
		job := &batch.Jobs[i]
		if job.Agent, job.Notes = f.newAgentRun(), f.job.notes; job.Agent != nil {
			job.Unsupported = nil
		}
		if f.Prove {
			job.Prove, job.Audit = &prove.Options{Offline: f.Offline, Env: f.Env}, f.Audit
		}
	}
	f.updateState(func(s *State) {
		for _, step := range batch.ListSteps() {
			s.Tasks = append(s.Tasks, Task{step, stepLabels[step], install.StepPending})
		}
	})
	options := install.Options{
		Account: install.Account{Session: f.session, NoTelemetry: f.NoTelemetry || f.Env.NoTelemetry, WizardVersion: f.Version},
		OnStep:  f.setTaskStatus, OnProgress: f.appendLog,
		ApproveDiff: func(diff string) bool { return f.waitForReply(f.ctx, func(s *State) { s.Review = diff }) != nil },
	}
	if slug := cmp.Or(f.grant.Project.Slug, f.Project); slug != "" {
		options.Account.VerifyURL = f.dashboard.GetVerifyURL(slug)
	}
	var outcome Outcome
	outcome.Outcome, outcome.Err = install.ExecuteBatch(f.ctx, batch, options)
	hosts, skill := f.listOffers(outcome)
	f.updateState(func(s *State) {
		s.Hosts, s.OfferSkill = hosts, skill
		s.end(outcome)
	})
	return nil
}

func (f *Flow) setTaskStatus(step install.Step, status install.StepStatus) {
	f.updateState(func(s *State) {
		s.Tasks = slices.Clone(s.Tasks)
		s.Tasks[slices.IndexFunc(s.Tasks, func(task Task) bool { return task.Step == step })].Status = status
	})
}
