package dashboard_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/client/dashboard"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func signIn(t *testing.T, targetURL string) error {
	t.Helper()
	client := &dashboard.Client{URL: targetURL, Bypass: "synthetic-bypass", Transport: &http.Transport{ResponseHeaderTimeout: time.Second}}
	session, err := client.BeginSignIn(t.Context(), "")
	if err != nil {
		return err
	}
	_, err = session.WaitForGrant(t.Context())
	return err
}

func TestSignInErrors(t *testing.T) {
	for name, c := range map[string]struct {
		method   string
		status   int
		body     string
		expected string
	}{
		"denied":         {"GET", 200, `{"status": "denied"}`, "denied"},
		"expired":        {"GET", 200, `{"status": "expired"}`, "expired"},
		"times out":      {"POST", 200, `{"device_code": "d", "verification_uri_complete": "https://a.invalid", "expires_in": 0.05, "interval": 0.01}`, "expired"},
		"401":            {"POST", 401, `<html>`, "HB_STAGING_PROTECTION_BYPASS"},
		"protection":     {"POST", 403, `{"protection": {}}`, "HB_STAGING_PROTECTION_BYPASS"},
		"5xx":            {"POST", 503, `{"error": {"message": "maintenance", "code": "x"}}`, "503: maintenance"},
		"5xx in polling": {"GET", 500, `{"error": "broken"}`, "500: broken"},
		"not JSON":       {"POST", 200, `<html>`, "not the JSON"},
		"hangs":          {"POST", 0, "", "did not answer"},
		"no key":         {"GET", 200, `{"status": "approved"}`, "no usable key"},
		"other scheme":   {"POST", 200, `{"device_code": "d", "verification_uri_complete": "file:///x"}`, "no usable sign-in link"},
		"plain gateway":  {"GET", 200, `{"status": "approved", "apiKey": "k", "llmGateway": {"baseUrl": "http://a.invalid"}}`, "plain HTTP"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mock := fixture.NewDashboard(t, func(w http.ResponseWriter, r *http.Request) bool {
				if r.Method == c.method && c.status == 0 {
					<-r.Context().Done()
				} else if r.Method == c.method {
					w.WriteHeader(c.status)
					fmt.Fprint(w, c.body)
				}
				return r.Method == c.method
			})
			if err := signIn(t, mock.URL); err == nil || !strings.Contains(err.Error(), c.expected) || strings.Contains(err.Error(), "device-1") {
				t.Errorf("got %v, expected %q", err, c.expected)
			}
		})
	}
}

func TestBypassSecretIsSentOnlyToTheDashboard(t *testing.T) {
	elsewhere := fixture.NewDashboard(t, nil)
	mock := fixture.NewDashboard(t, func(w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, elsewhere.URL+r.URL.Path, http.StatusTemporaryRedirect)
		return true
	})
	if err := signIn(t, mock.URL); err == nil || !strings.Contains(mock.JoinRequests(), "synthetic-bypass") || elsewhere.JoinRequests() != "" {
		t.Errorf("got %v; the dashboard saw %q and the other host %q", err, mock.JoinRequests(), elsewhere.JoinRequests())
	}
	if client := (&dashboard.Client{URL: mock.URL, Bypass: "synthetic-bypass"}); client.GetBypassSecret(mock.URL+"/gateway") == "" || client.GetBypassSecret(elsewhere.URL) != "" {
		t.Error("the gateway gets the secret only on the dashboard's own origin")
	}
}
