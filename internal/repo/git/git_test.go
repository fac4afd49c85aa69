package git_test

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func newCheckout(t *testing.T, pairs ...string) string {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := fixture.Project{}.With(pairs...).WriteTempDir(t)
	fixture.CommitAll(t, dir)
	return dir
}

func assertStatuses(t *testing.T, dir string, expected map[string]git.PathStatus) {
	t.Helper()
	var paths []string
	for name := range expected {
		paths = append(paths, dir+"/"+name)
	}
	statuses := git.GetPathStatuses(t.Context(), vfs.New(dir, dir), paths...)
	for name, status := range expected {
		if actual := statuses[dir+"/"+name]; actual != status {
			t.Errorf("%s: status is %+v, expected %+v", name, actual, status)
		}
	}
}

func TestGetPathStatuses(t *testing.T) {
	dir := newCheckout(t, ".gitignore", "\ufeff*.local\r\n", "web/.gitignore", "!kept.local\n", ".env", "A=1\n", "forced.local", "A=1\n")
	expected := map[string]git.PathStatus{".env": {Tracked: true}, "web/[id]/.env.local": {Ignored: true}, "web/kept.local": {}, ".en*": {}}
	assertStatuses(t, dir, expected)
	assertStatuses(t, dir, map[string]git.PathStatus{"forced.local": {Tracked: true, Ignored: true}})
	t.Setenv("PATH", "")
	assertStatuses(t, dir, expected)
}

func TestChangedFilesAndTheirOriginals(t *testing.T) {
	dir := newCheckout(t, "modified.js", "before", "unchanged.js", "same")
	fixture.WriteFiles(t, dir, "modified.js", "after", "added.js", "new")
	tree := vfs.New(dir, dir)
	if count, err := git.CountChangedFiles(t.Context(), tree); count != 2 || err != nil {
		t.Errorf("count is %d, error %v; expected 2", count, err)
	}
	originals, err := git.ReadOriginalFiles(t.Context(), tree, "HEAD")
	if diff := cmp.Diff(map[string][]byte{dir + "/modified.js": []byte("before"), dir + "/added.js": nil}, originals); diff != "" || err != nil {
		t.Error(diff, err)
	}
	for _, revision := range []string{"missing", "--all"} {
		if _, err := git.ReadOriginalFiles(t.Context(), tree, revision); err == nil {
			t.Errorf("revision %q: expected an error", revision)
		}
	}
}

func TestGetPathStatusesInASubmodule(t *testing.T) {
	dir := newCheckout(t, ".gitignore", "*.local\n")
	fixture.RunGit(t, dir, "-c", "protocol.file.allow=always", "submodule", "add", "-q", newCheckout(t, ".env.local", "A=1\n", ".gitignore", ".env\n"), "web")
	expected := map[string]git.PathStatus{"web/.env.local": {Tracked: true}, "web/.env.production.local": {}, "web/.env": {Ignored: true}, ".env.local": {Ignored: true}}
	assertStatuses(t, dir, expected)
	t.Setenv("PATH", "")
	assertStatuses(t, dir, expected)
}
