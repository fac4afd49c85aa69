package guard

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/pkg/security"
)

// resolvePath resolves the symlinks in name. It denies a path that is outside the project, or sensitive before or after resolution.
func (g *Guard) resolvePath(dir, name string) (string, error) {
	if dir, _ = fspath.EvalSymlinks(filepath.ToSlash(dir)); dir == "" || strings.HasPrefix(name, "~") || name != strings.TrimSpace(name) || hasDotDotAfterSymlink(dir, name) {
		return "", newDenial("Pass %q as a normalized path inside the project.", name)
	}
	written := fspath.Join(dir, name)
	file, err := fspath.EvalSymlinks(written)
	switch {
	case err != nil:
		return "", newDenial("%q cannot be resolved.", name)
	case !fspath.Contains(g.project.Dir, file):
		return "", newDenial("%s is outside the project.", name)
	case security.IsSensitivePath(g.project.DisplayPath(file)) || security.IsSensitivePath(g.project.DisplayPath(written)):
		return "", newDenial("%s is private. For env files, use check_env_keys and set_env_values.", g.project.DisplayPath(written))
	}
	return file, nil
}

// hasDotDotAfterSymlink finds a ".." after a symlink, which the kernel and lexical path cleaning resolve differently.
func hasDotDotAfterSymlink(dir, name string) bool {
	parts := strings.Split(filepath.ToSlash(name), "/")
	for i, part := range parts {
		if part == ".." {
			before := fspath.Join(dir, strings.Join(parts[:i], "/"))
			if resolved, _ := fspath.EvalSymlinks(before); resolved != before {
				return true
			}
		}
	}
	return false
}

// checkGlobPattern denies a glob that could match outside the project.
func (g *Guard) checkGlobPattern(dir, pattern string) error {
	base, rest := doublestar.SplitPattern(pattern)
	if textsearch.ContainsAny(rest, "{/", ",/", "{~", ",~") ||
		strings.Contains(strings.ReplaceAll(rest, "[...", ""), "..") || strings.Count(rest, "{") > maxBraces { // [...slug] is a route
		return newDenial("The pattern %q may lead outside the project.", pattern)
	}
	_, err := g.resolvePath(dir, base)
	return err
}

var sampleSensitiveFiles = []string{".env", ".env.local", ".env.development", ".env.production", ".env.production.local", ".dev.vars", ".npmrc", "server.key", "key.pem", "id_rsa"}

// maxBraces bounds the alternatives that a pattern expands to.
const maxBraces = 6

// matchesSensitivePath reports whether a glob selects sensitive files. One that matches
// everything does not: the host's deny rules hide them from it.
func matchesSensitivePath(pattern string) bool {
	pattern = strings.ToLower(pattern)
	if security.IsSensitivePath(strings.NewReplacer("*", "", "?", "").Replace(pattern)) {
		return true
	}
	matches := func(name string) bool {
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(path.Base(pattern), name)
	}
	return slices.ContainsFunc(sampleSensitiveFiles, matches) && !matches("ordinary.file")
}
