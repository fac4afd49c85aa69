package audit

import (
	"context"
	"time"

	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/harness"
)

// The values of Result.ConsentChecks.
const (
	beforeChoice = "before-choice"
	afterRefusal = "after-refusal"
)

type consentResult struct {
	checks []string
	// failedCheck is the first of checks in which the SDK sent or stored anything, or "".
	failedCheck string
	observed    browser.Observations
}

// checkConsent loads the app as a new visitor, with no seeded session, and looks for SDK activity before a choice and after a refusal.
func checkConsent(ctx context.Context, h *harness.Harness, rejectButton harness.ConsentButton) (result consentResult, err error) {
	// A banner and the SDK both load lazily, so one may appear some time after the other.
	const gracePeriod = time.Second
	page, err := h.NewPage(browser.PageOptions{KeepStorageEmpty: true})
	if err != nil {
		return result, err
	}
	defer page.Close()
	defer func() { result.observed = page.GetObservations() }()
	if _, err := page.Open(h.URL, harness.LoadTimeout); err != nil {
		return result, nil // the crawl reports it
	}
	acceptButton, isBannerExpected := h.GetAcceptButton(), h.Banner != nil || h.ConsentSelector != ""
	isSDKActive := func() bool {
		state := page.GetSDKState()
		return state.HasStorage || len(page.GetObservations().SDKRequests) > 0
	}
	runCheck := func(name string) (isPassed bool) {
		page.WaitUntilIdle(ctx, 0)
		page.WaitUntil(ctx, gracePeriod, isSDKActive)
		page.WaitUntilIdle(ctx, 0)
		page.FlushSDK()
		if isSDKActive() {
			result.failedCheck = name
		}
		return result.failedCheck == ""
	}
	hasBanner := func() bool { return acceptButton.IsVisible(page) }
	page.WaitUntil(ctx, harness.SDKInitTimeout, func() bool { return hasBanner() || isSDKActive() || h.IsRecordingDisabled() })
	if page.WaitUntilIdle(ctx, 0); !isBannerExpected && !page.WaitUntil(ctx, gracePeriod, hasBanner) {
		return result, nil
	}
	if result.checks = []string{beforeChoice}; !runCheck(beforeChoice) {
		return result, nil
	}
	isRejected := false
	page.WaitUntil(ctx, harness.SDKInitTimeout, func() bool {
		isRejected = rejectButton.Click(ctx, page) || isRejected
		return !rejectButton.IsVisible(page)
	})
	if !isRejected {
		return result, nil
	}
	if result.checks = append(result.checks, afterRefusal); runCheck(afterRefusal) {
		// An app may take any stored choice for consent on the next load.
		if _, err := page.Open(h.URL, harness.LoadTimeout); err == nil {
			runCheck(afterRefusal)
		}
	}
	return result, nil
}
