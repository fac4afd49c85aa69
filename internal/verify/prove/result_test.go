package prove

import (
	"testing"

	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/ingest"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func TestClassifyReportsTheCause(t *testing.T) {
	const key, ingestionURL = "hb_test_1", "https://ingest.test"
	newRecording := func(baseURL, key string) browser.Observations {
		return browser.Observations{SDKRequests: []ingest.Request{ingest.Decode(baseURL+"/api/ingestion/events", "Bearer "+key, []byte(`{"events":[{"type":2}]}`))}}
	}
	started := browser.SDKState{IsStarted: true}
	for i, c := range []struct {
		expected Cause
		evidence evidence
	}{
		{"", evidence{Observations: newRecording(ingestionURL, key), sdk: started}},
		{WrongKey, evidence{Observations: newRecording(ingestionURL, "undefined"), sdk: started}},
		{WrongHost, evidence{Observations: newRecording(ingestionURL+"/", key), sdk: started}},
		{NoRecording, evidence{Observations: newRecording(ingestionURL, key), sdk: browser.SDKState{IsStarted: true, IsStopped: true}}},
		{NoRecording, evidence{sdk: started}},
		{CSP, evidence{BlockedByCSP: []string{ingestionURL + "/api/ingestion/events"}, sdk: started}},
		{NoInit, evidence{BlockedByCSP: []string{"https://fonts.test/"}}},
		{ConsentRequired, evidence{noInitCause: string(ConsentRequired)}},
		{Crash, evidence{noInitCause: string(ConsentRequired), Errors: []string{"ReferenceError"}}},
		{Crash, evidence{HTTPStatus: 500}},
		{Crash, evidence{Errors: []string{"ReferenceError"}}},
	} {
		var result Result
		result.classify(c.evidence, ingest.Config{Keys: []string{key}, URLs: []string{ingestionURL}})
		if result.Cause != c.expected || (result.Status == finding.Success) != (c.expected == "") {
			t.Errorf("case %d: got %+v, expected the cause %q", i, result, c.expected)
		}
	}
}
