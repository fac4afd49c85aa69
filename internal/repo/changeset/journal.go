package changeset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/platform/atomicfile"
	"github.com/example/hbwizard/internal/platform/fspath"
)

// Kind is the operation that wrote a journal. Version 1 journals may have none.
type Kind string

// The kinds.
const (
	KindInstall    Kind = "install"
	KindUninstall  Kind = "uninstall"
	KindDependency Kind = "dependency"
	KindEnv        Kind = "env"
	KindLabs       Kind = "labs"
	KindAuditFix   Kind = "audit-fix"
)

// Journal records what one run changes in a repository, before it changes it.
type Journal struct {
	ID   string
	kind Kind
	root string
	dir  string
	lock *flock.Flock // nil when joined
}

// Begin takes the repository's lock and starts a run. Close it when done.
func Begin(root string, kind Kind) (*Journal, error) {
	journal, err := Join(root, "")
	if err == nil {
		err = journal.takeLock()
	}
	if err != nil {
		return nil, err
	}
	removeExpired(path.Dir(journal.dir), time.Now())
	number := 0
	if ids := journal.listRunIDs(); len(ids) > 0 {
		journal.ID = ids[len(ids)-1]
		journal.removeSecrets() // if that run was killed, it never closed
		if journal.isInterrupted() {
			journal.Close()
			return nil, ErrInterruptedRun
		}
		number, _ = strconv.Atoi(journal.ID)
	}
	journal.ID, journal.kind = fmt.Sprintf("%06d", number+1), kind
	return journal, nil
}

func (j *Journal) takeLock() error {
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return fmt.Errorf("creating the undo journal: %w; set XDG_STATE_HOME to a directory that you can write", err)
	}
	j.lock = flock.New(path.Join(j.dir, "lock"))
	if locked, err := j.lock.TryLock(); err != nil {
		return fmt.Errorf("locking the project: %w", err)
	} else if !locked {
		return errors.New("another wizard run is changing this project; wait for it to end and try again")
	}
	return nil
}

// Join appends to a run whose lock another process owns.
func Join(root, id string) (*Journal, error) {
	dir, err := config.GetStateDir(root)
	return &Journal{ID: id, root: root, dir: dir}, err
}

// Close removes secrets from the journal, and releases the lock.
func (j *Journal) Close() {
	if j.lock != nil {
		j.removeSecrets()
		_ = j.lock.Close() // the system releases it at exit anyway
	}
}

const extension = ".journal"

func (j *Journal) getFilePath() string { return path.Join(j.dir, j.ID+extension) }

// listRunIDs lists the ids of the repository's journals, oldest first.
func (j *Journal) listRunIDs() []string {
	entries, _ := os.ReadDir(j.dir)
	var ids []string
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), extension); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

func (j *Journal) appendRecords(records ...record) error {
	if len(records) == 0 {
		return nil
	}
	file, err := os.OpenFile(j.getFilePath(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("writing the undo journal: %w", err)
	}
	separator := []byte("\n") // terminates a line that a kill truncated
	if info, err := file.Stat(); err == nil && info.Size() == 0 {
		separator, records = nil, append([]record{{Version: formatVersion, Root: j.root, Kind: j.kind}}, records...)
	}
	_, writeErr := file.Write(append(separator, encodeRecords(records)...))
	if err = errors.Join(writeErr, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("writing the undo journal: %w", err)
	}
	return nil
}

// recordOriginal describes a file that is about to change.
func (j *Journal) recordOriginal(name string) (record, error) {
	name, err := fspath.ResolveWithinRoot(j.root, name)
	if err != nil {
		return record{}, err
	}
	current, err := readState(name)
	line := record{Path: fspath.Rel(j.root, name), Original: &current}
	for dir := path.Dir(name); err == nil && current.Missing; dir = path.Dir(dir) {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		line.Directories = append(line.Directories, fspath.Rel(j.root, dir))
	}
	return line, err
}

// Verify returns an error if a change can no longer be made as planned.
func (j *Journal) Verify(changes []Change) error {
	_, err := j.prepareRecords(changes)
	return err
}

func (j *Journal) prepareRecords(changes []Change) ([]record, error) {
	records := make([]record, len(changes))
	for i, change := range changes {
		line, err := j.recordOriginal(change.Path)
		switch {
		case err != nil:
			return nil, err
		case line.Original.Missing != change.New || string(line.Original.Content) != change.Before:
			return nil, fmt.Errorf("%s changed after the plan was made; run the wizard again", line.Path)
		case !change.New && line.Original.Mode&0o200 == 0:
			return nil, fmt.Errorf("%s is read-only; make it writable and run the wizard again", line.Path)
		}
		line.After = fileState{Missing: change.Delete, Content: []byte(change.After)}.computeDigest()
		records[i] = line
	}
	return records, nil
}

// Apply records every original, then writes the changes. Private files come
// last, so that a run that is killed leaves no secret without its ignore rule.
func (j *Journal) Apply(changes ...Change) error {
	private := func(change Change) bool { return change.Private }
	changes = append(slices.DeleteFunc(slices.Clone(changes), private), slices.DeleteFunc(slices.Clone(changes), func(change Change) bool { return !private(change) })...)
	records, err := j.prepareRecords(changes)
	if err != nil {
		return err
	}
	if err := j.appendRecords(records...); err != nil {
		return err
	}
	if err := os.WriteFile(j.getMarkerPath(), nil, 0o600); err != nil {
		return fmt.Errorf("writing the undo journal: %w", err)
	}
	defer os.Remove(j.getMarkerPath())
	for i, change := range changes {
		if change.Delete {
			if err := j.deleteFile(records[i].Path); err != nil {
				return err
			}
			continue
		}
		mode := fs.FileMode(0o666)
		if change.Private {
			mode = 0o600
		}
		if err := atomicfile.Write(path.Join(j.root, records[i].Path), []byte(change.After), mode); err != nil {
			return fmt.Errorf("writing %s: %w", records[i].Path, err)
		}
	}
	return nil
}

// deleteFile deletes a file, given relative to the root, and the directories that are empty without it.
func (j *Journal) deleteFile(name string) error {
	if err := os.Remove(path.Join(j.root, name)); err != nil {
		return fmt.Errorf("deleting %s: %w", name, err)
	}
	for dir := path.Dir(name); dir != "." && os.Remove(path.Join(j.root, dir)) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}
