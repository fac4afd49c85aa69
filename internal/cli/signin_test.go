package cli_test

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func useMockDashboard(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool) *fixture.Dashboard {
	t.Helper()
	mock := fixture.NewDashboard(t, intercept)
	t.Setenv("HB_WIZARD_LOCAL_API_KEY", "")
	t.Setenv("HB_INGESTION_URL", "")
	t.Setenv("DO_NOT_TRACK", "")
	t.Setenv("HB_DASHBOARD_URL", mock.URL)
	return mock
}

func TestUsualRunAsksOnceAfterSignIn(t *testing.T) {
	mock := useMockDashboard(t, nil)
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	result := runInteractively(t, "y\n", dir, "--skip-deps", "--no-open").expectStatus(0,
		"ABCD-1234", mock.URL+"/approve", "Project: Telltale Shop", "dev@example.com", "Directory: "+dir, "/projects/telltale-slug/get-started/sdk?step=verify")
	if asked := strings.Count(result.stderr, "?"); asked != 1 {
		t.Errorf("asked %d questions:\n%s", asked, result.stderr)
	}
	assertContains(t, fixture.Read(dir, ".env.local"), fixture.Key, "http://127.0.0.1:8000")
	assertContains(t, mock.JoinRequests(), "milestone:install-target-selected", "milestone:configuration-written", `"status":"success"`)
}

func TestEachOptOutStopsTheMetrics(t *testing.T) {
	for _, optOut := range []string{"--no-telemetry", "HB_WIZARD_NO_TELEMETRY=Yes", "DO_NOT_TRACK=1"} {
		t.Run(optOut, func(t *testing.T) {
			mock, args := useMockDashboard(t, nil), []string{optOut}
			if name, value, ok := strings.Cut(optOut, "="); ok {
				args = nil
				t.Setenv(name, value)
			}
			runInstall(t, fixture.LoadApp("vite-react").WriteTempDir(t), args...).expectStatus(0)
			assertContains(t, mock.JoinRequests(), `"status":"success"`)
			assertNotContains(t, mock.JoinRequests(), "runMetrics")
		})
	}
}

func TestUnattendedRunWithNoKeyNamesTheFlags(t *testing.T) {
	t.Setenv("HB_WIZARD_LOCAL_API_KEY", "")
	t.Setenv("HB_DASHBOARD_URL", "")
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir).expectStatus(2, "--api-key-file", "--no-open", "--local")
	runCommand(t, dir).expectStatus(2, "--yes", "--api-key-file")
}

func TestProjectFlagAndNoInstall(t *testing.T) {
	mock := useMockDashboard(t, nil)
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir, "--project", "my shop", "--no-install").expectStatus(0, "project=my+shop", "Telltale Shop", "Nothing was installed")
	assertContains(t, mock.JoinRequests(), `{"project":"my shop"}`)
}

func TestVerboseLogIsNamedAndRedacted(t *testing.T) {
	fixture.UseFakePrograms(t, fixture.AddsPackageScript+"\necho "+fixture.Key, "npm")
	result := runCommand(t, fixture.LoadApp("vite-react").WriteTempDir(t), "--yes", "-v").expectStatus(0)
	file := regexp.MustCompile(`The log is in (.*)`).FindStringSubmatch(result.stderr)[1]
	defer os.Remove(file)
	assertContains(t, fixture.Read("", file), "screen plan", "added 1 package", "success:")
	assertNotContains(t, fixture.Read("", file), fixture.Key)
}

func TestUnattendedRunFailsDuringAnOutage(t *testing.T) {
	useMockDashboard(t, func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusServiceUnavailable)
		return true
	})
	runInstall(t, fixture.LoadApp("vite-react").WriteTempDir(t)).expectStatus(2, "503", "try again later")
}
