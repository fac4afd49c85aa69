package cli_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestLabFirstRunInAnEmptyProject(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HB_WIZARD_BROWSER", "no-such-browser")
	unchanged := fixture.ExpectUnchanged(t, dir)
	runCommand(t, dir, "lab", "init").expectStatus(0, "+++ b/humanbehavior/labs/first-run.yaml", "Nothing was written")
	runCommand(t, dir, "lab", "verify").expectStatus(2, "has no runs")
	unchanged()
	runCommand(t, dir, "lab", "init", "--yes").expectStatus(0, "is valid")
	runCommand(t, dir, "lab", "list").expectStatus(0, "first-run  committed")
	runCommand(t, dir, "lab", "inspect", "first-run").expectStatus(0, "first-visit-regular-mobile", "1. Open the home page")
	runCommand(t, dir, "lab", "preflight", "first-run").expectStatus(0, "needs no key")
	runCommand(t, dir, "lab", "run", "first-run").expectStatus(0, "Synthetic dry run: 4 lanes")
	runCommand(t, dir, "lab", "verify", "--run", "latest").expectStatus(0, "valid      yes", "passed     no", "shareable  yes")
	runCommand(t, dir, "lab", "verify", "--require", "passed").expectStatus(1)
	runCommand(t, dir, "lab", "review").expectStatus(0, "Nothing here is evidence")
	runCommand(t, dir, "lab", "feedback", "--format", "url", "--repo", "acme/shop").expectStatus(0, "https://github.com/acme/shop/issues/new?body=")
	runCommand(t, dir, "lab", "watch", "smoke", "--json", "--no-open").expectStatus(0, `"synthetic": true`, "observer/index.html")
}

func TestLabInitCanBeUndone(t *testing.T) {
	dir := fixture.Project{}.With("package.json", "{}", ".gitignore", "dist").WriteTempDir(t)
	fixture.CommitAll(t, dir)
	runCommand(t, dir, "lab", "init", "--yes").expectStatus(0)
	assertNotContains(t, fixture.RunGit(t, dir, "status", "--short"), ".humanbehavior")
	runCommand(t, dir, "lab", "init").expectStatus(0, "set up already")
	runCommand(t, dir, "undo", "--yes").expectStatus(0)
	if status := fixture.RunGit(t, dir, "status", "--short"); status != "" {
		t.Errorf("git status after undo:\n%s", status)
	}
}

func TestLabExitStatuses(t *testing.T) {
	dir := fixture.Project{}.With("humanbehavior/labs/invalid.yaml", "version: 1\nwho: me",
		"humanbehavior/labs/crash.yaml", "version: 1\nsubject: {serve: [sh, -c, 'echo no database']}").WriteTempDir(t)
	t.Setenv("HB_WIZARD_BROWSER", "git") // it must exist, and is never started
	runCommand(t, dir, "lab", "run", "invalid").expectStatus(2, "invalid.yaml:2: unknown field")
	runCommand(t, dir, "lab", "list").expectStatus(1, "invalid.yaml:2", "first-run")
	runCommand(t, dir, "lab", "preflight", "recording").expectStatus(1, "there is no app to start", "pass --app-url")
	runCommand(t, dir, "lab", "run", "crash").expectStatus(1, "app-did-not-start", "no database")
	runCommand(t, dir, "lab", "feedback").expectStatus(0, "app-did-not-start", "no database")
}

func TestLabFeedbackSyncWritesOnlyWithYesAndAToken(t *testing.T) {
	mock := &fixture.GitHub{}
	server := httptest.NewServer(mock)
	defer server.Close()
	t.Setenv("GITHUB_API_URL", server.URL)
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, bundle.RunsDir), os.DirFS(filepath.Join(fixture.GetRoot(), "testdata/labs/bundle-v1"))); err != nil {
		t.Fatal(err)
	}
	args := []string{"lab", "feedback", "sync", "--repo", "acme/shop"}
	runCommand(t, dir, "lab", "feedback", "sync").expectStatus(2, "--repo must name")
	runCommand(t, dir, args...).expectStatus(0, "create", "HTTP 404", "existing issues were not read")
	runCommand(t, dir, append(args, "--yes")...).expectStatus(2, "needs a token")
	t.Setenv("GITHUB_TOKEN", "expired-token")
	runCommand(t, dir, args...).expectStatus(2, "invalid or expired")
	t.Setenv("GITHUB_TOKEN", fixture.GitHubToken)
	runCommand(t, dir, args...).expectStatus(0, "create", "Nothing was written")
	runCommand(t, dir, "lab", "feedback", "--repo", "acme/shop").expectStatus(0)
	if mock.WriteCount != 0 {
		t.Fatalf("%d writes before --yes", mock.WriteCount)
	}
	runCommand(t, dir, append(args, "--yes")...).expectStatus(0, "create", "/issues/1")
	runCommand(t, dir, append(args, "--yes", "--json")...).expectStatus(0, `"action": "unchanged"`, `"applied": true`)

	// The same run, relabelled and resealed as one with raw screenshots.
	runDir := filepath.Join(dir, bundle.RunsDir, "20270102-173721-974veb7")
	blurred := fixture.Read(runDir, bundle.RunFile)
	raw := strings.Replace(blurred, `"blurred"`, `"raw"`, 1)
	fixture.WriteFiles(t, runDir, bundle.RunFile, raw, bundle.ChecksumsFile,
		strings.Replace(fixture.Read(runDir, bundle.ChecksumsFile), bundle.ComputeDigest([]byte(blurred)), bundle.ComputeDigest([]byte(raw)), 1))
	runCommand(t, dir, append(args, "--yes")...).expectStatus(2, "not shareable", "screenshots: blurred")
	if mock.WriteCount != 1 {
		t.Errorf("%d writes, expected 1", mock.WriteCount)
	}
}
