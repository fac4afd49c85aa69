//go:build !unix

package verify

import "io/fs"

// hasHardLinks returns false, because FileInfo has no link count on this platform. The checksums still apply.
func hasHardLinks(fs.FileInfo) bool { return false }
