package changeset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/platform/atomicfile"
	"github.com/example/hbwizard/internal/platform/fspath"
)

// GetKind returns the operation that wrote the journal, or "" if it is unknown.
func (j *Journal) GetKind() Kind { return j.kind }

// Undo is the plan that reverts a run. Its paths are absolute.
type Undo struct {
	Restore      []string // get their old content
	Remove       []string // did not exist before
	Edited       []string // among those, the ones that were edited after the run
	Unattributed []string // and those whose last writer is unknown

	journal *Journal
	entries []*entry
}

// PlanUndo compares a run's files with their current content.
func (j *Journal) PlanUndo() (*Undo, error) {
	entries, err := j.readEntries()
	if err != nil {
		return nil, err
	}
	undo := &Undo{journal: j, entries: entries}
	for _, e := range entries {
		name := path.Join(j.root, e.path)
		if _, err := fspath.ResolveWithinRoot(j.root, name); err != nil {
			return nil, err
		}
		current, err := readState(name)
		if err != nil {
			return nil, err
		}
		isKnownDigest := e.hasDigest(current.computeDigest())
		switch e.original = e.original.restoreContent(current); {
		case current.computeDigest() == e.original.computeDigest():
			continue
		case e.original.Missing:
			undo.Remove = append(undo.Remove, name)
		default:
			undo.Restore = append(undo.Restore, name)
		}
		if !isKnownDigest && !e.externalWritePending {
			undo.Edited = append(undo.Edited, name)
		} else if !isKnownDigest || e.hasInterleavedEdit {
			undo.Unattributed = append(undo.Unattributed, name)
		}
	}
	return undo, nil
}

// EditedError reports that Apply would overwrite later edits.
type EditedError struct{ Files []string }

func (e *EditedError) Error() string {
	return "nothing was undone, because these files were edited after the install: " + strings.Join(e.Files, ", ")
}

// Apply restores every file or, if one was edited since and force is not set,
// none. It returns the directory of the copies that it saved first, if it needed any.
// The caller must own the repository's lock.
func (u *Undo) Apply(force bool) (copies string, err error) {
	j := u.journal
	if len(u.Edited) > 0 && !force {
		edited := make([]string, len(u.Edited))
		for i, name := range u.Edited {
			edited[i] = strings.TrimPrefix(name, j.root+"/")
		}
		return "", &EditedError{edited}
	}
	if copies, err = u.saveCopies(); err != nil {
		return "", fmt.Errorf("saving a copy before restoring: %w", err)
	}
	for _, e := range u.entries {
		name := path.Join(j.root, e.path)
		_ = os.Remove(atomicfile.GetTempPath(name))
		if slices.Contains(u.Remove, name) {
			err = os.Remove(name)
		} else if slices.Contains(u.Restore, name) {
			if err = atomicfile.Write(name, e.original.Content, e.original.Mode); err == nil {
				err = os.Chmod(name, e.original.Mode)
			}
		}
		if err != nil {
			return copies, fmt.Errorf("restoring %s: %w; fix that and run `wizard undo` again", e.path, err)
		}
	}
	for _, e := range u.entries {
		for _, directory := range e.directories {
			_ = os.Remove(path.Join(j.root, directory)) // fails if it is not empty
		}
	}
	_ = os.Remove(j.getMarkerPath()) // only a killed run has one
	if err := os.Remove(j.getFilePath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return copies, err
	}
	return copies, nil
}

func (u *Undo) saveCopies() (dir string, err error) {
	for _, name := range slices.Concat(u.Edited, u.Unattributed) {
		current, err := readState(name)
		if err == nil && dir == "" && !current.Missing {
			dir, err = os.MkdirTemp(u.journal.dir, "saved-")
		}
		if err == nil && !current.Missing {
			err = atomicfile.Write(path.Join(dir, strings.TrimPrefix(name, u.journal.root)), current.Content, 0o600)
		}
		if err != nil {
			return "", err
		}
	}
	return dir, nil
}
