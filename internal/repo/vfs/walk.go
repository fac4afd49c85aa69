package vfs

import (
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/example/hbwizard/internal/platform/fspath"
)

// WalkDirs visits dir, and the subdirectories of each directory for which visit returns true. It
// skips dependencies, build output and hidden directories, and follows no symlink.
// Directories are read in parallel, and visited serially in an unspecified order.
func (t *Tree) WalkDirs(dir string, visit func(dir string, entries map[string]fs.FileMode) bool) {
	var (
		workers errgroup.Group
		visitMu sync.Mutex
		walk    func(dir string)
	)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	walk = func(dir string) {
		entries := t.readListing(dir)
		visitMu.Lock()
		descend := visit(dir, entries)
		visitMu.Unlock()
		if !descend {
			return
		}
		for name, mode := range entries {
			if mode.IsDir() && !isGeneratedDir(name, entries) {
				if child := path.Join(dir, name); !workers.TryGo(func() error { walk(child); return nil }) {
					walk(child)
				}
			}
		}
	}
	walk(dir)
	_ = workers.Wait() // no worker returns an error
}

// isGeneratedDir treats a name such as "build" as output only beside a manifest; elsewhere it may be a route.
func isGeneratedDir(name string, siblings map[string]fs.FileMode) bool {
	switch name {
	case "node_modules", "bower_components", "__pycache__", "site-packages":
		return true
	case ".client", ".server":
		return false
	case "dist", "build", "out", "coverage", "vendor", "target", "tmp", "venv", "storybook-static":
		for _, manifest := range []string{"package.json", "composer.json", "Gemfile", "go.mod", ".git"} {
			if _, ok := siblings[manifest]; ok {
				return true
			}
		}
	}
	return name[0] == '.'
}

// ListFiles lists the files of the package in dir, sorted. It excludes nested packages.
func (t *Tree) ListFiles(dir string) []string {
	var files []string
	t.WalkDirs(dir, func(directory string, entries map[string]fs.FileMode) bool {
		if _, nested := entries["package.json"]; nested && directory != dir {
			return false
		}
		for name, mode := range entries {
			if file := directory + "/" + name; mode.IsRegular() && !t.deleted[file] || mode&fs.ModeSymlink != 0 && t.IsFile(file) {
				files = append(files, file)
			}
		}
		return true
	})
	for file := range t.overlay {
		if fspath.Contains(dir, file) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// IsTestPath reports whether a path, relative to its project, belongs to tests, stories or mocks.
func IsTestPath(relative string) bool {
	for _, marker := range []string{".test.", ".spec.", ".stories.", ".cy.", "/__tests__/", "/__mocks__/", "/__fixtures__/", "/cypress/", "/e2e/"} {
		if strings.Contains("/"+relative, marker) {
			return true
		}
	}
	return strings.HasPrefix(relative, "test/") || strings.HasPrefix(relative, "tests/")
}
