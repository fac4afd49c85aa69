package install

import (
	"context"
	"fmt"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/verify/audit"
)

// AuditOptions configure an audit and its optional fix.
type AuditOptions struct {
	audit.Options
	// Fix adds the selectors of the fixable leaks to the generated module, and audits again.
	Fix bool
	// Approve receives the first audit and the planned diff, and cancels the fix by returning an error. It is optional.
	Approve func(before audit.Result, diff string) error
}

// AuditResult is the last audit, and the fix that preceded it.
type AuditResult struct {
	audit.Result
	Fix *AuditFix `json:"fix,omitempty"` // present if a fix was requested and there were leaks
}

// AuditFix is what --fix did.
type AuditFix struct {
	Summary   string   `json:"summary"`
	Selectors []string `json:"selectors"` // those added
	Changed   []string `json:"changed"`
	Diff      string   `json:"diff,omitempty"`
}

// Audit audits an app, which may be nil if there is an AppURL. A fix is journaled for `wizard undo`.
func Audit(ctx context.Context, repo *project.Repo, app *framework.App, options AuditOptions) (AuditResult, error) {
	before, err := audit.Run(ctx, repo, app, options.Options)
	if err != nil || !options.Fix || len(before.Leaks) == 0 {
		return AuditResult{Result: before}, err
	}
	fix := &AuditFix{Selectors: []string{}, Changed: []string{}}
	plan, reason := planSelectors(repo, app, before.ListFixableSelectors())
	if plan == nil {
		fix.Summary = "Nothing was changed, because " + reason + "."
		return AuditResult{before, fix}, nil
	}
	fix.Selectors, fix.Changed, fix.Diff = before.ListFixableSelectors(), []string{repo.DisplayPath(plan.Changes[0].Path)}, changeset.FormatDiff(repo.Dir, plan.Changes)
	if options.Approve != nil {
		if err := options.Approve(before, fix.Diff); err != nil {
			return AuditResult{}, err
		}
	}
	if err := Apply(ctx, plan, changeset.KindAuditFix, Options{}); err != nil {
		return AuditResult{}, err
	}
	fix.Summary = fmt.Sprintf("privateSelectors in %s now masks %s. `wizard undo` reverts this.", fix.Changed[0], strings.Join(fix.Selectors, ", "))
	after, err := audit.Run(ctx, repo.Reopen(), app, options.Options)
	if err != nil {
		return AuditResult{}, fmt.Errorf("%w\nThe fix was applied, but not confirmed: %s", err, fix.Summary)
	}
	if options.AppURL != "" && len(after.ListFixableSelectors()) > 0 {
		fix.Summary += " If the app at --app-url does not reload changed files, rebuild it and audit again."
	}
	return AuditResult{after, fix}, nil
}

// planSelectors returns nil and a reason if there is nothing to add.
func planSelectors(repo *project.Repo, app *framework.App, selectors []string) (plan *recipe.Plan, reason string) {
	var module *trace.GeneratedModule
	if app != nil && app.UnsupportedReason == "" {
		module = trace.AnalyzeApp(repo, app).FindGeneratedModule()
	}
	if module == nil {
		return nil, "the app has no generated module for --fix to edit; apply each fix by hand"
	}
	text, isEditable := module.AddPrivateSelectors(selectors...)
	switch {
	case len(selectors) == 0:
		return nil, "no selector can mask these leaks; apply each fix by hand"
	case !isEditable:
		return nil, "privateSelectors in " + repo.DisplayPath(module.File.Path) + " is not an array literal; add the selectors by hand"
	case text == module.File.Text:
		return nil, "privateSelectors already has these selectors; restart or rebuild the app"
	}
	return &recipe.Plan{Repo: repo, Changes: []changeset.Change{{Path: module.File.Path, Before: module.File.Text, After: text}}}, ""
}
