// Package git queries a git repository. It never modifies one.
package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"golang.org/x/sync/errgroup"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/syntax/source"
)

// IsCheckout reports whether the tree's root is a git work tree.
func IsCheckout(files *vfs.Tree) bool { return isWorkTree(files.Root) }

func isWorkTree(dir string) bool {
	_, err := os.Lstat(path.Join(dir, ".git"))
	return err == nil
}

func runGit(ctx context.Context, dir, stdin string, args ...string) (string, error) {
	// A repository's core.fsmonitor setting specifies a program that git would execute.
	cmd := process.NewCommand(ctx, dir, append([]string{"git", "-c", "core.fsmonitor=false", "--no-optional-locks"}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.Output()
	return string(out), err
}

func splitNullSeparated(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// PathStatus is how git treats a path.
type PathStatus struct{ Tracked, Ignored bool }

// GetPathStatuses returns the status of paths, which need not exist. If git is unavailable it parses
// the ignore files, and assumes that an existing file in a checkout is tracked unless it is ignored.
//
// A path in a submodule or nested checkout is tracked if any enclosing work tree tracks it.
// The ignore rules of the innermost one apply.
func GetPathStatuses(ctx context.Context, files *vfs.Tree, paths ...string) map[string]PathStatus {
	pathsByWorkTree := map[string][]string{}
	for _, name := range paths {
		for _, dir := range files.ListAncestorDirs(path.Dir(name)) {
			if dir == files.Root || isWorkTree(dir) {
				pathsByWorkTree[dir] = append(pathsByWorkTree[dir], name)
			}
		}
	}
	statuses := map[string]PathStatus{}
	for _, workTree := range slices.Sorted(maps.Keys(pathsByWorkTree)) { // the outermost first
		tracked, ignored, err := queryPathStatuses(ctx, workTree, pathsByWorkTree[workTree])
		for _, name := range pathsByWorkTree[workTree] {
			relative := fspath.Rel(workTree, name)
			status := PathStatus{slices.Contains(tracked, relative), slices.Contains(ignored, "./"+relative)}
			if err != nil {
				status.Ignored = MatchesIgnoreFiles(vfs.New(workTree, workTree), name)
				status.Tracked = !status.Ignored && files.IsFile(name) && isWorkTree(workTree)
			}
			status.Tracked = status.Tracked || statuses[name].Tracked
			statuses[name] = status
		}
	}
	return statuses
}

func queryPathStatuses(ctx context.Context, workTree string, paths []string) (tracked, ignored []string, err error) {
	if !isWorkTree(workTree) {
		return nil, nil, os.ErrNotExist
	}
	relative := make([]string, len(paths))
	for i, name := range paths {
		relative[i] = fspath.Rel(workTree, name)
	}
	var listed string
	var group errgroup.Group
	group.Go(func() (err error) {
		listed, err = runGit(ctx, workTree, "", append([]string{"--literal-pathspecs", "ls-files", "-z", "--"}, relative...)...)
		return err
	})
	matched, err := runGit(ctx, workTree, "./"+strings.Join(relative, "\x00./"), "check-ignore", "--no-index", "-z", "--stdin")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 { // no path is ignored
		err = nil
	}
	err = errors.Join(group.Wait(), err)
	return splitNullSeparated(listed), splitNullSeparated(matched), err
}

// MatchesIgnoreFiles reports whether the .gitignore files match name. It starts no process.
func MatchesIgnoreFiles(files *vfs.Tree, name string) bool {
	splitPath := func(name string) []string {
		return strings.FieldsFunc(strings.TrimPrefix(name, files.Root), func(r rune) bool { return r == '/' })
	}
	var patterns []gitignore.Pattern
	for _, dir := range slices.Backward(files.ListAncestorDirs(path.Dir(name))) {
		for line := range strings.Lines(strings.TrimPrefix(files.ReadText(path.Join(dir, ".gitignore")), source.BOM)) {
			if line = strings.TrimRight(line, "\r\n"); line != "" && line[0] != '#' {
				patterns = append(patterns, gitignore.ParsePattern(line, splitPath(dir)))
			}
		}
	}
	return gitignore.NewMatcher(patterns).Match(splitPath(name), false)
}

// CountChangedFiles counts the files that differ from HEAD.
func CountChangedFiles(ctx context.Context, files *vfs.Tree) (int, error) {
	if !IsCheckout(files) {
		return 0, os.ErrNotExist
	}
	status, err := runGit(ctx, files.Root, "", "status", "--porcelain", "--no-renames", "-z")
	return len(splitNullSeparated(status)), err
}

// ReadOriginalFiles returns, for each file that differs from a revision, its content at that revision, or nil if it did not exist.
func ReadOriginalFiles(ctx context.Context, files *vfs.Tree, revision string) (map[string][]byte, error) {
	commit, err := runGit(ctx, files.Root, "", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil || !IsCheckout(files) {
		return nil, fmt.Errorf("git cannot resolve the revision %q; check its name, and in CI fetch it first", revision)
	}
	commit = strings.TrimSpace(commit)
	changed, err := runGit(ctx, files.Root, "", "diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", commit, "--")
	if err != nil {
		return nil, fmt.Errorf("comparing with %s: %w", revision, err)
	}
	added, err := runGit(ctx, files.Root, "", "ls-files", "--others", "--exclude-standard", "--exclude=node_modules", "-z")
	if err != nil {
		return nil, fmt.Errorf("listing new files: %w", err)
	}
	originals := map[string][]byte{}
	for _, name := range splitNullSeparated(added) {
		originals[path.Join(files.Root, name)] = nil
	}
	for _, name := range splitNullSeparated(changed) {
		originals[path.Join(files.Root, name)] = nil
		if content, err := runGit(ctx, files.Root, "", "cat-file", "blob", commit+":"+name); err == nil {
			originals[path.Join(files.Root, name)] = append([]byte{}, content...)
		}
	}
	return originals, nil
}
