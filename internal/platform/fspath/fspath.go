// Package fspath compares and resolves paths. Its results use forward slashes on every operating system.
package fspath

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Contains reports whether name is dir or a descendant of dir.
func Contains(dir, name string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/')
}

// Rel returns name relative to dir.
func Rel(dir, name string) string {
	relative, err := filepath.Rel(dir, name)
	if err != nil {
		return name
	}
	return filepath.ToSlash(relative)
}

// Join resolves name against dir, unless it is absolute already.
func Join(dir, name string) string {
	if filepath.IsAbs(name) {
		return path.Clean(filepath.ToSlash(name))
	}
	return path.Join(dir, filepath.ToSlash(name))
}

// EvalSymlinks resolves every symlink in name, whose last elements need not exist.
func EvalSymlinks(name string) (string, error) {
	resolved, err := filepath.EvalSymlinks(name)
	if !errors.Is(err, fs.ErrNotExist) || path.Dir(name) == name {
		return filepath.ToSlash(resolved), err
	}
	dir, err := EvalSymlinks(path.Dir(name))
	if err != nil {
		return "", err
	}
	if target, err := os.Readlink(name); err == nil { // a dangling symlink
		if target = Join(dir, target); Contains(path.Join(dir, path.Base(name)), target) {
			return "", fmt.Errorf("%s is a symlink to itself", name)
		}
		return EvalSymlinks(target)
	}
	return path.Join(dir, path.Base(name)), nil
}

// ResolveWithinRoot resolves symlinks in name, and returns an error if the result is outside root.
func ResolveWithinRoot(root, name string) (string, error) {
	resolved, err := EvalSymlinks(name)
	if err != nil {
		return "", err
	}
	if !Contains(root, resolved) {
		return "", fmt.Errorf("%s resolves outside the repository, where the wizard never writes; replace the symlink with a file", Rel(root, name))
	}
	return resolved, nil
}
