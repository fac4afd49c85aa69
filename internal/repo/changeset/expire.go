package changeset

import (
	"os"
	"path"
	"time"
)

// retentionPeriod is how long journals, saved copies and screenshots are kept.
const retentionPeriod = 30 * 24 * time.Hour

// removeExpired removes old state of every repository, since a deleted one has no later run. Errors leave it for the next run.
func removeExpired(stateRoot string, now time.Time) {
	repositories, _ := os.ReadDir(stateRoot)
	for _, repository := range repositories {
		dir := path.Join(stateRoot, repository.Name())
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			// Removing a lock file would let two runs each lock their own.
			if info, err := entry.Info(); err == nil && entry.Name() != "lock" && now.Sub(info.ModTime()) > retentionPeriod {
				os.RemoveAll(path.Join(dir, entry.Name()))
			}
		}
	}
}
