package framework

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/manifests"
)

var vike = &Framework{
	Title:        "Vike",
	Integrations: []string{"vike"},
	Loader:       "vite",
	CustomLoader: manifests.Loader{
		Accessors: []string{"import.meta.env."}, Prefixes: []string{"PUBLIC_ENV__"}, LiteralOnly: true,
		Files:          []string{".env.{mode}.local", ".env.{mode}", ".env.local", ".env"},
		ProductionTest: "import.meta.env.PROD", Types: "vite/client", AppliesNodeEnv: true,
	},
	RejectsEnvIndexing: true,
	Placement:          "A `humanbehavior` module, imported by a `+client` file that every page inherits, and by each `+client` that overrides it.",
	ServerOnly:         []string{"vite.config.*", "server/**", "**/*.{server,telefunc}.*", "**/+{onRenderHtml,Head}.*"},
	Serving: Serving{
		DevCommand: "vike dev", BuildCommand: "vike build",
		Outputs: []BuildOutput{{File: "dist/server/index.mjs", Command: "node {file}"}, {Command: "vike preview", Script: "preview"}},
	},
	Programs: []Program{{Name: "vike"}},
	Sample: map[string]string{
		"package.json":          `{"dependencies": {"vike": "*"}}`,
		"pages/index/+Page.jsx": `export default function Page() {}`,
	},
	find: findVike,
}

func findVike(d *detector) []*App {
	configFile := d.findViteConfig()
	if !d.isBuiltWith(configFile, "vike", "vite-plugin-ssr") {
		return nil
	}
	config := d.evalConfig(configFile)
	root := resolveDirSetting(d.dir, eval.Get(config, "root"), ".")
	pages, legacyClients := d.globFiles(root, "**/+{Page,route}.*"), d.globFiles(root, "**/_default.page.client"+AnyScript)
	if len(pages)+len(legacyClients) == 0 || configFile == "" && d.isPublishedLibrary() {
		return nil
	}
	app := d.newApp("")
	app.WebRoot, app.Env.Dir = root, root
	d.addViteSettings(app, config, configFile)
	app.Env.Prefixes = deduplicate(slices.Concat(d.framework.CustomLoader.Prefixes, app.Env.Prefixes)) // whatever envPrefix is
	if len(pages) == 0 {                                                                               // the design before + files
		app.addBrowserEntries(legacyClients, "render", "onRenderClient")
		app.InitStrategy = newImportStrategy(legacyClients...)
		return []*App{app}
	}
	pagesDir := path.Dir(pages[0])
	for _, page := range pages {
		for !fspath.Contains(pagesDir, page) {
			pagesDir = path.Dir(pagesDir)
		}
	}
	if before, _, isBelowPages := strings.Cut(pagesDir[len(root):]+"/", "/pages/"); isBelowPages {
		pagesDir = path.Join(root, before, "pages")
	}
	app.routeFiles = []routeFiles{{dir: pagesDir, glob: "**/+[Pp]age.*"}}
	d.addVikeEntries(app, pagesDir)
	return []*App{app}
}

// addVikeEntries adds the + files and the init strategy. A page loads only the nearest client entry.
func (d *detector) addVikeEntries(app *App, pagesDir string) {
	isInheritedByAllPages := func(file string) bool {
		return fspath.Contains(getVikeScope(app.WebRoot, path.Dir(file)), getVikeScope(app.WebRoot, pagesDir))
	}
	hasSharedClient := false
	addClient := func(client, declaringFile string) {
		hasSharedClient = hasSharedClient || isInheritedByAllPages(declaringFile)
		app.Entries = append(app.Entries, Entry{File: client, Page: !isInheritedByAllPages(declaringFile), IsAsync: true})
		app.InitStrategy.EntryEdits = append(app.InitStrategy.EntryEdits, newImportEdit(client))
	}
	for _, file := range d.globFiles(app.WebRoot, "**/+*") {
		switch name, _, _ := strings.Cut(path.Base(file), "."); {
		case name == "+client":
			addClient(file, file)
		case name == "+config" && strings.Contains(d.ReadText(file), "client"):
			pointer, _ := eval.GetString(eval.Get(d.evalConfig(file), "client"))
			if client := app.NewResolver(d.Repo).Resolve(file, strings.TrimSuffix(strings.TrimPrefix(pointer, "import:"), ":default")); client != "" {
				addClient(client, file)
			} else if pointer != "" {
				app.InitStrategy.UnsupportedReason = "the client entry " + pointer + " in " + d.DisplayPath(file) + " is not a file of this project"
			}
		case slices.Contains([]string{"+Page", "+Layout", "+Wrapper", "+onRenderClient", "+onBeforeRenderClient", "+onAfterRenderClient", "+onHydrationEnd", "+onCreateApp"}, name):
			app.Entries = append(app.Entries, Entry{File: file, Exports: []string{"default", name[1:]}, Page: name == "+Page" || !isInheritedByAllPages(file), IsAsync: true})
		}
	}
	app.InitStrategy.Module = path.Join(pagesDir, moduleName)
	if path.Base(pagesDir) == "pages" {
		app.InitStrategy.Module = path.Join(path.Dir(pagesDir), moduleName)
	}
	if !hasSharedClient {
		extension := ".js"
		if d.IsFile(d.joinPath("tsconfig.json")) {
			extension = ".ts"
		}
		created := newImportEdit(path.Join(pagesDir, "+client"+extension))
		created.InitialContent = "export {};\n"
		app.InitStrategy.EntryEdits = append([]EntryEdit{created}, app.InitStrategy.EntryEdits...)
	}
}

// getVikeScope returns the part of the page tree that inherits the + files in dir.
func getVikeScope(root, dir string) string {
	segments := slices.DeleteFunc(strings.Split(dir[len(root):], "/"), func(segment string) bool { return segment == "pages" || segment == "renderer" })
	return path.Join(append([]string{root}, segments...)...)
}
