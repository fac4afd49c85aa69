package install_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestUndoKeepsTheUsersOwnChanges(t *testing.T) {
	fixture.IsolateHome(t)
	dir := fixture.LoadApp("vite-react").With("package-lock.json", "{}").WriteTempDir(t)
	fixture.CommitAll(t, dir)
	fixture.WriteFiles(t, dir, "src/main.tsx", fixture.Read(dir, "src/main.tsx")+"// not committed\n", "notes.txt", "mine")
	assertUnchanged := fixture.ExpectUnchanged(t, dir)
	fixture.UseFakePrograms(t, fixture.AddsPackageScript+"\necho new >package-lock.json", "npm")
	executeJob(t, planJobWithPackageManager(t, dir))
	fixture.WriteFiles(t, dir, "yarn.lock", "created later, by the user")

	if result := requireUndo(t, filepath.Join(dir, "src")); result.Copies != "" || !slices.Contains(result.Restored, "../package-lock.json") {
		t.Errorf("got %+v", result)
	}
	fixture.RequireNoError(t, os.Remove(filepath.Join(dir, "yarn.lock")))
	assertUnchanged()
	if _, err := undoLastRun(t, dir, false); !errors.Is(err, changeset.ErrNothingToUndo) {
		t.Errorf("got %v", err)
	}
}

func TestUndoOverwritesALaterEditOnlyWithForce(t *testing.T) {
	fixture.IsolateHome(t)
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	assertPristine := fixture.ExpectUnchanged(t, dir)
	executeJob(t, planJob(t, dir, testSettings))
	fixture.WriteFiles(t, dir, "src/main.tsx", "// rewritten\n")
	assertEdited := fixture.ExpectUnchanged(t, dir)
	_, err := undoLastRun(t, dir, false)
	fixture.AssertErrorContains(t, err, "src/main.tsx")
	assertEdited()
	result, err := undoLastRun(t, dir, true)
	if saved := fixture.Read(result.Copies, "src/main.tsx"); err != nil || saved != "// rewritten\n" {
		t.Errorf("the copy contains %q (%v)", saved, err)
	}
	assertPristine()
}

func TestEachUndoRevertsOneInstall(t *testing.T) {
	fixture.IsolateHome(t)
	dir := fixture.LoadApp("nuxt4").WriteTempDir(t)
	assertPristine := fixture.ExpectUnchanged(t, dir)
	executeJob(t, planJob(t, dir, testSettings))
	assertFirstInstall := fixture.ExpectUnchanged(t, dir)
	rotated := testSettings
	rotated.Key = "hb_test_another"
	executeJob(t, planJob(t, dir, rotated))
	requireUndo(t, dir)
	assertFirstInstall()
	requireUndo(t, dir)
	assertPristine()
}
