package bundle

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// lockFile exists until a bundle is sealed. The writer's process locks it, so a killed process releases it.
const lockFile = "writer.lock"

func (w *Writer) acquireLock() error {
	w.lock = flock.New(filepath.Join(w.root.Name(), lockFile))
	if err := w.lock.Lock(); err != nil {
		return fmt.Errorf("locking %s: %w", w.GetPath(lockFile), err)
	}
	return nil
}

// hasWriter reports whether a process is writing the bundle.
func (b *Bundle) hasWriter() bool {
	if info, err := b.root.Lstat(lockFile); err != nil || !info.Mode().IsRegular() {
		return false
	}
	lock := flock.New(filepath.Join(b.root.Name(), lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close() //nolint:errcheck // it is only read
	isAcquired, err := lock.TryRLock()
	return err == nil && !isAcquired
}
