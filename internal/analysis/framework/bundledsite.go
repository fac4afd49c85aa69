package framework

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/syntax/source"
)

// This file gives script-tag delivery to an app whose bundler cannot parse the SDK, or cannot load it lazily.

// offerSite selects script-tag delivery if the app needs it or has it already, unless it depends on the SDK's package.
// findSite returns nil if the app has no directory that is served unmodified.
func (d *detector) offerSite(app *App, isNeeded bool, findSite func() *Site) {
	if dependsOn(d.Repo, d.pkg, app.GetSDK().Name(), map[string]bool{}) || d.FindDeclaringPackage(d.dir, app.GetSDK().Name()) != nil {
		return
	}
	if site := findSite(); site != nil && (isNeeded || d.IsFile(site.GetLoaderPath())) {
		d.setSite(app, site)
	}
}

// offerTemplateSite is offerSite for a framework that has one HTML template and copies staticDir. urlPrefix is the URL of that directory.
func (d *detector) offerTemplateSite(app *App, template, staticDir, urlPrefix string, parsesModernSyntax bool) {
	d.offerSite(app, app.InitStrategy.UnsupportedReason != "", func() *Site {
		if !d.IsFile(template) {
			return nil
		}
		return &Site{StaticDir: staticDir, Pages: []Page{newPage(template, urlPrefix+loaderURL)}, ParsesModernSyntax: parsesModernSyntax}
	})
}

// findServingSite returns the site whose pages load a bundle: a backend in the same directory, or committed HTML beside the bundle.
func (d *detector) findServingSite(app *App) *Site {
	for _, backend := range []*Framework{rails, laravel, django, flask} {
		for _, served := range backend.find(&detector{Repo: d.Repo, framework: backend, dir: d.dir, pkg: d.pkg}) {
			if served.Site.UnsupportedReason == "" {
				app.DevCommand, served.Site.ParsesModernSyntax = served.DevCommand, false
				return served.Site
			}
		}
	}
	index := d.FindFirstFile(d.dir, "index.html", "public/index.html", "www/index.html", "static/index.html", "dist/index.html")
	_, isGenerated := d.findPluginOptions("html")
	if index == "" || isGenerated || d.isMentioned(".html") || d.mayCopyPages() || git.MatchesIgnoreFiles(d.Tree, path.Join(path.Dir(index), loaderURL)) {
		return nil
	}
	return &Site{StaticDir: path.Dir(index), Pages: d.listStaticPages(path.Dir(index))}
}

// offerSiteForSingleBundle keeps the SDK out of a bundle that cannot be split.
func (d *detector) offerSiteForSingleBundle(app *App, canSplitCode bool) {
	d.offerSite(app, !canSplitCode, func() *Site {
		site := d.findServingSite(app)
		if site != nil {
			site.ParsesModernSyntax = true
		}
		return site
	})
}

// findWebpackSite uses a generated plugin if html-webpack-plugin makes the pages, because the build then may copy no directory.
func (d *detector) findWebpackSite(app *App) *Site {
	var configFiles []string
	for _, call := range d.calls {
		if call.Callee.Module == "html-webpack-plugin" {
			configFiles = append(configFiles, call.At.File.Path)
		}
	}
	if len(configFiles) == 0 {
		return d.findServingSite(app)
	}
	site := &Site{StaticDir: d.dir, PluginTemplate: "webpack-plugin"}
	for _, file := range deduplicate(configFiles) {
		site.ConfigEdits = append(site.ConfigEdits, EntryEdit{
			File: file, Edits: addWebpackPlugin,
			FormatManualStep: func(module Module) string {
				return "import `" + WebpackPlugin + "` from `" + module.Specifier + "`, and add `" + webpackPluginItem + "` to `plugins`"
			},
		})
	}
	return site
}

// WebpackPlugin is the export of the generated plugin.
const WebpackPlugin = "HumanBehaviorPlugin"

const webpackPluginItem = "new " + WebpackPlugin + "()"

// addWebpackPlugin adds the plugin to each array that has html-webpack-plugin, or else to the config's plugins.
func addWebpackPlugin(file *source.File, module Module) (edits []source.Edit) {
	source.Walk(file.Body, func(node *source.Node) {
		if node.Kind == source.Array && slices.ContainsFunc(node.Children, isHTMLPlugin) {
			edits = append(edits, file.Prepend(node, webpackPluginItem))
		}
	})
	if edits == nil {
		edits = newListItemEdit(file.Path, "plugins", func(Module) string { return webpackPluginItem }).Edits(file, module)
	}
	if edits == nil {
		return nil
	}
	return append(edits, file.AddImport(module.Specifier, WebpackPlugin))
}

func isHTMLPlugin(node *source.Node) bool {
	return node.Kind == source.New && strings.Contains(strings.ToLower(node.Children[0].QualifiedName()), "html")
}
