package github_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/example/hbwizard/internal/client/github"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func newClient(t *testing.T, mock *fixture.GitHub, repo string) *github.Client {
	t.Helper()
	client, err := github.New(github.Options{BaseURL: "http://127.0.0.1", Token: fixture.GitHubToken, Repo: repo, Transport: httptest.NewTestServer(t, mock).Client().Transport})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestListIssuesFollowsPagesAndSkipsPullRequests(t *testing.T) {
	mock := &fixture.GitHub{}
	for _, fields := range []map[string]any{{"body": nil}, {"pull_request": map[string]any{"url": "x"}}, {"state": "closed"}} {
		mock.AddIssue(fields)
	}
	issues, err := newClient(t, mock, "acme/shop").ListIssues(t.Context())
	if err != nil || len(issues) != 2 || issues[0].Number != 1 || issues[1].Number != 3 {
		t.Errorf("expected issues 1 and 3, got %+v, %v", issues, err)
	}
}

func TestCreateIssueAfterErrorResponse(t *testing.T) {
	for name, c := range map[string]struct {
		status        int
		header        map[string]string
		isApplied     bool
		expectedDelay time.Duration
		expectedError string
	}{
		"502 after the write":  {status: 502, isApplied: true, expectedDelay: 2 * time.Second},
		"503 before the write": {status: 503, expectedDelay: 2 * time.Second},
		"retry-after":          {status: 403, header: map[string]string{"Retry-After": "30"}, expectedDelay: 30 * time.Second},
		"429 without headers":  {status: 429, expectedDelay: time.Minute},
		// The clock of synctest starts at the Unix time 946684800.
		"primary limit":      {status: 403, header: map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "946684890"}, expectedDelay: 90 * time.Second},
		"long primary limit": {status: 403, header: map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "946688400"}, expectedError: "sync again in 1h"},
		"no permission":      {status: 403, expectedError: "write permission"},
		"issues disabled":    {status: 410, expectedError: "enable issues"},
		"renamed":            {status: 301, header: map[string]string{"Location": "/repos/acme/shop/issues"}, expectedError: "was renamed"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				mock := &fixture.GitHub{}
				mock.Intercept = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
					if mock.Intercept = nil; c.isApplied {
						next.ServeHTTP(httptest.NewRecorder(), r)
					}
					for name, value := range c.header {
						w.Header().Set(name, value)
					}
					w.WriteHeader(c.status)
				}
				startTime := time.Now()
				issue, err := newClient(t, mock, "acme/shop").CreateIssue(t.Context(), github.IssueFields{Title: "a"}, func(issue github.Issue) bool { return issue.Title == "a" })
				if c.expectedError != "" {
					fixture.AssertContains(t, fmt.Sprint(err), c.expectedError)
				} else if err != nil || issue.Number != 1 || len(mock.Issues) != 1 {
					t.Errorf("expected exactly one issue, got %d and %+v, %v", len(mock.Issues), issue, err)
				}
				if delay := time.Since(startTime); delay != c.expectedDelay {
					t.Errorf("waited %v, expected %v", delay, c.expectedDelay)
				}
			})
		})
	}
}

func TestWritesAreOneSecondApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mock, startTime := &fixture.GitHub{}, time.Now()
		mock.AddIssue(nil)
		client := newClient(t, mock, "acme/shop")
		for range 3 {
			if err := client.UpdateIssue(t.Context(), 1, github.IssueFields{Body: "a"}); err != nil {
				t.Fatal(err)
			}
		}
		if elapsed := time.Since(startTime); elapsed != 2*time.Second {
			t.Errorf("3 writes took %v, expected 2s", elapsed)
		}
	})
}

func TestTokenIsSentOnlyToTheAPIHost(t *testing.T) {
	// The in-memory transport delivers a request for any host to the mock.
	for header, status := range map[[2]string]int{{"Link", `<http://other.invalid/page>; rel="next"`}: 200, {"Location", "http://127.0.0.1:1/page"}: 302} {
		mock := &fixture.GitHub{Intercept: func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/page") {
				t.Errorf("the client followed %s", header)
			}
			w.Header().Set(header[0], header[1])
			fixture.WriteJSON(w, status, []any{})
		}}
		if _, err := newClient(t, mock, "acme/shop").ListIssues(t.Context()); err == nil {
			t.Errorf("expected an error for %s", header)
		}
	}
}

func TestUnknownRepositoryNamesTheFlag(t *testing.T) {
	_, err := newClient(t, &fixture.GitHub{}, "acme/absent").ListIssues(t.Context())
	fixture.AssertContains(t, fmt.Sprint(err), "HTTP 404", "check --repo")
}
