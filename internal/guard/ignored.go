package guard

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/pkg/security"
)

// isNeededForInstall reports whether an agent may read a file even if git ignores it.
func isNeededForInstall(file string) bool {
	name := path.Base(file)
	if security.IsEnvTemplate(name) || slices.ContainsFunc([]string{".d.ts", ".d.mts", ".d.cts"}, func(suffix string) bool { return strings.HasSuffix(name, suffix) }) {
		return true
	}
	index := strings.LastIndex(file, "/node_modules/")
	if index < 0 {
		return name == "tsconfig.json" // frameworks generate one
	}
	packagePath := file[index+len("/node_modules/"):]
	return name == "package.json" || strings.EqualFold(name, "README.md") || strings.HasPrefix(packagePath, "@humanbehavior/") ||
		slices.ContainsFunc(listSDKPackages(), func(name string) bool { return strings.HasPrefix(packagePath, name+"/") })
}

// filterIgnored returns the paths that git ignores and does not track, except those that an install needs.
func (g *Guard) filterIgnored(paths ...string) []string {
	if paths = slices.DeleteFunc(slices.Clone(paths), isNeededForInstall); len(paths) == 0 {
		return nil
	}
	if g.project.Root == g.project.Dir {
		return git.FilterIgnored(context.Background(), g.project.Tree, paths...)
	}
	probe := g.project.Dir + "/package.json"
	ignored := git.FilterIgnored(context.Background(), g.project.Tree, append(paths, probe)...)
	if slices.Contains(ignored, probe) { // an enclosing repository ignores the entire project
		return git.FilterIgnored(context.Background(), vfs.New(g.project.Dir, g.project.Dir), paths...)
	}
	return ignored
}

// checkNotIgnored denies an existing file that git ignores: such files are build output and local settings, which contain secrets.
func (g *Guard) checkNotIgnored(file string) error {
	if g.project.IsFile(file) && len(g.filterIgnored(file)) > 0 {
		return newDenial("%s is ignored by git, so it may contain secrets. Use the source files, and check_env_keys for variables.", g.project.DisplayPath(file))
	}
	return nil
}

// FilterReadable returns the files whose content a tool may search. Each is an absolute path with no symlink.
func (g *Guard) FilterReadable(files []string) []string {
	ignored := g.filterIgnored(files...)
	slices.Sort(ignored)
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		_, isIgnored := slices.BinarySearch(ignored, file)
		return isIgnored || security.IsSensitivePath(g.project.DisplayPath(file))
	})
}
