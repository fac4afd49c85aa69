package framework

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
)

// isPublishedLibrary reports whether the package declares a library's entry points or peer dependencies.
func (d *detector) isPublishedLibrary() bool {
	return d.pkg.Dir == d.dir && isLibrary(d.pkg)
}

func isLibrary(pkg *project.Package) bool {
	return pkg.Exports != nil || pkg.Module != "" || len(pkg.PeerDependencies) > 0
}

// hasPages distinguishes an app from a library or a server that uses the same bundler.
func (d *detector) hasPages() bool {
	if d.isPublishedLibrary() {
		return false
	}
	_, generated := d.findPluginOptions("html")
	return generated || d.isServedByBackend() || d.FindFirstFile(d.dir, "index.html", "src/index.html", "public/index.html", "dist/index.html", "app/index.html", "www/index.html") != ""
}

// isServedByBackend reports whether a server framework's templates load this package's bundles.
func (d *detector) isServedByBackend() bool {
	dirs := d.ListAncestorDirs(d.dir)
	for _, name := range d.ListNames(d.dir) {
		dirs = append(dirs, d.joinPath(name))
	}
	return d.hasDependency("webpack-bundle-tracker") || slices.ContainsFunc(dirs, func(dir string) bool { return d.FindFirstFile(dir, "manage.py", "artisan", "config.ru") != "" })
}

// findPageEntries returns the entries that pages load. It returns false if the package is not an app.
func (d *detector) findPageEntries(entries []string) ([]string, bool) {
	if d.hasPages() {
		return filterMainEntries(entries), len(entries) > 0
	}
	// Any server can serve the pages. A browser extension's script also mounts a UI, so extensions are excluded.
	mountingEntries := slices.DeleteFunc(deduplicate(entries), func(entry string) bool { return !d.mountsUI(entry) })
	return mountingEntries, len(mountingEntries) > 0 && !d.isPublishedLibrary() && !d.hasDependency("@types/chrome", "webextension-polyfill", "web-ext", "@types/vscode")
}

// mountsUI reports whether entry mounts a UI and has no exports.
func (d *detector) mountsUI(entry string) (found bool) {
	file, err := d.ParseFile(entry)
	if err != nil || len(file.Exports) > 0 || !strings.Contains(file.Text, "document.") && !strings.Contains(file.Text, "mount(") {
		return false
	}
	source.Walk(file.Body, func(node *source.Node) {
		if node.Kind == source.Call {
			callee := node.Children[0].QualifiedName()
			found = found || slices.Contains([]string{"createRoot", "hydrateRoot", "hydrate", "render", "createApp", "createSSRApp", "mount"}, callee[strings.LastIndex(callee, ".")+1:])
		}
	})
	return found
}

// findMainScripts replaces each HTML entry with its main script.
func (d *detector) findMainScripts(app *App, entries []string) []string {
	var main []string
	resolver := app.NewResolver(d.Repo)
	for _, entry := range entries {
		if path.Ext(entry) != ".html" {
			main = append(main, entry)
			continue
		}
		page, err := d.ParseFile(entry)
		if err != nil {
			continue
		}
		var loaded []string
		for _, script := range page.Scripts {
			for _, dependency := range script.Dependencies {
				if file := resolver.Resolve(entry, dependency.Specifier); file != "" && !script.Unbundled && !source.IsMarkup(file) {
					loaded = append(loaded, file)
				}
			}
		}
		if loaded = filterMainEntries(loaded); len(loaded) > 0 {
			main = append(main, loaded[len(loaded)-1])
		}
	}
	return deduplicate(main)
}

// filterMainEntries keeps the build inputs that are the main scripts of pages.
func filterMainEntries(files []string) []string {
	stem := func(file string) string { return strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file))) }
	files = slices.DeleteFunc(deduplicate(files), func(file string) bool {
		return !source.IsCode(file) || slices.ContainsFunc([]string{"worker", "polyfill", "vendor", "server", "ssr", "preload", "background"},
			func(word string) bool { return strings.Contains(stem(file), word) }) || stem(file) == "sw"
	})
	conventional := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !slices.Contains([]string{"main", "index", "app", "application", "client", "project", "inertia"}, stem(file))
	})
	if len(conventional) > 0 {
		return conventional
	}
	return files
}

func deduplicate(names []string) []string {
	var kept []string
	for _, name := range names {
		if !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// IsPageTemplate reports whether file is HTML that the build or a backend serves as the app's pages without importing it.
func (a *App) IsPageTemplate(file string) bool {
	patterns := []string{"**/{templates,views}/**/*.html"}
	if !slices.ContainsFunc(a.ListEntryFiles(), func(entry string) bool { return path.Ext(entry) == ".html" }) {
		patterns = append(patterns, "{,src/,public/,app/,www/}{index,app}.html")
	}
	return slices.Contains(a.templates, file) ||
		slices.ContainsFunc(patterns, func(pattern string) bool { return Entry{Glob: joinGlob(a.Dir, pattern)}.Matches(file) })
}

// disableClientBundle removes the entries of an app whose pages load no JavaScript because of a setting in file.
func (d *detector) disableClientBundle(app *App, file, setting string) {
	app.NoClientBundleReason = d.DisplayPath(file) + " " + setting + ", so the app's pages load no JavaScript bundle"
	app.InitStrategy.UnsupportedReason = app.NoClientBundleReason
	app.Entries = nil
}

// checkScriptsElement disables the client bundle if the root route renders the document without <Scripts />.
func (d *detector) checkScriptsElement(app *App, root string) {
	if !strings.Contains(d.ReadText(root), "<body") {
		return
	}
	files := []string{root}
	for _, specifier := range source.ScanSpecifiers(root, d.ReadText(root)) {
		files = append(files, app.NewResolver(d.Repo).Resolve(root, specifier))
	}
	for _, name := range files {
		if !strings.Contains(d.ReadText(name), "Scripts") {
			continue
		}
		if file, err := d.ParseFile(name); err != nil || rendersElement(file, "Scripts") {
			return
		}
	}
	d.disableClientBundle(app, root, "does not render <Scripts />")
}

func rendersElement(file *source.File, tagSuffix string) (found bool) {
	source.Walk(file.Body, func(node *source.Node) {
		found = found || node.Kind == source.Element && strings.HasSuffix(node.Children[0].QualifiedName(), tagSuffix)
	})
	return found
}
