package framework

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/textsearch"
)

var flask = &Framework{
	Title:        "Flask",
	Integrations: []string{"html"},
	Placement:    "A script tag in each base template, and `humanbehavior/` in the app's static directory.",
	Sample:       map[string]string{"app.py": "app = Flask(__name__)", "templates/base.html": "<head>\n</head>"},
	markers:      flaskMarkers,
	isBackend:    true,
	isSite:       true,
	find:         findFlask,
}

const flaskURL = "{{ url_for('static', filename='" + loaderURL + "') }}"

var flaskMarkers = []string{"requirements.txt", "pyproject.toml", "setup.py", "Pipfile", "app.py", "wsgi.py", "main.py"}

func findFlask(d *detector) []*App {
	if d.FindFirstFile(d.dir, flaskMarkers...) == "" {
		return nil
	}
	templateDirs := d.listTemplateDirs(d.dir)
	module, arguments := d.findFlaskModule(templateDirs)
	if module == "" {
		return nil
	}
	site := &Site{StaticDir: path.Join(path.Dir(module), "static")}
	if match := regexp.MustCompile(`static_folder\s*=\s*(?:["']([^"']+)["']\s*(?:,|$|\)))?`).FindStringSubmatch(arguments); match != nil && match[1] != "" {
		site.StaticDir = fspath.Join(path.Dir(module), match[1])
	} else if reason := "static_folder in " + d.DisplayPath(module) + " is not a string literal"; match != nil {
		if site.UncertaintyReason = reason; !d.IsDir(site.StaticDir) || strings.Contains(arguments, "static_folder=None") {
			site.UnsupportedReason = reason
		}
	}
	for _, dir := range templateDirs {
		if fspath.Contains(path.Dir(module), dir) {
			site.Pages = append(site.Pages, d.listLayouts(dir, useScript(htmlpage.Script{URL: flaskURL}))...)
		}
	}
	if len(site.Pages) == 0 {
		site.Pages = d.listBootstrapLayouts(path.Join(path.Dir(module), "templates"))
	}
	// Code outside Flask, which has no url_for, may render a template that is neither a base nor uses it.
	isStandalone := func(page Page) bool {
		return !textsearch.ContainsAny(d.ReadText(page.File), "url_for", "{% block", "{%- block")
	}
	if layouts := slices.DeleteFunc(slices.Clone(site.Pages), isStandalone); len(layouts) > 0 {
		site.Pages = layouts
	}
	if len(site.Pages) == 0 {
		return nil
	}
	apps := d.newSiteApp("flask", site)
	arguments = ""
	if d.FindFirstFile(d.dir, "app.py", "wsgi.py", ".flaskenv") == "" { // Flask finds the app in these by itself
		arguments = "--app=" + strings.TrimSuffix(fspath.Rel(d.dir, module), "/__init__.py")
	}
	apps[0].DevCommand = d.getPythonCommand(slices.DeleteFunc([]string{"-m", "flask", arguments, "run", "--port", PortPlaceholder}, func(word string) bool { return word == "" })...)
	return apps
}

// listBootstrapLayouts returns the templates that extend the base of Flask-Bootstrap, which has the document's head.
// The tag extends a block of that head, which a template can define only once.
func (d *detector) listBootstrapLayouts(dir string) (pages []Page) {
	for _, file := range d.ListFiles(dir) {
		if text := d.ReadText(file); strings.Contains(text, "bootstrap/base.html") && !htmlpage.IsDocument(text) &&
			(!strings.Contains(text, "block metas") || strings.Contains(text, ScriptLoader)) {
			pages = append(pages, Page{File: file, getScript: func(string) htmlpage.Script {
				return htmlpage.Script{URL: flaskURL, Prefix: "{% block metas %}{{ super() }}", Suffix: "{% endblock %}"}
			}})
		}
	}
	return pages
}

// findFlaskModule returns the file that creates the app, which is in or above a directory of templates, and the text after "Flask(".
func (d *detector) findFlaskModule(templateDirs []string) (module, arguments string) {
	constructor := regexp.MustCompile(`=\s*(?:flask\.)?\w*Flask\w*\(((?:[^()]|\([^()]*\))*)`)
	for _, file := range d.ListFiles(d.dir) {
		if path.Ext(file) != ".py" || hasAnyWord(file[len(d.dir):], "test tests conftest example examples") ||
			!slices.ContainsFunc(templateDirs, func(dir string) bool { return fspath.Contains(path.Dir(file), dir) }) {
			continue
		}
		if code := d.readPythonCode(file); strings.Contains(code, "Flask") {
			for _, match := range constructor.FindAllStringSubmatch(code, -1) {
				if textsearch.ContainsAny(match[0], "Flask(", "__name__") {
					return file, match[1]
				}
			}
		}
	}
	return "", ""
}
