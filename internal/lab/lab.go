// Package lab runs persona labs: synthetic users exercise an app, and each run writes a verifiable bundle.
package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/lab/observer"
	"github.com/example/hbwizard/internal/lab/report"
	"github.com/example/hbwizard/internal/lab/smoke"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/security/redact"
)

// Options select a lab and override its settings.
type Options struct {
	Name       string // or a path
	App        string
	AppURL     string
	BrowserURL string
	EnvFile    string
	Shard      string
	DryRun     bool
	Offline    bool
	Progress   func(string)
	Env        config.Environment
}

// Lab is a plan that is bound to a project.
type Lab struct {
	*manifest.Plan
	repo    *project.Repo
	options Options
	env     variables
}

// Open reads a lab and applies the options. Name defaults to recording if AppURL is set, else to first-run.
func Open(repo *project.Repo, options Options) (*Lab, error) {
	if options.Name == "" && options.AppURL != "" {
		options.Name = "recording"
	}
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	plan, err := manifest.Load(repo.Dir, cmp.Or(options.Name, "first-run"))
	if err != nil {
		return nil, err
	}
	subject := &plan.Lab.Subject
	subject.App, plan.Lab.DryRun = cmp.Or(options.App, subject.App), options.DryRun || plan.Lab.DryRun
	if options.AppURL != "" {
		if err := plan.Lab.CheckTarget(options.AppURL); err != nil {
			return nil, fmt.Errorf("--app-url: %w", err)
		}
		subject.AppURL, subject.Serve = options.AppURL, nil
	}
	if options.AppURL+options.BrowserURL != "" && (plan.Lab.DryRun || plan.Kind == manifest.Smoke) {
		plan.Warnings = append(plan.Warnings, "This run opens no browser, so --app-url and --browser-url have no effect.")
	}
	if options.Shard != "" {
		if err := plan.KeepShard(options.Shard); err != nil {
			return nil, err
		}
	}
	env, err := readVariables(options.EnvFile, options.Env.Get)
	return &Lab{plan, repo, options, env}, err
}

// Run is a run whose bundle exists. Close it when done.
type Run struct {
	*bundle.Bundle
	lab        *Lab
	writer     *bundle.Writer
	redactor   *redact.Redactor
	progressMu sync.Mutex
}

// Start creates the run's bundle, or returns an error if a prerequisite is missing.
func (l *Lab) Start() (*Run, error) {
	var problems []string
	for _, check := range FilterFailedChecks(l.checkRequirements()) {
		problems = append(problems, check.Detail+"; "+check.Fix)
	}
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "\n"))
	}
	run := bundle.Run{
		Lab: l.Name, Title: l.Lab.Title, Kind: l.Kind, Synthetic: l.Lab.DryRun, Shard: l.Shard, Warnings: l.Warnings,
		Screenshots: l.Policy.Screenshots, SDKSent: l.Lab.Policies.SendSDKTraffic && !l.Lab.DryRun,
	}
	if l.Lab.Model != nil {
		run.Model = l.Lab.Model.Name
	}
	for _, lane := range l.Lanes {
		run.Lanes = append(run.Lanes, l.newQueuedLane(lane))
	}
	redactor := l.newRedactor()
	writer, err := bundle.Create(l.repo.Dir, run, redactor)
	if err != nil {
		return nil, err
	}
	return &Run{Bundle: writer.Bundle, lab: l, writer: writer, redactor: redactor}, nil
}

// newRedactor returns a redactor for every private value that is known before the run.
func (l *Lab) newRedactor() *redact.Redactor {
	redactor := redact.NewForStorage(l.Policy.Patterns...)
	redactor.AddSecrets(l.listCredentials()...)
	home, _ := os.UserHomeDir() // empty if there is no home directory
	for _, directory := range []string{l.repo.Root, home} {
		if strings.Count(directory, "/") > 1 { // a top-level directory such as /app can also be a URL path
			redactor.Add(directory)
		}
	}
	names := slices.Concat(l.ListVariables(), l.env.listNames())
	if l.Lab.Model != nil {
		names = append(names, l.Lab.Model.KeyEnv)
	}
	for _, name := range names {
		redactor.Add(l.env.getValue(name))
		redactor.Add(l.env.getFileValue(name))
	}
	for _, lane := range l.Lanes {
		for _, step := range lane.Scenario.Steps {
			if step.Private {
				redactor.Add(step.Value)
			}
		}
	}
	return redactor
}

// newQueuedLane returns a lane with the steps that are known before it runs.
func (l *Lab) newQueuedLane(plan manifest.Lane) bundle.Lane {
	lane := bundle.Lane{ID: plan.ID, Title: plan.Title, Persona: plan.Persona.Name, Device: plan.Device, Goal: plan.Scenario.Goal, Status: bundle.Queued}
	if l.Kind == manifest.Smoke {
		lane.Steps = smoke.ListSteps()
	}
	for _, step := range plan.Scenario.Steps {
		lane.Steps = append(lane.Steps, bundle.Step{Label: step.GetTitle(), Action: step.Action})
	}
	for i := range lane.Steps {
		lane.Steps[i].Status = bundle.Queued
	}
	return lane
}

// Execute runs the lanes and seals the bundle. A lane failure, including cancellation of ctx,
// is recorded in the bundle; an error means that the bundle could not be written.
func (r *Run) Execute(ctx context.Context) (bundle.Run, error) {
	r.runLanes(ctx)
	var price *manifest.Price
	if model := r.lab.Lab.Model; model != nil {
		price = model.Price
	}
	run := r.writer.Finish(price)
	review := report.Summarize(run)
	page, err := observer.RenderPage(run, r.ReadFile)
	return run, errors.Join(err, r.writer.Seal(review, review.FormatMarkdown(), page))
}
