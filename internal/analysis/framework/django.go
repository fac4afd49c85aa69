package framework

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/textsearch"
)

var django = &Framework{
	Title:        "Django",
	Integrations: []string{"html"},
	Placement:    "A script tag in each base template, and `humanbehavior/` in a directory that `staticfiles` finds.",
	Sample: map[string]string{
		"manage.py": "import django", "settings.py": "STATIC_URL = 'static/'\nSTATICFILES_DIRS = [BASE_DIR / 'static']", "templates/base.html": "<head>\n</head>",
	},
	markers:   []string{"manage.py"},
	isBackend: true,
	isSite:    true,
	find:      findDjango,
}

func findDjango(d *detector) []*App {
	if !d.IsFile(d.joinPath("manage.py")) {
		return nil
	}
	site, settings := &Site{DeployStep: "Run `manage.py collectstatic` before you deploy: with a manifest storage, pages fail until it has run."}, ""
	for _, file := range d.ListFiles(d.dir) {
		if relative := file[len(d.dir):]; path.Ext(file) == ".py" && hasAnyWord(relative, "settings config conf") && !hasAnyWord(relative, "migrations tests") {
			settings += d.readPythonCode(file) + "\n"
		}
	}
	if !strings.Contains(strings.ToLower(d.ReadText(d.joinPath("manage.py"))+settings), "django") { // Flask apps use that name too
		return nil
	}
	for _, dir := range d.listTemplateDirs(d.dir) {
		site.Pages = append(site.Pages, d.listLayouts(dir, getDjangoScript)...)
	}
	if len(site.Pages) == 0 {
		return nil
	}
	site.outputDirs = d.resolvePathSetting(settings, "STATIC_ROOT")
	if site.StaticDir = d.selectDjangoStaticDir(site, settings); site.StaticDir == "" {
		const reason = "neither STATICFILES_DIRS nor an installed app is known to provide a directory for static files"
		if site.StaticDir, site.UncertaintyReason = d.joinPath("static"), reason; !d.IsDir(site.StaticDir) || slices.Contains(site.outputDirs, site.StaticDir) {
			site.UnsupportedReason = reason
		}
	}
	if !strings.Contains(settings, "STATIC_URL") && !slices.ContainsFunc(site.Pages, func(page Page) bool { return strings.Contains(d.ReadText(page.File), "static") }) {
		site.UnsupportedReason = "the settings have no STATIC_URL"
	}
	if regexp.MustCompile(`(?i)STATIC_URL\s*=\s*f?["'](https?:)?//|(staticfiles_storage\s*=|["']staticfiles["']\s*:[^}]*)\s*["']storages\.`).MatchString(settings) {
		site.UncertaintyReason = "the settings serve static files from another origin, which must allow CORS for scripts"
	}
	apps := d.newSiteApp("django", site)
	apps[0].DevCommand = d.getPythonCommand("manage.py", "runserver", "--noreload", PortPlaceholder)
	return apps
}

func getDjangoScript(file, text string) htmlpage.Script {
	script := htmlpage.Script{URL: "{% static '" + loaderURL + "' %}", IsCrossOrigin: true}
	load := regexp.MustCompile(`\{%\s*load\s[^%]*\bstatic(files)?\b`).FindStringIndex(text)
	switch {
	case regexp.MustCompile(`\{\{\s*static\(`).MatchString(text) || strings.Contains(file, "/jinja2/") || strings.HasPrefix(path.Ext(file), ".j"):
		script.URL = "{{ static('" + loaderURL + "') }}"
	case load == nil || htmlpage.HasHead(file, text[:load[0]]) || htmlpage.IsInComment(text, load[0]):
		script.Prefix = "{% load static %}"
	}
	return script
}

// selectDjangoStaticDir prefers the directory that has the loader, then one that has files, and among those the nearest to the layouts.
func (d *detector) selectDjangoStaticDir(site *Site, settings string) string {
	candidates := d.resolvePathSetting(settings, "STATICFILES_DIRS")
	apps := strings.Join(regexp.MustCompile(`_APPS(\s*(:[^=\n]*)?\+?=[^\[(\n]*|\.\w+)[\[(][^\])]*`).FindAllString(regexp.MustCompile(`\s#.*`).ReplaceAllString(settings, ""), -1), "")
	for _, file := range d.ListFiles(d.dir) {
		dir := path.Dir(file)
		if name := path.Base(file); (name == "apps.py" || name == "models.py" || name == "__init__.py") && isInstalledApp(apps, fspath.Rel(d.dir, dir)) {
			candidates = append(candidates, path.Join(dir, "static"))
		}
	}
	getRank := func(dir string) int {
		isBesideLayout := slices.ContainsFunc(site.Pages, func(page Page) bool { return fspath.Contains(path.Dir(dir), page.File) })
		rank := 0
		for _, isPenalized := range []bool{!d.IsFile(path.Join(dir, loaderURL)), git.MatchesIgnoreFiles(d.Tree, path.Join(dir, loaderURL)), !d.IsDir(dir), !isBesideLayout} {
			if rank *= 2; isPenalized {
				rank++
			}
		}
		return rank
	}
	candidates = deduplicate(candidates)
	slices.SortStableFunc(candidates, func(a, b string) int { return getRank(a) - getRank(b) })
	return cmp.Or(candidates...)
}

// isInstalledApp reports whether the text of the lists of apps has the package at a relative path, or its AppConfig. Its parent directory may be on sys.path.
func isInstalledApp(apps, relative string) bool {
	for name := strings.ReplaceAll(relative, "/", "."); name != "" && name != "."; _, name, _ = strings.Cut(name, ".") {
		if textsearch.ContainsAny(apps, "'"+name+"'", `"`+name+`"`, "'"+name+".apps.", `"`+name+".apps.") {
			return true
		}
	}
	return false
}

// resolvePathSetting returns the directories of a setting such as [BASE_DIR / "a" / "b"], by the string literals of each item.
// The base of an item is not evaluated: it is the first candidate directory in which the path exists.
func (d *detector) resolvePathSetting(settings, name string) (dirs []string) {
	bases := append([]string{d.dir}, d.ListAncestorDirs(d.dir)[1:]...)
	for _, child := range d.ListNames(d.dir) {
		bases = append(bases, d.joinPath(child))
	}
	literal := regexp.MustCompile(`["']([^"'\n]*)["']`)
	item := regexp.MustCompile(`(?:["'][^"'\n]*["'](?:\s*\)*\s*[/+]\s*|[ \t]*,[ \t]*)?)+`)
	for _, assignment := range regexp.MustCompile(`\b`+name+`\s*\+?=\s*(\[[^\]]*\]|\(\s*\n(?s:.*?)\n\s*\)|.*)`).FindAllStringSubmatch(settings, -1) {
		for _, expression := range item.FindAllString(assignment[1], -1) {
			relative := ""
			for _, match := range literal.FindAllStringSubmatch(expression, -1) {
				relative = path.Join(relative, match[1])
			}
			i := slices.IndexFunc(bases, func(base string) bool { return d.IsDir(path.Join(base, relative)) })
			isPrefixed := project.ContainsWord(assignment[1], "("+expression) && strings.HasSuffix(strings.TrimSpace(expression), ",") // ("prefix", path)
			if dir := path.Join(bases[max(0, i)], relative); dir != d.dir && fspath.Contains(d.Root, dir) && !isPrefixed && !textsearch.ContainsAny(dir, "node_modules", "bower_components") {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}
