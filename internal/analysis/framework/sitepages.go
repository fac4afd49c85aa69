package framework

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

// hasAnyWord reports whether one of the space-separated words occurs in name, between characters that are not letters.
func hasAnyWord(name, words string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' }), func(word string) bool {
		return project.ContainsWord(words, word)
	})
}

// isEmail recognizes the markup that only email clients need.
func isEmail(text string) bool {
	return textsearch.ContainsAny(text, "urn:schemas-microsoft-com:vml", "x-apple-disable-message-reformatting", "[if mso")
}

// listLayouts returns a page for each template below dir that ends a document's head, except emails, PDFs, API consoles and debug pages.
func (d *detector) listLayouts(dir string, getScript func(file, text string) htmlpage.Script) []Page {
	const nonPageWords = "mail mails mailer mailers email emails newsletter notifications pdf pdfs print export exports amp vendor swagger redoc graphiql phpinfo debug turbo"
	var pages []Page
	for _, file := range d.ListFiles(dir) {
		relative := fspath.Rel(dir, file)
		if !htmlpage.IsTemplate(file) && !strings.Contains(file, ".11ty.") || vfs.IsTestPath(relative) || hasAnyWord(relative, nonPageWords) {
			continue
		}
		if text := d.ReadText(file); htmlpage.HasHead(file, text) && !isEmail(text) {
			pages = append(pages, Page{File: file, getScript: func(text string) htmlpage.Script { return getScript(file, text) }})
		}
	}
	return pages
}

// useScript returns a function for listLayouts that gives every file the same tag.
func useScript(script htmlpage.Script) func(file, text string) htmlpage.Script {
	return func(string, string) htmlpage.Script { return script }
}

// newPage returns a page whose script has a fixed URL.
func newPage(file, url string) Page {
	return Page{File: file, getScript: func(string) htmlpage.Script { return htmlpage.Script{URL: url} }}
}

// newOverridePage returns a page that replaces a default of the framework or of a theme.
func newOverridePage(file, url, defaultContent string) Page {
	page := newPage(file, url)
	page.IsOverride, page.InitialContent = true, defaultContent
	return page
}

// listStaticPages returns the HTML documents that are served as they are from root, except those of third-party code.
func (d *detector) listStaticPages(root string) []Page {
	excludedDirs := strings.Fields("vendor vendors lib libs plugins fonts third_party third-party coverage dist build email emails")
	files := slices.DeleteFunc(d.ListFiles(root), func(file string) bool {
		relative, extension := file[len(root)+1:], strings.ToLower(path.Ext(file))
		return extension != ".html" && extension != ".htm" || vfs.IsTestPath(relative) ||
			slices.ContainsFunc(strings.Split(path.Dir(relative), "/"), func(dir string) bool { return slices.Contains(excludedDirs, dir) })
	})
	pages := make([]Page, len(files))
	parallel.ForEach(len(files), func(i int) {
		_ = d.Scan(files[i], func(text string) { // an unreadable page is skipped
			if files[i] == root+"/index.html" || htmlpage.IsDocument(text) && !isEmail(text) {
				pages[i] = Page{File: files[i], getScript: func(text string) htmlpage.Script { return d.getStaticScript(root, files[i], text) }}
			}
		})
	})
	return slices.DeleteFunc(pages, func(page Page) bool { return page.File == "" })
}

// getStaticScript refers to the loader as the page refers to its other assets. A relative URL works below any base path.
func (d *detector) getStaticScript(root, file, text string) htmlpage.Script {
	relative, prefix := fspath.Rel(path.Dir(file), path.Join(root, loaderURL)), ""
	for _, tag := range source.ScanTags(text) {
		url, _, _ := strings.Cut(tag.GetAttributeValue("src")+tag.GetAttributeValue("href"), "?")
		switch name := strings.ToLower(tag.Name); {
		case name == "base" && strings.HasPrefix(url, ".") && strings.HasSuffix(url, "/"):
			return htmlpage.Script{URL: fspath.Rel(path.Join(path.Dir(file), url), path.Join(root, loaderURL))}
		case name == "base" && url != "":
			return htmlpage.Script{URL: loaderURL}
		case url == "" || strings.Contains(url, "//") || name != "script" && !strings.EqualFold(tag.GetAttributeValue("rel"), "stylesheet"):
		case url[0] != '/':
			return htmlpage.Script{URL: relative}
		case len(prefix) <= 1:
			prefix = d.findBasePath(root, url)
		}
	}
	if prefix == "" {
		return htmlpage.Script{URL: relative}
	}
	return htmlpage.Script{URL: prefix + loaderURL}
}

// findBasePath returns the part of an asset's absolute URL path that precedes its path in root.
func (d *detector) findBasePath(root, url string) string {
	for i := range len(url) {
		if url[i] == '/' && d.IsFile(path.Join(root, url[i:])) {
			return url[:i+1]
		}
	}
	return "/"
}
