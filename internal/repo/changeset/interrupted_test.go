package changeset_test

import (
	"errors"
	"os"
	"testing"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestBeginRejectsAPartlyWrittenProject(t *testing.T) {
	for name, c := range map[string]struct {
		afterKill func(t *testing.T, root string)
		expected  error
	}{
		"untouched": {func(*testing.T, string) {}, changeset.ErrInterruptedRun},
		"undone":    {func(t *testing.T, root string) { undoLast(t, root) }, nil},
		"reverted":  {func(t *testing.T, root string) { fixture.RequireNoError(t, os.Remove(root+"/first.js")) }, nil},
		"edited":    {func(t *testing.T, root string) { fixture.WriteFiles(t, root, "first.js", "repaired") }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			root := fixture.Project{}.With("package.json", "{}").WriteTempDir(t)
			journal := beginJournal(t, root)
			fixture.RequireNoError(t, journal.Apply(changeset.Change{Path: root + "/first.js", After: "1", New: true}, changeset.Change{Path: root + "/second.js", After: "2", New: true}))
			journal.Close()
			// This is the state that a kill between the two writes leaves.
			state, _ := config.GetStateDir(root)
			fixture.RequireNoError(t, os.WriteFile(state+"/"+journal.ID+".writing", nil, 0o600))
			fixture.RequireNoError(t, os.Remove(root+"/second.js"))

			c.afterKill(t, root)
			next, err := changeset.Begin(root, changeset.KindInstall)
			if !errors.Is(err, c.expected) {
				t.Fatalf("got %v, expected %v", err, c.expected)
			} else if err == nil {
				next.Close()
			}
		})
	}
}
