package framework

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/syntax/source"
)

// The names of script-tag delivery.
const (
	// ScriptLoader is the file that the script tag loads. It defines ScriptGlobal, and imports the module.
	ScriptLoader = moduleName + ".loader.js"
	ScriptGlobal = "HumanBehavior"
	// SDKCopy is the SDK's self-contained build, which the module imports instead of the package.
	SDKCopy = moduleName + ".sdk.min.js"

	loaderURL = moduleName + "/" + ScriptLoader // relative to the static directory
)

// Site describes script-tag delivery: the generated files are served unmodified, and a script tag loads them.
type Site struct {
	StaticDir string
	Pages     []Page
	// ConfigEdits make the build copy the generated files.
	ConfigEdits []EntryEdit
	// PluginTemplate is that of a generated file that ConfigEdits refer to, and that adds the script tag.
	PluginTemplate string
	// IsServedUnbuilt is set if StaticDir is the complete site.
	IsServedUnbuilt bool
	// ParsesModernSyntax is set if the app's bundler, if it has one, accepts optional chaining.
	ParsesModernSyntax bool

	DeployStep string // what the user must do in addition to deploying the generated files

	UnsupportedReason string // why the recipe cannot add the script tag
	UncertaintyReason string // why the browser may not get the generated files

	outputDirs []string // these contain copies of the pages and of the generated files
}

// Page is a page, or a layout of several, that needs the script tag.
type Page struct {
	File string
	// InitialContent is the file's content when it does not exist yet: that of the default which it overrides.
	InitialContent string
	IsOverride     bool
	HasScript      bool
	HasNonce       bool // on that script

	getScript func(text string) htmlpage.Script
}

// GetScript returns the page's tag, with the nonce of its other scripts.
func (p Page) GetScript(text string) htmlpage.Script {
	script := p.getScript(text)
	script.Nonce = cmp.Or(script.Nonce, htmlpage.FindNonce(text))
	return script
}

// FormatScript returns the markup of the page's tag.
func (p Page) FormatScript(repo *project.Repo) string {
	return p.GetScript(repo.ReadText(p.File)).Format(p.File)
}

// GetDir returns the directory of the generated files.
func (s *Site) GetDir() string { return path.Join(s.StaticDir, moduleName) }

// GetLoaderPath returns the path of the ScriptLoader.
func (s *Site) GetLoaderPath() string { return path.Join(s.StaticDir, loaderURL) }

// ListPendingConfigEdits returns the ConfigEdits whose file does not refer to the generated files.
func (s *Site) ListPendingConfigEdits(repo *project.Repo) []EntryEdit {
	marker := moduleName
	if s.PluginTemplate != "" {
		marker = webpackPluginItem
	}
	return slices.DeleteFunc(slices.Clone(s.ConfigEdits), func(edit EntryEdit) bool {
		return slices.ContainsFunc(strings.Split(repo.ReadText(edit.File), "\n"), func(line string) bool {
			code, _, _ := strings.Cut(line, "//")
			return strings.Contains(code, marker)
		})
	})
}

// FindUneditedBuildConfig returns a config of the production build that lacks its edit, or "".
func (s *Site) FindUneditedBuildConfig(repo *project.Repo) string {
	for _, edit := range s.ListPendingConfigEdits(repo) {
		if len(s.ConfigEdits) == 1 || !hasAnyWord(path.Base(edit.File), "dev development") {
			return edit.File
		}
	}
	return ""
}

// setSite selects script-tag delivery. The loader is an entry once a page loads it.
func (d *detector) setSite(app *App, site *Site) {
	app.Site = site
	parallel.ForEach(len(site.Pages), func(i int) { d.findScriptTag(site, &site.Pages[i]) })
	isLoaded := site.PluginTemplate != "" || slices.ContainsFunc(site.Pages, func(page Page) bool { return page.HasScript })
	if isLoaded && site.FindUneditedBuildConfig(d.Repo) == "" && d.IsFile(site.GetLoaderPath()) {
		app.Entries = slices.Insert(app.Entries, 0, Entry{File: site.GetLoaderPath(), UncertaintyReason: site.UncertaintyReason})
	}
}

// findScriptTag sets page.HasScript. A relative URL must lead to the loader, which it does not in a page that was copied to another directory.
func (d *detector) findScriptTag(site *Site, page *Page) {
	text := d.ReadText(page.File)
	for _, tag := range htmlpage.FindScripts(page.File, text, ScriptLoader) {
		isRelative := tag.URL != "" && tag.URL[0] != '/' && !strings.ContainsAny(tag.URL, "{<%:?")
		if !isRelative || path.Join(path.Dir(page.File), tag.URL) == site.GetLoaderPath() || path.Clean(tag.URL) == path.Clean(page.getScript(text).URL) {
			page.HasScript, page.HasNonce = true, tag.HasNonce
		}
	}
}

// newSiteApp returns the app of a site that has no bundler, or none if the site has no pages.
func (d *detector) newSiteApp(variant string, site *Site) []*App {
	if len(site.Pages) == 0 && site.UnsupportedReason == "" {
		return nil
	}
	app := d.newApp(variant)
	site.ParsesModernSyntax = true
	d.setSite(app, site)
	return []*App{app}
}

// ListFiles lists the files of the app's package, without a site's build output.
func (a *App) ListFiles(repo *project.Repo) []string {
	files := repo.ListFiles(a.Dir)
	if a.Site == nil {
		return files
	}
	files = slices.DeleteFunc(files, a.Site.IsOutput)
	return slices.Compact(slices.Sorted(slices.Values(append(files, repo.ListFiles(a.Site.GetDir())...))))
}

// IsOutput reports whether the site's build wrote file.
func (s *Site) IsOutput(file string) bool {
	return slices.ContainsFunc(s.outputDirs, func(dir string) bool { return fspath.Contains(dir, file) && !fspath.Contains(dir, s.StaticDir) })
}

// HasSDK reports whether the app has the SDK's files, or depends on its package directly or through a workspace package.
func (a *App) HasSDK(repo *project.Repo) bool {
	return a.Site != nil && repo.IsFile(a.Site.GetLoaderPath()) || dependsOn(repo, a.Package, a.GetSDK().Name(), map[string]bool{})
}

// ReadsKeyFromEnv reports whether the generated module reads env variables, and not the ConfigModule.
func (a *App) ReadsKeyFromEnv() bool { return a.Site == nil && a.Env.HasLoader() }

// ForwardsToModule reports whether file is the ScriptLoader, or the generated module through which a bundle calls ScriptGlobal.
func ForwardsToModule(file *source.File) bool {
	return strings.HasPrefix(path.Base(file.Path), moduleName) && strings.Contains(file.Text, "window."+ScriptGlobal) && !strings.Contains(file.Text, ScriptGlobal+"Tracker")
}

// Publishes reports whether a new file in dir would become part of the site.
func (a *App) Publishes(dir string) bool {
	return a.Site != nil && fspath.Contains(a.Site.StaticDir, dir)
}
