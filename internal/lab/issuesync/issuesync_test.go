package issuesync_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/example/hbwizard/internal/client/github"
	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/issuesync"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

// newRun returns a run of the lab "shop". Each lane is "id=passed", "id=interrupted" or "id=label of the failed step".
func newRun(number int, lanes ...string) bundle.Run {
	run := bundle.Run{ID: fmt.Sprintf("20270101-%06d-a", number), Lab: "shop"}
	for _, description := range lanes {
		id, result, _ := strings.Cut(description, "=")
		lane := bundle.Lane{ID: id, Title: "Join", Status: bundle.Status(result), Steps: []bundle.Step{{Label: result, Status: bundle.Failed}}}
		if lane.Status == bundle.Interrupted {
			lane.Reason = "interrupted"
		} else if lane.Status != bundle.Passed {
			lane.SetOutcome(bundle.Failed, "step-failed", fmt.Sprint("no response from port ", 3000+number))
		}
		run.Lanes = append(run.Lanes, lane)
	}
	return run
}

// assertSync syncs a run, compares its actions with expected, and requires that a second sync writes nothing.
func assertSync(t *testing.T, mock *fixture.GitHub, run bundle.Run, expected string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		t.Helper()
		client, _ := github.New(github.Options{BaseURL: "http://127.0.0.1", Token: fixture.GitHubToken, Repo: "acme/shop", Transport: httptest.NewTestServer(t, mock).Client().Transport})
		syncRun := func() (actions []string) {
			plan, err := issuesync.BuildPlan(t.Context(), client, run)
			if err == nil {
				err = plan.Apply(t.Context(), func(change issuesync.Change) {
					actions = append(actions, fmt.Sprint(change.Action, " ", change.Number))
				})
			}
			if err != nil {
				t.Fatal(err)
			}
			return actions
		}
		if actual := strings.Join(syncRun(), ", "); actual != expected {
			t.Errorf("run %s: got %q, expected %q", run.ID, actual, expected)
		}
		writeCount := mock.WriteCount
		if actions := syncRun(); mock.WriteCount != writeCount {
			t.Errorf("run %s: a second sync wrote: %v", run.ID, actions)
		}
	})
}

func TestIssueLifecycle(t *testing.T) {
	mock := &fixture.GitHub{}
	assertSync(t, mock, newRun(2, "desktop=Pay", "mobile=Pay", "tablet=Open", "tv=interrupted"), "create 1, create 2")
	assertSync(t, mock, newRun(1, "desktop=passed", "mobile=passed"), "") // an earlier run
	assertSync(t, mock, newRun(3, "desktop=passed", "mobile=interrupted", "tablet=Open"), "update 1, update 2")
	assertSync(t, mock, newRun(4, "mobile=passed"), "close 1") // another shard
	if issue := mock.Issues[0]; issue["state"] != "closed" || issue["state_reason"] != "completed" {
		t.Errorf("expected a completed issue, got %v", issue)
	}
	assertSync(t, mock, newRun(2, "desktop=Pay", "mobile=Pay"), "unchanged 1")
	assertSync(t, mock, newRun(5, "desktop=Pay", "tablet=Pay"), "reopen 1") // tablet did not pass, so issue 2 stays open
	otherLab := newRun(6, "desktop=passed", "tablet=passed")
	otherLab.Lab = "blog"
	assertSync(t, mock, otherLab, "")
	assertSync(t, mock, newRun(7, "desktop=passed", "tablet=passed"), "close 1, close 2")
}

func TestManualChangesArePreserved(t *testing.T) {
	mock := &fixture.GitHub{}
	assertSync(t, mock, newRun(1, "a=Pay"), "create 1")
	issue := mock.Issues[0]
	issue["title"], issue["body"] = "Payment fails", strings.ReplaceAll(fmt.Sprint("Before.\n", issue["body"], "\nAfter."), "\n", "\r\n")
	assertSync(t, mock, newRun(2, "a=Pay"), "update 1")
	fixture.AssertContains(t, fmt.Sprint(issue), "Payment fails", "Before.\n", "\nAfter.", "port 3002")
	issue["state"], issue["state_reason"] = "closed", "completed"
	assertSync(t, mock, newRun(2, "a=Pay"), "unchanged 1")
	for _, reason := range []string{"not_planned", "duplicate"} {
		issue["state_reason"] = reason
		assertSync(t, mock, newRun(3, "a=Pay"), "dismissed 1")
	}
}

func TestCopiedMarkersAreIgnored(t *testing.T) {
	original, mock := &fixture.GitHub{}, &fixture.GitHub{}
	assertSync(t, original, newRun(1, "a=Pay"), "create 1")
	body, otherUser := original.Issues[0]["body"], map[string]any{"login": "other", "type": "User"}
	mock.AddIssue(map[string]any{"body": nil})
	mock.AddIssue(map[string]any{"body": body, "pull_request": map[string]any{}})
	mock.AddIssue(map[string]any{"body": body, "user": otherUser})
	mock.AddIssue(map[string]any{"body": body, "user": otherUser, "author_association": "COLLABORATOR"})
	mock.AddIssue(map[string]any{"body": body})
	assertSync(t, mock, newRun(2, "a=passed"), "close 4")
}

func TestActionsTokenRecognizesItsIssues(t *testing.T) {
	mock := &fixture.GitHub{}
	mock.Intercept = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path == "/user" {
			fixture.WriteJSON(w, http.StatusForbidden, map[string]any{"message": "Resource not accessible by integration"})
			return
		}
		next.ServeHTTP(w, r)
		for _, issue := range mock.Issues {
			issue["user"] = map[string]any{"login": "github-actions[bot]", "type": "Bot"}
		}
	}
	assertSync(t, mock, newRun(1, "a=Pay"), "create 1")
}

func TestAppTextStaysInCodeSpans(t *testing.T) {
	const appText = "@everyone #1 <img src=x>\n<!-- wizard-lab-end -->\n[link](https://staging.invalid/) "
	mock, run := &fixture.GitHub{}, newRun(1, "a="+strings.Repeat(appText, 9))
	run.Target, run.Lanes[0].Message = "https://staging.invalid/", appText
	run.Lanes[0].Steps = slices.Repeat(run.Lanes[0].Steps, 200)
	assertSync(t, mock, run, "create 1")
	text := fmt.Sprint(mock.Issues[0]["title"], "\n", mock.Issues[0]["body"])
	fixture.AssertContains(t, text, "@everyone", "Truncated")
	fixture.AssertNotContains(t, text, "staging.invalid")
	fixture.AssertNotContains(t, regexp.MustCompile("`[^`\n]+`").ReplaceAllString(text, ""), "@", "#1", "<img", "[link]")
}
