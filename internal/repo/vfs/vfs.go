// Package vfs is a read-only view of a repository. An overlay adds planned
// changes to it, so a plan is checked before anything is written.
//
// Paths are absolute and use forward slashes on every operating system.
package vfs

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/tailscale/hujson"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/internal/syntax/source"
)

// MaxFileSize is the size limit of Read, in bytes; only generated files are larger.
const MaxFileSize = 8 << 20

// Tree caches directory listings and parsed files, so create a new one after
// a write. It is safe for concurrent use.
type Tree struct {
	Root string // the repository root: nothing outside it is written
	Dir  string // the --install-dir; paths are displayed relative to it

	overlay map[string]string
	deleted map[string]bool // files on disk that this view hides, unless overlay has them
	*caches                 // shared by all views
}

type caches struct {
	listings parallel.Cache[string, map[string]fs.FileMode] // by directory
	memos    parallel.Cache[memoKey, any]
}

// New returns a view of the files as they are on disk.
func New(root, dir string) *Tree {
	return &Tree{Root: root, Dir: dir, caches: new(caches)}
}

// WithOverlay returns a view in which the given files have the given content.
func (t *Tree) WithOverlay(files map[string]string) *Tree {
	view := *t
	view.overlay = map[string]string{}
	maps.Copy(view.overlay, t.overlay)
	maps.Copy(view.overlay, files)
	return &view
}

// WithoutFiles returns a view in which the given files do not exist.
func (t *Tree) WithoutFiles(files ...string) *Tree {
	view := t.WithOverlay(nil)
	view.deleted = map[string]bool{}
	maps.Copy(view.deleted, t.deleted)
	for _, file := range files {
		delete(view.overlay, file)
		view.deleted[file] = true
	}
	return view
}

// DisplayPath returns name relative to Dir, for messages.
func (t *Tree) DisplayPath(name string) string { return fspath.Rel(t.Dir, name) }

// DecodeJSON decodes a file that may have a BOM, comments and trailing commas.
// A field of an unexpected type is left at its zero value.
func (t *Tree) DecodeJSON(name string, target any) error {
	text, err := t.ReadFile(name)
	if err != nil {
		return err
	}
	data := []byte(strings.TrimPrefix(text, source.BOM))
	if !json.Valid(data) {
		if strings.Contains(text, "\x00") {
			return errors.New("it is not saved as UTF-8")
		}
		if _, err := source.Parse(".json", text); err != nil { // reports the line, and limits the nesting depth
			return err
		}
		if data, err = hujson.Standardize(append(data, '\n')); err != nil {
			return err
		}
	}
	err = json.Unmarshal(data, target)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return nil
	}
	return err
}

type memoKey struct {
	purpose, file string
	overlayText   string
	isInOverlay   bool
}

// Memoize caches the result of compute by purpose and file, for all views in which the file has the same content.
func (t *Tree) Memoize[T any](purpose, file string, compute func() T) T {
	text, isInOverlay := t.overlay[file]
	if t.deleted[file] && !isInOverlay {
		return compute()
	}
	return t.memos.LoadOrCompute(memoKey{purpose, file, text, isInOverlay}, func() any { return compute() }).(T)
}

// ParseFile returns a file's syntax tree.
func (t *Tree) ParseFile(name string) (*source.File, error) {
	return t.Memoize("parse", name, func() func() (*source.File, error) {
		return sync.OnceValues(func() (*source.File, error) {
			text, err := t.ReadFile(name)
			if err != nil {
				return nil, err
			}
			return source.Parse(name, text)
		})
	})()
}

// IsFile reports whether name is a regular file or a symlink to one.
func (t *Tree) IsFile(name string) bool {
	if _, ok := t.overlay[name]; ok {
		return true
	}
	mode, ok := t.getFileMode(name)
	return ok && mode.IsRegular()
}

// IsDir reports whether name is a directory or a symlink to one.
func (t *Tree) IsDir(name string) bool {
	if t.hasOverlayPrefix(strings.TrimSuffix(name, "/") + "/") {
		return true
	}
	mode, ok := t.getFileMode(name)
	return ok && mode.IsDir()
}

// FindFirstFile returns the first of the names that is a file in dir, or "".
func (t *Tree) FindFirstFile(dir string, names ...string) string {
	for _, name := range names {
		if file := path.Join(dir, name); t.IsFile(file) {
			return file
		}
	}
	return ""
}

// Extensions are the extensions that an import may omit, in resolution order.
var Extensions = []string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".mts", ".cjs", ".cts"}

// FindModule returns the first of the stems that is a script in dir, or "".
func (t *Tree) FindModule(dir string, stems ...string) string {
	for _, stem := range stems {
		stem = path.Join(dir, stem)
		parent, base := path.Split(stem)
		listing, isInOverlay := t.readListing(strings.TrimSuffix(parent, "/")), t.hasOverlayPrefix(stem)
		for _, extension := range Extensions {
			// Most candidates do not exist, and the listing excludes them without an allocation.
			if _, isListed := listing[base+extension]; (isListed || isInOverlay) && t.IsFile(stem+extension) {
				return stem + extension
			}
		}
	}
	return ""
}

func (t *Tree) hasOverlayPrefix(prefix string) bool {
	for file := range t.overlay {
		if strings.HasPrefix(file, prefix) {
			return true
		}
	}
	return false
}

// ListAncestorDirs lists dir and its ancestors, up to Root.
func (t *Tree) ListAncestorDirs(dir string) []string {
	dirs := []string{dir}
	for dir != t.Root && fspath.Contains(t.Root, dir) {
		dir = path.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

func (t *Tree) getFileMode(name string) (fs.FileMode, bool) {
	if t.deleted[name] {
		return 0, false
	}
	dir, base := path.Split(name)
	mode, ok := t.readListing(strings.TrimSuffix(dir, "/"))[base]
	if mode&fs.ModeSymlink != 0 {
		info, err := os.Stat(name)
		if err != nil {
			return 0, false
		}
		return info.Mode(), true
	}
	return mode, ok
}

func (t *Tree) readListing(dir string) map[string]fs.FileMode {
	return t.listings.LoadOrCompute(dir, func() map[string]fs.FileMode {
		if t.isKnownMissing(dir) {
			return nil
		}
		return readDirectory(dir)
	})
}

func readDirectory(dir string) map[string]fs.FileMode {
	var entries []fs.DirEntry
	// O_NONBLOCK has no effect on a directory, but saves four system calls. An unreadable directory counts as empty.
	if directory, err := os.OpenFile(dir+"/", os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
		entries, _ = directory.ReadDir(-1)
		_ = directory.Close()
	}
	modes := make(map[string]fs.FileMode, len(entries))
	for _, entry := range entries {
		modes[entry.Name()] = entry.Type()
	}
	return modes
}

// isKnownMissing reports whether an ancestor's cached listing excludes dir, which saves a failing system call.
func (t *Tree) isKnownMissing(dir string) bool {
	parent, base := path.Split(dir)
	if parent == "" || runtime.GOOS != "linux" { // elsewhere a name can match in another case
		return false
	}
	siblings, ok := t.listings.Load(parent[:len(parent)-1])
	if !ok || siblings == nil {
		return t.isKnownMissing(parent[:len(parent)-1])
	}
	_, exists := siblings[base]
	return !exists && len(siblings) > 0 && base != "" && base != "." && base != ".." // an unreadable parent has an empty listing
}

// ListNames lists the entry names of dir, sorted.
func (t *Tree) ListNames(dir string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.readListing(dir))), func(name string) bool { return t.deleted[dir+"/"+name] })
}
