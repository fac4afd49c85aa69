package browser

import (
	"context"
	"slices"
	"time"

	"github.com/example/hbwizard/internal/verify/ingest"
	"github.com/example/hbwizard/manifests"
)

// SDKSendTimeout covers an SDK that FlushSDK cannot control: it holds events for five seconds, then flushes every three.
const SDKSendTimeout = 15 * time.Second

// SDKState is the state of the SDK in the current document.
type SDKState struct {
	// IsStarted is set if the document has a tracker, or has sent an SDK request.
	IsStarted bool `json:"isStarted"`
	// IsStopped is set if the app called stop() on the tracker.
	IsStopped bool `json:"isStopped"`
	// HasStorage is set if a cookie or storage entry of the SDK exists, which a seeded session also is.
	HasStorage bool `json:"hasStorage"`
}

// GetSDKState returns the zero state during a navigation.
func (p *Page) GetSDKState() SDKState {
	state, _ := p.Evaluate[SDKState](pageScript.FormatCall("readSDKState", manifests.GetEnv().Global, manifests.GetEnv().StoragePrefixes))
	observed := p.GetObservations()
	// The unload beacon of the previous document arrives around the navigation, and can repeat its snapshot.
	state.IsStarted = state.IsStarted || slices.ContainsFunc(observed.SDKRequests, func(request ingest.Request) bool {
		return request.Time.After(observed.NavigationTime) && !request.IsBeacon
	})
	return state
}

// FlushSDK makes the SDK send its queued events now, and waits for the response. It uses private members of the tracker:
// if they are absent it returns false, and dispatches a mouse event, without which the SDK sends nothing on its own schedule.
func (p *Page) FlushSDK() bool {
	isFlushed, _ := p.Evaluate[bool](pageScript.FormatCall("flushTracker", manifests.GetEnv().Global)) // fails during a navigation
	return isFlushed
}

// DispatchMouseMove gives the SDK an event to record, and changes nothing on the page.
func (p *Page) DispatchMouseMove() {
	_, _ = p.Evaluate[bool](pageScript.FormatCall("dispatchMouseMove")) // fails during a navigation
}

// DrainSDK waits until the SDK has sent everything that it has recorded. It returns false if that is not confirmed.
func (p *Page) DrainSDK(ctx context.Context) (isDrained bool) {
	startTime := time.Now()
	p.WaitUntil(ctx, SDKSendTimeout, func() bool {
		isDrained = p.FlushSDK() || p.GetObservations().HasSent(ingest.RecordingEvent, startTime)
		return isDrained || !p.GetSDKState().IsStarted
	})
	return isDrained
}

// HasSent reports whether the SDK sent an event with the given name after startTime.
func (o Observations) HasSent(eventName string, startTime time.Time) bool {
	return slices.ContainsFunc(o.SDKRequests, func(request ingest.Request) bool {
		return request.Time.After(startTime) && slices.Contains(request.EventNames, eventName)
	})
}

// FindSnapshot returns the first request with a full snapshot of the current document, or nil.
func (o Observations) FindSnapshot() *ingest.Request {
	for i, request := range o.SDKRequests {
		if request.HasSnapshot && !request.IsBeacon && request.Time.After(o.NavigationTime) {
			return &o.SDKRequests[i]
		}
	}
	return nil
}
