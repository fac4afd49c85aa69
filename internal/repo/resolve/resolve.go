// Package resolve finds the project file for an import specifier, as a bundler would.
// Registry packages are not resolved.
package resolve

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/internal/repo/project"
)

// Alias maps a specifier, and the paths below it, to a file or a directory.
type Alias struct{ Name, Target string }

// Resolver resolves imports for one app. It is safe for concurrent use.
type Resolver struct {
	Repo    *project.Repo
	Dir     string // the app's directory
	WebRoot string // the base directory of specifiers that start with a slash
	Aliases []Alias
	Roots   []string // additional base directories of bare specifiers
	// Replacements maps a file to the one that the build uses instead.
	Replacements map[string]string

	scopes parallel.Cache[string, *scope] // by directory
}

// scope is a directory with a package.json or a tsconfig. A bare specifier resolves to the same file anywhere in it.
type scope struct {
	dir       string
	tsconfigs []*project.TSConfig
	files     parallel.Cache[string, string] // by specifier
}

// Resolve returns the file that a specifier refers to, or "".
func (r *Resolver) Resolve(from, specifier string) string {
	file := r.resolveSpecifier(from, specifier)
	return cmp.Or(r.Replacements[file], file)
}

func (r *Resolver) resolveSpecifier(from, specifier string) string {
	specifier, query, _ := strings.Cut(specifier, "?")
	if slices.Contains([]string{"raw", "url", "worker", "inline"}, query) || specifier == "" || strings.Contains(specifier, ":") && !fspath.Contains(r.Repo.Root, specifier) {
		return ""
	}
	dir := path.Dir(from)
	switch {
	case specifier[0] == '.':
		return r.ResolveFile(path.Join(dir, specifier))
	case fspath.Contains(r.Repo.Root, specifier) && r.ResolveFile(specifier) != "":
		return r.ResolveFile(specifier)
	case specifier[0] == '/':
		return r.ResolveFile(path.Join(cmp.Or(r.WebRoot, r.Dir), specifier))
	}
	s := r.findScope(dir)
	return s.files.LoadOrCompute(specifier, func() string {
		for _, target := range r.expandAliases(s.dir, specifier) {
			if file := r.ResolveFile(target); file != "" {
				return file
			}
		}
		return r.resolveInPackage(s.dir, specifier)
	})
}

// ExpandGlob lists the files that a pattern of import.meta.glob matches.
func (r *Resolver) ExpandGlob(from, pattern string) []string {
	base, rest := doublestar.SplitPattern(pattern)
	dirs := append([]string{path.Join(path.Dir(from), base), path.Join(cmp.Or(r.WebRoot, r.Dir), base)}, r.expandAliases(path.Dir(from), base)...)
	i := slices.IndexFunc(dirs, r.Repo.IsDir)
	if i < 0 || !fspath.Contains(r.Repo.Root, dirs[i]) {
		return nil
	}
	return slices.DeleteFunc(r.Repo.ListFiles(dirs[i]), func(file string) bool {
		return !doublestar.MatchUnvalidated(rest, fspath.Rel(dirs[i], file))
	})
}

// ResolveFile completes a path with an extension or an index file.
func (r *Resolver) ResolveFile(target string) string {
	if !fspath.Contains(r.Repo.Root, target) || strings.Contains(target[len(r.Repo.Root):], "/node_modules/") { // an alias or a root can lead there
		return ""
	}
	if r.Repo.IsFile(target) {
		return target
	}
	if file := r.Repo.FindModule("", target, target+"/index"); file != "" {
		return file
	}
	if extension := path.Ext(target); strings.Contains(extension, "js") { // a TypeScript import uses the extension of the compiled file
		return r.Repo.FindModule("", strings.TrimSuffix(target, extension))
	}
	return r.Repo.FindFirstFile("", target+".vue", target+"/index.vue", target+".json")
}

// expandAliases lists the paths to which the bundler's aliases and tsconfig map a specifier.
func (r *Resolver) expandAliases(dir, specifier string) []string {
	var targets []string
	for _, alias := range r.Aliases {
		if name := strings.TrimSuffix(alias.Name, "/"); fspath.Contains(name, specifier) {
			targets = append(targets, path.Join(alias.Target, specifier[len(name):]))
		}
	}
	for _, config := range slices.Concat(r.findScope(dir).tsconfigs, r.findScope(r.Dir).tsconfigs) {
		if mapped, wildcardMatch, ok := findLongestMatch(config.Paths, specifier); ok {
			for _, target := range mapped {
				targets = append(targets, strings.Replace(target, "*", wildcardMatch, 1))
			}
		}
		if config.BaseURL != "" {
			targets = append(targets, path.Join(config.BaseURL, specifier))
		}
	}
	for _, root := range r.Roots {
		targets = append(targets, path.Join(root, specifier))
	}
	return targets
}

func (r *Resolver) findScope(dir string) *scope {
	return r.scopes.LoadOrCompute(dir, func() *scope {
		if dir != r.Repo.Root && fspath.Contains(r.Repo.Root, dir) && r.Repo.FindFirstFile(dir, "package.json", "tsconfig.json", "jsconfig.json", "tsconfig.base.json") == "" {
			return r.findScope(path.Dir(dir))
		}
		return &scope{dir: dir, tsconfigs: r.Repo.FindTSConfigs(dir)}
	})
}

func (r *Resolver) resolveInPackage(dir, specifier string) string {
	if owner := r.Repo.FindEnclosingPackage(dir); owner != nil && specifier[0] == '#' {
		return r.resolveFirstCandidate(owner.Dir, listMappedTargets(owner.Imports, specifier))
	}
	name, subpath := project.SplitSpecifier(specifier)
	packageDir := r.Repo.FindLocalPackageDir(dir, name)
	if packageDir == "" {
		return ""
	}
	pkg, err := r.Repo.ReadPackage(packageDir)
	if err != nil {
		return ""
	}
	candidates := []string{subpath}
	if pkg.Exports != nil {
		candidates = ListExportedFiles(pkg, subpath)
	} else if subpath == "." {
		candidates = []string{pkg.Module, pkg.Main, "index", "src/index"}
	}
	return r.resolveFirstCandidate(packageDir, candidates)
}

// resolveFirstCandidate falls back to src/ if the package has not been built.
func (r *Resolver) resolveFirstCandidate(packageDir string, candidates []string) string {
	for _, candidate := range slices.DeleteFunc(candidates, func(name string) bool { return name == "" }) {
		_, built, _ := strings.Cut(path.Clean(candidate), "/")
		if file := cmp.Or(r.ResolveFile(path.Join(packageDir, candidate)), r.ResolveFile(path.Join(packageDir, "src", built))); file != "" {
			return file
		}
	}
	return ""
}

// ListExportedFiles lists the files to which a package's exports field maps a subpath under the browser conditions.
func ListExportedFiles(pkg *project.Package, subpath string) []string {
	if table, ok := pkg.Exports.(map[string]any); ok {
		for key := range table {
			if strings.HasPrefix(key, ".") {
				return listMappedTargets(table, subpath)
			}
		}
	}
	return listMappedTargets(map[string]any{".": pkg.Exports}, subpath)
}

func listMappedTargets(table map[string]any, specifier string) []string {
	target, wildcardMatch, _ := findLongestMatch(table, specifier)
	files := flattenConditions(target)
	for i, file := range files {
		files[i] = strings.ReplaceAll(file, "*", wildcardMatch)
	}
	return files
}

func flattenConditions(target any) []string {
	conditions, ok := target.(map[string]any)
	if !ok {
		return project.ToStrings(target)
	}
	var files []string
	for _, name := range []string{"source", "svelte", "browser", "react-native", "import", "module", "default", "require", "development"} {
		files = append(files, flattenConditions(conditions[name])...)
	}
	return files
}

// findLongestMatch selects the exact key, else the pattern with the longest prefix before its "*".
func findLongestMatch[T any](table map[string]T, specifier string) (value T, wildcardMatch string, ok bool) {
	if value, ok = table[specifier]; ok {
		return value, "", true
	}
	best := ""
	for pattern := range table {
		prefix, suffix, hasWildcard := strings.Cut(pattern, "*")
		rest, hasPrefix := strings.CutPrefix(specifier, prefix)
		middle, hasSuffix := strings.CutSuffix(rest, suffix)
		isLonger := cmp.Or(len(prefix)-strings.Index(best, "*"), len(pattern)-len(best)) > 0
		if hasWildcard && hasPrefix && hasSuffix && isLonger {
			best, value, wildcardMatch, ok = pattern, table[pattern], middle, true
		}
	}
	return value, wildcardMatch, ok
}
