package harness

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/ingest"
)

const (
	// LoadTimeout limits a navigation. A dev server compiles a page on its first request.
	LoadTimeout = time.Minute
	// SDKInitTimeout is how long after a page loads the SDK may start.
	SDKInitTimeout = 10 * time.Second
)

// WaitForRecording waits until the SDK sends a snapshot of the current document, or until it is evident that it will not.
// It grants consent if the page shows a banner and the SDK has not started, and reports whether it did.
func (h *Harness) WaitForRecording(ctx context.Context, page *browser.Page, initTimeout time.Duration) (hasGrantedConsent bool) {
	startTime, sdkStartTime, acceptButton := time.Now(), time.Time{}, h.GetAcceptButton()
	page.WaitUntil(ctx, LoadTimeout, func() bool {
		isStarted := page.GetSDKState().IsStarted
		if isStarted {
			sdkStartTime = cmp.Or(sdkStartTime, time.Now())
			page.FlushSDK()
		} else if acceptButton.Click(ctx, page) && !hasGrantedConsent {
			hasGrantedConsent, startTime = true, time.Now()
		}
		observed := page.GetObservations()
		documentAge := min(time.Since(startTime), time.Since(observed.NavigationTime)) // a dev server reloads the page once it has bundled the SDK
		switch {
		case observed.FindSnapshot() != nil || FindCSPBlockedURL(observed) != "" || observed.HTTPStatus >= http.StatusInternalServerError:
			return true
		case isStarted:
			return min(documentAge, time.Since(sdkStartTime)) > browser.SDKSendTimeout
		}
		return (documentAge > initTimeout || h.IsRecordingDisabled()) && !page.IsLoadingCode()
	})
	return hasGrantedConsent
}

// FindCSPBlockedURL returns the ingestion URL that the page's policy blocked, or "".
func FindCSPBlockedURL(observed browser.Observations) string {
	i := slices.IndexFunc(observed.BlockedByCSP, func(blockedURL string) bool { _, isSDKRequest := ingest.CutBaseURL(blockedURL); return isSDKRequest })
	if i < 0 {
		return ""
	}
	baseURL, _ := ingest.CutBaseURL(observed.BlockedByCSP[i])
	return baseURL
}

// IsRecordingDisabled reports whether the app runs on its dev server, and records only in production.
func (h *Harness) IsRecordingDisabled() bool {
	return h.Module != nil && h.Module.IsProductionOnly && !h.Build && h.AppURL == ""
}

// The reasons why an intact install did not start the SDK.
const (
	ProductionOnly  = "production-only"
	ConsentRequired = "consent-required"
)

// ExplainNoInit returns why the project's settings kept the SDK from starting, as a code and a message. Both are empty if they did not.
func (h *Harness) ExplainNoInit(hasGrantedConsent bool) (code, message string) {
	isGated := h.Module != nil && h.Module.RequiresConsent || h.Module == nil && h.InitCall != nil && h.Banner != nil
	switch {
	case h.Module != nil && h.Module.IsProductionOnly && !h.Build:
		return ProductionOnly, "the app records only in a production build, because it was installed with --record production. Pass --build."
	case hasGrantedConsent:
		return ConsentRequired, "consent was granted in the banner, but the SDK did not start. Check that the banner's handler calls setRecordingConsent(true), or initializes the SDK."
	case h.ConsentSelector != "":
		return ConsentRequired, fmt.Sprintf("the SDK did not start, and no clickable element matches --consent-selector %q. Pass the selector of the banner's accept button.", h.ConsentSelector)
	case isGated && h.Offline && h.Banner != nil && h.Banner.Manager != nil:
		return ConsentRequired, "the app waits for consent, and the banner of " + h.Banner.Name + " did not appear. If it loads from another host, omit --offline; otherwise pass its accept button as --consent-selector."
	case isGated:
		return ConsentRequired, "the app waits for consent, and no known banner appeared. Pass the accept button as --consent-selector, as in --consent-selector '#accept'."
	}
	return "", ""
}
