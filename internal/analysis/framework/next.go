package framework

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/syntax/source"
)

var next = &Framework{
	Title:        "Next.js",
	Integrations: []string{"nextjs"},
	Loader:       "next",
	Placement: "A `humanbehavior` module, imported by `instrumentation-client` from 15.3. Before that, a client component in each root layout, " +
		"or an import in `pages/_app`.",
	ServerOnly: []string{
		"{,src/}app/**/route" + AnyScript, "{,src/}pages/api/**", "{,src/}pages/_document" + AnyScript,
		"{,src/}{middleware,proxy,instrumentation}" + AnyScript, "next.config.*",
	},
	ServerComponents:  true,
	DevServerArtifact: ".next/dev/types/validator.ts", // in 16.4 with the pages router, it conflicts with the production build's copy
	Serving: Serving{
		ToolingPrefix: "/__nextjs",
		DevCommand:    "next dev", BuildCommand: "next build", LockFile: ".next/dev/lock",
		Outputs: []BuildOutput{{File: "out/index.html"}, {Command: "next start --hostname 127.0.0.1"}},
	},
	Programs: []Program{{Name: "next", CheckSubcommand: "lint"}, {Name: "opennextjs-cloudflare"}},
	Sample: map[string]string{
		"package.json": `{"dependencies": {"next": "16"}}`,
		"app/page.js":  `export default function Page() {}`,
	},
	rootProgram: "next",
	find:        findNext,
}

func findNext(d *detector) []*App {
	configFile := d.FindModule(d.dir, "next.config")
	if !d.isBuiltWith(configFile, "next") {
		return nil
	}
	config := d.evalConfig(configFile)
	extensions := eval.ListStrings(eval.Get(config, "pageExtensions"))
	if len(extensions) == 0 {
		extensions = []string{"tsx", "ts", "jsx", "js"}
	}
	extension := ".{" + strings.Join(extensions, ",") + "}"
	appDir, pagesDir := d.findNextDir("app"), d.findNextDir("pages")
	pages := slices.DeleteFunc(d.globFiles(pagesDir, "**/*"+extension), func(file string) bool { return strings.HasPrefix(file, pagesDir+"/api/") })
	hasApp := len(d.globFiles(appDir, "**/page"+extension))+len(d.globFiles(appDir, "**/layout"+extension)) > 0
	hasAPIRoutes := d.IsDir(path.Join(pagesDir, "api")) || len(d.globFiles(appDir, "**/route"+AnyScript)) > 0
	hasPages := len(d.globFiles(appDir, "**/page.*")) > 0 || slices.ContainsFunc(pages, func(file string) bool { return !strings.HasPrefix(path.Base(file), "_") })
	if !hasApp && len(pages) == 0 || !hasPages && hasAPIRoutes { // a layout or _app on its own renders nothing
		return nil
	}
	app, baseDir := d.newApp("app-router"), path.Dir(appDir)
	if !hasApp {
		app.Variant, baseDir = "pages-router", path.Dir(pagesDir)
	}
	app.isDocsSite = d.hasDependency("nextra", "fumadocs-core", "fumadocs-ui")
	output, _ := eval.GetString(eval.Get(config, "output"))
	app.IsStaticExport = output == "export"
	addDefines(app, "process.env.", eval.Get(config, "env"))

	instrumentation := d.FindModule(d.dir, "src/instrumentation-client", "instrumentation-client")
	if !d.IsVersionBelow(d.dir, "next", "15.3.0") {
		app.Entries = append(app.Entries, Entry{File: instrumentation, IsAsync: hasApp})
	}
	privateGlob := joinGlob(appDir, "**/_*/**/*") // the app router ignores a directory whose name starts with an underscore
	layouts := filterOutermostFiles(slices.DeleteFunc(d.globFiles(appDir, "**/layout"+extension), Entry{Glob: privateGlob}.Matches))
	for _, layout := range layouts {
		app.Entries = append(app.Entries, Entry{File: layout, Runtime: eval.Rendering, Exports: []string{"default"}})
	}
	app.routeFiles = []routeFiles{{dir: appDir, glob: "**/page" + extension}, {dir: pagesDir, glob: "**/*" + extension}}
	render := []string{"default"}
	app.Entries = append(app.Entries,
		Entry{Glob: joinGlob(pagesDir, "_app"+extension), Exports: render},
		Entry{Glob: joinGlob(appDir, "template"+extension), Runtime: eval.Rendering, Exports: render},
		Entry{Glob: joinGlob(appDir, "**/{layout,template,page,default,loading,not-found}"+extension), Runtime: eval.Rendering, Exports: []string{"*"}, Page: true, ignoredGlobs: []string{privateGlob}},
		Entry{Glob: joinGlob(pagesDir, "**/*"+extension), Exports: render, Page: true},
		Entry{Glob: joinGlob(pagesDir, "**/*"+extension), Runtime: eval.Server, Exports: []string{"get*"}},
	)

	if isRecentVersion, _ := d.IsVersionAtLeast(d.dir, "next", "15.3.0"); isRecentVersion {
		stem := cmp.Or(strings.TrimSuffix(instrumentation, path.Ext(instrumentation)), path.Join(baseDir, "instrumentation-client"))
		app.InitStrategy = d.newConventionalStrategy(stem, path.Dir(stem))
		return []*App{app}
	}
	app.InitStrategy = InitStrategy{Module: path.Join(baseDir, moduleName), RunsDuringSSR: true, UnsupportedReason: d.getWebpack4Reason("next", "11.0.0")}
	if hasApp {
		app.InitStrategy.Loader, app.InitStrategy.LoaderTemplate, app.InitStrategy.Export = path.Join(appDir, moduleName+".client"), "next-component", "HumanBehavior"
	}
	for _, layout := range layouts {
		app.InitStrategy.EntryEdits = append(app.InitStrategy.EntryEdits, newRenderEdit(layout))
	}
	if len(pages) > 0 {
		app.InitStrategy.EntryEdits = append(app.InitStrategy.EntryEdits, d.newCustomAppEdit(pagesDir, extensions))
	}
	return []*App{app}
}

// findNextDir prefers the top-level directory to the one in src, as Next.js does.
func (d *detector) findNextDir(name string) string {
	if d.IsDir(d.joinPath(name)) {
		return d.joinPath(name)
	}
	return d.joinPath("src", name)
}

// filterOutermostFiles keeps the files that have no other file in an ancestor directory.
func filterOutermostFiles(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return slices.ContainsFunc(files, func(other string) bool { return strings.HasPrefix(path.Dir(file), path.Dir(other)+"/") })
	})
}

// newRenderEdit renders the component in layout: as the last child of body, or else after children.
func newRenderEdit(layout string) EntryEdit {
	return EntryEdit{
		File: layout,
		Edits: func(file *source.File, module Module) []source.Edit {
			var inBody, besideChildren []source.Edit
			element := "<" + module.Export + " />"
			source.Walk(file.Body, func(node *source.Node) {
				isChildren := func(child *source.Node) bool { return strings.HasSuffix("."+child.QualifiedName(), ".children") }
				switch {
				case node.Kind == source.Return && isChildren(node.Children[0]):
					start := node.Children[0].Pos
					besideChildren = append(besideChildren, source.Insert(start, "<>{"), source.Insert(start+len(node.Children[0].QualifiedName()), "}"+element+"</>"))
				case node.Kind != source.Element || len(node.Children) == 2:
				case node.Children[0].Text == "body":
					inBody = append(inBody, file.AppendChild(node, element))
				case slices.ContainsFunc(node.Children[2:], isChildren):
					besideChildren = append(besideChildren, file.AppendChild(node, element))
				}
			})
			if len(inBody) == 0 {
				inBody = besideChildren
			}
			if len(inBody) == 0 || file.Scope[module.Export] != nil {
				return nil
			}
			return append(inBody, file.AddImport(module.Specifier, module.Export))
		},
		FormatManualStep: func(module Module) string {
			return "add `import { " + module.Export + " } from '" + module.Specifier + "';` and render `<" + module.Export + " />` inside `<body>`"
		},
	}
}

// newCustomAppEdit imports the module from pages/_app, which it creates with one of the page extensions if necessary.
func (d *detector) newCustomAppEdit(pagesDir string, extensions []string) EntryEdit {
	preferred := "js"
	if d.IsFile(d.joinPath("tsconfig.json")) {
		preferred = "tsx"
	}
	index := slices.IndexFunc(extensions, func(extension string) bool { return strings.HasSuffix(extension, preferred) })
	created := path.Join(pagesDir, "_app."+extensions[max(0, index)])
	edit := newImportEdit(cmp.Or(append(d.globFiles(pagesDir, "_app.{"+strings.Join(extensions, ",")+"}"), created)...))
	imports, props := "", "{ Component, pageProps }"
	if source.IsTypeScript(created) {
		imports, props = "import type { AppProps } from 'next/app';\n\n", props+": AppProps"
	}
	edit.InitialContent = imports + "export default function App(" + props + ") {\n  return <Component {...pageProps} />;\n}\n"
	return edit
}
