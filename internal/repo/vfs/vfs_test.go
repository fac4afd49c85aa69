package vfs_test

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func newTree(t *testing.T, pairs ...string) *vfs.Tree {
	t.Helper()
	dir := fixture.Project{}.With(pairs...).WriteTempDir(t)
	return vfs.New(dir, dir)
}

func createSymlink(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Fatal(err)
	}
}

func TestOverlayDoesNotAffectTheBaseView(t *testing.T) {
	base := newTree(t, "a.js", "disk")
	existing, added := base.Dir+"/a.js", base.Dir+"/new/b.js"
	view := base.WithOverlay(map[string]string{existing: "planned", added: "added"})
	memoizeText := func(tree *vfs.Tree) string {
		return tree.Memoize("text", existing, func() string { return tree.ReadText(existing) })
	}
	if diff := cmp.Diff([]string{"disk", "planned", "disk"}, []string{memoizeText(base), memoizeText(view), memoizeText(base)}); diff != "" {
		t.Error(diff)
	}
	if !view.IsFile(added) || !view.IsDir(base.Dir+"/new") || base.IsFile(added) {
		t.Error("expected the added file in the overlay only")
	}
	if !base.Memoize("flag", existing, func() bool { return true }) || !base.Memoize("flag", existing, func() bool { return false }) {
		t.Error("expected the cached result")
	}
}

func TestReadErrors(t *testing.T) {
	tree := newTree(t, "large.js", strings.Repeat("x", vfs.MaxFileSize+1), "dir/a", "a")
	if _, err := tree.ReadFile(tree.Dir + "/large.js"); err == nil || err.Error() != "large.js is larger than 8 MiB" {
		t.Errorf("unexpected error for a large file: %v", err)
	}
	for _, name := range []string{"/dir", "/missing"} {
		if _, err := tree.ReadFile(tree.Dir + name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: error is %v, expected fs.ErrNotExist", name, err)
		}
	}
}

func TestJSONAcceptsCommonVariants(t *testing.T) {
	for text, isValid := range map[string]bool{
		`{"name": "a"}`: true, "\ufeff{\r\n// comment\r\n\"name\": \"a\",\r\n}": true, `{"count": "x", "name": "a"}`: true,
		`{"name": `: false, "{\x00}\x00": false, "[]": false,
	} {
		var decoded struct {
			Name  string `json:"name"`
			Count int    `json:"count"`
		}
		tree := newTree(t, "a.json", text)
		if err := tree.DecodeJSON(tree.Dir+"/a.json", &decoded); (err == nil) != isValid || isValid && decoded.Name != "a" {
			t.Errorf("%q: decoded %+v, error %v", text, decoded, err)
		}
	}
}

func TestFilesSkipsGeneratedDirsAndNestedPackages(t *testing.T) {
	tree := newTree(t, "package.json", "{}", "src/build/page.js", "x", "build/out.js", "x", "node_modules/a/a.js", "x",
		".cache/a.js", "x", "nested/package.json", "{}")
	createSymlink(t, tree.Dir, tree.Dir+"/src/cycle")
	createSymlink(t, "package.json", tree.Dir+"/symlink.json")
	createSymlink(t, "missing", tree.Dir+"/dangling")
	expected := []string{tree.Dir + "/package.json", tree.Dir + "/src/build/page.js", tree.Dir + "/symlink.json"}
	if diff := cmp.Diff(expected, tree.ListFiles(tree.Dir)); diff != "" {
		t.Error(diff)
	}
}

func TestCopyOmitsDependenciesAndExternalSymlinks(t *testing.T) {
	from, to := newTree(t, "a.js", "a", "node_modules/b.js", "b").Dir, t.TempDir()
	createSymlink(t, "a.js", from+"/internal.js")
	createSymlink(t, t.TempDir(), from+"/external")
	if err := vfs.CopyDir(from, to); err != nil {
		t.Fatal(err)
	}
	fixture.WriteFiles(t, from, "a.js", "modified")
	if diff := cmp.Diff([]string{"a.js", "internal.js"}, vfs.New(to, to).ListNames(to)); diff != "" || fixture.Read(to, "internal.js") != "a" {
		t.Errorf("unexpected copy: %s", diff)
	}
}
