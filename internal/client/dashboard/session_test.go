package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/example/hbwizard/internal/client/dashboard"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestSignInToleratesFailuresAndWaitsAsRetryAfterSpecifies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const session = `{"device_code": "d", "verification_uri_complete": "https://a.invalid", "interval": 1}`
		responses := []struct {
			status           int
			retryAfter, body string
			expectedSecond   int
		}{
			{429, "5", "", 0}, {200, "", session, 5},
			{502, "", "", 6}, {200, "", `{"status": "pen`, 7}, {429, "30", "", 8}, {200, "", "{}", 38},
			{200, "", `{"status": "approved", "apiKey": "hb_test_1"}`, 39},
		}
		startTime := time.Now()
		server := httptest.NewTestServer(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			response := responses[0]
			if responses = responses[1:]; time.Since(startTime) != time.Duration(response.expectedSecond)*time.Second {
				t.Errorf("the request for %+v came after %s", response, time.Since(startTime))
			}
			w.Header().Set("Retry-After", response.retryAfter)
			w.WriteHeader(response.status)
			fmt.Fprint(w, response.body)
		}))
		client := &dashboard.Client{URL: "http://dashboard.invalid", Transport: server.Client().Transport}
		signIn, err := client.BeginSignIn(t.Context(), "")
		fixture.RequireNoError(t, err)
		if grant, err := signIn.WaitForGrant(t.Context()); err != nil || grant.APIKey != "hb_test_1" {
			t.Errorf("got %+v, %v", grant, err)
		}
	})
}
