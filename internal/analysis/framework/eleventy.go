package framework

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

var eleventy = &Framework{
	Title:        "Eleventy",
	Integrations: []string{"html"},
	Placement:    "A script tag in each layout, and `humanbehavior/`, which the config passes through.",
	Serving:      Serving{DevCommand: "eleventy --serve", BuildCommand: "eleventy"},
	Sample:       map[string]string{"package.json": `{"dependencies": {"@11ty/eleventy": "*"}}`, "_includes/base.njk": "<head>\n</head>"},
	markers:      []string{"package.json", ".eleventy.js", "eleventy.config.js"},
	isSite:       true,
	find:         findEleventy,
}

func findEleventy(d *detector) []*App {
	if !d.hasDependency("@11ty/eleventy") && d.FindFirstFile(d.dir, ".eleventy.js", "eleventy.config.js") == "" || d.isPublishedLibrary() {
		return nil
	}
	configFile := cmp.Or(append(d.resolveFiles(d.dir, d.findFlagValues("eleventy", "--config")...), d.FindModule(d.dir, ".eleventy", "eleventy.config"), d.joinPath("eleventy.config.cjs"))...)
	config := d.ReadText(configFile)
	findSetting := func(name, flag, fallback string) string {
		match := regexp.MustCompile(`\b` + name + `['"]?\s*[:(]\s*['"]([^'"\n]+)['"]`).FindStringSubmatch(config)
		return cmp.Or(slices.Concat(d.findFlagValues("eleventy", flag), match[min(1, len(match)):], []string{fallback})...)
	}
	site := &Site{StaticDir: d.dir, outputDirs: []string{d.joinPath(findSetting("(?:output|setOutputDirectory)", "--output", "_site"))}}
	site.Pages = slices.DeleteFunc(d.listLayouts(d.dir, func(file, text string) htmlpage.Script {
		switch extension := path.Ext(file); {
		case textsearch.ContainsAny(config, "HtmlBasePlugin", "html-base"): // it adds the prefix to every URL
			return htmlpage.Script{URL: "/" + loaderURL}
		case extension == ".njk" || extension == ".liquid" || extension == ".html" && textsearch.ContainsAny(text, "{{", "{%"):
			return htmlpage.Script{URL: "{{ '/" + loaderURL + "' | url }}"}
		}
		return htmlpage.Script{URL: path.Join("/", findSetting("pathPrefix", "--pathprefix", ""), loaderURL)}
	}), func(page Page) bool { return site.IsOutput(page.File) })
	site.ConfigEdits = []EntryEdit{{
		File: configFile, InitialContent: "module.exports = function (eleventyConfig) {\n};\n", Edits: addPassthroughCopy,
		FormatManualStep: func(Module) string { return "add `eleventyConfig" + passthroughCall + "`" },
	}}
	return d.newSiteApp("eleventy", site)
}

const passthroughCall = ".addPassthroughCopy('" + moduleName + "');"

// addPassthroughCopy adds the first statement of the function that the config exports.
func addPassthroughCopy(file *source.File, _ Module) (edits []source.Edit) {
	values := map[*source.Symbol]*source.Node{}
	var exported *source.Node
	source.Walk(file.Body, func(node *source.Node) {
		if node.Kind == source.Declare && node.Children[0].Symbol != nil {
			values[node.Children[0].Symbol] = node.Children[1]
		} else if node.Kind == source.Assign && node.Children[0].QualifiedName() == "module.exports" {
			exported = node.Children[1]
		}
	})
	exported = cmp.Or(exported, values[file.Exports["default"]])
	if exported != nil && exported.Kind == source.Declare {
		exported = exported.Children[1]
	} else if exported != nil && exported.Kind == source.Ident {
		exported = values[exported.Symbol]
	}
	if exported == nil || exported.Kind != source.Func || len(exported.Children[0].Children) == 0 {
		return nil
	}
	parameter, style := exported.Children[0].Children[0], file.DetectStyle()
	opening := regexp.MustCompile(`^[^{\n]*\s*\{[ \t]*(\r?\n)?`).FindStringSubmatch(file.Text[parameter.Pos:])
	if opening == nil || parameter.QualifiedName() == "" || strings.HasSuffix(strings.TrimSpace(opening[0]), "({") {
		return nil
	}
	statement := style.Format(parameter.QualifiedName() + passthroughCall)
	if opening[1] == "" {
		return []source.Edit{source.Insert(parameter.Pos+len(opening[0]), strings.TrimSuffix(statement, ";")+";")}
	}
	return []source.Edit{source.Insert(parameter.Pos+len(opening[0]), style.Indent+statement+style.Newline)}
}
