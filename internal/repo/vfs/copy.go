package vfs

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/example/hbwizard/internal/platform/fspath"
)

// CopyDir copies a directory without node_modules, caches and .git. A symlink is copied
// only if its target is inside from, so no path in the copy resolves to the original.
func CopyDir(from, to string) error {
	return filepath.WalkDir(from, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(to, fspath.Rel(from, name))
		switch info, err := entry.Info(); {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"node_modules", ".git", ".next", ".nuxt", ".cache", ".turbo"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(target, 0o700)
		case entry.Type().IsRegular() && entry.Name() != ".git":
			content, err := os.ReadFile(name)
			if err != nil {
				return err
			}
			return os.WriteFile(target, content, info.Mode().Perm())
		}
		if resolved, err := fspath.EvalSymlinks(name); err == nil && entry.Type() == fs.ModeSymlink && fspath.Contains(from, resolved) {
			return os.Symlink(filepath.Join(to, fspath.Rel(from, resolved)), target)
		}
		return nil
	})
}
