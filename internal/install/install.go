// Package install sequences an install: apply, agent, check, prove, report and telemetry.
// The CLI and the MCP tools only translate its input, events and result.
package install

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/rules"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/client/dashboard"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/verify/prove"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// Job is what an install does in one app.
type Job struct {
	Repo  *project.Repo
	App   *framework.App
	Plan  *recipe.Plan   // nil if Agent does all the work
	Agent *AgentRun      // nil for none
	Prove *prove.Options // nil for no proof
	Audit bool           // after a successful proof
	Notes []string       // for the report
	// Unsupported is why the job has neither a plan nor an agent, and so is only reported.
	Unsupported *recipe.UnsupportedError
}

// Options connect an install to its caller. Each is optional.
type Options struct {
	// JournalID joins the run of a parent process, which owns the lock, the rollback and the report.
	JournalID string
	Account   Account

	OnStep     func(Step, StepStatus)
	OnProgress func(line string)
	// ApproveDiff decides whether the proof may run code that the agent wrote. Without it the proof is skipped.
	ApproveDiff func(diff string) bool
}

// Step is a stage of an install.
type Step int

// The steps, in order.
const (
	StepAddPackages Step = iota
	StepWriteFiles
	StepRunAgent
	StepCheck
	StepProve
	StepAudit
)

// StepStatus is the state of a step. One that was never reached stays pending.
type StepStatus string

// The statuses of a step.
const (
	StepPending StepStatus = "pending"
	StepRunning StepStatus = "running"
	StepDone    StepStatus = "done"
	StepFailed  StepStatus = "failed"
)

// ListSteps returns the steps that Execute runs if none fails.
func (j Job) ListSteps() []Step {
	included := map[Step]bool{
		StepAddPackages: j.Plan != nil && len(j.Plan.Commands) > 0,
		StepWriteFiles:  j.Plan != nil && len(j.Plan.Changes) > 0,
		StepRunAgent:    j.Agent != nil,
		StepCheck:       true,
		StepProve:       j.Prove != nil,
		StepAudit:       j.Prove != nil && j.Audit,
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(included)), func(step Step) bool { return !included[step] })
}

// run is one journaled operation, which one `wizard undo` reverts.
type run struct {
	Options
	repo        *project.Repo
	journal     *changeset.Journal
	failedSteps []Step // a step that runs for several apps stays failed
}

// startRun takes the repository's lock, unless it joins a run. Close the journal when done.
func startRun(repo *project.Repo, kind changeset.Kind, options Options) (r *run, err error) {
	if options.OnStep == nil {
		options.OnStep = func(Step, StepStatus) {}
	}
	r = &run{Options: options, repo: repo}
	if options.JournalID != "" {
		r.journal, err = changeset.Join(repo.Root, options.JournalID)
	} else {
		r.journal, err = changeset.Begin(repo.Root, kind)
	}
	return r, err
}

func (r *run) runStep(step Step, action func() error) error {
	r.OnStep(step, StepRunning)
	err := action()
	r.endStep(step, err == nil)
	return err
}

func (r *run) endStep(step Step, succeeded bool) {
	if succeeded && !slices.Contains(r.failedSteps, step) {
		r.OnStep(step, StepDone)
	} else {
		r.failedSteps = append(r.failedSteps, step)
		r.OnStep(step, StepFailed)
	}
}

// Execute is ExecuteBatch for one job.
func Execute(ctx context.Context, job Job, options Options) (Outcome, error) {
	return ExecuteBatch(ctx, Batch{Jobs: []Job{job}}, options)
}

// ExecuteBatch runs the jobs under one journal. An error means that the install could not run; a broken install is an Outcome with findings.
func ExecuteBatch(ctx context.Context, batch Batch, options Options) (Outcome, error) {
	startTime := time.Now()
	options.Account.Session.ReportMilestone(ctx, dashboard.TargetSelected)
	outcome, err := executeSteps(ctx, batch, options)
	if err != nil {
		outcome.Status = finding.Failed
	}
	options.Account.reportOutcome(ctx, batch.Jobs[0], outcome, time.Since(startTime))
	return outcome, err
}

// executeSteps always runs the check after an agent, whatever the agent claimed and however it ended.
func executeSteps(ctx context.Context, batch Batch, options Options) (Outcome, error) {
	r, err := startRun(batch.Jobs[0].Repo, changeset.KindInstall, options)
	if err != nil {
		return Outcome{}, err
	}
	defer r.journal.Close()
	plans, outcomes := batch.ListPlans(), batch.listExpectedOutcomes()
	if len(plans) > 0 {
		if err := r.applyPlans(ctx, plans); err != nil {
			return Outcome{}, err
		}
	}
	agentDiff := ""
	if job, outcome := batch.Jobs[0], &outcomes[0]; job.Agent != nil {
		if outcome.Agent = r.runAgent(ctx, job); outcome.Agent.Stopped != "" {
			outcome.addNote("The agent did not finish: %s.", outcome.Agent.Stopped)
		}
		if agentDiff, err = r.getDiff(); err != nil {
			return Outcome{AppOutcome: *outcome}, err
		}
	}
	originals, err := r.journal.ReadOriginals()
	if err != nil {
		return Outcome{AppOutcome: outcomes[0]}, err
	}
	repo, changedFiles := r.repo.Reopen(), slices.Collect(maps.Keys(originals))
	apps := make([]*framework.App, len(batch.Jobs))
	r.OnStep(StepCheck, StepRunning)
	for i, job := range batch.Jobs {
		if outcomes[i].Notes = append(outcomes[i].Notes, job.Notes...); job.Unsupported == nil {
			outcomes[i].Changed = listDisplayPaths(repo, job.filterOwnFiles(changedFiles))
			apps[i] = r.checkApp(repo, repo.DisplayPath(job.App.Dir), &outcomes[i])
		}
	}
	r.endStep(StepCheck, !slices.ContainsFunc(outcomes, func(outcome AppOutcome) bool { return outcome.Status != finding.Success }))
	for i, job := range batch.Jobs {
		switch outcome := &outcomes[i]; {
		case job.Prove == nil || outcome.Status == finding.Failed || ctx.Err() != nil:
		case agentDiff == "" || r.ApproveDiff != nil && r.ApproveDiff(agentDiff):
			r.OnStep(StepProve, StepRunning)
			if len(batch.Jobs) > 1 && r.OnProgress != nil {
				r.OnProgress("App: " + outcome.App)
			}
			r.verifyInBrowser(ctx, repo, apps[i], job, outcome)
		default:
			outcome.addNote("The app was not run, because an agent edited it. Read the changes, then run `wizard prove`.")
		}
	}
	outcome := batch.combineOutcomes(outcomes)
	outcome.Changed = listDisplayPaths(repo, changedFiles)
	if len(originals) > 0 && r.JournalID == "" && batch.needsReport() {
		r.writeReport(ctx, &outcome)
	}
	return outcome, nil
}

// filterOwnFiles returns those of files that the job's plan writes, itself or by a command.
func (j Job) filterOwnFiles(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return j.Plan == nil || !slices.ContainsFunc(j.Plan.Changes, func(change changeset.Change) bool { return change.Path == file }) &&
			(len(j.Plan.Commands) == 0 || !slices.Contains(j.Plan.Manager.ListModifiedFiles(), file))
	})
}

// checkApp sets the outcome's report and next steps. It returns nil if root no longer contains an app.
func (r *run) checkApp(repo *project.Repo, root string, outcome *AppOutcome) *framework.App {
	app, err := framework.Select(repo, framework.Selector{Root: root})
	if unsupported, ok := errors.AsType[*framework.UnsupportedError](err); ok {
		outcome.Report = rules.NewUnsupportedReport(root, unsupported)
	} else if app.UnsupportedReason != "" {
		outcome.Report = rules.Check(repo, app, rules.Options{})
	} else {
		traced := trace.AnalyzeApp(repo, app)
		outcome.Report = rules.CheckTrace(traced, rules.Options{})
		outcome.NextSteps = listNextSteps(traced, outcome.Report)
		if r.Account.VerifyURL != "" && outcome.Status != finding.Failed {
			outcome.NextSteps = append(outcome.NextSteps, "See your first events at "+r.Account.VerifyURL)
		}
	}
	return app
}
