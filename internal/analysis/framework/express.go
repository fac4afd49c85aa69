package framework

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/syntax/source"
)

var express = &Framework{
	Title:        "Express",
	Integrations: []string{"html"},
	Placement:    "A script tag in each layout in `views`, and `humanbehavior/` in the directory of `express.static`.",
	Sample: map[string]string{
		"package.json": `{"dependencies": {"express": "*"}}`, "app.js": "app.use(express.static('public'));",
		"public/app.css": "", "views/layout.ejs": "<head>\n</head>",
	},
	markers:   []string{"package.json"},
	isBackend: true,
	isSite:    true,
	find:      findExpress,
}

func findExpress(d *detector) []*App {
	if !d.hasDependency("express") || d.isPublishedLibrary() {
		return nil
	}
	staticDir, mountPath := d.findExpressStaticDir()
	if staticDir == "" {
		return nil
	}
	site := &Site{StaticDir: staticDir, Pages: d.listStaticPages(staticDir)}
	for _, dir := range deduplicate([]string{d.joinPath("views"), d.joinPath("src/views"), d.joinPath("app/views"), path.Join(staticDir, "../views")}) {
		site.Pages = append(site.Pages, d.listLayouts(dir, useScript(htmlpage.Script{URL: path.Join("/", mountPath, loaderURL)}))...)
	}
	return d.newSiteApp("express", site)
}

// findExpressStaticDir returns the first directory of the repository's sources that the app serves, and its URL path.
func (d *detector) findExpressStaticDir() (dir, mountPath string) {
	call := regexp.MustCompile(`(?m)^[^/\n]*\.use\(\s*(?:['"](/[\w/-]*)['"]\s*,\s*)?express\.static\([^'"\x60\n]*['"\x60](?:\$\{__dirname\})?([\w./-]+)['"\x60]\s*[,)]`)
	files := d.ListFiles(d.dir)
	for _, file := range files {
		if !source.IsCode(file) || vfs.IsTestPath(file[len(d.dir)+1:]) || !strings.Contains(d.ReadText(file), "express.static") {
			continue
		}
		for _, match := range call.FindAllStringSubmatch(d.ReadText(file), -1) {
			for _, dir := range []string{path.Join(path.Dir(file), match[2]), d.joinPath(match[2])} {
				if !hasAnyWord(match[2], "uploads upload") && slices.ContainsFunc(files, func(other string) bool { return strings.HasPrefix(other, dir+"/") }) {
					return dir, match[1]
				}
			}
		}
	}
	return "", ""
}
