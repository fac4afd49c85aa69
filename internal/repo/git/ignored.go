package git

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/repo/vfs"
)

// FilterIgnored returns the paths that git ignores and does not track. They are absolute, and need not exist.
// It starts one process, where GetPathStatuses starts two, and parses the ignore files if git fails.
func FilterIgnored(ctx context.Context, files *vfs.Tree, paths ...string) []string {
	if IsCheckout(files) && len(paths) > 0 {
		output, err := runGit(ctx, files.Root, strings.Join(paths, "\x00"), "check-ignore", "-z", "--stdin")
		if exit, ok := errors.AsType[*exec.ExitError](err); err == nil || ok && exit.ExitCode() == 1 { // 1: no path is ignored
			return splitNullSeparated(output)
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return !MatchesIgnoreFiles(files, name) })
}
