package framework

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/example/hbwizard/internal/repo/project"
)

// Serving describes how a framework's apps are started, built and served. A command starts with the name of a package's executable, or with node.
type Serving struct {
	// DevCommand and BuildCommand apply if package.json has no script for them.
	DevCommand, BuildCommand string
	// Outputs are tried in order after a build. If none applies, the directory of the built index.html is served.
	Outputs []BuildOutput
	// LockFile, relative to the app's directory, records the process ID and URL of a running dev server.
	LockFile string
	// Variables are NAME=value pairs for every command.
	Variables []string
	// LoadingMarker is text in the first LoadingMarkerBytes of the page that the dev server shows while it compiles.
	LoadingMarker string
	// ToolingPrefix starts the URL paths of the dev server's own endpoints, which change no data of the app.
	ToolingPrefix string
}

// PortPlaceholder is replaced with a free port in the arguments of an App's DevCommand.
const PortPlaceholder = "{port}"

// LoadingMarkerBytes is the length of the start of a page that IsLoadingPage requires.
const LoadingMarkerBytes = 512

// IsLoadingPage reports whether a page that starts with text is a dev server's placeholder for the app.
func IsLoadingPage(text string) bool {
	return slices.ContainsFunc(ListFrameworks(), func(f *Framework) bool {
		return f.Serving.LoadingMarker != "" && strings.Contains(text, f.Serving.LoadingMarker)
	})
}

// IsToolingPath reports whether urlPath is an endpoint of a dev server.
func IsToolingPath(urlPath string) bool {
	return slices.ContainsFunc(ListFrameworks(), func(f *Framework) bool {
		return f.Serving.ToolingPrefix != "" && strings.HasPrefix(urlPath, f.Serving.ToolingPrefix)
	})
}

// BuildOutput is one form of production build.
type BuildOutput struct {
	// File is a glob, relative to the app's directory, of a file that such a build writes. If it is empty, the output always applies.
	File string
	// Command serves the build, with {file} replaced by the match of File. If it is empty, the file's directory is served.
	Command string
	// Script replaces Command if package.json has it.
	Script string
}

// GetServing returns how the app is started, built and served.
func (a *App) GetServing() *Serving { return cmp.Or(a.Serving, &a.Framework.Serving) }

// ListDevLockFiles returns globs of the files in which a running dev server of the app records its URL.
func (a *App) ListDevLockFiles() []string {
	var globs []string
	if a.GetServing().LockFile != "" {
		globs = append(globs, joinGlob(a.Dir, a.GetServing().LockFile))
	}
	if a.viteCacheDir != "" {
		globs = append(globs, joinGlob(a.viteCacheDir, "lock/*.json"))
	}
	return globs
}

// routeFiles are the files of a file-based router.
type routeFiles struct {
	dir, glob string
	// usesFlatNames is set if a dot in a file name separates path segments, and a leading underscore marks a pathless layout.
	usesFlatNames bool
}

// ListStaticRoutes returns the URL paths, in order, of the app's file-based routes that have no parameter.
func (a *App) ListStaticRoutes(repo *project.Repo) []string {
	var routes []string
	for _, files := range a.routeFiles {
		for _, file := range repo.ListFiles(files.dir) {
			if relativePath := strings.TrimPrefix(file, files.dir+"/"); doublestar.MatchUnvalidated(files.glob, relativePath) {
				if route, isStatic := files.convertToRoute(relativePath); isStatic {
					routes = append(routes, route)
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(routes)))
}

func (f routeFiles) convertToRoute(relativePath string) (route string, isStatic bool) {
	stem := strings.TrimSuffix(relativePath, path.Ext(relativePath))
	if f.usesFlatNames {
		stem = strings.ReplaceAll(stem, ".", "/")
	}
	segments := strings.Split(stem, "/")
	// Where the file is named page, its directory is the route.
	if last := segments[len(segments)-1]; last == "index" || strings.Contains(f.glob, "page") || f.usesFlatNames && last == "route" {
		segments = segments[:len(segments)-1]
	}
	route = "/"
	for _, segment := range segments {
		isGroup := strings.HasPrefix(segment, "(") && strings.HasSuffix(segment, ")")
		switch {
		case isGroup || f.usesFlatNames && strings.HasPrefix(segment, "_"):
		case strings.ContainsAny(segment, "[${@(.") || strings.HasPrefix(segment, "_") || strings.HasPrefix(segment, "-"):
			return "", false
		default:
			route = path.Join(route, strings.TrimSuffix(segment, "_"))
		}
	}
	return route, !slices.Contains([]string{"/404", "/500"}, route) && !strings.HasPrefix(route, "/api/")
}
