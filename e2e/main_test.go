//go:build e2e

// Package e2e tests the built wizard with real Node, package managers, Chromium and Claude Code. Run it with `just e2e`.
package e2e

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

var (
	wizard fixture.Wizard
	// modules is the node_modules directory that scripts/with-tools fills.
	modules = os.Getenv("WIZARD_TEST_MODULES")
)

func TestMain(m *testing.M) {
	if modules == "" {
		log.Fatal("run these tests with `just e2e`, which installs what they need")
	}
	dir, err := os.MkdirTemp("", "wizard-e2e-")
	if err == nil {
		wizard, err = fixture.Build(context.Background(), dir)
	}
	if err != nil {
		log.Fatal(err)
	}
	status := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// runProgram runs a program in dir and returns its output. It must succeed.
func runProgram(t testing.TB, dir string, argv ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, wizard.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", argv, err, output)
	}
	return string(output)
}

// requireSuccess runs the wizard with --json and requires success.
func requireSuccess(t testing.TB, w fixture.Wizard, dir string, args ...string) fixture.Output {
	t.Helper()
	output := w.JSON(t.Context(), dir, args...)
	if output.Status != "success" {
		t.Fatalf("wizard %v: %s: %s", args, output.Status, output.FormatFirstProblem())
	}
	return output
}

// createWithModules symlinks the shared node_modules into a project, so that it needs no install.
func createWithModules(t testing.TB, project fixture.Project) string {
	t.Helper()
	dir := project.WriteTempDir(t)
	if err := os.Symlink(modules, filepath.Join(dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	return dir
}

// newIsolatedWizard is the wizard with an environment built from nothing and a temporary HOME, for runs that start Claude Code.
func newIsolatedWizard(t testing.TB, variables ...string) fixture.Wizard {
	t.Helper()
	return fixture.Wizard{Path: wizard.Path, Env: slices.Concat([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "HB_WIZARD_LOCAL_API_KEY=" + fixture.Key, "HB_INGESTION_URL=" + fixture.URL,
		"HB_DASHBOARD_URL=http://127.0.0.1:1",
	}, variables)}
}

func getClaudePath() string { return filepath.Join(modules, ".bin", "claude") }

var assertContains, assertNotContains = fixture.AssertContains, fixture.AssertNotContains
