package cli_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func readSavedCopy(t *testing.T, result commandResult, name string) string {
	t.Helper()
	match := regexp.MustCompile(`copies are in (\S+)\.`).FindStringSubmatch(result.stdout)
	if match == nil {
		t.Fatalf("no copies are named in\n%s", result.stdout)
	}
	return fixture.Read(match[1], name)
}

func TestUndoAfterAKillDuringThePackageInstall(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	fixture.UseFakePrograms(t, "echo '{ half' >package.json; echo half >package-lock.json; kill -9 $PPID", "npm")
	wizard := exec.CommandContext(t.Context(), os.Args[0], "--yes", "--install-dir", dir)
	wizard.Env = append(os.Environ(), "BE_THE_WIZARD=1")
	if err := wizard.Run(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Fatalf("the wizard was not killed: %v", err)
	}
	if got := readSavedCopy(t, runCommand(t, dir, "undo", "--yes").expectStatus(0), "package.json"); got != "{ half\n" {
		t.Errorf("the copy contains %q", got)
	}
}

func TestUndoExitStatuses(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir).expectStatus(0)
	runCommand(t, dir, "undo").expectStatus(2, "--yes")
	fixture.WriteFiles(t, dir, "src/main.tsx", "// rewritten\n")
	runCommand(t, dir, "undo", "--yes").expectStatus(1, "src/main.tsx", "--force")
	runCommand(t, dir, "undo", "--yes", "--force").expectStatus(0, "copies are in")
	runCommand(t, dir, "undo", "--yes").expectStatus(1, "no install to undo")
}

func TestPackageManagerFailureIsAnEnvironmentError(t *testing.T) {
	fixture.UseFakePrograms(t, "exit 1", "npm")
	if result := runCommand(t, fixture.LoadApp("vite-react").WriteTempDir(t), "--yes", "--json").expectStatus(2); result.decodeJSON().Cause != "environment" {
		t.Errorf("got %s", result.stdout)
	}
}
