package e2b_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/example/hbwizard/internal/client/e2b"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/testutil/e2bmock"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func createSandbox(t *testing.T, client *e2b.Client, runID string) *e2b.Sandbox {
	t.Helper()
	sandbox, err := client.Create(t.Context(), e2b.CreateOptions{Template: "base", Timeout: time.Minute, Metadata: map[string]string{"run": runID}})
	if err != nil {
		t.Fatal(err)
	}
	return sandbox
}

func TestListAndKillByMetadata(t *testing.T) {
	mock := e2bmock.Start(t)
	client, _ := e2b.New(mock.GetSettings(), nil)
	expected := []string{createSandbox(t, client, "a").ID, createSandbox(t, client, "a").ID}
	createSandbox(t, client, "b")
	mock.Intercept = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "metadata=", "ignored=", 1)
		next.ServeHTTP(w, r)
	}
	ids, err := client.ListIDs(t.Context(), "run", "a")
	if err != nil || !slices.Equal(ids, expected) {
		t.Fatalf("got %v, %v, expected %v", ids, err, expected)
	}
	for _, id := range append(ids, ids[0]) {
		if err := client.Kill(t.Context(), id); err != nil {
			t.Error(err)
		}
	}
	if running := mock.ListRunning(); len(running) != 1 || running[0].Metadata["run"] != "b" {
		t.Errorf("expected only the sandbox of run b, got %d", len(running))
	}
}

func TestRunCommandWithUploadedFile(t *testing.T) {
	mock := e2bmock.Start(t)
	client, _ := e2b.New(mock.GetSettings(), nil)
	sandbox := createSandbox(t, client, "a")
	if err := sandbox.WriteFile(t.Context(), "app/a b.txt", []byte("content ")); err != nil {
		t.Fatal(err)
	}
	for expected, command := range map[string]e2b.Command{
		"content <nil>":        {Argv: []string{"cat", "a b.txt"}, Dir: "app"},
		"$HOME; `id`\n<nil>":   {Argv: []string{"echo", "$HOME; `id`"}},
		"value\nexit status 3": {Argv: []string{"sh", "-c", "echo $NAME >&2; exit 3"}, Env: map[string]string{"NAME": "value"}},
		"signal: killed":       {Argv: []string{"sh", "-c", "kill -9 $$"}},
		"could not run":        {Argv: []string{"true"}, Dir: "absent"},
	} {
		var output strings.Builder
		err := sandbox.Run(t.Context(), command, &output)
		fixture.AssertContains(t, output.String()+fmt.Sprint(err), expected)
	}
	fixture.AssertNotContains(t, mock.ListSandboxes()[0].GetRequests(), e2bmock.APIKey, "Connect-Timeout-Ms")
}

// newInMemoryClient uses the default URLs. Its transport delivers every request to handler.
func newInMemoryClient(t *testing.T, handler http.HandlerFunc) *e2b.Client {
	client, _ := e2b.New(config.E2B{APIKey: e2bmock.APIKey, Domain: "e2b.invalid"}, httptest.NewTestServer(t, handler).Client().Transport)
	return client
}

func TestPortRequestsUseTheSandboxDomainAndTrafficToken(t *testing.T) {
	var requests []string
	sandbox := createSandbox(t, newInMemoryClient(t, func(w http.ResponseWriter, r *http.Request) {
		requests = append(requests, fmt.Sprint(r.Host+r.URL.Path, r.Header.Values("E2b-Traffic-Access-Token"), r.Header.Values("X-Access-Token"), len(r.Header.Values("X-API-Key"))))
		fmt.Fprint(w, `{"sandboxID": "a1", "domain": "eu.invalid", "envdAccessToken": "envd", "trafficAccessToken": "traffic"}`)
	}), "a")
	response, err := sandbox.RoundTrip(httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://localhost:5173/page", nil))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if expected := []string{"api.e2b.invalid/v2/sandboxes[] [] 1", "5173-a1.eu.invalid/page[traffic] [] 0"}; !slices.Equal(requests, expected) {
		t.Errorf("got %q, expected %q", requests, expected)
	}
}

func TestCreateErrors(t *testing.T) {
	for expected, c := range map[string]struct {
		status, requestCount int
		header               http.Header
		body                 string
	}{
		"check E2B_API_KEY":    {401, 1, nil, ""},
		"concurrent sandboxes": {429, 4, http.Header{"Retry-After": {"3600"}}, ""},
		"no capacity":          {503, 1, http.Header{"Should-Retry": {"false"}}, `{"message": "no capacity"}`},
		"HTTP 307":             {307, 1, http.Header{"Location": {"https://other.invalid/"}}, ""},
		"would be public":      {201, 1, nil, `{"sandboxID": "a1", "trafficAccessToken": null}`},
		"invalid sandbox ID":   {201, 1, nil, `{"sandboxID": "other.invalid/"}`},
	} {
		synctest.Test(t, func(t *testing.T) {
			var keys []string
			_, err := newInMemoryClient(t, func(w http.ResponseWriter, r *http.Request) {
				keys = append(keys, r.Header.Get("Idempotency-Key"))
				maps.Copy(w.Header(), c.header)
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			}).Create(t.Context(), e2b.CreateOptions{})
			fixture.AssertContains(t, fmt.Sprint(err), expected)
			if len(keys) != c.requestCount || len(slices.Compact(keys)) != 1 {
				t.Errorf("%s: expected %d requests with one idempotency key, got %q", expected, c.requestCount, keys)
			}
		})
	}
}
