package lab_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/client/e2b"
	"github.com/example/hbwizard/internal/lab"
	"github.com/example/hbwizard/internal/testutil/e2bmock"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

const modelKey = "placeholder-model-key"

// createE2BLab returns a checkout with the lab "a", which has two lanes and two sandboxes.
func createE2BLab(t *testing.T, mock *e2bmock.Server, subject, e2bFields string, files ...string) (dir string, options lab.Options) {
	t.Helper()
	dir = fixture.Project{}.With(files...).With("humanbehavior/labs/a.yaml",
		"version: 1\nsubject: "+subject+"\nexecution: {concurrency: 1, substrate: e2b, e2b: {maxSandboxes: 5, maxMinutes: 3, "+e2bFields+"}}",
		"variables.txt", strings.Join(append(mock.ListVariables(), "OPENAI_API_KEY="+modelKey, "ALIAS="+modelKey, "API_URL=/api", "UNLISTED=unlisted-value"), "\n")).WriteTempDir(t)
	fixture.CommitAll(t, dir)
	return dir, lab.Options{Name: "a", EnvFile: filepath.Join(dir, "variables.txt")}
}

func TestSandboxRequirements(t *testing.T) {
	const serve = "{serve: [sh]}"
	mock := e2bmock.Start(t)
	for expected, c := range map[string]struct {
		subject, e2bFields string
		modify             func(dir string, options *lab.Options)
	}{
		"E2B_API_KEY is not set":         {serve, "", func(_ string, options *lab.Options) { options.EnvFile = "" }},
		"remove --browser-url":           {serve, "", func(_ string, options *lab.Options) { options.BrowserURL = "ws://127.0.0.1:1" }},
		"not a git checkout":             {serve, "", func(dir string, _ *lab.Options) { _ = os.RemoveAll(dir + "/.git") }},
		"cannot reach localhost:3000":    {"{appUrl: 'http://localhost:3000'}", "", nil},
		"OPENAI_API_KEY is a credential": {serve, "env: [OPENAI_API_KEY]", nil},
		"E2B_API_KEY is a credential":    {serve, "env: [E2B_API_KEY]", nil},
		"ALIAS is a credential":          {serve, "env: [ALIAS]", nil},
		"from the lab and its scenarios": {"{serve: [sh], env: [ALIAS]}", "", nil},
		"ABSENT is not set":              {serve, "env: [ABSENT]", nil},
	} {
		dir, options := createE2BLab(t, mock, c.subject, c.e2bFields)
		if c.modify != nil {
			c.modify(dir, &options)
		}
		if _, err := startRun(t, dir, options); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("expected an error with %q, got %v", expected, err)
		}
	}
	if count := len(mock.ListSandboxes()); count > 0 {
		t.Errorf("%d sandboxes were created", count)
	}
}

func TestFailedAppLeavesNoSandboxAndReceivesNoSecret(t *testing.T) {
	mock := e2bmock.Start(t)
	dir, options := createE2BLab(t, mock, "{app: web, serve: [sh, -c, 'env >../../environment; echo no database']}", "env: [API_URL]",
		"web/main.js", "const key = '"+modelKey+"';", "web/.env", "A=1")
	run, storedText := executeRun(t, dir, options)
	fixture.AssertContains(t, run.Lanes[1].Reason+run.Lanes[1].Message, "app-did-not-start", "no database")
	fixture.AssertContains(t, storedText, "not uploaded: variables.txt, web/.env", "copies of web/main.js")
	sandboxes := mock.ListSandboxes()
	if len(sandboxes) != 2 || len(mock.ListRunning()) != 0 {
		t.Fatalf("%d sandboxes were created and %d are running, expected 2 and 0", len(sandboxes), len(mock.ListRunning()))
	}
	for _, sandbox := range sandboxes {
		if sandbox.Timeout != 180 || sandbox.TrafficToken == "" {
			t.Errorf("expected a private sandbox with a timeout of 180, got %+v", sandbox.CreateRequest)
		}
		received := sandbox.GetRequests() + fixture.Read(sandbox.Dir, "environment") + fixture.Read(sandbox.Dir, "project/web/main.js")
		fixture.AssertContains(t, received, "API_URL=/api", "const key")
		fixture.AssertNotContains(t, received, modelKey, e2bmock.APIKey, "unlisted-value")
	}
}

func TestCleanupKillsOnlyTheSandboxesOfTheRun(t *testing.T) {
	mock := e2bmock.Start(t)
	client, _ := e2b.New(mock.GetSettings(), nil)
	other, err := client.Create(t.Context(), e2b.CreateOptions{Template: "base", Timeout: time.Hour, Metadata: map[string]string{"wizardRun": "other"}})
	if err != nil {
		t.Fatal(err)
	}
	mock.Intercept = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost { // the sandbox starts, and the response is lost
			w.WriteHeader(http.StatusInternalServerError)
			w = httptest.NewRecorder()
		}
		next.ServeHTTP(w, r)
	}
	dir, options := createE2BLab(t, mock, "{serve: [sh]}", "")
	run, _ := executeRun(t, dir, options)
	if running := mock.ListRunning(); run.Lanes[0].Reason != "sandbox-did-not-start" || len(mock.ListSandboxes()) != 3 || len(running) != 1 || running[0].ID != other.ID {
		t.Errorf("expected only the other sandbox to remain, got %d and the lane %+v", len(running), run.Lanes[0])
	}
}

func TestInterruptDuringCreateLeavesNoSandbox(t *testing.T) {
	mock := e2bmock.Start(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	mock.Intercept = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		cancel()
		next.ServeHTTP(w, r)
	}
	dir, options := createE2BLab(t, mock, "{serve: [sh]}", "")
	run, err := startRun(t, dir, options)
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	result, err := run.Execute(ctx)
	if err != nil || result.Lanes[0].Reason != "interrupted" || len(mock.ListSandboxes()) == 0 || len(mock.ListRunning()) > 0 {
		t.Errorf("%d sandboxes are running after %+v, %v", len(mock.ListRunning()), result.Lanes[0], err)
	}
}

func TestFailedCleanupIsAWarning(t *testing.T) {
	mock := e2bmock.Start(t)
	mock.Intercept = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodDelete {
			fixture.WriteJSON(w, http.StatusInternalServerError, map[string]string{"message": "cannot delete " + r.URL.Path})
			return
		}
		next.ServeHTTP(w, r)
	}
	dir, options := createE2BLab(t, mock, "{serve: ['false']}", "")
	_, storedText := executeRun(t, dir, options)
	fixture.AssertContains(t, storedText, "A sandbox may still be running", "3m0s after its start")
	for _, sandbox := range mock.ListSandboxes() {
		fixture.AssertNotContains(t, storedText, sandbox.ID)
	}
}

func TestDryRunNeedsNoE2BKey(t *testing.T) {
	dir, _ := createE2BLab(t, e2bmock.Start(t), "{serve: [sh]}", "")
	if run, _ := executeRun(t, dir, lab.Options{Name: "a", DryRun: true}); !run.Synthetic {
		t.Errorf("expected a synthetic run, got %+v", run)
	}
}
