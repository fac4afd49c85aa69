package audit

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/harness"
	"github.com/example/hbwizard/internal/verify/ingest"
)

//go:embed canary.js
var canaryScript browser.Script

// canaryParameter carries a canary in the query and in the fragment.
const canaryParameter = "hb_audit"

// visit is what one page load produced.
type visit struct {
	requestedURL, finalURL *url.URL // nil for the scenario
	err                    error    // why the page was not audited
	isRecorded             bool
	hasGrantedConsent      bool
	requests               []ingest.Request
	blockedRequestCount    int
	urlCanary              string
	pageContents
}

// pageContents is the result of plantCanaries in canary.js.
type pageContents struct {
	Canaries []struct {
		Value      string          `json:"value"`
		IsEditable bool            `json:"isEditable"`
		Element    *ingest.Element `json:"element"`
	} `json:"canaries"`
	HiddenTokens []string `json:"hiddenTokens"`
	links        []link
}

// generateCanary returns letters only, which no scrubber masks for their format.
func generateCanary() string {
	return "canary" + strings.ToLower(strings.NewReplacer("2", "A", "3", "B", "4", "C", "5", "D", "6", "E", "7", "F").Replace(rand.Text()[:8]))
}

var errReloaded = errors.New("the page reloaded during the audit")

// visitPage loads a page, types canaries into it, and collects the SDK's requests.
func visitPage(ctx context.Context, h *harness.Harness, page *browser.Page, pageURL *url.URL, initTimeout time.Duration) (v visit) {
	const maxAttemptCount = 3 // a dev server reloads every page when it discovers a dependency
	for range maxAttemptCount {
		page.DisableRequests() // the previous document's unload beacon is not this page's
		before := page.GetObservations()
		v = visit{requestedURL: pageURL, urlCanary: generateCanary(), hasGrantedConsent: v.hasGrantedConsent}
		v.err = v.loadAndInteract(ctx, h, page, initTimeout)
		after := page.GetObservations()
		v.requests, v.blockedRequestCount = after.SDKRequests[len(before.SDKRequests):], len(after.BlockedRequests)-len(before.BlockedRequests)
		if !errors.Is(v.err, errReloaded) {
			break
		}
	}
	return v
}

func (v *visit) loadAndInteract(ctx context.Context, h *harness.Harness, page *browser.Page, initTimeout time.Duration) error {
	const (
		renderPeriod   = 100 * time.Millisecond
		debouncePeriod = 350 * time.Millisecond // for a preview or a search that follows typing
	)
	canaryURL := *v.requestedURL
	canaryURL.RawQuery = strings.TrimPrefix(canaryURL.RawQuery+"&"+canaryParameter+"="+v.urlCanary, "&")
	status, err := page.Open(canaryURL.String(), harness.LoadTimeout)
	if status >= http.StatusBadRequest {
		return fmt.Errorf("it responded with HTTP %d", status)
	} else if err != nil {
		return err
	}
	v.hasGrantedConsent = h.WaitForRecording(ctx, page, initTimeout) || v.hasGrantedConsent
	page.WaitUntilIdle(ctx, renderPeriod)
	loaded := page.GetObservations()
	if v.finalURL, err = url.Parse(loaded.URL); err != nil || !browser.IsSameSite(v.finalURL, v.requestedURL) {
		return errors.New("it redirects to another site")
	}
	page.BlockNavigation()
	if err = page.BlockWebSocketMessages(); err == nil {
		v.pageContents, err = page.Evaluate[pageContents](canaryScript.FormatCall("plantCanaries", generateCanary()))
	}
	if err == nil {
		v.links, err = page.Evaluate[[]link](canaryScript.FormatCall("listLinks", canaryParameter))
	}
	if err == nil && len(v.Canaries) > 0 {
		page.WaitUntilIdle(ctx, debouncePeriod)
	}
	if err == nil {
		_, err = page.Evaluate[bool](canaryScript.FormatCall("plantFragment", canaryParameter+"="+v.urlCanary))
	}
	isDrained := err == nil && page.DrainSDK(ctx)
	observed := page.GetObservations()
	if !observed.NavigationTime.Equal(loaded.NavigationTime) {
		return errReloaded
	}
	v.isRecorded = isDrained && observed.FindSnapshot() != nil
	return err
}
