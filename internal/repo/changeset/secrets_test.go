package changeset_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

const secret = "synthetic-password"

// readStoredBytes returns every string in the repository's first journal, with base64 decoded.
func readStoredBytes(t *testing.T, root string) (stored string) {
	t.Helper()
	stateDir, _ := config.GetStateDir(root)
	stored = fixture.Read(stateDir, "000001.journal")
	for _, literal := range regexp.MustCompile(`"[^"]*"`).FindAllString(stored, -1) {
		var decoded []byte
		_ = json.Unmarshal([]byte(literal), &decoded) // most strings are not base64
		stored += string(decoded)
	}
	return stored
}

func applyChange(t *testing.T, root, name, after string) {
	t.Helper()
	journal := beginJournal(t, root)
	fixture.RequireNoError(t, journal.Apply(changeset.Change{Path: root + "/" + name, Before: fixture.Read(root, name), After: after}))
	journal.Close()
}

func TestJournalStoresNoUnchangedSecretAndUndoesExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		newline := []string{"\n", "\r\n"}[random.IntN(2)]
		var before, after []string
		for i := range 1 + random.IntN(8) {
			switch line := fmt.Sprintf("V%d=\xff%d", i, random.IntN(3)); random.IntN(5) {
			case 0:
				before = append(before, line)
			case 1:
				after = append(after, line)
			default:
				line = fmt.Sprintf("PASSWORD_%d=%s", i, secret)
				before, after = append(before, line), append(after, line)
			}
		}
		lastLine := "TOKEN=" + secret
		name := []string{".env.local", "compose.yaml"}[random.IntN(2)]
		root := fixture.Project{}.With(name, strings.Join(append(before, lastLine), newline)+newline[:random.IntN(2)*len(newline)]).WriteTempDir(t)
		assertUnchanged := fixture.ExpectUnchanged(t, root)
		applyChange(t, root, name, strings.Join(append(after, lastLine, "KEY=new", ""), newline))
		fixture.AssertNotContains(t, readStoredBytes(t, root), secret)
		undoLast(t, root)
		assertUnchanged()
	}
}

func TestExternalWriteLeavesNoSecretInTheJournal(t *testing.T) {
	root := fixture.Project{}.With(".yarnrc.yml", "npmAuthToken: "+secret+"\n").WriteTempDir(t)
	journal := beginJournal(t, root)
	fixture.RequireNoError(t, errors.Join(journal.BeginExternalWrite(root+"/.yarnrc.yml"), journal.EndExternalWrite()))
	journal.Close()
	fixture.AssertNotContains(t, readStoredBytes(t, root), secret)
}

func TestForcedUndoKeepsLaterEditsToAnEnvFile(t *testing.T) {
	root := fixture.Project{}.With(".env", "A="+secret+"\nKEY=old\n").WriteTempDir(t)
	applyChange(t, root, ".env", "A="+secret+"\nKEY=new\nURL=added\n")
	fixture.WriteFiles(t, root, ".env", "A=rotated\nKEY=new\nB=later\nURL=added\n")
	journal, err := openLast(t, root)
	fixture.RequireNoError(t, err)
	defer journal.Close()
	plan, err := journal.PlanUndo()
	fixture.RequireNoError(t, err)
	_, err = plan.Apply(false)
	fixture.AssertErrorContains(t, err, ".env")
	if _, err = plan.Apply(true); err != nil || fixture.Read(root, ".env") != "A=rotated\nKEY=old\nB=later\n" {
		t.Errorf("got %q, %v", fixture.Read(root, ".env"), err)
	}
}

func TestAnyRunRemovesExpiredStateOfEveryRepository(t *testing.T) {
	root := fixture.Project{}.With("a.txt", "old").WriteTempDir(t)
	applyChange(t, root, "a.txt", "new")
	stateDir, _ := config.GetStateDir(root)
	fixture.WriteFiles(t, stateDir, "saved-1/.env", secret, "000002.journal", "{}")
	for name, days := range map[string]int{"000001.journal": 31, "saved-1": 31, "000002.journal": 29} {
		fixture.RequireNoError(t, os.Chtimes(stateDir+"/"+name, time.Time{}, time.Now().AddDate(0, 0, -days)))
	}
	other, err := changeset.Begin(t.TempDir(), changeset.KindLabs)
	fixture.RequireNoError(t, err)
	other.Close()
	if remaining, _ := fs.Glob(os.DirFS(stateDir), "*"); !slices.Equal(remaining, []string{"000002.journal", "lock"}) {
		t.Errorf("got %v", remaining)
	}
}
