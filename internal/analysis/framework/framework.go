// Package framework describes each framework once: how to detect an app, which entries it loads in which runtime, how env
// variables reach the browser, and where the SDK's init module is inserted. Detection, the recipe, the rules and the agent's
// brief all read these descriptions.
package framework

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/resolve"
	"github.com/example/hbwizard/manifests"
)

// Framework is the description of one framework.
type Framework struct {
	Title        string
	Integrations []string  // the integration names under which its apps are reported
	Platform     *Platform // nil for the browser
	// Loader is the key of its default env loader in the manifests. CustomLoader replaces that entry, or is one that they lack.
	Loader       string
	CustomLoader manifests.Loader
	Placement    string // where the init module is inserted, for the docs and the agent's brief
	// ServerOnly lists the files that never reach the browser, as globs relative to the app's directory.
	ServerOnly []string
	// ServerComponents is set when a module needs "use client" to import the SDK.
	ServerComponents bool
	// DevServerArtifact is a file that the dev server generates and that breaks the next production build.
	DevServerArtifact string
	Serving           Serving
	Programs          []Program
	TypeChecker       *TypeChecker
	// Hooks are its lifecycle hooks, in addition to those of the UI libraries.
	Hooks eval.Hooks
	// RejectsEnvIndexing is set when the build does not replace import.meta.env['NAME'].
	RejectsEnvIndexing bool
	// SkipCondition is true where window is defined but the app must not record.
	SkipCondition string
	// DeclaresEnvTypes is set when its generated types declare import.meta.env, and LacksEnvTypes when no package does.
	DeclaresEnvTypes, LacksEnvTypes bool
	// OptionalEvents maps an event to the names of which the code must contain one for the event to occur.
	OptionalEvents map[string][]string
	// Sample is the smallest app that is detected. The recipe's diff on it is the reference for agents.
	Sample map[string]string
	// markers are names of files or directories that make a directory without a package.json a candidate.
	markers []string
	// isSite is set for a site with no bundler, and isBackend if its server may be only the API of another app.
	isSite, isBackend bool
	// rootProgram is a program, named like its package, that accepts the app's directory as an argument.
	rootProgram string
	// find returns the apps in the detector's directory.
	find func(*detector) []*App
}

// App is a browser app with its resolved framework settings.
type App struct {
	Framework         *Framework
	Dir               string
	Package           *project.Package // where its dependencies are declared; empty for a site that has no package.json
	Integration       string
	Variant           string
	UnsupportedReason string // why the app can be neither instrumented nor checked

	Entries      []Entry
	Inline       map[string]string // code that the config injects, keyed by a virtual path
	Replacements map[string]string // files that the production build replaces with others
	Aliases      []resolve.Alias
	WebRoot      string
	Roots        []string // directories in which bare specifiers are resolved
	AutoImports  []string // globs of files whose exports need no import
	Components   []string // directories of auto-imported components
	Env          Env
	InitStrategy InitStrategy
	// Site is set for script-tag delivery. InitStrategy then describes the app's bundle, if it has one.
	Site *Site
	// Serving, if set, replaces the framework's.
	Serving *Serving
	// DevCommand and BuildCommand are those of a site's own tools, which no package manager runs.
	DevCommand, BuildCommand []string
	// IsServedByBackend is set when the bundler's dev server has no pages.
	IsServedByBackend bool
	// NoClientBundleReason names the setting because of which pages load no JavaScript.
	NoClientBundleReason string
	// IsStaticExport is set when the build omits the framework's server, with its rewrites and routes.
	IsStaticExport bool
	// KeepsPageScripts is set when the build keeps the scripts of an HTML entry whatever sideEffects declares.
	KeepsPageScripts bool

	isDocsSite   bool
	routeFiles   []routeFiles
	viteCacheDir string
	templates    []string // HTML files that the config names as the app's pages
}

// Entry is a file or a glob of files that the framework loads without an import.
type Entry struct {
	File              string
	Glob              string
	Runtime           eval.Runtime
	Exports           []string // patterns of the exports that it calls or renders
	Page              bool     // loaded for one route, not for the whole app
	UncertaintyReason string
	// ForExports is set when the framework imports it only for its exports, so that sideEffects applies.
	ForExports bool
	// IsAsync is set when the framework loads it with an async script, which DOMContentLoaded does not wait for.
	IsAsync bool

	ignoredGlobs []string // exceptions to Glob; one that starts with "!" restores files
}

// Matches reports whether file is the entry's File or matches its Glob.
func (e Entry) Matches(file string) bool {
	isIgnored := false
	for _, glob := range e.ignoredGlobs {
		if pattern, isNegated := strings.CutPrefix(glob, "!"); doublestar.MatchUnvalidated(pattern, file) {
			isIgnored = !isNegated
		}
	}
	return e.File == file || !isIgnored && doublestar.MatchUnvalidated(e.Glob, file)
}

// ListEntryFiles lists the entries that are single files. They can be outside the app's directory.
func (a *App) ListEntryFiles() []string {
	var files []string
	for _, entry := range a.Entries {
		if entry.File != "" {
			files = append(files, entry.File)
		}
	}
	return files
}

// GetSDK returns the manifest of the app's SDK package.
func (a *App) GetSDK() *manifests.SDK { return a.Framework.GetSDK() }

// GetSDK returns the manifest of the SDK package for the framework's platform.
func (f *Framework) GetSDK() *manifests.SDK {
	if f.Platform != nil {
		return manifests.GetSDKs()[f.Platform.Name]
	}
	return manifests.GetSDKs()["browser"]
}

// GetLoader returns the framework's default env loader, which is zero if it has none.
func (f *Framework) GetLoader() manifests.Loader {
	if f.CustomLoader.Accessors != nil {
		return f.CustomLoader
	}
	return manifests.GetEnv().Loaders[f.Loader]
}

// IsResumable reports whether the app's components run only on the server, and their callbacks in the browser.
func (a *App) IsResumable() bool { return len(a.Framework.Hooks.Resumed) > 0 }

// RunsInBrowser is false for a native app.
func (a *App) RunsInBrowser() bool { return a.Framework.Platform == nil }

// ListPackages lists the dependencies that an install adds, the SDK first.
func (a *App) ListPackages() []manifests.Package {
	return slices.Concat(a.GetSDK().Packages, a.GetSDK().Polyfills[a.Variant])
}

// FormatTitle returns the display name of the app's framework and variant.
func (a *App) FormatTitle() string {
	detail := a.Variant
	if strings.EqualFold(strings.ReplaceAll(detail, "-", " "), a.Framework.Title) {
		if detail = ""; len(a.Framework.Integrations) > 1 {
			detail = a.Integration
		}
	}
	if detail == "" {
		return a.Framework.Title
	}
	return a.Framework.Title + " (" + detail + ")"
}

// IsServerOnly reports whether a file never reaches the browser.
func (a *App) IsServerOnly(file string) bool {
	for _, pattern := range a.Framework.ServerOnly {
		if doublestar.MatchUnvalidated(joinGlob(a.Dir, pattern), file) {
			return true
		}
	}
	return false
}

// NewResolver returns an import resolver for the app in repo, which can have an overlay.
func (a *App) NewResolver(repo *project.Repo) *resolve.Resolver {
	return &resolve.Resolver{Repo: repo, Dir: a.Dir, WebRoot: a.WebRoot, Aliases: a.Aliases, Roots: a.Roots, Replacements: a.Replacements}
}

// addBrowserEntries adds whole-app entries that run in the browser.
func (a *App) addBrowserEntries(files []string, exports ...string) {
	for _, file := range files {
		if file != "" {
			a.Entries = append(a.Entries, Entry{File: file, Exports: exports})
		}
	}
}

func (a *App) addAlias(name, target string) {
	a.Aliases = append(a.Aliases, resolve.Alias{Name: name, Target: target})
}

// AnyScript matches the extension of any JavaScript or TypeScript file.
const AnyScript = ".{js,jsx,mjs,cjs,ts,tsx,mts}"

// joinGlob joins pattern to dir, whose glob metacharacters are escaped.
func joinGlob(dir, pattern string) string { return path.Join(escapeGlob(dir), pattern) }

var escapeGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace
