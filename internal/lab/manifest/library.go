package manifest

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The directories of a project's labs.
const (
	CommittedDir = "humanbehavior"
	IgnoredDir   = ".humanbehavior"
)

const maxFileSize = 256 << 10

//go:embed starter
var starter embed.FS

// GetStarterFiles returns the built-in manifests. A name that no project file has resolves to them.
func GetStarterFiles() fs.FS {
	files, _ := fs.Sub(starter, "starter") // the name is valid
	return files
}

// Source is where a manifest was found.
type Source struct {
	Name   string `json:"name"`
	Origin string `json:"origin"` // committed, ignored, local, built-in or path
	File   string `json:"file"`

	files fs.FS
	path  string // in files
}

// listSources returns the manifests of one kind, in order of precedence.
func listSources(dir, kind string) []Source {
	var found []Source
	for _, location := range [][2]string{{"committed", CommittedDir}, {"ignored", IgnoredDir}, {"local", IgnoredDir + "/local"}, {builtInOrigin, ""}} {
		files := os.DirFS(filepath.Join(dir, location[1]))
		if location[1] == "" {
			files = GetStarterFiles()
		}
		entries, _ := fs.ReadDir(files, kind) // a missing directory has no manifests
		for _, entry := range entries {
			if name, ok := cutExtension(entry.Name()); ok {
				file := path.Join(kind, entry.Name())
				found = append(found, Source{Name: name, Origin: location[0], File: path.Join(location[1], file), files: files, path: file})
			}
		}
	}
	return found
}

func cutExtension(file string) (string, bool) {
	extension := path.Ext(file)
	return strings.TrimSuffix(file, extension), extension == ".yaml" || extension == ".yml"
}

// findSource resolves a name, or a path relative to the project or the working directory.
func findSource(dir, kind, name string) (Source, error) {
	if stem, isFile := cutExtension(filepath.Base(name)); isFile || strings.ContainsAny(name, `/\`) {
		file := filepath.Join(dir, name)
		if _, err := os.Stat(file); err != nil || filepath.IsAbs(name) {
			file = name
		}
		return Source{Name: stem, Origin: "path", File: name, files: os.DirFS(filepath.Dir(file)), path: filepath.Base(file)}, nil
	}
	var names []string
	for _, source := range listSources(dir, kind) {
		if source.Name == name {
			return source, nil
		}
		names = append(names, source.Name)
	}
	slices.Sort(names)
	return Source{}, fmt.Errorf("%q is not among the %s; use one of %s, or write %s/%s/%s.yaml", name, kind, strings.Join(slices.Compact(names), ", "), CommittedDir, kind, name)
}

func readManifest[T document](source Source) (manifest T, err error) {
	info, err := fs.Stat(source.files, source.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular():
		return manifest, fmt.Errorf("%s is not a file; check the path, or see `wizard lab list`", source.File)
	case err == nil && info.Size() > maxFileSize:
		return manifest, fmt.Errorf("%s is larger than %d KiB; split it", source.File, maxFileSize>>10)
	}
	text, err := fs.ReadFile(source.files, source.path)
	if err != nil {
		return manifest, fmt.Errorf("reading %s: %w", source.File, err)
	}
	return decode[T](source.File, text)
}

func loadManifest[T document](dir, kind, name string) (manifest T, source Source, err error) {
	if source, err = findSource(dir, kind, name); err == nil {
		manifest, err = readManifest[T](source)
	}
	return manifest, source, err
}

// ListEntry is a lab as `wizard lab list` shows it.
type ListEntry struct {
	Source
	Title    string `json:"title,omitempty"`
	Kind     Kind   `json:"kind,omitempty"`
	Lanes    int    `json:"lanes"`
	DryRun   bool   `json:"dryRun"`
	Shadowed bool   `json:"shadowed,omitempty"` // an earlier lab has the name
	Error    string `json:"error,omitempty"`
}

// List returns a project's labs, including invalid ones.
func List(dir string) []ListEntry {
	var labs []ListEntry
	for _, source := range listSources(dir, "labs") {
		entry := ListEntry{Source: source, Shadowed: slices.ContainsFunc(labs, func(l ListEntry) bool { return l.Name == source.Name })}
		if entry.Shadowed && source.Origin == builtInOrigin {
			continue
		}
		if plan, err := expandLab(dir, source); err != nil {
			entry.Error = err.Error()
		} else {
			entry.Title, entry.Kind, entry.Lanes, entry.DryRun = plan.Lab.Title, plan.Kind, len(plan.Lanes), plan.Lab.DryRun
		}
		labs = append(labs, entry)
	}
	return labs
}
