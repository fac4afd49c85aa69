//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// InheritOwner gives name, if root owns it, the owner of reference. It does nothing unless the wizard
// runs as root, as in a container, where a new file would otherwise be unwritable for the project's owner.
func InheritOwner(name, reference string) {
	if os.Geteuid() != 0 {
		return
	}
	info, err := os.Lstat(name)
	referenceInfo, referenceErr := os.Stat(reference)
	if err != nil || referenceErr != nil {
		return
	}
	// A file with several hard links is also in a package manager's store, which must stay root's.
	if current, owner := info.Sys().(*syscall.Stat_t), referenceInfo.Sys().(*syscall.Stat_t); current.Uid == 0 && owner.Uid != 0 && (info.IsDir() || current.Nlink == 1) {
		_ = os.Lchown(name, int(owner.Uid), int(owner.Gid)) // some mounts have no owners
	}
}

// InheritOwnerRecursively applies InheritOwner to dir and everything below it. It follows no symlink.
func InheritOwnerRecursively(dir, reference string) {
	if info, err := os.Stat(reference); os.Geteuid() != 0 || err != nil || info.Sys().(*syscall.Stat_t).Uid == 0 {
		return
	}
	_ = filepath.WalkDir(dir, func(name string, _ fs.DirEntry, _ error) error {
		InheritOwner(name, reference)
		return nil
	})
}
