package acceptance

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/example/hbwizard/internal/analysis/deploy"
	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/verify/buildoutput"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// selectBuiltApp returns the app whose build output is options.Dist. It returns no app if apps is empty.
func selectBuiltApp(repo *project.Repo, apps []*framework.App, options Options) ([]*framework.App, error) {
	dir := fspath.Join(repo.Dir, options.Dist)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, diagnostic.WithHint(fmt.Errorf("--dist %q is not a directory", options.Dist), "build the app, then pass its output directory, relative to the project")
	}
	if len(apps) > 1 {
		apps = slices.DeleteFunc(slices.Clone(apps), func(app *framework.App) bool { return !fspath.Contains(app.Dir, dir) })
		if len(apps) != 1 {
			return nil, diagnostic.WithHint(fmt.Errorf("--dist %q may be the build of any of several apps", options.Dist), "pass the app's root as --app")
		}
	}
	if len(apps) == 1 && !apps[0].RunsInBrowser() {
		return nil, diagnostic.WithHint(fmt.Errorf("--dist supports only browser builds, and this is an %s app", apps[0].FormatTitle()), "omit --dist")
	}
	return apps, nil
}

// checkDist adds the findings about the build output to report. app is nil if there are no sources beside the build.
func checkDist(ctx context.Context, repo *project.Repo, app *framework.App, report finding.Report, options Options) (finding.Report, error) {
	knownKeys, isKeyReadByServer := describeKey(repo, app, options)
	dir := fspath.Join(repo.Dir, options.Dist)
	contents, err := buildoutput.Inspect(ctx, dir, knownKeys)
	if err != nil {
		return report, fmt.Errorf("reading --dist %q: %w", options.Dist, err)
	}
	findings := slices.DeleteFunc(report.Findings, func(found finding.Finding) bool {
		return contents.HasKey && found.Code == finding.MissingEnv // the build's environment had it
	})
	add := func(code finding.Code, message, fix string) {
		findings = append(findings, finding.Finding{Code: code, Severity: code.GetSeverity(), File: repo.DisplayPath(dir), Message: message, Fix: fix})
	}
	switch {
	case contents.HasKey && contents.HasPlaceholderKey:
		add(finding.EnvReminder, "The build contains the placeholder key of --local.", "Run `wizard` without --local, and build again before you deploy.")
	case contents.HasKey:
	case isKeyReadByServer:
		add(finding.Undecided, "The build contains no project key, because a server supplies it at run time.", "Run `wizard prove --app-url URL` on the deployed app.")
	default:
		add(finding.DistMissingKey, "The build contains no project key.", "Set the key's variable in the environment of the build command, and build again without a cache.")
	}
	if !contents.HasSDK {
		add(finding.DistMissingSDK, fmt.Sprintf("None of the build's %d scripts and pages contains the SDK.", contents.FileCount),
			"Check that --dist is the output of a current build. A bundler also removes the SDK if the key is unset.")
	}
	return finding.NewReport(report.App, findings...), nil
}

// describeKey returns the values that the app's key may have, and whether it can be absent from the files for the browser.
func describeKey(repo *project.Repo, app *framework.App, options Options) (values []string, isReadByServer bool) {
	if app == nil || app.UnsupportedReason != "" {
		return nil, false
	}
	t := trace.AnalyzeApp(repo, app)
	for _, call := range t.ListActiveInitCalls() {
		value, _ := t.ResolveValue(call.APIKey.Origins)
		values, isReadByServer = append(values, value), call.APIKey.Unknown
		for _, read := range call.APIKey.Reads {
			values = append(values, options.Getenv(read.Name))
			isReadByServer = isReadByServer || read.NotExposedReason == "" && (!deploy.NewBuild(t).HasBuildTimeKey() || read.At.File != nil && t.RuntimeByFile[read.At.File.Path] != eval.Browser)
		}
	}
	return values, isReadByServer
}
