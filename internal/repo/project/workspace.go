package project

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/parallel"
)

const pnpmWorkspace = "pnpm-workspace.yaml"

type catalogs struct {
	Catalog  map[string]string            `json:"catalog"  yaml:"catalog"`
	Catalogs map[string]map[string]string `json:"catalogs" yaml:"catalogs"`
}

type workspace struct {
	Packages []string `json:"packages" yaml:"packages"`
	catalogs `yaml:",inline"`

	// A workspace can list thousands of directories, so only patterns with a wildcard are matched one by one.
	literalIndexes map[string]int // the index in Packages of a directory's last entry
	globIndexes    []int
	maxDepth       int // of a member, below the root
}

// readWorkspace reads the workspace settings of every package manager. An invalid
// file is treated as empty; the package manager reports the error.
func (r *Repo) readWorkspace(dir string) *workspace {
	return computeOnce(&r.workspaces, dir, func() *workspace { return r.parseWorkspace(dir) })
}

// computeOnce makes concurrent callers wait for one computation.
func computeOnce[T any](cache *parallel.Cache[string, func() T], key string, compute func() T) T {
	return cache.LoadOrCompute(key, func() func() T { return sync.OnceValue(compute) })()
}

func (r *Repo) parseWorkspace(dir string) *workspace {
	settings := workspace{literalIndexes: map[string]int{}}
	if pkg, _ := r.ReadPackage(dir); pkg != nil {
		settings.catalogs = pkg.catalogs
		if json.Unmarshal(pkg.Workspaces, &settings.Packages) != nil {
			_ = json.Unmarshal(pkg.Workspaces, &settings)
		}
	}
	for _, name := range []string{".yarnrc.yml", pnpmWorkspace} {
		if text := r.ReadText(path.Join(dir, name)); text != "" {
			_ = yaml.Unmarshal([]byte(text), &settings)
		}
	}
	for i, entry := range settings.Packages {
		pattern := cleanPattern(entry)
		if settings.maxDepth = max(settings.maxDepth, strings.Count(pattern, "/")+1); strings.Contains(pattern, "**") {
			settings.maxDepth = math.MaxInt
		}
		if strings.ContainsAny(pattern, `*?[{\`) {
			settings.globIndexes = append(settings.globIndexes, i)
		} else {
			settings.literalIndexes[pattern] = i
		}
	}
	return &settings
}

func cleanPattern(entry string) string { return path.Clean(strings.TrimPrefix(entry, "!")) }

// includesDir applies the last entry that matches.
func (w *workspace) includesDir(relative string) bool {
	last, matched := w.literalIndexes[relative]
	for _, i := range w.globIndexes {
		if (!matched || i > last) && doublestar.MatchUnvalidated(cleanPattern(w.Packages[i]), relative) {
			last, matched = i, true
		}
	}
	return matched && !strings.HasPrefix(w.Packages[last], "!")
}

// FindWorkspaceRoot returns the root of the workspace that the package in dir is a member of, or dir.
func (r *Repo) FindWorkspaceRoot(dir string) string {
	for _, ancestor := range r.ListAncestorDirs(dir)[1:] {
		if r.readWorkspace(ancestor).includesDir(fspath.Rel(ancestor, dir)) {
			return ancestor
		}
	}
	return dir
}

// FindLocalPackageDir returns the directory of the package to which name resolves from dir,
// or "" if that package is not part of the repository.
func (r *Repo) FindLocalPackageDir(dir, name string) string {
	enclosingPackage := r.FindEnclosingPackage(dir)
	if enclosingPackage == nil {
		return ""
	}
	versions, _ := enclosingPackage.GetVersionRange(name)
	if protocol, target, _ := strings.Cut(versions, ":"); protocol == "file" || protocol == "link" || protocol == "portal" {
		return fspath.Join(enclosingPackage.Dir, target)
	}
	if enclosingPackage.Name == name && enclosingPackage.Exports != nil {
		return enclosingPackage.Dir
	}
	if !strings.HasPrefix(versions, "workspace:") && r.isInstalledFromRegistry(enclosingPackage.Dir, name) {
		return "" // which saves reading every package.json of the workspace
	}
	return r.listWorkspaceMembers(enclosingPackage.Dir)[name]
}

// isInstalledFromRegistry reports whether name resolves into node_modules. A workspace member is a symlink out of it.
func (r *Repo) isInstalledFromRegistry(dir, name string) bool {
	installed := r.FindInstalledPackage(dir, name)
	if installed == nil {
		return false
	}
	return r.Memoize("registry", installed.Dir, func() bool {
		resolved, err := fspath.EvalSymlinks(installed.Dir)
		return err == nil && strings.Contains(strings.TrimPrefix(resolved, r.Root), "/node_modules/") && !strings.Contains(resolved, "/file+")
	})
}

func (r *Repo) listWorkspaceMembers(dir string) map[string]string {
	return computeOnce(r.members, dir, func() map[string]string {
		if root := r.FindWorkspaceRoot(dir); root != dir {
			return r.listWorkspaceMembers(root)
		}
		members := map[string]string{}
		for _, pkg := range r.ReadPackages(r.listMemberDirs(dir)) {
			if pkg != nil {
				members[pkg.Name] = pkg.Dir
			}
		}
		return members
	})
}

func (r *Repo) listMemberDirs(root string) (dirs []string) {
	settings := r.readWorkspace(root)
	if len(settings.Packages) == 0 {
		return nil
	}
	r.WalkDirs(root, func(dir string, entries map[string]fs.FileMode) bool {
		if _, ok := entries["package.json"]; ok && settings.includesDir(fspath.Rel(root, dir)) {
			dirs = append(dirs, dir)
		}
		return strings.Count(dir[len(root):], "/") < settings.maxDepth
	})
	slices.Sort(dirs)
	return dirs
}

// IsVersionAtLeast compares a dependency's version: the installed one, else the declared
// range, which may be in a catalog. known is false if the range spans minimum.
func (r *Repo) IsVersionAtLeast(dir, dependency, minimum string) (isAtLeast, known bool) {
	versions := r.getDependencyVersion(dir, dependency)
	fields := strings.Fields(strings.TrimLeft(versions, "^~>=v "))
	if len(fields) == 0 {
		return false, false
	}
	release, _, _ := strings.Cut(fields[0], "-")
	lowest, err := semver.NewVersion(strings.NewReplacer("x", "0", "*", "0").Replace(release))
	if err != nil {
		return false, false
	}
	minimumVersion := semver.MustParse(minimum)
	if !lowest.LessThan(minimumVersion) {
		return true, true
	}
	constraint, err := semver.NewConstraint(versions)
	return false, err == nil && !constraint.Check(minimumVersion)
}

// IsVersionBelow reports whether a dependency is known to be older than version.
func (r *Repo) IsVersionBelow(dir, dependency, version string) bool {
	isAtLeast, known := r.IsVersionAtLeast(dir, dependency, version)
	return known && !isAtLeast
}

func (r *Repo) getDependencyVersion(dir, dependency string) string {
	if installed := r.FindInstalledPackage(dir, dependency); installed != nil && installed.Version != "" {
		return installed.Version
	}
	declaringPackage := r.FindDeclaringPackage(dir, dependency)
	if declaringPackage == nil {
		return ""
	}
	versions, _ := declaringPackage.GetVersionRange(dependency)
	name, inCatalog := strings.CutPrefix(versions, "catalog:")
	if !inCatalog {
		return versions
	}
	settings := r.readWorkspace(r.FindWorkspaceRoot(declaringPackage.Dir))
	return cmp.Or(settings.Catalogs[cmp.Or(name, "default")][dependency], settings.Catalog[dependency])
}
