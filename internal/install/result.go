package install

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/agent"
	"github.com/example/hbwizard/internal/analysis/deploy"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/rules"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/verify/audit"
	"github.com/example/hbwizard/internal/verify/prove"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// interactStep is the next step that a proof replaces.
const interactStep = "Open the app and interact for about ten seconds: an idle page sends nothing. `wizard prove` does this for you."

// Result is the state of the files after an install.
type Result struct {
	finding.Report
	Changed   []string `json:"changed"`
	Diff      string   `json:"diff,omitempty"` // of a dry run, whose status is the one expected
	Notes     []string `json:"notes,omitempty"`
	NextSteps []string `json:"nextSteps,omitempty"`

	planNoteCount int // the number of notes that were shown with the plan
}

// Outcome is the outcome of a run.
type Outcome struct {
	AppOutcome
	Apps []AppOutcome `json:"apps,omitempty"` // only when there are several
}

// ListApps returns the outcome of each app.
func (o Outcome) ListApps() []AppOutcome {
	if o.Apps == nil {
		return []AppOutcome{o.AppOutcome}
	}
	return o.Apps
}

// FormatAppVerdict returns the verdict on one of ListApps. A proof's verdict names no app, so with several it gains the root.
func (o Outcome) FormatAppVerdict(app AppOutcome) string {
	if o.Apps != nil && app.Proof != nil && app.Proof.Status == app.Status {
		return strings.Replace(app.FormatVerdict(), ": ", ": "+app.App+": ", 1)
	}
	return app.FormatVerdict()
}

// AppOutcome is a Result and the optional steps that led to it.
type AppOutcome struct {
	Result
	Agent *agent.Usage  `json:"agent,omitempty"`
	Proof *prove.Result `json:"proof,omitempty"`
	Audit *audit.Result `json:"audit,omitempty"`
}

// FormatVerdict returns the status and its reason: the proof's, unless the check found more to fix.
func (o AppOutcome) FormatVerdict() string {
	switch {
	case o.Proof == nil:
		return o.Report.FormatVerdict() + "\n"
	case o.Audit != nil:
		return o.Proof.Text() + o.Audit.FormatLeaks() + o.Audit.FormatSummary()
	case o.Proof.Status != o.Status:
		return o.Report.FormatVerdict() + "\nIn the browser, " + o.Proof.Text()
	}
	return o.Proof.Text()
}

// ListNewNotes returns the notes that were not shown with the plan.
func (r Result) ListNewNotes() []string { return r.Notes[r.planNoteCount:] }

func (r *Result) addNote(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Preview is the result of a dry run of one plan.
func Preview(plan *recipe.Plan) Result {
	return Batch{Jobs: []Job{{Repo: plan.Repo, App: plan.App, Plan: plan}}}.Preview().Result
}

// NewUnsupportedResult is the result for a directory with no app.
func NewUnsupportedResult(root string, reason *framework.UnsupportedError) Result {
	return Result{Report: rules.NewUnsupportedReport(root, reason), Changed: []string{}}
}

// NewManualStepsResult is the result for an app that the recipe does not support. Nothing has been written.
func NewManualStepsResult(repo *project.Repo, app *framework.App, unsupported *recipe.UnsupportedError) Result {
	result := NewUnsupportedResult(repo.DisplayPath(app.Dir), &framework.UnsupportedError{
		Problem: "The wizard changed nothing, because " + unsupported.Reason + ".",
		Fix:     "Follow the steps manually, or let an agent do it with `wizard --agent claude`.",
	})
	result.NextSteps = append(unsupported.Steps, "Run `wizard prove` to see that events are sent.")
	return result
}

func listNextSteps(t *trace.Trace, report finding.Report) []string {
	initCalls := t.ListActiveInitCalls()
	if report.Status == finding.Failed || len(initCalls) == 0 {
		return []string{"Fix the findings and run `wizard check`, or run `wizard undo` to revert the install."}
	}
	var steps, names []string
	if report.Status != finding.Success {
		steps = append(steps, "Fix the warnings, then run `wizard check`.")
	}
	if isMissing := slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return f.Code == finding.NotInstalled }); isMissing && t.App.Site != nil {
		steps = append(steps, "Download the SDK: run `wizard` without --skip-deps.")
	} else if isMissing {
		steps = append(steps, "Install the dependencies: `"+t.Repo.DetectManager(t.App.Package.Dir, "").Name+" install`.")
	}
	if !t.App.RunsInBrowser() {
		steps = append(steps, t.App.Framework.Platform.NextSteps...)
	} else if t.App.Site != nil && len(t.App.Site.ConfigEdits) == 0 {
		steps = append(steps, interactStep)
	} else {
		steps = append(steps, "Restart the dev server, so that it loads the new files and values.",
			interactStep)
	}
	for _, argument := range [][]string{initCalls[0].Key, initCalls[0].URL} {
		if reads := t.ResolveOrigins(initCalls[0].GetArgument(argument)).Reads; len(reads) > 0 {
			names = append(names, "`"+reads[0].Name+"`")
		}
	}
	if reads := initCalls[0].APIKey.Reads; len(reads) > 0 && reads[0].At.File != nil && strings.Contains(path.Base(reads[0].At.File.Path), framework.VariablesSuffix) {
		steps = append(steps, "Do not import `"+t.Repo.DisplayPath(reads[0].At.File.Path)+"` in a test: Jest cannot load its import.meta. The module imports it only in a browser.")
	}
	build := deploy.NewBuild(t)
	if len(names) > 0 {
		phase := map[bool]string{true: " at build time"}[build.HasBuildTimeKey()]
		steps = append(steps, "Set "+strings.Join(names, " and ")+phase+" on your host and in CI: git does not carry the values.")
	}
	steps = append(steps, build.ListSteps()...)
	if site := t.App.Site; site != nil {
		return append(steps, strings.TrimSpace("Commit `"+t.Repo.DisplayPath(site.GetDir())+"/`, and deploy it with the site's other static files. "+site.DeployStep))
	}
	return append(steps, "Run a production build before you deploy; the wizard did not.")
}
