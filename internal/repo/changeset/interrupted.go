package changeset

import (
	"errors"
	"os"
	"path"
)

// ErrInterruptedRun means that the project has only some of the last run's changes. A plan made from it could
// take a generated module for complete although a file that it imports is missing.
var ErrInterruptedRun = errors.New("the last run was killed while it wrote files; run `wizard undo`, then try again")

// getMarkerPath returns the path of the empty file that exists while Apply writes.
func (j *Journal) getMarkerPath() string { return path.Join(j.dir, j.ID+".writing") }

// isInterrupted reports whether the run was killed in Apply, and the user has neither reverted nor edited its files since.
func (j *Journal) isInterrupted() bool {
	if _, err := os.Lstat(j.getMarkerPath()); err != nil {
		return false
	}
	undo, err := j.PlanUndo()
	return err == nil && len(undo.Edited) == 0 && len(undo.Restore)+len(undo.Remove) > 0
}
