// Package acceptance reports whether a project's apps will send events. It is what `wizard check` runs.
package acceptance

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/rules"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/verify/projectcheck"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// Options configure Check. The zero value checks every app that depends on the SDK.
type Options struct {
	// App is the root of one app, relative to dir.
	App string
	// Apps are the roots of further apps.
	Apps []string
	// AllApps adds every app but the examples, whether or not it depends on the SDK.
	AllApps bool
	// CI counts a variable as set if .env.example lists it or Getenv returns a value for it.
	CI bool
	// Getenv defaults to os.Getenv.
	Getenv func(name string) string
	// Base is a git revision. Only type and lint errors that are new since Base count.
	Base string
	// Dist is the output directory of a finished build, relative to dir. It must contain the SDK and a project key.
	Dist string
	// SkipProjectChecks omits the project's type check and lint, which are the only steps that run a program.
	SkipProjectChecks bool
}

// Result is the report of every checked app.
type Result struct {
	finding.Combined
	relativeDir string // from the repository root to the checked directory
	files       *vfs.Tree
}

// Check checks the project in dir, and changes no file. A misconfigured or unsupported project is a
// Result with findings; an error means that the check could not run.
func Check(ctx context.Context, dir string, options Options) (Result, error) {
	repo, err := project.Open(dir)
	if err != nil {
		return Result{}, err
	}
	reports, err := checkApps(ctx, repo, options)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return Result{}, err
	}
	return Result{finding.Combine(reports...), fspath.Rel(repo.Root, repo.Dir), repo.Tree}, nil
}

func checkApps(ctx context.Context, repo *project.Repo, options Options) ([]finding.Report, error) {
	selection := framework.Selection{Roots: options.Apps, All: options.AllApps}
	if options.App != "" {
		selection.Roots = append([]string{options.App}, options.Apps...)
	}
	apps, _, err := selection.Find(repo, framework.Selector{PreferInstalled: !options.AllApps})
	if unsupported, ok := errors.AsType[*framework.UnsupportedError](err); ok && (options.Dist == "" || len(selection.Roots) > 0) {
		return []finding.Report{rules.NewUnsupportedReport(selection.GetLabel(), unsupported)}, nil
	}
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	if options.Dist != "" {
		if apps, err = selectBuiltApp(repo, apps, options); err != nil {
			return nil, err
		}
		if len(apps) == 0 { // as in a CI job that downloads only the build
			report, err := checkDist(ctx, repo, nil, finding.NewReport("."), options)
			return []finding.Report{report}, err
		}
	}
	var baseline projectcheck.Baseline
	if !options.SkipProjectChecks {
		if baseline, err = projectcheck.FindBaseline(ctx, repo, options.Base); err != nil {
			return nil, err
		}
	}
	var reports []finding.Report
	for _, app := range apps {
		report := rules.Check(repo, app, rules.Options{CI: options.CI, Getenv: options.Getenv})
		if options.Dist != "" {
			if report, err = checkDist(ctx, repo, app, report, options); err != nil {
				return nil, err
			}
		}
		for _, kind := range projectcheck.Kinds {
			if !options.SkipProjectChecks && report.Status != finding.Failed {
				report.Add(projectcheck.Run(ctx, repo, app, kind, baseline).ListFindings()...)
			}
		}
		reports = append(reports, report)
	}
	return reports, nil
}
