package vfs_test

import (
	"testing"

	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestWithoutFilesHidesThemInThatViewOnly(t *testing.T) {
	dir := fixture.Project{}.With("a.js", "a", "b.js", "b").WriteTempDir(t)
	disk, file := vfs.New(dir, dir), dir+"/a.js"
	view := disk.WithoutFiles(file)
	if _, err := view.ParseFile(file); err == nil || view.IsFile(file) || len(view.ListFiles(dir)) != 1 || len(view.ListNames(dir)) != 1 {
		t.Error("a.js is visible after its deletion")
	}
	if _, err := disk.ParseFile(file); err != nil || view.WithOverlay(map[string]string{file: "new"}).ReadText(file) != "new" {
		t.Errorf("a.js is hidden in another view (%v)", err)
	}
}
