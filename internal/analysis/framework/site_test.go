package framework_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

const document = "<html><head></head><body></body></html>"

func detectIn(t *testing.T, app fixture.Project) (*project.Repo, []*framework.App) {
	t.Helper()
	repo, err := project.Open(app.WriteTempDir(t))
	if err != nil {
		t.Fatal(err)
	}
	return repo, framework.Detect(repo)
}

// moveProject returns the files of app below dir, as arguments for With.
func moveProject(dir string, app fixture.Project) (pairs []string) {
	for name, content := range app.Files {
		pairs = append(pairs, dir+"/"+name, content+"\n")
	}
	return pairs
}

func TestSitesAreOfferedOnlyWhereTheyHaveTheirOwnPages(t *testing.T) {
	empty, load := fixture.Project{}, fixture.LoadApp
	vite := moveProject("frontend", load("vite-react"))
	for name, testCase := range map[string]struct {
		project           fixture.Project
		expected, initial string
	}{
		"Django API":               {load("django").With("books/templates/base.html", "", "books/templates/swagger-ui.html", document), "", ""},
		"Rails API":                {load("rails").With("app/views/layouts/application.html.erb", ""), "", ""},
		"Express API":              {load("express").With("views/index.ejs", ""), "", ""},
		"library with a demo":      {empty.With("package.json", `{"module": "a.js"}`, "index.html", document, "demo/index.html", document), "", ""},
		"browser extension":        {empty.With("manifest.json", `{"manifest_version": 3}`, "index.html", document), "", ""},
		"invalid package.json":     {empty.With("package.json", "{", "index.html", document), "", ""},
		"template of another host": {empty.With("templates/index.html", document, "main.go", "package main"), "", ""},
		"nested pages":             {empty.With("public/index.html", document, "public/a/index.html", document), ". static-html", "."},
		"report beside an app":     {empty.With(vite...).With("htmlcov/index.html", document, "docs/index.html", document), "frontend vite", "frontend"},
		"backend around its app":   {load("django").With(vite...), "frontend vite", "frontend"},
		"backend beside an app":    {empty.With(vite...).With(moveProject("backend", load("django"))...), "frontend vite, backend django", "frontend"},
		"landing page":             {empty.With(vite...).With("website/index.html", document), "frontend vite, website static-html", "frontend"},
		"backend and its docs":     {load("rails").With(moveProject("docs", load("docusaurus"))...), ". rails, docs ", ""},
		"Webpacker":                {load("rails").With("package.json", `{"dependencies": {"@rails/webpacker": "5.4.4"}}`, "app/javascript/packs/application.js", "run();"), ". ", "."},
		"Laravel with Vite for CSS": {load("laravel").With("package.json", `{"devDependencies": {"vite": "8"}}`, "resources/js/app.js", "run();", "vite.config.js",
			"import laravel from 'laravel-vite-plugin'; export default { plugins: [laravel(['resources/js/app.js'])] };"), ". laravel", "."},
	} {
		repo, apps := detectIn(t, testCase.project)
		var descriptions []string
		for _, app := range apps {
			descriptions = append(descriptions, repo.DisplayPath(app.Dir)+" "+app.Variant)
		}
		if actual := strings.Join(descriptions, ", "); !strings.HasPrefix(actual, testCase.expected) || len(apps) != strings.Count(testCase.expected, " ")-strings.Count(testCase.expected, ",") {
			t.Errorf("%s: the apps are %q, expected %q", name, actual, testCase.expected)
		} else if selected, _ := framework.Select(repo, framework.Selector{}); (selected == nil) != (testCase.initial == "") || selected != nil && repo.DisplayPath(selected.Dir) != testCase.initial {
			t.Errorf("%s: the default app is %v, expected %q", name, selected, testCase.initial)
		} else if len(apps) == 1 && apps[0].Site == nil && apps[0].Variant != "vite" {
			t.Errorf("%s has no script-tag delivery", name)
		}
	}
}

func TestSiteFindsItsStaticDirectoryAndItsPages(t *testing.T) {
	empty, load := fixture.Project{}, fixture.LoadApp
	withSettings := func(settings string) fixture.Project {
		return load("django").Replace("library/settings.py", `, "books"]`, "]\n"+settings)
	}
	themed := load("hugo").With("layouts/_default/baseof.html", "", "hugo.toml", "theme = 'plain'\nstaticDir = ['files']\n", "themes/plain/layouts/baseof.html", document)
	for name, testCase := range map[string]struct {
		project  fixture.Project
		expected string // the static directory, then each page and its URL
	}{
		"relative assets": {empty.With("index.html", document, "a/b.htm", document, "a/part.html", "<p>", "vendor/demo.html", document),
			". a/b.htm=../humanbehavior index.html=humanbehavior"},
		"custom build":      {empty.With("package.json", `{"devDependencies": {"browserify": "17"}}`, "public/index.html", document), "public public/index.html=humanbehavior"},
		"config.toml":       {load("hugo").With("hugo.toml", "", "config.toml", "title = 'a'"), `static layouts/_default/baseof.html={{ "humanbehavior`},
		"computed settings": {withSettings("STATICFILES_DIRS = get_static_dirs()").With("static/a.css", "a{}"), "static books/templates/base.html={% static 'humanbehavior"},
		"base path":         {empty.With("index.html", `<head><script src="/shop/js/a.js?v=1"></script></head>`, "js/a.js", "run();"), ". index.html=/shop/humanbehavior"},
		"base element":      {empty.With("index.html", document, "a/index.html", `<head><base href="/shop/"></head>`), ". a/index.html=humanbehavior index.html=humanbehavior"},
		"os.path.join":      {withSettings(`STATICFILES_DIRS = (os.path.join(BASE_DIR, 'web', 'files'),)`).With("web/files/a.css", "a{}"), "web/files books/templates/base.html={% static 'humanbehavior"},
		"ignored build":     {withSettings("STATICFILES_DIRS = [\n  BASE_DIR / 'dist',\n  BASE_DIR / 'assets',\n]").With(".gitignore", "dist", "dist/a.css", "a{}"), "assets books/templates/base.html={% static 'humanbehavior"},
		"package that is no app": {load("django").Replace("library/settings.py", "STATIC_URL", "FORMAT_MODULE_PATH = ['books.formats']\nSTATIC_URL").With("books/formats/__init__.py", "\n", ".gitignore", "/books/static/*.js"),
			"books/static books/templates/base.html={% static 'humanbehavior"},
		"Lumen":               {load("laravel").With("composer.json", `{"require": {"laravel/lumen-framework": "*"}}`), "public resources/views/layouts/app.blade.php=/humanbehavior"},
		"standalone template": {load("flask").With("recipes/templates/report.html", document), "recipes/static recipes/templates/base.html={{ url_for('static', filename='humanbehavior"},
		"APPS_DIR":            {withSettings(`STATICFILES_DIRS = [str(APPS_DIR / "static")]`).With("library/static/a.css", "a{}"), "library/static books/templates/base.html={% static 'humanbehavior"},
		"static_folder":       {load("flask").Replace("recipes/__init__.py", "static_url_path", `static_folder="../web", static_url_path`), "web recipes/templates/base.html={{ url_for('static', filename='humanbehavior"},
		"Haml":                {load("rails").With("app/views/layouts/application.html.erb", "", "app/views/layouts/a.html.haml", "%html\n  %head\n"), "public app/views/layouts/a.html.haml=#{Rails.configuration.relative_url_root}/humanbehavior"},
		"committed theme":     {themed, `files themes/plain/layouts/baseof.html={{ "humanbehavior`},
		"theme submodule":     {themed.With(".gitmodules", "path = themes/plain"), `files layouts/baseof.html={{ "humanbehavior`},
		"theme module":        {load("hugo").With("layouts/_default/baseof.html", "", "hugo.toml", "[[module.imports]]\npath = 'example.test/docsy'"), `static layouts/partials/hooks/head-end.html={{ "humanbehavior`},
		"Jekyll theme":        {load("jekyll").Replace("_config.yml", "minima", "just-the-docs").With("_site/index.html", document, "a.html", document), ". a.html=humanbehavior _includes/head_custom.html={{ '/humanbehavior"},
		"Eleventy and Pug":    {load("eleventy").Replace("eleventy.config.js", "{ dir: {", "{ pathPrefix: '/notes/', dir: { output: 'www',").With("src/_includes/base.njk", "", "src/a.pug", "html\n  head\n", "www/a.html", document), ". src/a.pug=/notes/humanbehavior"},
	} {
		repo, apps := detectIn(t, testCase.project)
		if len(apps) != 1 || apps[0].Site == nil || apps[0].Site.UnsupportedReason != "" {
			t.Errorf("%s: the apps are %v", name, framework.Summarize(repo, apps))
			continue
		}
		actual := repo.DisplayPath(apps[0].Site.StaticDir)
		for _, page := range apps[0].Site.Pages {
			url, _, _ := strings.Cut(page.GetScript(repo.ReadText(page.File)).URL, "/"+framework.ScriptLoader)
			actual += " " + repo.DisplayPath(page.File) + "=" + url
		}
		if actual != testCase.expected {
			t.Errorf("%s: the site is %q, expected %q", name, actual, testCase.expected)
		}
	}
}
