package framework

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/syntax/source"
)

var jekyll = &Framework{
	Title:        "Jekyll",
	Integrations: []string{"html"},
	Placement:    "A script tag in the layout or in the theme's include for additions to the head, and `humanbehavior/`.",
	Sample:       map[string]string{"_config.yml": "", "_layouts/default.html": "<head>\n</head>"},
	markers:      jekyllConfigs,
	isSite:       true,
	find:         findJekyll,
}

var jekyllConfigs = []string{"_config.yml", "_config.yaml", "_config.toml"}

const jekyllURL = "{{ '/" + loaderURL + "' | relative_url }}"

// jekyllThemeIncludes lists part of a theme's name, the include to override, and what the theme requires in that include.
var jekyllThemeIncludes = [][3]string{
	{"minimal-mistakes", "head/custom.html"}, {"just-the-docs", "head_custom.html"}, {"chirpy", "metadata-hook.html"}, {"jekyll/minima", "custom-head.html"},
	{"pages-themes/", "head-custom.html", "{% include head-custom-google-analytics.html %}\n"},
	{"jekyll-theme-", "head-custom.html", "{% include head-custom-google-analytics.html %}\n"},
	{"minima", "head.html", minimaHead},
}

// pagesThemes are the themes of GitHub Pages. Other gems have the same prefix, but not the same include.
const pagesThemes = "architect cayman dinky hacker leap merlot midnight minimal modernist primer slate tactile machine"

// minimaHead replaces the head of Minima 2, which has no include for additions.
const minimaHead = `<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <link rel="stylesheet" href="{{ '/assets/main.css' | relative_url }}">
  {% seo %}
  {% feed_meta %}
  {% if site.google_analytics and jekyll.environment == 'production' %}{% include google-analytics.html %}{% endif %}
</head>
`

func findJekyll(d *detector) []*App {
	configFile := d.FindFirstFile(d.dir, jekyllConfigs...)
	if configFile == "" || d.hasDependency("hexo") || d.IsFile(d.joinPath("_toc.yml")) { // Hexo and Jupyter Book use that name too
		return nil
	}
	config := readSettings(d.Repo, configFile)
	root := d.joinPath(getFirstString(config["source"], "."))
	site := &Site{StaticDir: root, outputDirs: []string{d.joinPath(getFirstString(config["destination"], "_site"))}}
	isLayout := func(file string) bool { return strings.Contains(file[len(root):], "/_") }
	site.Pages = slices.DeleteFunc(d.listLayouts(root, func(file, text string) htmlpage.Script {
		if isLayout(file) || strings.HasPrefix(strings.TrimPrefix(text, source.BOM), "---") { // without front matter, a page is copied as it is
			return htmlpage.Script{URL: jekyllURL}
		}
		return d.getStaticScript(root, file, text)
	}), func(page Page) bool { return site.IsOutput(page.File) || strings.HasPrefix(page.File, root+"/assets/") })

	theme := getFirstString(config["remote_theme"], getFirstString(config["theme"], ""))
	i := slices.IndexFunc(jekyllThemeIncludes, func(known [3]string) bool {
		return strings.Contains(theme, known[0]) && (known[0] != "jekyll-theme-" || hasAnyWord(theme, pagesThemes))
	})
	var override Page
	if i >= 0 {
		override = newOverridePage(path.Join(root, "_includes", jekyllThemeIncludes[i][1]), jekyllURL, jekyllThemeIncludes[i][2])
		site.Pages = slices.DeleteFunc(site.Pages, func(page Page) bool { return page.File == override.File })
	}
	switch {
	case slices.ContainsFunc(site.Pages, func(page Page) bool {
		return isLayout(page.File) && hasAnyWord(path.Base(page.File), "default base head header")
	}):
		if htmlpage.HasHead(override.File, d.ReadText(override.File)) {
			site.Pages = append(site.Pages, override)
		}
	case i >= 0:
		site.Pages = append(site.Pages, override)
	case theme != "" && !slices.ContainsFunc(site.Pages, func(page Page) bool { return isLayout(page.File) }):
		site.UnsupportedReason = "the layout that has the head is in the theme " + theme + "; copy that layout or include into the site"
	}
	apps := d.newSiteApp("jekyll", site)
	program := []string{"jekyll"}
	if d.IsFile(d.joinPath("Gemfile")) {
		program = []string{"bundle", "exec", "jekyll"}
	}
	for _, app := range apps {
		app.DevCommand, app.BuildCommand = slices.Concat(program, []string{"serve", "--port", PortPlaceholder}), slices.Concat(program, []string{"build"})
	}
	return apps
}
