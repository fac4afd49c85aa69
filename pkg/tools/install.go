package tools

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

type appIn struct {
	App string `json:"app,omitempty" jsonschema:"the app's root; required if there are several"`
}

type installIn struct {
	appIn
	Apps     []string `json:"apps,omitempty" jsonschema:"several roots, for one plan and one undo"`
	KeyRef   string   `json:"keyRef,omitempty" jsonschema:"from detect_apps or authorize; default: the latest"` // resolved by call.run
	DryRun   bool     `json:"dryRun,omitempty"   jsonschema:"return the diff and write nothing"`
	SkipDeps bool     `json:"skipDeps,omitempty" jsonschema:"edit package.json but run no package manager"`
	Privacy  string   `json:"privacy,omitempty" jsonschema:"standard (default), strict or sdk"`
	Consent  string   `json:"consent,omitempty" jsonschema:"auto (default), manual or none"`
	Record   string   `json:"record,omitempty" jsonschema:"always (default) or production"`
	Identify bool     `json:"identify,omitempty" jsonschema:"identify signed-in users"`
}

// installOut has the fields of finding.Combined.
type installOut struct {
	install.Result
	Apps []finding.Report `json:"apps,omitempty"`
}

func newInstallOut(outcome install.Outcome) installOut {
	out := installOut{Result: outcome.Result}
	for _, app := range outcome.Apps {
		out.Apps = append(out.Apps, app.Report)
	}
	return out
}

var errNoKey = errors.New("no project key is set; call authorize, or ask the user to start this server with --local, which requires no account")

func installSDK(ctx context.Context, c *call, in installIn) (installOut, error) {
	apps, err := c.selectApps(in.App, in.Apps)
	if unsupported, ok := errors.AsType[*framework.UnsupportedError](err); ok {
		return installOut{Result: install.NewUnsupportedResult(in.App, unsupported)}, nil
	} else if err != nil {
		return installOut{}, err
	}
	settings := c.getPlanSettings()
	settings.SkipDeps = settings.SkipDeps || in.SkipDeps
	requested := config.Recording{Privacy: in.Privacy, Consent: in.Consent, Record: in.Record, Identify: in.Identify}
	if err := requested.Validate(); err != nil {
		return installOut{}, err
	}
	// The user's flags take precedence over a model's arguments.
	settings.Recording = settings.WithDefaults(requested)
	batch, err := install.PlanBatch(ctx, c.repo, apps, func(*framework.App) config.Settings { return settings })
	switch plans := batch.ListPlans(); {
	case err != nil:
		return installOut{}, err
	case in.DryRun || len(plans) == 0:
		return newInstallOut(batch.Preview()), nil
	case slices.ContainsFunc(plans, func(plan *recipe.Plan) bool { return plan.NeedsKey }):
		return installOut{}, errNoKey
	}
	options := c.getInstallOptions(ctx)
	options.Account = c.account
	outcome, err := install.ExecuteBatch(ctx, batch, options)
	return newInstallOut(outcome), err
}

// selectApps returns the apps at root and otherRoots. Without otherRoots it is selectApp.
func (c *call) selectApps(root string, otherRoots []string) ([]*framework.App, error) {
	roots := slices.DeleteFunc(append([]string{root}, otherRoots...), func(name string) bool { return name == "" })
	if len(roots) == 0 || len(otherRoots) == 0 {
		app, err := c.selectApp(root)
		return []*framework.App{app}, err
	}
	apps, _, err := framework.Selection{Roots: roots}.Find(c.repo, framework.Selector{})
	return apps, err
}

// getPlanSettings disables install scripts once a launched agent has written code, which they could execute.
func (c *call) getPlanSettings() config.Settings {
	settings := c.settings
	settings.NoScripts = slices.ContainsFunc(c.listWrittenFiles(), source.IsCode)
	return settings
}

// listWrittenFiles returns the files that the parent process's run has changed. The list is empty in a server that a host started.
func (c *call) listWrittenFiles() []string {
	journal, err := changeset.Join(c.repo.Root, c.journalID)
	if err != nil || c.journalID == "" {
		return nil
	}
	originals, _ := journal.ReadOriginals() // an unreadable journal has recorded no write
	return slices.Collect(maps.Keys(originals))
}

func (c *call) getInstallOptions(ctx context.Context) install.Options {
	return install.Options{JournalID: c.journalID, OnProgress: c.newProgressReporter(ctx)}
}

type addPackageOut struct {
	Added bool   `json:"added"`
	Next  string `json:"next"`
}

type addPackageIn struct {
	appIn
	Module bool `json:"module,omitempty" jsonschema:"also create the generated module"`
}

func addSDKPackage(ctx context.Context, c *call, in addPackageIn) (addPackageOut, error) {
	app, err := c.selectApp(in.App)
	if err != nil {
		return addPackageOut{}, err
	}
	if in.Module {
		plan, steps, err := recipe.BuildModulePlan(ctx, c.repo, app, c.getPlanSettings())
		if err != nil {
			return addPackageOut{}, err
		}
		out := addPackageOut{true, recipe.FormatSteps(append(steps, "Call check_install."))}
		return out, install.Apply(ctx, plan, changeset.KindInstall, c.getInstallOptions(ctx))
	}
	plan, err := recipe.BuildDependencyPlan(ctx, c.repo, app, c.getPlanSettings())
	if err != nil {
		return addPackageOut{}, err
	}
	out := addPackageOut{!plan.IsEmpty(), app.GetSDK().Name() + " is a dependency. Initialize it as the brief describes, then call check_install."}
	return out, install.Apply(ctx, plan, changeset.KindDependency, c.getInstallOptions(ctx))
}

func undoInstall(_ context.Context, c *call, _ struct{}) (install.UndoResult, error) {
	result, err := install.Undo(c.repo, false, func(install.UndoResult) error { return nil })
	if _, edited := errors.AsType[*changeset.EditedError](err); edited {
		err = errors.New(err.Error() + "; the user can run `wizard undo --force`, which saves copies first")
	}
	return result, err
}

type statusIn struct {
	appIn
	Status  string `json:"status"  jsonschema:"success, needs-attention or failed"`
	Summary string `json:"summary" jsonschema:"for the user; it is sent nowhere"`
}

func writeWizardStatus(ctx context.Context, c *call, in statusIn) (finding.Combined, error) {
	if !slices.Contains([]finding.Status{finding.Success, finding.NeedsAttention, finding.Failed}, finding.Status(in.Status)) {
		return finding.Combined{}, errors.New("status must be success, needs-attention or failed")
	}
	report, err := checkInstall(ctx, c, in.appIn)
	if err == nil {
		c.account.Session.ReportResult(ctx, report.Status, nil)
	}
	return report, err
}
