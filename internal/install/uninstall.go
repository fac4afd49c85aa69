package install

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// UninstallOptions configure an uninstall.
type UninstallOptions struct {
	Flags  config.Flags // SkipDeps, PackageManager and IngestionURL apply
	DryRun bool
	// Approve receives the plan before anything is written, and cancels it by returning an error. It is optional.
	Approve    func(UninstallResult) error
	OnProgress func(line string)
}

// UninstallResult is the outcome of an uninstall, or the expected outcome of a dry run.
type UninstallResult struct {
	// Status is needs-attention if the user's code still requires the SDK's package.
	Status    finding.Status `json:"status"`
	App       string         `json:"app"`
	Changed   []string       `json:"changed"`
	Commands  []string       `json:"commands,omitempty"`
	Diff      string         `json:"diff,omitempty"`
	Remaining []recipe.Usage `json:"remaining,omitempty"` // the user's code that still uses the SDK or the module
	Notes     []string       `json:"notes,omitempty"`
	Summary   string         `json:"summary"`
	NextSteps []string       `json:"nextSteps,omitempty"`
	// Apps is set only when there are several. App is then the first, and Status the worst.
	Apps []AppStatus `json:"apps,omitempty"`
}

// AppStatus is the status of one of several apps.
type AppStatus struct {
	Status finding.Status `json:"status"`
	App    string         `json:"app"`
}

// Uninstall is UninstallApps for one app.
func Uninstall(ctx context.Context, repo *project.Repo, app *framework.App, options UninstallOptions) (UninstallResult, error) {
	return UninstallApps(ctx, repo, []*framework.App{app}, options)
}

// UninstallApps removes the SDK from the apps' current files. It requires no journal, and writes one for `wizard undo`.
func UninstallApps(ctx context.Context, repo *project.Repo, apps []*framework.App, options UninstallOptions) (UninstallResult, error) {
	appPlans, err := planUninstall(ctx, repo, apps, config.Settings{
		SkipDeps: options.Flags.SkipDeps, PackageManager: options.Flags.PackageManager,
		URL: options.Flags.IngestionURL, IsURLExplicit: options.Flags.IngestionURL != "",
	})
	if err != nil {
		return UninstallResult{}, err
	}
	var plans recipe.Plans
	for _, plan := range appPlans {
		plans = append(plans, &plan.Plan)
	}
	if report := path.Join(repo.Dir, ReportFile); !plans.IsEmpty() && repo.IsFile(report) && !isInstalledElsewhere(repo, apps) {
		last := plans[len(plans)-1]
		last.Changes = append(last.Changes, changeset.Change{Path: report, Before: repo.ReadText(report), Delete: true})
	}
	result := previewUninstall(appPlans, plans)
	if plans.IsEmpty() || options.DryRun {
		return result, nil
	}
	if err := CheckPrerequisites(plans...); err != nil {
		return UninstallResult{}, err
	}
	if options.Approve != nil {
		if err := options.Approve(result); err != nil {
			return UninstallResult{}, err
		}
	}
	r, err := startRun(repo, changeset.KindUninstall, Options{OnProgress: options.OnProgress})
	if err != nil {
		return UninstallResult{}, err
	}
	defer r.journal.Close()
	if err := r.applyPlans(ctx, plans); err != nil {
		return UninstallResult{}, err
	}
	originals, err := r.journal.ReadOriginals()
	result.Changed = listDisplayPaths(repo, slices.Collect(maps.Keys(originals)))
	var keepingApps []string
	for _, app := range result.Apps {
		if app.Status != finding.Success {
			keepingApps = append(keepingApps, app.App)
		}
	}
	switch {
	case result.Status == finding.Success:
		result.Summary = "The SDK is removed."
	case keepingApps != nil:
		result.Summary = "The SDK is still imported in " + strings.Join(keepingApps, ", ") + "."
	default:
		result.Summary = "The app no longer initializes the SDK, but still imports it."
	}
	result.Summary += " `wizard undo` reverts this."
	result.NextSteps = append(result.NextSteps, mergeLines(plans, listUninstallSteps)...)
	return result, err
}

// planUninstall plans each app on the files that the earlier ones leave.
func planUninstall(ctx context.Context, repo *project.Repo, apps []*framework.App, settings config.Settings) ([]*recipe.UninstallPlan, error) {
	plans, planned := make([]*recipe.UninstallPlan, len(apps)), repo
	for i, app := range apps {
		var err error
		if plans[i], err = recipe.BuildUninstallPlan(ctx, planned, redetectApp(repo, planned, app), settings); err != nil {
			return nil, err
		}
		planned = plans[i].GetResultRepo()
	}
	// A later plan may have removed what an earlier one kept for that app.
	for i, app := range apps[:len(apps)-1] {
		if len(plans[i].RetentionNotes) > 0 {
			again, err := recipe.BuildUninstallPlan(ctx, planned, redetectApp(repo, planned, app), settings)
			if err != nil {
				return nil, err
			}
			plans[i].RetentionNotes = again.RetentionNotes
		}
	}
	return plans, nil
}

func listUninstallSteps(plan *recipe.Plan) (root string, steps []string) {
	isManifest := func(change changeset.Change) bool { return change.Path == plan.App.Package.GetManifestPath() }
	if len(plan.Commands) == 0 && plan.Manager.HasLockfile() && slices.ContainsFunc(plan.Changes, isManifest) {
		steps = append(steps, "Update the lockfile: `"+plan.Manager.Name+" install`.")
	}
	if len(plan.Names) > 0 {
		steps = append(steps, "Remove `"+strings.Join(plan.Names, "` and `")+"` from your host and CI.")
	}
	return plan.Repo.DisplayPath(plan.App.Dir), steps
}

// isInstalledElsewhere reports whether another app of the project initializes the SDK.
func isInstalledElsewhere(repo *project.Repo, apps []*framework.App) bool {
	return slices.ContainsFunc(framework.Detect(repo), func(other *framework.App) bool {
		isSelected := slices.ContainsFunc(apps, func(app *framework.App) bool { return app.Dir == other.Dir })
		return !isSelected && other.HasSDK(repo) && len(trace.AnalyzeApp(repo, other).ListActiveInitCalls()) > 0
	})
}

func previewUninstall(appPlans []*recipe.UninstallPlan, plans recipe.Plans) UninstallResult {
	getRoot := func(plan *recipe.UninstallPlan) string { return plan.Repo.DisplayPath(plan.App.Dir) }
	result := UninstallResult{
		Status: finding.Success, App: getRoot(appPlans[0]), Changed: []string{}, Commands: plans.FormatCommands(), Diff: plans.FormatDiff(), Summary: "Dry run: nothing was written.",
		Notes: mergeLines(appPlans, func(plan *recipe.UninstallPlan) (string, []string) {
			return getRoot(plan), slices.Concat(plan.Notes, plan.RetentionNotes)
		}),
	}
	for _, plan := range appPlans {
		status := finding.Success
		if plan.KeepsSDK {
			status, result.Status = finding.NeedsAttention, finding.NeedsAttention
		}
		if len(appPlans) > 1 {
			result.Apps = append(result.Apps, AppStatus{status, getRoot(plan)})
		}
		for _, usage := range plan.Remaining {
			if !slices.Contains(result.Remaining, usage) { // apps can share a package
				result.Remaining = append(result.Remaining, usage)
			}
		}
	}
	if len(result.Remaining) > 0 {
		result.NextSteps = []string{"Remove the listed code, then run `wizard uninstall` again."}
	}
	if plans.IsEmpty() {
		if result.Summary = "The SDK is not installed: there is nothing to remove."; result.Status != finding.Success {
			result.Summary = "Nothing was changed, because the app's own code uses the SDK."
		}
	}
	return result
}
