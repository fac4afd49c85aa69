// Package smoke plans the install on a temporary clone. It only reads the clone: none of its code runs.
package smoke

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/redact"
)

// ListSteps returns the steps of every smoke lane.
func ListSteps() []bundle.Step {
	return []bundle.Step{
		{Action: "clone", Label: "Clone the newest commit"},
		{Action: "detect", Label: "Detect its apps"},
		{Action: "plan", Label: "Plan the install"},
		{Action: "check", Label: "Check the planned files"},
		{Action: "remove", Label: "Remove the clone"},
	}
}

type smokeTest struct {
	source     manifest.Repo
	projectDir string // the base of a relative URL
	tempDir    string
	repo       *project.Repo
	apps       []*framework.App
	plans      []*recipe.Plan
}

// RunLane executes a lane that contains ListSteps, and sets its final status.
func RunLane(ctx context.Context, projectDir string, source manifest.Repo, lane *bundle.Lane, publish func()) {
	tempDir, err := os.MkdirTemp("", "wizard-smoke-")
	if err != nil {
		lane.SetOutcome(bundle.Errored, "clone-failed", "Creating a temporary directory failed: "+err.Error())
		return
	}
	defer process.RemoveOnExit(tempDir)() // even after a panic
	t := &smokeTest{source: source, projectDir: projectDir, tempDir: tempDir}
	for i, runStep := range []func(context.Context) (string, error){t.cloneRepo, t.detectApps, t.planInstalls, t.checkPlans, t.removeClone} {
		step, startTime := &lane.Steps[i], time.Now()
		if lane.Status != bundle.Running && step.Action != "remove" {
			continue
		}
		step.Status = bundle.Running
		publish()
		step.Message, err = runStep(ctx)
		step.Status, step.Millis = bundle.Passed, time.Since(startTime).Milliseconds()
		if err != nil && ctx.Err() != nil {
			step.Status = bundle.Interrupted
			lane.SetOutcome(bundle.Interrupted, "", "")
		} else if err != nil {
			step.Status, step.Message = bundle.Failed, err.Error()
			status := bundle.Failed
			if step.Action == "clone" || step.Action == "remove" { // not a failure of the repository
				status = bundle.Errored
			}
			lane.SetOutcome(status, step.Action+"-failed", step.Message)
		}
		publish()
	}
	if lane.Status == bundle.Running {
		lane.SetOutcome(bundle.Passed, "", "")
	}
}

func (t *smokeTest) cloneRepo(ctx context.Context) (string, error) {
	dir := filepath.Join(t.tempDir, "clone")
	output := process.NewOutput(ctx)
	// Symlinks could escape the clone. Hooks and LFS could execute code during checkout.
	cmd := process.NewCommand(ctx, t.projectDir, "git", "-c", "core.hooksPath="+os.DevNull, "clone", "--quiet", "--config", "core.symlinks=false",
		"--depth=1", "--no-local", "--no-tags", "--no-recurse-submodules", "--template=", "--", t.source.URL, dir)
	cmd.Stdout, cmd.Stderr = output, output
	cmd.Env = append(cmd.Env, security.FilterGitHubTokens(os.Environ())...) // for the credential helper
	cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL=https:ssh:file", "GIT_LFS_SKIP_SMUDGE=1",
		"GIT_TERMINAL_PROMPT=0", "SSH_ASKPASS_REQUIRE=force", "SSH_ASKPASS=false") // the clone is non-interactive
	if err := process.Run(cmd); err != nil {
		return "", fmt.Errorf("git could not clone it (%w); check the URL, and that git can read it without a password prompt:%s", err, t.redactRepoName(output.FormatTail(5)))
	}
	var err error
	t.repo, err = project.Open(dir)
	return "", err
}

// redactRepoName removes every part of a private repository's URL from git's output.
func (t *smokeTest) redactRepoName(text string) string {
	if t.source.Public {
		return text
	}
	names := redact.NewForStorage()
	for part := range strings.FieldsFuncSeq(strings.TrimSuffix(t.source.URL, ".git"), func(r rune) bool { return strings.ContainsRune(`/\:@`, r) }) {
		names.Add(part)
		names.Add(part + ".git")
	}
	return names.Clean(strings.ReplaceAll(text, t.source.URL, "the repository"))
}

// formatDetail returns "" for a private repository, whose directories and packages often contain its name.
func (t *smokeTest) formatDetail(text string) string {
	if !t.source.Public {
		return ""
	}
	return " (" + text + ")"
}

func (t *smokeTest) formatAppName(app *framework.App) string {
	return app.FormatTitle() + t.formatDetail(t.repo.DisplayPath(app.Dir))
}

func (t *smokeTest) detectApps(context.Context) (string, error) {
	apps, err := framework.Find(t.repo, framework.Selector{})
	if err != nil {
		return "", errors.New("it contains no app that the wizard supports" + t.formatDetail(err.Error()))
	}
	t.apps = apps
	var names []string
	for _, app := range apps {
		names = append(names, t.formatAppName(app))
	}
	return strings.Join(names, "\n"), nil
}

func (t *smokeTest) planInstalls(ctx context.Context) (string, error) {
	settings := config.Settings{Key: manifests.GetEnv().LocalKeyPrefix + "smoke", IsPlaceholderKey: true, URL: manifests.GetEnv().IngestionURL, SkipDeps: true}
	var lines []string
	var unsupportedErrors []error
	for _, app := range t.apps {
		plan, err := recipe.BuildPlan(ctx, t.repo, app, settings)
		if err != nil {
			unsupportedErrors = append(unsupportedErrors, errors.New(t.formatAppName(app)+": the recipe does not support it"+t.formatDetail(err.Error())))
			continue
		}
		t.plans, lines = append(t.plans, plan), append(lines, fmt.Sprintf("%s: files to change: %d", t.formatAppName(app), len(plan.Changes)))
	}
	return strings.Join(lines, "\n"), errors.Join(unsupportedErrors...)
}

func (t *smokeTest) checkPlans(context.Context) (string, error) {
	var lines []string
	var checkErrors []error
	for _, plan := range t.plans {
		var verdict strings.Builder
		verdict.WriteString(t.formatAppName(plan.App) + ": " + string(plan.Expected.Status))
		for _, finding := range plan.Expected.ErrorsAndWarnings() {
			verdict.WriteString(", " + string(finding.Code) + t.formatDetail(finding.Message))
		}
		if lines = append(lines, verdict.String()); plan.Expected.Status != finding.Success {
			checkErrors = append(checkErrors, errors.New(verdict.String()))
		}
	}
	return strings.Join(lines, "\n"), errors.Join(checkErrors...)
}

func (t *smokeTest) removeClone(context.Context) (string, error) { return "", os.RemoveAll(t.tempDir) }
