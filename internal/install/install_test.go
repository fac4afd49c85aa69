package install_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/agent"
	"github.com/example/hbwizard/internal/client/dashboard"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/prove"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func TestExecuteReportsEachStep(t *testing.T) {
	fixture.IsolateHome(t)
	fixture.UseFakePrograms(t, fixture.AddsPackageScript, "npm")
	job := planJobWithPackageManager(t, fixture.LoadApp("vite-react").WriteTempDir(t))
	var events, expected, lines []string
	outcome, err := install.Execute(t.Context(), job, install.Options{
		OnStep:     func(step install.Step, status install.StepStatus) { events = append(events, fmt.Sprint(step, status)) },
		OnProgress: func(line string) { lines = append(lines, line) },
	})
	fixture.RequireNoError(t, err)
	for _, step := range []install.Step{install.StepAddPackages, install.StepWriteFiles, install.StepCheck} {
		expected = append(expected, fmt.Sprint(step, install.StepRunning), fmt.Sprint(step, install.StepDone))
	}
	if diff := cmp.Diff(expected, events); diff != "" || outcome.Status != finding.Success || !slices.Equal(lines, []string{"added 1 package"}) {
		t.Errorf("status %s, progress %q, events:\n%s", outcome.Status, lines, diff)
	}
}

func TestMissingPackageManagerChangesNothing(t *testing.T) {
	fixture.IsolateHome(t)
	dir := fixture.LoadApp("vite-react").With("pnpm-lock.yaml", "#\n").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	fixture.UseFakePrograms(t, "", "npm")
	_, err := install.Execute(t.Context(), planJobWithPackageManager(t, dir), install.Options{})
	fixture.AssertErrorContains(t, err, "pnpm is not on PATH", "--skip-deps")
}

func TestFailedPackageManagerIsRolledBackAndRedacted(t *testing.T) {
	fixture.IsolateHome(t)
	dir := fixture.LoadApp("vite-react").With("package-lock.json", "{}", ".npmrc", "//registry.invalid/:_authToken=synthetic-registry-token\n").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	logFile := fixture.UseFakePrograms(t, fixture.AddsPackageScript+
		"\necho half >package-lock.json; mkdir node_modules; echo 401 for synthetic-registry-token; echo and on stderr >&2; exit 1", "npm")
	_, err := install.Execute(t.Context(), planJobWithPackageManager(t, dir), install.Options{})
	fixture.AssertErrorContains(t, err, "`npm install", "401 for [redacted]", "and on stderr", "as it was")
	if _, isEnvironmentError := errors.AsType[install.EnvironmentError](err); !isEnvironmentError || strings.Count(fixture.Read("", logFile), "\n") != 1 {
		t.Errorf("expected one attempt and an EnvironmentError, got %T after:\n%s", err, fixture.Read("", logFile))
	}
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err == nil {
		t.Error("node_modules was not removed")
	}
}

func TestPackageManagerReceivesNoSecret(t *testing.T) {
	fixture.IsolateHome(t)
	logFile := fixture.UseFakePrograms(t, fixture.AddsPackageScript+"\nenv >>\"${0%/*}/log\"", "npm")
	for name, value := range map[string]string{"HB_WIZARD_LOCAL_API_KEY": fixture.Key, "ANTHROPIC_API_KEY": "synthetic-token", "NODE_ENV": "production", "NPM_TOKEN": "needed"} {
		t.Setenv(name, value)
	}
	executeJob(t, planJobWithPackageManager(t, fixture.LoadApp("vite-react").WriteTempDir(t)))
	fixture.AssertNotContains(t, fixture.Read("", logFile), fixture.Key, "synthetic-token", "NODE_ENV")
	fixture.AssertContains(t, fixture.Read("", logFile), "NPM_TOKEN=needed")
}

func TestSecondConcurrentRunIsRejected(t *testing.T) {
	fixture.IsolateHome(t)
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	other, err := changeset.Begin(dir, changeset.KindInstall)
	fixture.RequireNoError(t, err)
	defer other.Close()
	_, err = install.Execute(t.Context(), planJob(t, dir, testSettings), install.Options{})
	fixture.AssertErrorContains(t, err, "another wizard run")
}

func TestReportIncludesAFailedProof(t *testing.T) {
	fixture.IsolateHome(t)
	fixture.UseFakePrograms(t, "cat .env; exit 1", "npm", "chromium")
	dir := fixture.LoadApp("vite-react").With(".env", "DATABASE_PASSWORD=synthetic_password\n").Replace("package.json", "{", `{"scripts": {"dev": "vite"},`).WriteTempDir(t)
	job := planJob(t, dir, testSettings)
	job.Prove = &prove.Options{Offline: true}
	if outcome := executeJob(t, job); outcome.Status != finding.Failed || outcome.Proof == nil {
		t.Fatalf("got %+v", outcome)
	}
	report := fixture.Read(dir, install.ReportFile)
	fixture.AssertContains(t, report, "failed: ")
	fixture.AssertNotContains(t, report, "success", "synthetic")
}

func TestReportContainsNoControlCharacter(t *testing.T) {
	fixture.IsolateHome(t)
	dir := t.TempDir()
	fixture.RequireNoError(t, fixture.LoadApp("vite-react").Write(filepath.Join(dir, "web\x1b[31m")))
	executeJob(t, planJob(t, dir, testSettings))
	fixture.AssertContains(t, fixture.Read(dir, install.ReportFile), "web\ufffd")
	fixture.AssertNotContains(t, fixture.Read(dir, install.ReportFile), "\x1b")
}

// stoppedAgent edits nothing, and ends with an error.
type stoppedAgent struct{}

func (stoppedAgent) Name() string                             { return "stub" }
func (stoppedAgent) CheckPrerequisites(context.Context) error { return nil }
func (stoppedAgent) Run(context.Context, *agent.Task) error   { return errors.New("it stopped") }

func newAgentRun() *install.AgentRun {
	return &install.AgentRun{Agent: stoppedAgent{}, Task: agent.Task{Timeout: time.Minute, ReviseTimeout: time.Minute}, BuildPrompt: func() string { return "" }}
}

func TestCheckFollowsAnAgentThatStopped(t *testing.T) {
	fixture.IsolateHome(t)
	job := planJob(t, fixture.LoadApp("vite-react").WriteTempDir(t), testSettings)
	job.Plan, job.Agent = nil, newAgentRun()
	outcome := executeJob(t, job)
	fixture.AssertContains(t, fmt.Sprint(outcome.Status, outcome.Findings, outcome.Notes), "failed", "missing-init", "The agent did not finish: it stopped.")
}

func TestProofAfterAnAgentRequiresApproval(t *testing.T) {
	fixture.IsolateHome(t)
	job := planJob(t, fixture.LoadApp("vite-react").WriteTempDir(t), testSettings)
	job.Agent, job.Prove = newAgentRun(), &prove.Options{}
	var diff string
	outcome, err := install.Execute(t.Context(), job, install.Options{ApproveDiff: func(text string) bool { diff = text; return false }})
	if err != nil || outcome.Proof != nil {
		t.Errorf("got %+v, %v", outcome.Proof, err)
	}
	fixture.AssertContains(t, diff+fmt.Sprint(outcome.Notes), "+++ b/src/main.tsx", "The app was not run")
	fixture.AssertNotContains(t, diff, fixture.Key)
}

func executeWithAccount(t *testing.T, mock *fixture.Dashboard, app fixture.Project, noTelemetry bool) install.Outcome {
	t.Helper()
	fixture.IsolateHome(t)
	session, err := (&dashboard.Client{URL: mock.URL}).BeginSignIn(t.Context(), "")
	fixture.RequireNoError(t, err)
	outcome, err := install.Execute(t.Context(), planJob(t, app.WriteTempDir(t), testSettings), install.Options{Account: install.Account{Session: session, NoTelemetry: noTelemetry}})
	fixture.RequireNoError(t, err)
	return outcome
}

func TestTelemetryContainsNoProjectData(t *testing.T) {
	mock := fixture.NewDashboard(t, nil)
	executeWithAccount(t, mock, fixture.Project{}.With(
		"telltale-app/package.json", `{"name": "telltale-name", "dependencies": {"vite": "*"}}`,
		"telltale-app/index.html", `<meta http-equiv="Content-Security-Policy" content="default-src 'self' telltale.invalid"><script type="module" src="telltale.js"></script>`,
		"telltale-app/telltale.js", "telltale();\n"), false)
	fixture.AssertContains(t, mock.JoinRequests(), "milestone:install-target-selected", "milestone:configuration-written",
		`"status":"needs-attention"`, `"framework":"html"`, `"acceptanceCodes":["csp-blocks-ingest"]`, `"packageManager":"npm"`)
	fixture.AssertNotContains(t, strings.ToLower(mock.JoinRequests()), "telltale", "blocks requests", ".env", "index.html", os.TempDir(), fixture.Key, `"report"`)
}

func TestOptOutOmitsTheMetrics(t *testing.T) {
	mock := fixture.NewDashboard(t, nil)
	executeWithAccount(t, mock, fixture.LoadApp("vite-react"), true)
	fixture.AssertContains(t, mock.JoinRequests(), `"status":"success"`)
	fixture.AssertNotContains(t, mock.JoinRequests(), "runMetrics")
}

func TestFailedStatusReportNeverFailsTheInstall(t *testing.T) {
	mock := fixture.NewDashboard(t, func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPatch {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return r.Method == http.MethodPatch
	})
	if outcome := executeWithAccount(t, mock, fixture.LoadApp("vite-react"), false); outcome.Status != finding.Success {
		t.Errorf("got %+v", outcome)
	}
}
