package install_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

// installInto installs into parent/name, which is a git checkout if isCheckout is set.
func installInto(t *testing.T, parent, name string, isCheckout bool) {
	t.Helper()
	dir := filepath.Join(parent, name)
	fixture.RequireNoError(t, fixture.LoadApp("vite-react").Write(dir))
	if isCheckout {
		fixture.CommitAll(t, dir)
	}
	executeJob(t, planJob(t, dir, testSettings))
}

func assertUndone(t *testing.T, dir string) {
	t.Helper()
	actual, _ := fixture.TakeSnapshot(dir)
	expected, _ := fixture.TakeSnapshot(fixture.LoadApp("vite-react").WriteTempDir(t))
	delete(actual, ".")
	if delete(expected, "."); !maps.Equal(actual, expected) {
		t.Errorf("got %v", slices.Sorted(maps.Keys(actual)))
	}
}

func TestUndoAfterARename(t *testing.T) {
	fixture.IsolateHome(t)
	parent := fixture.Project{}.WriteTempDir(t)
	installInto(t, parent, "before", true)
	fixture.RequireNoError(t, os.Rename(parent+"/before", parent+"/after"))
	requireUndo(t, parent+"/after/src")
	assertUndone(t, parent+"/after")
}

func TestUndoAfterGitInitInAParent(t *testing.T) {
	for _, workingDir := range []string{"web", "."} {
		fixture.IsolateHome(t)
		parent := fixture.Project{}.WriteTempDir(t)
		installInto(t, parent, "web", false)
		fixture.RunGit(t, parent, "init", "-q")
		requireUndo(t, filepath.Join(parent, workingDir))
		assertUndone(t, parent+"/web")
	}
}

func TestUndoInsideASubmodule(t *testing.T) {
	fixture.IsolateHome(t)
	superproject := fixture.Project{}.WriteTempDir(t)
	fixture.RequireNoError(t, fixture.LoadApp("vite-react").Write(superproject+"/web"))
	fixture.CommitAll(t, superproject+"/web")
	fixture.CommitAll(t, superproject)
	executeJob(t, planJob(t, superproject, testSettings))
	requireUndo(t, superproject+"/web")
	assertUndone(t, superproject+"/web")
}

func TestUndoIgnoresAnotherProjectsInstall(t *testing.T) {
	fixture.IsolateHome(t)
	parent := fixture.Project{}.WriteTempDir(t)
	installInto(t, parent, "original", true)
	fixture.RequireNoError(t, os.CopyFS(parent+"/copy", os.DirFS(parent+"/original")))
	defer fixture.ExpectUnchanged(t, parent)()
	for _, dir := range []string{parent, parent + "/copy"} {
		if _, err := undoLastRun(t, dir, false); !errors.Is(err, changeset.ErrNothingToUndo) {
			t.Errorf("%s: got %v", dir, err)
		}
	}
}

func TestUndoRevertsYarnsProjectFiles(t *testing.T) {
	for _, existingFiles := range [][]string{nil, {".yarn/install-state.gz", "old", ".yarn/cache/react.zip", "old"}} {
		fixture.IsolateHome(t)
		dir := fixture.LoadApp("vite-react").Replace("package.json", "{", `{"packageManager": "yarn@4.9.0",`).With(existingFiles...).WriteTempDir(t)
		assertUnchanged := fixture.ExpectUnchanged(t, dir)
		fixture.UseFakePrograms(t, fixture.AddsPackageScript+"\nmkdir -p .yarn/cache; echo new >.yarn/install-state.gz; echo new >.yarn/cache/sdk.zip", "yarn")
		executeJob(t, planJobWithPackageManager(t, dir))
		requireUndo(t, dir)
		assertUnchanged()
	}
}
