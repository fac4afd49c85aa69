package changeset_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func beginJournal(t *testing.T, root string) *changeset.Journal {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	journal, err := changeset.Begin(root, changeset.KindInstall)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(journal.Close)
	return journal
}

func openLast(t *testing.T, root string) (*changeset.Journal, error) {
	t.Helper()
	repo, err := project.Open(root)
	fixture.RequireNoError(t, err)
	return changeset.OpenLast(repo)
}

func undoLast(t *testing.T, root string) (copies string) {
	t.Helper()
	journal, err := openLast(t, root)
	if err != nil {
		t.Fatal(err)
	}
	defer journal.Close()
	plan, err := journal.PlanUndo()
	if err == nil {
		copies, err = plan.Apply(false)
	}
	if err != nil {
		t.Fatal(err)
	}
	return copies
}

// Every released format stays in testdata/journals, exactly as it was written.
func TestStoredJournalsStillUndo(t *testing.T) {
	for _, stored := range fixture.LoadProjects("journals/*") {
		root := stored.With("journal", "").WriteTempDir(t)
		beginJournal(t, root).Close()
		state, _ := config.GetStateDir(root)
		fixture.WriteFiles(t, state, "000001.journal", stored.Files["journal"])
		copies := undoLast(t, root)
		_, err := os.Stat(filepath.Join(root, "new"))
		if fixture.Read(root, "edited.txt") != "before\n" || fixture.Read(root, "lent.txt") != "before\n" || err == nil || fixture.Read(copies, "lent.txt") != "half\n" {
			t.Errorf("%s was not undone", stored.Name)
		}
	}
}

func TestJournalIsPrivateAndSurvivesBeingCutAnywhere(t *testing.T) {
	root := fixture.Project{}.With("a.txt", "old").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, root)()
	journal := beginJournal(t, root)
	if err := journal.Apply(changeset.Change{Path: root + "/a.txt", Before: "old", After: "new"}); err != nil {
		t.Fatal(err)
	}
	state, _ := config.GetStateDir(root)
	file := filepath.Join(state, journal.ID+".journal")
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("got %v, %v", info, err)
	}
	journal.Close()
	whole := fixture.Read("", file)
	for cut := range len(whole) {
		fixture.WriteFiles(t, state, filepath.Base(file), whole+whole[:cut])
		fixture.WriteFiles(t, root, "a.txt", "new", "a.txt.hbwizard-tmp", "ne")
		undoLast(t, root)
	}
}

func TestNewerFormatIsRejected(t *testing.T) {
	root := t.TempDir()
	beginJournal(t, root).Close()
	state, _ := config.GetStateDir(root)
	fixture.WriteFiles(t, state, "000001.journal", `{"version":3}`)
	if _, err := openLast(t, root); err == nil || !strings.Contains(err.Error(), "newer wizard") {
		t.Errorf("got %v", err)
	}
}

func TestPlanIsRejectedWhenAFileChangedMeanwhile(t *testing.T) {
	root := fixture.Project{}.With("a.txt", "edited meanwhile").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, root)()
	err := beginJournal(t, root).Apply(changeset.Change{Path: root + "/b.txt", New: true}, changeset.Change{Path: root + "/a.txt", Before: "old"})
	if err == nil || !strings.Contains(err.Error(), "a.txt changed") {
		t.Errorf("got %v", err)
	}
}

func TestEditBetweenTwoWritesIsSaved(t *testing.T) {
	root := fixture.Project{}.With("a.txt", "old").WriteTempDir(t)
	journal := beginJournal(t, root)
	first := journal.Apply(changeset.Change{Path: root + "/a.txt", Before: "old", After: "one"})
	fixture.WriteFiles(t, root, "a.txt", "mine")
	if err := journal.Apply(changeset.Change{Path: root + "/a.txt", Before: "mine", After: "mine and two"}); err != nil || first != nil {
		t.Fatal(first, err)
	}
	journal.Close()
	if got := fixture.Read(undoLast(t, root), "a.txt"); got != "mine and two" {
		t.Errorf("the copy contains %q", got)
	}
}
