package changeset_test

import (
	"os"
	"testing"

	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestDeletionIsUndoable(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	root := fixture.Project{}.With("src/main.js", "main", "src/plugins/a.js", "secret").WriteTempDir(t)
	assertUnchanged := fixture.ExpectUnchanged(t, root)
	deletion := changeset.Change{Path: root + "/src/plugins/a.js", Before: "secret", Delete: true}
	fixture.AssertNotContains(t, changeset.FormatDiff(root, []changeset.Change{deletion}), "secret")
	journal, err := changeset.Begin(root, changeset.KindUninstall)
	if err != nil {
		t.Fatal(err)
	}
	defer journal.Close()
	if err := journal.Apply(deletion); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(root + "/src"); len(entries) != 1 {
		t.Errorf("src contains %v, expected only main.js", entries)
	}
	undo, err := journal.PlanUndo()
	if err == nil {
		_, err = undo.Apply(false)
	}
	if err != nil {
		t.Fatal(err)
	}
	assertUnchanged()
}
