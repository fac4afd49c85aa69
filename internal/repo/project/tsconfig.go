package project

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/example/hbwizard/internal/platform/fspath"
)

// TSConfig is a tsconfig.json or jsconfig.json with everything that it extends.
type TSConfig struct {
	File       string
	Options    map[string]any      // compilerOptions
	BaseURL    string              // absolute, or ""
	Paths      map[string][]string // targets are absolute
	References []string
	Empty      bool             // it only lists references
	Partial    bool             // it extends a file that is missing, such as a generated one
	Invalid    map[string]error // parse errors, by file

	pathsDir string
	sources  []string // patterns, absolute; nil if it lists none, which includes every file
}

// IncludesFile reports whether the config lists a file among its sources.
func (c *TSConfig) IncludesFile(file string) bool {
	return c.sources == nil || slices.ContainsFunc(c.sources, func(pattern string) bool {
		base, rest, _ := strings.Cut(pattern, "/*")
		return fspath.Contains(base, file) && (base == pattern || doublestar.MatchUnvalidated("*"+rest+"{,/**}", fspath.Rel(base, file)))
	})
}

// FindTSConfigs returns the nearest config at or above dir, then those that it references.
func (r *Repo) FindTSConfigs(dir string) []*TSConfig {
	for _, ancestor := range r.ListAncestorDirs(dir) {
		file := r.FindFirstFile(ancestor, "tsconfig.json", "jsconfig.json", "tsconfig.base.json")
		if file == "" {
			continue
		}
		configs := []*TSConfig{r.loadTSConfig(file)}
		for _, reference := range configs[0].References {
			configs = append(configs, r.loadTSConfig(reference))
		}
		return configs
	}
	return nil
}

// IsTSOptionEnabled reports whether any of the configs enables one of the named options.
func IsTSOptionEnabled(configs []*TSConfig, names ...string) bool {
	for _, config := range configs {
		for _, name := range names {
			if value, ok := config.Options[name]; ok && value != false && value != "remove" {
				return true
			}
		}
	}
	return false
}

func (r *Repo) loadTSConfig(file string) *TSConfig {
	config := &TSConfig{File: file, Options: map[string]any{}, Invalid: map[string]error{}}
	r.mergeTSConfig(config, file, map[string]bool{})
	for _, targets := range config.Paths {
		for i, target := range targets {
			targets[i] = fspath.Join(cmp.Or(config.BaseURL, config.pathsDir), strings.Replace(target, "${configDir}", path.Dir(file), 1))
		}
	}
	return config
}

func (r *Repo) mergeTSConfig(config *TSConfig, file string, seen map[string]bool) {
	var raw struct {
		Extends         any
		CompilerOptions map[string]any
		Files, Include  *[]string
		References      []struct{ Path string }
	}
	if err := r.DecodeJSON(file, &raw); err != nil || seen[file] {
		if config.Partial = true; err != nil && strings.TrimSpace(r.ReadText(file)) != "" {
			config.Invalid[file] = err
		}
		return
	}
	seen[file] = true
	dir := path.Dir(file)
	for _, base := range ToStrings(raw.Extends) {
		r.mergeTSConfig(config, r.findTSConfig(dir, base), seen)
	}
	maps.Copy(config.Options, raw.CompilerOptions)
	if base, ok := raw.CompilerOptions["baseUrl"].(string); ok {
		config.BaseURL = fspath.Join(dir, base)
	}
	if paths, ok := raw.CompilerOptions["paths"].(map[string]any); ok {
		config.Paths, config.pathsDir = map[string][]string{}, dir
		for pattern, targets := range paths {
			config.Paths[pattern] = ToStrings(targets)
		}
	}
	if raw.Files != nil || raw.Include != nil {
		config.sources = []string{}
		for _, pattern := range slices.Concat(*cmp.Or(raw.Files, new([]string)), *cmp.Or(raw.Include, new([]string))) {
			config.sources = append(config.sources, fspath.Join(dir, pattern))
		}
	}
	if file == config.File {
		config.Empty = raw.Files != nil && len(*raw.Files) == 0 && (raw.Include == nil || len(*raw.Include) == 0)
		for _, reference := range raw.References {
			config.References = append(config.References, r.findTSConfig(dir, "./"+reference.Path))
		}
	}
}

func (r *Repo) findTSConfig(dir, specifier string) string {
	target := path.Join(dir, specifier)
	if !strings.HasPrefix(specifier, ".") {
		name, subpath := SplitSpecifier(specifier)
		packageDir := r.FindLocalPackageDir(dir, name)
		if installed := r.FindInstalledPackage(dir, name); packageDir == "" && installed != nil {
			packageDir = installed.Dir
		}
		target = path.Join(cmp.Or(packageDir, target), subpath)
	}
	return cmp.Or(r.FindFirstFile("", target, target+".json", target+"/tsconfig.json"), target)
}

// SplitSpecifier separates a package's name from the subpath, which is "." or starts with "./".
func SplitSpecifier(specifier string) (name, subpath string) {
	parts := strings.SplitN(specifier, "/", 3)
	if name = parts[0]; strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	return name, "." + specifier[len(name):]
}

// ToStrings converts a JSON string or array of strings to a slice.
func ToStrings(value any) []string {
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		var all []string
		for _, item := range v {
			all = append(all, ToStrings(item)...)
		}
		return all
	}
	return nil
}
