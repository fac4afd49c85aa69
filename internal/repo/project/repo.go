// Package project reads a repository's packages, workspaces and package managers.
package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/internal/repo/vfs"
)

// Repo is a view of a repository. Like its Tree, it must be opened again after a write.
type Repo struct {
	*vfs.Tree
	*viewCaches
	members *parallel.Cache[string, func() map[string]string] // by directory: the directories of its workspace, by package name
}

// viewCaches are by directory. An overlay invalidates them.
type viewCaches struct {
	packages   parallel.Cache[string, packageResult]
	workspaces parallel.Cache[string, func() *workspace]
}

func newRepo(root, dir string) *Repo {
	return &Repo{vfs.New(root, dir), new(viewCaches), new(parallel.Cache[string, func() map[string]string])}
}

// Open finds the repository that contains dir: the git checkout, else the workspace, else the package.
func Open(dir string) (*Repo, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(absolute); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory; pass the project's directory as --install-dir", dir)
	}
	if dir, err = fspath.EvalSymlinks(filepath.ToSlash(absolute)); err != nil {
		return nil, err
	}
	volumeRoot := filepath.VolumeName(absolute) + "/"
	repo := newRepo(volumeRoot, dir)
	for _, ancestor := range repo.ListAncestorDirs(dir) {
		if _, err := os.Lstat(ancestor + "/.git"); err == nil {
			repo.Root = ancestor
			return repo, nil
		}
	}
	root := dir
	if enclosingPackage := repo.FindEnclosingPackage(dir); enclosingPackage != nil && (enclosingPackage.Dir == dir || repo.IsFile(dir+"/project.json")) {
		root = repo.FindWorkspaceRoot(enclosingPackage.Dir)
	}
	repo.Root = root
	return repo, nil
}

// Reopen returns an uncached view of the same repository.
func (r *Repo) Reopen() *Repo { return newRepo(r.Root, r.Dir) }

// WithOverlay returns a view in which the given files have the given content.
func (r *Repo) WithOverlay(files map[string]string) *Repo {
	return &Repo{r.Tree.WithOverlay(files), new(viewCaches), r.members}
}

// WithoutFiles returns a view in which the given files do not exist.
func (r *Repo) WithoutFiles(files ...string) *Repo {
	view := r.WithOverlay(nil)
	view.Tree = r.Tree.WithoutFiles(files...)
	return view
}

// Package is a package.json.
type Package struct {
	Dir                  string            `json:"-"`
	Name                 string            `json:"name"`
	Version              string            `json:"version"`
	Type                 string            `json:"type"`
	Private              bool              `json:"private"`
	PackageManager       string            `json:"packageManager"`
	Main                 string            `json:"main"`
	Module               string            `json:"module"`
	Scripts              map[string]string `json:"scripts"`
	Dependencies         map[string]string `json:"dependencies"`
	DevDependencies      map[string]string `json:"devDependencies"`
	PeerDependencies     map[string]string `json:"peerDependencies"`
	OptionalDependencies map[string]string `json:"optionalDependencies"`
	Source               any               `json:"source"`
	Exports              any               `json:"exports"`
	Imports              map[string]any    `json:"imports"`
	SideEffects          any               `json:"sideEffects"`
	Workspaces           json.RawMessage   `json:"workspaces"`
	DevEngines           map[string]any    `json:"devEngines"`
	catalogs
}

// GetManifestPath returns the path of the package.json.
func (p *Package) GetManifestPath() string { return path.Join(p.Dir, "package.json") }

// GetVersionRange returns the version range of a dependency, and whether the package declares it.
func (p *Package) GetVersionRange(dependency string) (string, bool) {
	for _, group := range []map[string]string{p.Dependencies, p.DevDependencies, p.OptionalDependencies} {
		if versions, ok := group[dependency]; ok {
			return versions, true
		}
	}
	return "", false
}

// HasDependency reports whether the package declares any of the dependencies.
func (p *Package) HasDependency(dependencies ...string) bool {
	for _, dependency := range dependencies {
		if _, ok := p.GetVersionRange(dependency); ok {
			return true
		}
	}
	return false
}

// IsSideEffectFree reports whether the sideEffects field lets a bundler remove a bare import of the file.
func (r *Repo) IsSideEffectFree(file string) bool {
	p := r.FindEnclosingPackage(path.Dir(file))
	if p == nil {
		return false
	}
	patterns, listed := p.SideEffects.([]any)
	if !listed {
		return p.SideEffects == false
	}
	return !slices.ContainsFunc(ToStrings(patterns), func(pattern string) bool {
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		return doublestar.MatchUnvalidated(path.Clean(pattern), fspath.Rel(p.Dir, file))
	})
}

type packageResult struct {
	pkg *Package
	err error
}

// ReadPackage reads the package.json in dir. It wraps fs.ErrNotExist when there is none.
func (r *Repo) ReadPackage(dir string) (*Package, error) {
	result := r.packages.LoadOrCompute(dir, func() packageResult {
		pkg := &Package{Dir: dir}
		switch err := r.DecodeJSON(pkg.GetManifestPath(), pkg); {
		case err == nil:
			return packageResult{pkg: pkg}
		case errors.Is(err, fs.ErrNotExist):
			return packageResult{err: err}
		default:
			return packageResult{err: fmt.Errorf("%s cannot be read as a JSON object (%w)", r.DisplayPath(pkg.GetManifestPath()), err)}
		}
	})
	return result.pkg, result.err
}

// ReadPackages is Package for many directories, in parallel. A package that cannot be read is nil.
func (r *Repo) ReadPackages(dirs []string) []*Package {
	packages := make([]*Package, len(dirs))
	parallel.ForEach(len(dirs), func(i int) { packages[i], _ = r.ReadPackage(dirs[i]) })
	return packages
}

// FindEnclosingPackage returns the nearest package at or above dir, or nil.
func (r *Repo) FindEnclosingPackage(dir string) *Package {
	if pkg, err := r.ReadPackage(dir); pkg != nil || !errors.Is(err, fs.ErrNotExist) {
		return pkg
	} else if dir == r.Root || !fspath.Contains(r.Root, dir) {
		return nil
	}
	return r.FindEnclosingPackage(path.Dir(dir))
}

// FindDeclaringPackage returns the nearest package at or above dir that declares the dependency, or nil.
func (r *Repo) FindDeclaringPackage(dir, dependency string) *Package {
	for _, ancestor := range r.ListAncestorDirs(dir) {
		if pkg, _ := r.ReadPackage(ancestor); pkg != nil && pkg.HasDependency(dependency) {
			return pkg
		}
	}
	return nil
}

// FindInstalledPackage returns the package in node_modules to which a dependency resolves from dir, or nil.
func (r *Repo) FindInstalledPackage(dir, dependency string) *Package {
	for _, ancestor := range r.ListAncestorDirs(dir) {
		if pkg, _ := r.ReadPackage(path.Join(ancestor, "node_modules", dependency)); pkg != nil {
			return pkg
		}
	}
	return nil
}

// FindBinary returns the path of a program that a dependency installed, or "".
func (r *Repo) FindBinary(dir, name string) string {
	for _, ancestor := range r.ListAncestorDirs(dir) {
		if binary := path.Join(ancestor, "node_modules/.bin", name); r.IsFile(binary) {
			return binary
		}
	}
	return ""
}
