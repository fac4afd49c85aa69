package git

import (
	"context"
	"errors"
	"fmt"

	"github.com/example/hbwizard/internal/repo/vfs"
)

// ListFiles returns the tracked files, including those of submodules, and the
// untracked files that are not ignored. Paths are relative to the tree's root.
func ListFiles(ctx context.Context, files *vfs.Tree) (tracked, untracked []string, err error) {
	trackedOutput, trackedErr := runGit(ctx, files.Root, "", "ls-files", "-z", "--recurse-submodules")
	untrackedOutput, untrackedErr := runGit(ctx, files.Root, "", "ls-files", "-z", "--others", "--exclude-standard")
	if err := errors.Join(trackedErr, untrackedErr); err != nil {
		return nil, nil, fmt.Errorf("running git ls-files: %w", err)
	}
	return splitNullSeparated(trackedOutput), splitNullSeparated(untrackedOutput), nil
}
