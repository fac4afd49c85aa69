//go:build unix

package atomicfile_test

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"github.com/example/hbwizard/internal/platform/atomicfile"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestWriteKeepsTheProjectsOwner(t *testing.T) {
	dir := fixture.Project{}.With("existing.txt", "one").WriteTempDir(t)
	dirOwner, fileOwner := os.Geteuid(), os.Geteuid()
	if os.Geteuid() == 0 { // only root can create another user's files
		dirOwner, fileOwner = 1234, 1235
		fixture.RequireNoError(t, errors.Join(os.Chown(dir, dirOwner, dirOwner), os.Chown(dir+"/existing.txt", fileOwner, fileOwner)))
	}
	fixture.RequireNoError(t, errors.Join(atomicfile.Write(dir+"/existing.txt", nil, 0o600), atomicfile.Write(dir+"/a/b/new.txt", nil, 0o600)))
	for name, expected := range map[string]int{"existing.txt": fileOwner, "a": dirOwner, "a/b": dirOwner, "a/b/new.txt": dirOwner} {
		info, err := os.Stat(dir + "/" + name)
		fixture.RequireNoError(t, err)
		if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != expected {
			t.Errorf("%s has owner %d, expected %d", name, owner, expected)
		}
	}
}
