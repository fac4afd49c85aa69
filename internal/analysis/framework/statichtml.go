package framework

import (
	"path"
	"regexp"
	"strings"

	"github.com/example/hbwizard/internal/textsearch"
)

var staticHTML = &Framework{
	Title:        "Static HTML",
	Integrations: []string{"html"},
	Placement:    "A script tag in each page, and `humanbehavior/` beside `index.html`.",
	Sample:       map[string]string{"index.html": "<head>\n</head>"},
	markers:      []string{"index.html", "package.json"},
	isSite:       true,
	find:         findStaticHTML,
}

func findStaticHTML(d *detector) []*App {
	index := d.FindFirstFile(d.dir, "index.html", "public/index.html", "www/index.html", "site/index.html", "static/index.html", "src/index.html", "app/index.html")
	if index == "" || d.isPublishedLibrary() || d.hasDependency("electron", "@tauri-apps/cli", "cordova") {
		return nil
	}
	root, text := path.Dir(index), d.ReadText(index)
	isTemplate := textsearch.ContainsAny(text, "{%", "<%", "%PUBLIC_URL%", "{{ define", "{{define", "{{ template", "{{template", "th:text", `.tsx"`, `.jsx"`, `.ts"`) && !strings.Contains(text, "text/")
	if isTemplate || strings.Contains(d.ReadText(path.Join(root, "manifest.json")), "manifest_version") { // a browser extension
		return nil
	}
	site := &Site{StaticDir: root, Pages: d.listStaticPages(root), IsServedUnbuilt: true}
	if d.mayCopyPages() {
		site.IsServedUnbuilt, site.UncertaintyReason = false, "the build script must copy "+d.DisplayPath(site.GetDir())+" along with the pages"
	}
	if strings.Contains(text, "\x00") {
		site.UnsupportedReason = d.DisplayPath(index) + " is not saved as UTF-8"
	}
	apps := d.newSiteApp("static-html", site)
	for _, app := range apps {
		app.WebRoot = root
		app.Entries = append(app.Entries, Entry{Glob: joinGlob(root, "**/*.html"), Exports: []string{"default"}, Page: true})
	}
	return apps
}

// mayCopyPages reports whether the build may deploy a selection of the files in place of their directory.
func (d *detector) mayCopyPages() bool {
	commands := ""
	for _, words := range listBuildCommands(d.pkg) {
		commands += strings.Join(words, " ") + " "
	}
	tasks := d.ReadText(d.FindModule(d.dir, "gulpfile", "gulpfile.babel", "gulpfile.js/index", "Gruntfile"))
	return tasks != "" && regexp.MustCompile(`['"](\./)?(dist|_site|build/|public)`).MatchString(tasks) || hasAnyWord(commands, "html cp cpx cpy copy copyfiles rsync")
}
