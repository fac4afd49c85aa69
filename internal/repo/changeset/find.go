package changeset

import (
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
)

// ErrNothingToUndo means that the repository has no journal.
var ErrNothingToUndo = errors.New("there is no install to undo in this project")

// ListRuns yields the runs that changed a file, newest first. It takes no lock.
func ListRuns(root string) iter.Seq2[*Journal, error] {
	return func(yield func(*Journal, error) bool) {
		state, err := Join(root, "")
		if err != nil {
			yield(nil, err)
			return
		}
		for _, id := range slices.Backward(state.listRunIDs()) {
			journal := &Journal{ID: id, root: root, dir: state.dir}
			if entries, err := journal.readEntries(); (err != nil || len(entries) > 0) && !yield(journal, err) {
				return
			}
		}
	}
}

// OpenLast locks and returns the newest run that changed repo. Close it when done.
// If repo's root has none, the run may be from before a rename, a `git init` above it, or from its superproject.
func OpenLast(repo *project.Repo) (*Journal, error) {
	current, err := Join(repo.Root, "")
	if err == nil {
		err = current.takeLock()
	}
	if err != nil {
		return nil, err
	}
	for journal, err := range ListRuns(repo.Root) {
		if err != nil {
			current.Close()
			return nil, err
		}
		journal.lock = current.lock
		return journal, nil
	}
	current.Close()
	journal := findRelocatedRun(repo, path.Dir(current.dir))
	if journal == nil {
		return nil, ErrNothingToUndo
	}
	return journal, journal.takeLock()
}

func findRelocatedRun(repo *project.Repo, stateRoot string) (newest *Journal) {
	var newestTime time.Time
	files, _ := fs.Glob(os.DirFS(stateRoot), "*/*"+extension) // the pattern is valid
	for _, file := range files {
		journal := &Journal{ID: strings.TrimSuffix(path.Base(file), extension), dir: path.Join(stateRoot, path.Dir(file))}
		if info, err := os.Stat(journal.getFilePath()); err == nil && !info.ModTime().Before(newestTime) && journal.locateRoot(repo) {
			newest, newestTime = journal, info.ModTime()
		}
	}
	return newest
}

// locateRoot sets the journal's root to where its files are now, and reports whether they belong to repo.
func (j *Journal) locateRoot(repo *project.Repo) bool {
	file, err := os.Open(j.getFilePath())
	if err != nil {
		return false
	}
	defer file.Close()
	var header record
	entries, err := j.readEntries()
	if err != nil || json.NewDecoder(file).Decode(&header) != nil {
		return false
	}
	if j.root = header.Root; isAppliedAt(j.root, entries) {
		if fspath.Contains(j.root, repo.Root) {
			return slices.ContainsFunc(entries, func(e *entry) bool { return fspath.Contains(repo.Root, path.Join(j.root, e.path)) })
		}
		recorded, err := project.Open(j.root)
		return err == nil && recorded.Root == repo.Root
	}
	for _, j.root = range repo.ListAncestorDirs(repo.Dir) {
		if isAppliedAt(j.root, entries) {
			return true
		}
	}
	return false
}

// isAppliedAt reports whether most of a run's files at root are as the run wrote them. The user may have edited the rest.
func isAppliedAt(root string, entries []*entry) bool {
	matchCount, writtenCount := 0, 0
	for _, e := range entries {
		if len(e.writtenDigests) == 0 || slices.Contains(e.writtenDigests, fileState{Missing: true}.computeDigest()) {
			continue // any directory lacks a deleted file
		}
		writtenCount++
		if current, err := readState(path.Join(root, e.path)); err == nil && slices.Contains(e.writtenDigests, current.computeDigest()) {
			matchCount++
		}
	}
	return 2*matchCount > writtenCount
}
