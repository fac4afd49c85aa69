package atomicfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/example/hbwizard/internal/platform/atomicfile"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestModeAppliesOnlyToANewFile(t *testing.T) {
	file := t.TempDir() + "/new/a.txt"
	fixture.RequireNoError(t, atomicfile.Write(file, []byte("one"), 0o600))
	fixture.WriteFiles(t, "", atomicfile.GetTempPath(file), "left by a killed run")
	fixture.RequireNoError(t, atomicfile.Write(file, []byte("two"), 0o666))
	entries, _ := os.ReadDir(filepath.Dir(file))
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 || fixture.Read("", file) != "two" || len(entries) != 1 {
		t.Errorf("got %v (%v) among %v", info, err, entries)
	}
}

func TestFailedWriteLeavesNoTemporaryFile(t *testing.T) {
	dir := fixture.Project{}.With("occupied/a.txt", "a").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	if atomicfile.Write(dir+"/occupied", nil, 0o600) == nil {
		t.Error("a directory was replaced")
	}
}
