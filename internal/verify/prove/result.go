package prove

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/harness"
	"github.com/example/hbwizard/internal/verify/ingest"
	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// Cause is why a proof failed.
type Cause string

// The causes.
const (
	ServerDidNotStart Cause = "server-did-not-start"
	Crash             Cause = "crash"
	NoInit            Cause = "no-init"
	CSP               Cause = "csp"
	WrongHost         Cause = "wrong-host"
	WrongKey          Cause = "wrong-key"
	NoRecording       Cause = "no-recording"
	BuildFailed       Cause = "build-failed"
	ConsentRequired   Cause = harness.ConsentRequired
	ProductionOnly    Cause = harness.ProductionOnly
)

// Result is the outcome of a proof.
type Result struct {
	Status              finding.Status `json:"status"`
	Cause               Cause          `json:"cause,omitempty"`
	Message             string         `json:"message"`
	URL                 string         `json:"url,omitempty"`
	Recording           bool           `json:"recording"`
	KeyMatched          bool           `json:"keyMatched"`     // also false if the key is not statically known
	ConsentGranted      bool           `json:"consentGranted"` // by a click in the banner
	PageErrors          []string       `json:"pageErrors"`
	HydrationErrors     []string       `json:"hydrationErrors"`
	BlockedRequestCount int            `json:"blockedRequests"`
	Screenshot          string         `json:"screenshot,omitempty"`
	Milliseconds        int64          `json:"ms"` // after the app and the browser have started
}

func newResult(appURL string) Result {
	return Result{Status: finding.Failed, URL: appURL, PageErrors: []string{}, HydrationErrors: []string{}}
}

// Text formats the result for a terminal.
func (r Result) Text() string {
	text := string(r.Status) + ": " + r.Message + "\n"
	if r.ConsentGranted && r.Recording {
		text += "  Recording started after consent was granted in the banner.\n"
	}
	for _, line := range r.PageErrors {
		text += "  Page error: " + line + "\n"
	}
	for _, line := range r.HydrationErrors {
		text += "  Hydration error: " + line + "\n"
	}
	if r.BlockedRequestCount > 0 {
		text += fmt.Sprintf("  Beacons and mutating requests blocked: %d (--allow-url sends those that the app needs)\n", r.BlockedRequestCount)
	}
	if r.Screenshot != "" {
		text += "  Screenshot: " + r.Screenshot + "\n"
	}
	return text
}

// evidence is what the browser observed.
type evidence struct {
	browser.Observations
	sdk browser.SDKState
	// The project's explanation, if it has one, for an SDK that did not start.
	noInitCause, noInitMessage string
}

func (e evidence) findRecording() *ingest.Request {
	if i := slices.IndexFunc(e.SDKRequests, func(request ingest.Request) bool { return request.HasSnapshot }); i >= 0 {
		return &e.SDKRequests[i]
	}
	return nil
}

func (r *Result) classify(e evidence, expected ingest.Config) {
	recording := e.findRecording()
	r.PageErrors, r.HydrationErrors = append(r.PageErrors, e.Errors...), append(r.HydrationErrors, e.HydrationErrors...)
	r.Recording, r.BlockedRequestCount = recording != nil, len(e.BlockedRequests)
	r.KeyMatched = r.Recording && slices.Contains(expected.Keys, recording.Key)
	switch {
	case r.Recording && !expected.AllowsURL(recording.BaseURL):
		r.Cause, r.Message = WrongHost, "the SDK posts to "+recording.BaseURL+manifests.GetEnv().IngestionPath+", which is not the ingestion URL that the project sets. Run `wizard check`."
	case r.Recording && !expected.AllowsKey(recording.Key):
		r.Cause, r.Message = WrongKey, "the SDK sends a key that is not the one in the project's files. Restart or rebuild the app, and run `wizard check`."
	case e.sdk.IsStopped: // a new visitor's first five seconds are not sent, so the seeded session's snapshot proves nothing
		r.Cause, r.Message = NoRecording, "the SDK started, and the app then called stop(), after which it records nothing until the next page load. Remove that call, or delay init instead."
	case r.KeyMatched:
		r.Status, r.Message = finding.Success, "the SDK sent a recording with the project's key. It was intercepted in the browser and went no further."
	case r.Recording:
		r.Status, r.Message = finding.Success, "the SDK sent a recording. The project's files do not show the key, so it was not compared."
	case harness.FindCSPBlockedURL(e.Observations) != "":
		r.Cause, r.Message = CSP, "the page's Content Security Policy blocks "+harness.FindCSPBlockedURL(e.Observations)+". Add it to connect-src."
	case e.HTTPStatus >= http.StatusBadRequest:
		r.Cause, r.Message = Crash, fmt.Sprintf("%s responds with HTTP %d. Fix the page, or pass another as --app-url.", r.URL, e.HTTPStatus)
	case e.sdk.IsStarted:
		r.Cause, r.Message = NoRecording, "the SDK started but sent no recording. Check that the app calls start() on the tracker."
	case e.noInitCause == harness.ProductionOnly || e.noInitCause != "" && len(e.Errors) == 0:
		r.Cause, r.Message = Cause(e.noInitCause), e.noInitMessage
	case len(e.Errors) > 0:
		r.Cause, r.Message = Crash, "the page threw an error, and the SDK never started."
	default:
		r.Cause, r.Message = NoInit, "the SDK never started on this page. Run `wizard check`, and restart or rebuild the app after an install."
	}
}
