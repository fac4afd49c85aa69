package tools

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/verify/harness"
	"github.com/example/hbwizard/internal/verify/prove"
	"github.com/example/hbwizard/pkg/security"
)

type proveIn struct {
	appIn
	AppURL          string   `json:"appUrl,omitempty"          jsonschema:"the URL of the running app"`
	Build           bool     `json:"build,omitempty"           jsonschema:"use a production build"`
	Offline         bool     `json:"offline,omitempty"         jsonschema:"block every host except loopback"`
	ConsentSelector string   `json:"consentSelector,omitempty" jsonschema:"CSS of a custom banner's accept button"`
	AllowURLs       []string `json:"allowUrls,omitempty"       jsonschema:"URL prefixes whose mutating requests are not blocked"`
}

// resolve returns a nil app if there is an appUrl and no supported app.
func (in proveIn) resolve(ctx context.Context, c *call) (*framework.App, harness.Options, error) {
	app, err := c.selectInstalledApp(in.App)
	if _, isUnsupported := errors.AsType[*framework.UnsupportedError](err); isUnsupported && in.AppURL != "" {
		err = nil
	}
	return app, harness.Options{
		AppURL: in.AppURL, Build: in.Build, Offline: in.Offline, ConsentSelector: in.ConsentSelector, AllowedURLs: in.AllowURLs,
		Env: c.env, Progress: c.newProgressReporter(ctx),
	}, err
}

func proveInstall(ctx context.Context, c *call, in proveIn) (prove.Result, error) {
	app, options, err := in.resolve(ctx, c)
	if err != nil {
		return prove.Result{}, err
	}
	return prove.Run(ctx, c.repo, app, options)
}

type auditIn struct {
	proveIn
	MaxPages       int    `json:"maxPages,omitempty"       jsonschema:"25 by default"`
	Scenario       string `json:"scenario,omitempty"       jsonschema:"a lab scenario that signs in"`
	StorageState   string `json:"storageState,omitempty"   jsonschema:"the path of a Playwright storage state"`
	PrivateValues  string `json:"privateValues,omitempty"  jsonschema:"the path of a file with one private value per line"`
	RejectSelector string `json:"rejectSelector,omitempty" jsonschema:"CSS of a custom banner's reject button"`
	Fix            bool   `json:"fix,omitempty"            jsonschema:"mask the leaking elements in the generated module, and audit again"`
}

func auditPrivacy(ctx context.Context, c *call, in auditIn) (install.AuditResult, error) {
	options := install.AuditOptions{Fix: in.Fix, MaxPages: in.MaxPages, RejectSelector: in.RejectSelector, LoopbackOnly: in.Scenario != ""}
	app, harnessOptions, err := in.resolve(ctx, c)
	options.Options.Options = harnessOptions
	resolvePath := func(name string) string {
		if name == "" {
			return ""
		}
		return fspath.Join(c.repo.Dir, name)
	}
	if err == nil {
		err = options.LoadFiles(resolvePath(in.PrivateValues), resolvePath(in.StorageState))
	}
	if err == nil && in.Scenario != "" {
		// A scenario can type the server's variables, so a model must not be able to direct it at another host.
		if appURL, parseErr := url.Parse(in.AppURL); in.AppURL != "" && (parseErr != nil || !security.IsLoopback(appURL)) {
			return install.AuditResult{}, fmt.Errorf("scenario requires a loopback appUrl, not %q; the user can run `wizard audit` for another host", in.AppURL)
		}
		options.ScenarioSteps, err = manifest.LoadSteps(c.repo.Dir, in.Scenario)
	}
	if err != nil {
		return install.AuditResult{}, err
	}
	return install.Audit(ctx, c.repo, app, options)
}
