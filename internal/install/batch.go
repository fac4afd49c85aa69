package install

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// Batch is the jobs of one run, one for each app. Only a batch of one job can have an agent.
type Batch struct {
	Jobs  []Job
	Notes []string // about no single app; they are shown with the plan
}

// PlanBatch plans each app on the files that the earlier ones leave. An unsupported app does not prevent the others.
func PlanBatch(ctx context.Context, repo *project.Repo, apps []*framework.App, getSettings func(*framework.App) config.Settings) (Batch, error) {
	var batch Batch
	planned := repo
	for _, app := range apps {
		plan, err := recipe.BuildPlan(ctx, planned, redetectApp(repo, planned, app), getSettings(app))
		unsupported, _ := errors.AsType[*recipe.UnsupportedError](err)
		if err != nil && unsupported == nil {
			return Batch{}, err
		}
		if plan != nil {
			planned = plan.GetResultRepo()
		}
		batch.Jobs = append(batch.Jobs, Job{Repo: repo, App: app, Plan: plan, Unsupported: unsupported})
	}
	return batch, nil
}

// redetectApp returns app as it is in planned, where an earlier plan may have changed its package.json or config.
func redetectApp(repo, planned *project.Repo, app *framework.App) *framework.App {
	if planned != repo {
		if current, err := app.Redetect(planned); err == nil {
			return current
		}
	}
	return app
}

// ListPlans returns the plans of the jobs that have one.
func (b Batch) ListPlans() recipe.Plans {
	var plans recipe.Plans
	for _, job := range b.Jobs {
		if job.Plan != nil {
			plans = append(plans, job.Plan)
		}
	}
	return plans
}

// ListSteps returns the steps that ExecuteBatch runs if none fails.
func (b Batch) ListSteps() []Step {
	steps := map[Step]bool{}
	for _, job := range b.Jobs {
		for _, step := range job.ListSteps() {
			steps[step] = true
		}
	}
	return slices.Sorted(maps.Keys(steps))
}

// needsReport is false for a checkout's setup, which changes no tracked file, and if the report would become a page of a site.
func (b Batch) needsReport() bool {
	isInstall := func(job Job) bool {
		hasWork := job.Agent != nil || job.Plan != nil && !job.Plan.IsEmpty()
		return hasWork && (job.Plan == nil || !job.Plan.IsCheckoutSetup)
	}
	return slices.ContainsFunc(b.Jobs, isInstall) && !slices.ContainsFunc(b.Jobs, func(job Job) bool { return job.App.Publishes(job.Repo.Dir) })
}

// ListPlanNotes returns the notes to show with the plan.
func (b Batch) ListPlanNotes() []string { return b.combineOutcomes(b.listExpectedOutcomes()).Notes }

// Preview is the outcome of a dry run.
func (b Batch) Preview() Outcome {
	plans, outcome := b.ListPlans(), b.combineOutcomes(b.listExpectedOutcomes())
	outcome.Diff = plans.FormatDiff()
	for _, command := range plans.FormatCommands() {
		outcome.addNote("Would run: %s", command)
	}
	outcome.planNoteCount = len(outcome.Notes)
	return outcome
}

// listExpectedOutcomes returns what is known of each app before the run.
func (b Batch) listExpectedOutcomes() []AppOutcome {
	outcomes := make([]AppOutcome, len(b.Jobs))
	for i, job := range b.Jobs {
		result, root := &outcomes[i].Result, job.Repo.DisplayPath(job.App.Dir)
		switch {
		case job.Plan != nil:
			*result = Result{Report: job.Plan.Expected, Changed: []string{}, Notes: slices.Clone(job.Plan.Notes)}
		case job.Unsupported != nil && len(b.Jobs) == 1:
			*result = NewManualStepsResult(job.Repo, job.App, job.Unsupported)
		case job.Unsupported != nil:
			*result = NewUnsupportedResult(root, &framework.UnsupportedError{
				Problem: "The wizard did not change " + root + ", because " + job.Unsupported.Reason + ".",
				Fix:     "Run `wizard --app " + root + "` for the manual steps, or add `--agent claude` to let an agent do it.",
			})
		}
		result.planNoteCount = len(result.Notes)
	}
	return outcomes
}

// combineOutcomes returns the outcome of the run. As in finding.Combined, it has the worst status, the first app and every finding.
func (b Batch) combineOutcomes(apps []AppOutcome) Outcome {
	outcome, batchNotes := Outcome{AppOutcome: apps[0]}, slices.Clone(b.Notes)
	if len(apps) > 1 {
		outcome = Outcome{Apps: apps, App: apps[0].App, Status: finding.Success, Findings: []finding.Finding{}, Changed: []string{}}
		var supported []AppOutcome
		for i, app := range apps {
			if unsupported := b.Jobs[i].Unsupported; unsupported != nil {
				batchNotes = append(batchNotes, app.App+" stays unchanged, because "+unsupported.Reason+".")
			} else {
				supported = append(supported, app)
			}
			outcome.Findings = append(outcome.Findings, app.Findings...)
			if outcome.Status != finding.Failed && app.Status != finding.Success { // a proof changes the status without a finding
				outcome.Status = app.Status
			}
		}
		outcome.Notes = mergeLines(supported, func(app AppOutcome) (string, []string) { return app.App, app.Notes[:app.planNoteCount] })
		outcome.planNoteCount = len(outcome.Notes)
		outcome.Notes = append(outcome.Notes, mergeLines(supported, func(app AppOutcome) (string, []string) { return app.App, app.ListNewNotes() })...)
		outcome.NextSteps = mergeLines(supported, func(app AppOutcome) (string, []string) { return app.App, app.NextSteps })
	}
	outcome.Notes = slices.Insert(slices.Clone(outcome.Notes), outcome.planNoteCount, batchNotes...)
	outcome.planNoteCount += len(batchNotes)
	return outcome
}

// mergeLines returns each distinct line of the apps once, in each app's order. A line that some apps lack begins with the roots of those that have it.
func mergeLines[T any](apps []T, getLines func(T) (root string, lines []string)) []string {
	var merged []string
	rootsByLine := map[string][]string{}
	for _, app := range apps {
		root, lines := getLines(app)
		position := len(merged)
		for _, line := range slices.Backward(lines) {
			if index := slices.Index(merged, line); index >= 0 {
				position = index
			} else {
				merged = slices.Insert(merged, position, line)
			}
			rootsByLine[line] = slices.Compact(append(rootsByLine[line], root))
		}
	}
	for i, line := range merged {
		if roots := rootsByLine[line]; len(roots) < len(apps) {
			merged[i] = fmt.Sprintf("[%s] %s", strings.Join(roots, ", "), line)
		}
	}
	return merged
}
