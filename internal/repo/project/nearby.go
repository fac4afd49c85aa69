package project

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/vfs"
)

// The search depths of FindNearbyFiles. They bound its cost in a large monorepo.
const (
	shallowDepth = 2 // below each ancestor of the app
	fullDepth    = 6 // below the app, and along a path through a deployment directory
)

var deploymentDirNames = []string{
	"docker", "dockerfiles", "container", "containers", "compose", "deploy", "deployment", "deployments", "infra", "infrastructure",
	"ops", "devops", "hosting", "platform", "ebextensions", "nginx", "caddy", "apache", "apache2", "httpd", "proxy", "conf", "config",
	"configs", "etc", "k8s", "kubernetes", "helm", "charts", "ansible", "packaging",
}

// IsDeploymentPath reports whether a relative path passes through a directory with a name such as "docker" or ".deploy".
func IsDeploymentPath(relative string) bool {
	for name := range strings.SplitSeq(relative, "/") {
		if slices.Contains(deploymentDirNames, strings.TrimPrefix(name, ".")) {
			return true
		}
	}
	return false
}

// FindNearbyFiles lists, sorted, the regular files in and around appDir that matches accepts.
// matches receives a directory and a file name. Results are cached by purpose, so that the apps of a monorepo share them.
func (r *Repo) FindNearbyFiles(appDir, purpose string, matches func(dir, name string) bool) []string {
	var files []string
	for _, dir := range r.ListAncestorDirs(appDir) {
		depth, key := shallowDepth, purpose
		if dir == appDir {
			depth, key = fullDepth, purpose+" in the app"
		}
		files = append(files, r.Memoize(key, dir, func() []string { return r.searchFiles(dir, depth, matches) })...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (r *Repo) searchFiles(root string, maxDepth int, matches func(dir, name string) bool) (files []string) {
	for pending := []string{root}; len(pending) > 0; pending = pending[1:] {
		r.WalkDirs(pending[0], func(dir string, entries map[string]fs.FileMode) bool {
			relative := strings.TrimPrefix(dir, root)
			if isSampleDir(relative) {
				return false
			}
			depth, hasDeploymentDir := strings.Count(relative, "/"), false
			for name, mode := range entries {
				switch {
				case mode.IsRegular() && matches(dir, name):
					files = append(files, dir+"/"+name)
				case mode.IsDir() && IsDeploymentPath(name) && name[0] == '.': // Walk skips hidden directories
					pending = append(pending, dir+"/"+name)
				case mode.IsDir() && IsDeploymentPath(name):
					hasDeploymentDir = true
				}
			}
			_, isPackage := entries["package.json"]
			return depth < maxDepth && (dir == root || !isPackage) || depth < fullDepth && (hasDeploymentDir || IsDeploymentPath(relative))
		})
	}
	return files
}

func isSampleDir(relative string) bool {
	return vfs.IsTestPath(strings.TrimPrefix(relative, "/")+"/") || slices.Contains([]string{"example", "examples", "fixtures", "testdata"}, path.Base(relative))
}

// IsFileForApp reports whether a deployment or server config applies to the app in appDir.
// A file in another project applies only if it references the app's directory.
// A shared file applies unless its path has the name of another project.
func (r *Repo) IsFileForApp(appDir, file string) bool {
	for _, dir := range r.ListAncestorDirs(path.Dir(file)) {
		switch {
		case dir == appDir:
			return true
		case fspath.Contains(dir, appDir):
			return !r.NamesOnlyOtherProject(appDir, fspath.Rel(dir, file))
		case r.isProjectDir(dir):
			return appDir != r.Root && !fspath.Contains(appDir, dir) &&
				(ContainsWord(r.ReadText(file), fspath.Rel(r.Root, appDir)+"/") || ContainsWord(r.ReadText(file), "./"+path.Base(appDir)))
		}
	}
	return false
}

// IsSharedWithDependent reports whether file is outside appDir, and a package other than the app's declares the dependency.
func (r *Repo) IsSharedWithDependent(file, appDir, dependency string) bool {
	return !fspath.Contains(appDir, file) && slices.ContainsFunc(r.ListNearbyPackages(appDir), func(pkg *Package) bool {
		return pkg.Dir != appDir && pkg.HasDependency(dependency)
	})
}

// ListNearbyPackages lists the packages that FindNearbyFiles finds, which include the app's own and its ancestors.
func (r *Repo) ListNearbyPackages(appDir string) []*Package {
	var packages []*Package
	for _, manifest := range r.FindNearbyFiles(appDir, "packages", func(_, name string) bool { return name == "package.json" }) {
		if pkg, _ := r.ReadPackage(path.Dir(manifest)); pkg != nil {
			packages = append(packages, pkg)
		}
	}
	return packages
}

// NamesOnlyOtherProject reports whether text contains the directory name of a sibling of the app, and not that of the app.
func (r *Repo) NamesOnlyOtherProject(appDir, text string) bool {
	if appDir == r.Root || ContainsWord(text, path.Base(appDir)) {
		return false
	}
	parent := path.Dir(appDir)
	return slices.ContainsFunc(r.ListNames(parent), func(name string) bool {
		return ContainsWord(text, name) && !IsDeploymentPath(name) && r.isProjectDir(path.Join(parent, name))
	})
}

func (r *Repo) isProjectDir(dir string) bool {
	return r.FindFirstFile(dir, "package.json", "project.json", "go.mod", "pyproject.toml", "requirements.txt", "Gemfile", "composer.json", "Cargo.toml", "pom.xml") != ""
}

// ContainsWord reports whether text contains word, and no letter or digit extends it at either end.
func ContainsWord(text, word string) bool {
	isAlphanumeric := func(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }
	isBoundary := func(i int) bool {
		return i == 0 || i == len(text) || !isAlphanumeric(text[i-1]) || !isAlphanumeric(text[i])
	}
	for from := 0; word != ""; from++ {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		if from += i; isBoundary(from) && isBoundary(from+len(word)) {
			return true
		}
	}
	return false
}
