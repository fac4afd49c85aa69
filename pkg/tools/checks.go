package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/example/hbwizard/internal/verify/projectcheck"
	"github.com/example/hbwizard/pkg/acceptance"
	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/security"
)

func checkInstall(ctx context.Context, c *call, in appIn) (finding.Combined, error) {
	result, err := acceptance.Check(ctx, c.repo.Dir, acceptance.Options{App: cmp.Or(in.App, c.appRoot), SkipProjectChecks: true})
	return result.Combined, err
}

type projectCheckIn struct {
	appIn
	Kind projectcheck.Kind `json:"kind" jsonschema:"typecheck or lint"`
}

func runProjectCheck(ctx context.Context, c *call, in projectCheckIn) (projectcheck.Result, error) {
	if !slices.Contains(projectcheck.Kinds, in.Kind) {
		return projectcheck.Result{}, fmt.Errorf("kind must be typecheck or lint, not %q; the wizard never runs a build", in.Kind)
	}
	app, err := c.selectInstalledApp(in.App)
	if err != nil {
		return projectcheck.Result{}, err
	}
	baseline, err := projectcheck.FindBaseline(ctx, c.repo, "")
	if err != nil {
		return projectcheck.Result{}, err
	}
	if file := projectcheck.FindExecutedFile(c.repo, app, in.Kind, c.listWrittenFiles(), security.IsExecutedByTooling); file != "" {
		return projectcheck.Result{
			Verdict: projectcheck.Environment, Diagnostics: []projectcheck.Diagnostic{},
			Detail: "skipped, because it would execute " + c.repo.DisplayPath(file) + ", which this run has edited",
		}, nil
	}
	c.reportProgress(ctx, "Running the "+string(in.Kind))
	return projectcheck.Run(ctx, c.repo, app, in.Kind, baseline), nil
}
