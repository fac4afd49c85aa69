// Package ingest decodes the SDK's requests and finds private values in them. It does no I/O.
package ingest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/example/hbwizard/manifests"
)

// RecordingEvent is the event name of a batch of replay events.
const RecordingEvent = "$recording"

// The rrweb event types that describe the DOM.
const (
	fullSnapshotType        = 2
	incrementalSnapshotType = 3
)

// Request is a POST from the SDK.
type Request struct {
	Time     time.Time
	PageURL  string // of the top frame when the request was sent
	BaseURL  string // the ingestion URL that the SDK was initialized with
	Endpoint string // such as "events" or "customEvent"
	Key      string
	Body     []byte
	// EventNames are the names by which a scenario refers to the contents.
	EventNames []string
	// HasSnapshot is set when Body contains a full snapshot of the page.
	HasSnapshot bool
	// IsBeacon is set for a request that a document sends as it unloads.
	IsBeacon bool
}

// CutBaseURL returns the ingestion URL of requestURL, and whether requestURL is an SDK endpoint.
func CutBaseURL(requestURL string) (baseURL string, isSDKRequest bool) {
	baseURL, _, isSDKRequest = strings.Cut(requestURL, manifests.GetEnv().IngestionPath)
	return baseURL, isSDKRequest
}

// Decode parses a request from its URL, Authorization header and body. The body need not be JSON.
func Decode(requestURL, authorization string, body []byte) Request {
	type event struct {
		Type      int    `json:"type"`
		EventName string `json:"eventName"`
	}
	var decoded struct {
		APIKey    string  `json:"apiKey"` // a beacon cannot set headers
		EventName string  `json:"eventName"`
		Events    []event `json:"events"`
	}
	_ = json.Unmarshal(body, &decoded) // the fields stay empty
	request := Request{Body: body, Key: cmp.Or(strings.TrimPrefix(authorization, "Bearer "), decoded.APIKey)}
	request.BaseURL, request.Endpoint, _ = strings.Cut(requestURL, manifests.GetEnv().IngestionPath)
	request.Endpoint, _, _ = strings.Cut(request.Endpoint, "?")
	switch kind, _, _ := strings.Cut(request.Endpoint, "/"); {
	case kind == "events":
		request.EventNames = []string{RecordingEvent}
		request.HasSnapshot = slices.ContainsFunc(decoded.Events, func(e event) bool { return e.Type == fullSnapshotType })
	case kind == "customEvent" && len(decoded.Events) > 0:
		for _, batched := range decoded.Events {
			request.EventNames = append(request.EventNames, batched.EventName)
		}
	default:
		request.EventNames = []string{cmp.Or(decoded.EventName, map[string]string{"user": "$identify", "logs": "$log"}[kind], "$"+kind)}
	}
	return request
}

// GetPath returns the request's URL path below the ingestion URL.
func (r Request) GetPath() string { return manifests.GetEnv().IngestionPath + r.Endpoint }
