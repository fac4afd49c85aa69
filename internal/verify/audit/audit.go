// Package audit crawls an app in a real browser, and reports the private data that the SDK sends.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/harness"
	"github.com/example/hbwizard/internal/verify/journey"
	"github.com/example/hbwizard/pkg/security/redact"
)

// The default and the limit of Options.MaxPages.
const (
	DefaultMaxPages = 25
	maxPagesLimit   = 1000
)

// Options configure an audit.
type Options struct {
	harness.Options
	MaxPages int // DefaultMaxPages if zero
	// ScenarioSteps run before the crawl, to sign in. Only they may change the app's data.
	ScenarioSteps []journey.Step
	// LoopbackOnly keeps the scenario from navigating to other hosts.
	LoopbackOnly bool
	StorageState *browser.StorageState
	// PrivateValues are searched for, in addition to the patterns and the canaries.
	PrivateValues []string
	// RejectSelector matches the button that refuses consent. By default it is that of any known consent manager.
	RejectSelector string
}

func (o Options) validate() error {
	if o.MaxPages < 0 || o.MaxPages > maxPagesLimit {
		return fmt.Errorf("--max-pages must be from 1 to %d, not %d", maxPagesLimit, o.MaxPages)
	}
	for _, step := range o.ScenarioSteps {
		if step.ValueEnv != "" && o.Env.Get(step.ValueEnv) == "" {
			return fmt.Errorf("the scenario types the variable %s, which is not set; export it", step.ValueEnv)
		}
	}
	return nil
}

// Run audits an app, which may be nil if there is an AppURL. An error means that the audit could not run.
func Run(ctx context.Context, repo *project.Repo, app *framework.App, options Options) (Result, error) {
	if err := options.validate(); err != nil {
		return Result{}, err
	}
	h, err := harness.Start(ctx, repo, app, options.Options)
	if err != nil {
		return Result{}, err
	}
	defer h.Close()
	return RunIn(ctx, h, options)
}

// RunIn audits the app of a running harness, whose options replace the embedded ones.
func RunIn(ctx context.Context, h *harness.Harness, options Options) (Result, error) {
	startTime := time.Now()
	page, err := h.NewPage(browser.PageOptions{LoopbackOnly: options.LoopbackOnly})
	if err != nil {
		return Result{}, cmp.Or(ctx.Err(), err)
	}
	defer page.Close()
	rejectButton := harness.NewRejectButton(options.RejectSelector)
	if err := errors.Join(h.GetAcceptButton().Validate(page), rejectButton.Validate(page)); err != nil {
		return Result{}, err
	}
	if options.StorageState != nil {
		if err := page.LoadStorageState(options.StorageState); err != nil {
			return Result{}, fmt.Errorf("--storage-state: %w", err)
		}
	}
	scenario, err := runScenario(ctx, h, page, options)
	if err != nil {
		return Result{}, cmp.Or(ctx.Err(), err)
	}
	report := newReportBuilder(h, options.PrivateValues, scenario.privateValues)
	report.addVisit(scenario.visit)

	var consent consentResult
	var consentErr error
	var consentCheck sync.WaitGroup
	consentCheck.Go(func() { consent, consentErr = checkConsent(ctx, h, rejectButton) })
	crawlErr := newCrawler(h, report, cmp.Or(options.MaxPages, DefaultMaxPages)).crawl(ctx, page, scenario.finalURL)
	consentCheck.Wait()
	if err := cmp.Or(ctx.Err(), crawlErr, consentErr); err != nil {
		return Result{}, err
	}
	result := report.buildResult(consent)
	result.Milliseconds = time.Since(startTime).Milliseconds()
	return result, nil
}

type scenarioResult struct {
	visit         visit
	privateValues []journey.PrivateValue
	finalURL      string
}

// runScenario leaves page read-only, with the cookies and storage that the scenario produced.
func runScenario(ctx context.Context, h *harness.Harness, page *browser.Page, options Options) (scenarioResult, error) {
	if len(options.ScenarioSteps) == 0 {
		return scenarioResult{}, nil
	}
	h.Progress("Running the scenario")
	appURL, err := url.Parse(h.URL)
	if err != nil {
		return scenarioResult{}, err
	}
	page.SetReadOnly(false)
	defer page.SetReadOnly(true)
	session := &journey.Session{Page: page, App: appURL, Getenv: h.Env.Get, Redactor: h.Redactor}
	for i, step := range options.ScenarioSteps {
		if err := session.RunAction(ctx, journey.Action{Step: step}).Err; err != nil {
			return scenarioResult{}, errors.New(redact.Text(fmt.Sprintf("--scenario failed at step %d, %s: %v", i+1, step.GetTitle(), err), options.PrivateValues...))
		}
	}
	page.DrainSDK(ctx)
	observed := page.GetObservations()
	return scenarioResult{visit{requests: observed.SDKRequests, blockedRequestCount: len(observed.BlockedRequests)}, session.ListPrivateValues(), observed.URL}, nil
}
