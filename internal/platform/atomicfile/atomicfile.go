// Package atomicfile replaces files so that a reader sees either the old or the new content.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path"
)

// GetTempPath is deterministic, so that undo can remove the temporary file of a killed run.
func GetTempPath(name string) string { return name + ".hbwizard-tmp" }

// Write replaces a file atomically, and creates its directory. An existing file keeps its mode and owner.
// A new file has mode, and the owner of its directory.
func Write(name string, content []byte, mode fs.FileMode) error {
	if err := createDirectory(path.Dir(name)); err != nil {
		return err
	}
	_ = os.Remove(GetTempPath(name))
	file, err := os.OpenFile(GetTempPath(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	ownerSource := path.Dir(name)
	if existing, statErr := os.Stat(name); err == nil && statErr == nil {
		ownerSource, err = name, file.Chmod(existing.Mode().Perm())
	}
	InheritOwner(GetTempPath(name), ownerSource)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(GetTempPath(name), name)
	}
	if err != nil {
		_ = os.Remove(GetTempPath(name))
	}
	return err
}

func createDirectory(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || path.Dir(dir) == dir {
		return err
	}
	if err := createDirectory(path.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	InheritOwner(dir, path.Dir(dir))
	return nil
}
