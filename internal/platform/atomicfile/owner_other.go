//go:build !unix

package atomicfile

// InheritOwner does nothing where a new file inherits its directory's permissions.
func InheritOwner(_, _ string) {}

// InheritOwnerRecursively does nothing, as InheritOwner does.
func InheritOwnerRecursively(_, _ string) {}
