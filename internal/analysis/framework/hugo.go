package framework

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

var hugo = &Framework{
	Title:        "Hugo",
	Integrations: []string{"html"},
	Placement:    "A script tag in the layout or in the theme's partial for additions to the head, and `static/humanbehavior/`.",
	Sample:       map[string]string{"hugo.toml": "", "layouts/baseof.html": "<head>\n</head>"},
	markers:      []string{"hugo.toml", "hugo.yaml", "hugo.yml", "hugo.json", "config.toml", "archetypes", "content", "layouts"},
	isSite:       true,
	find:         findHugo,
}

const hugoURL = `{{ "` + loaderURL + `" | relURL }}`

// hugoThemePartials pairs part of a theme's name with the partial that the theme includes in the head for its users.
var hugoThemePartials = [][2]string{
	{"papermod", "extend_head.html"}, {"docsy", "hooks/head-end.html"}, {"hextra", "custom/head-end.html"}, {"blowfish", "extend-head.html"},
	{"congo", "extend-head.html"}, {"hugo-book", "docs/inject/head.html"}, {"theme-stack", "head/custom.html"}, {"learn", "custom-header.html"},
	{"ananke", "head-additions.html"}, {"terminal", "extended_head.html"}, {"hugo-coder", "head/extensions.html"},
}

func findHugo(d *detector) []*App {
	configFile := ""
	for _, stem := range []string{"hugo", "config/_default/hugo", "config/_default/config", "config"} {
		configFile = cmp.Or(configFile, d.FindFirstFile(d.dir, stem+".toml", stem+".yaml", stem+".yml", stem+".json"))
	}
	config := readSettings(d.Repo, configFile)
	hasLayouts := d.IsDir(d.joinPath("layouts/_default")) || d.IsDir(d.joinPath("layouts")) && d.IsDir(d.joinPath("content"))
	if configFile == "" || !textsearch.ContainsAny(configFile[len(d.dir):], "hugo", "_default") && config["baseurl"] == nil && !hasLayouts {
		return nil
	}
	site := &Site{
		StaticDir: d.joinPath(getFirstString(config["staticdir"], "static")), outputDirs: []string{d.joinPath(getFirstString(config["publishdir"], "public"))},
		Pages: d.listLayouts(d.joinPath("layouts"), useScript(htmlpage.Script{URL: hugoURL})),
	}
	modules := fmt.Sprint(config["module"], readSettings(d.Repo, d.FindFirstFile(d.dir, "config/_default/module.toml", "config/_default/module.yaml")))
	d.addHugoTheme(site, getFirstString(config["theme"], ""), modules)
	apps := d.newSiteApp("hugo", site)
	for _, app := range apps {
		app.DevCommand, app.BuildCommand = []string{"hugo", "server", "--port", PortPlaceholder}, []string{"hugo"}
	}
	return apps
}

// addHugoTheme adds the pages that the theme contributes. A theme that is a submodule or a module is overridden, not edited.
func (d *detector) addHugoTheme(site *Site, theme, modules string) {
	themeDir := d.joinPath("themes", theme, "layouts")
	isExampleSite := !d.IsDir(themeDir) && d.IsFile(d.joinPath("../theme.toml"))
	if isExampleSite {
		themeDir = d.joinPath("../layouts")
	}
	findOverride := func(name string) string { // Hugo 0.146 renamed two directories, and reads both layouts
		name = strings.NewReplacer("_default/", "", "_partials/", "partials/").Replace(name)
		return d.FindFirstFile(d.joinPath("layouts"), name, "_"+name, "_default/"+name)
	}
	isExternal := isExampleSite || !d.IsDir(themeDir) || slices.Contains(d.ListNames(path.Dir(themeDir)), ".git") || strings.Contains(d.ReadText(path.Join(d.Root, ".gitmodules")), "themes/"+theme)
	var themePages []Page
	for _, page := range d.listLayouts(themeDir, useScript(htmlpage.Script{URL: hugoURL})) {
		name := fspath.Rel(themeDir, page.File)
		override := newOverridePage(cmp.Or(findOverride(name), d.joinPath("layouts", name)), hugoURL, d.ReadText(page.File))
		if i := slices.IndexFunc(site.Pages, func(own Page) bool { return own.File == override.File }); i >= 0 {
			site.Pages[i] = override
		} else if isExternal && !d.IsFile(override.File) {
			themePages = append(themePages, override)
		} else if !d.IsFile(override.File) {
			themePages = append(themePages, page)
		}
	}
	hasOwnLayout := slices.ContainsFunc(site.Pages, func(page Page) bool { return hasAnyWord(fspath.Rel(d.dir, page.File), "baseof partials") })
	if d.IsDir(themeDir) && len(themePages) == 0 || !d.IsDir(themeDir) && hasOwnLayout {
		return
	}
	for _, known := range hugoThemePartials {
		if strings.Contains(strings.ToLower(theme+modules), known[0]) {
			defaultContent := d.ReadText(d.FindFirstFile(themeDir, "partials/"+known[1], "_partials/"+known[1]))
			themePages = []Page{newOverridePage(cmp.Or(findOverride("partials/"+known[1]), d.joinPath("layouts/partials", known[1])), hugoURL, defaultContent)}
			break
		}
	}
	if site.Pages = append(site.Pages, themePages...); len(themePages) == 0 && (len(site.Pages) == 0 || theme != "") {
		site.UnsupportedReason = "the layout that has the head is in a theme that is not in themes/; run `git submodule update --init`, or copy that layout to layouts/"
	}
}

// readSettings returns the top-level settings of a TOML, YAML or JSON file, by lowercase name. An invalid file has none.
func readSettings(repo *project.Repo, file string) map[string]any {
	unmarshal, decoded, settings := yaml.Unmarshal, map[string]any{}, map[string]any{}
	if path.Ext(file) == ".toml" {
		unmarshal = toml.Unmarshal
	}
	if file != "" {
		_ = unmarshal([]byte(strings.TrimPrefix(repo.ReadText(file), source.BOM)), &decoded)
	}
	for name, value := range decoded {
		settings[strings.ToLower(name)] = value
	}
	return settings
}

// getFirstString returns a string setting, the first item of a list, or fallback.
func getFirstString(setting any, fallback string) string {
	return cmp.Or(append(project.ToStrings(setting), fallback)...)
}
