package framework

import (
	"regexp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
)

var laravel = &Framework{
	Title:        "Laravel Blade",
	Integrations: []string{"html"},
	Placement:    "A script tag in each layout, and `public/humanbehavior/`. This covers Laravel Mix.",
	Sample:       map[string]string{"artisan": "", "resources/views/app.blade.php": "<head>\n</head>"},
	markers:      []string{"artisan"},
	isBackend:    true,
	isSite:       true,
	find:         findLaravel,
}

func findLaravel(d *detector) []*App {
	manifest := d.ReadText(d.joinPath("composer.json"))
	if !d.IsFile(d.joinPath("artisan")) && (!strings.Contains(manifest, "laravel/framework") || !d.IsDir(d.joinPath("public"))) {
		return nil
	}
	site := &Site{StaticDir: d.joinPath("public"), outputDirs: []string{d.joinPath("storage"), d.joinPath("public/build")}}
	isLumen := strings.Contains(manifest, "lumen-framework") // it has neither asset() nor `artisan serve`
	site.Pages = d.listLayouts(d.joinPath("resources/views"), func(file, _ string) htmlpage.Script {
		if isLumen || !strings.HasSuffix(file, ".blade.php") {
			return htmlpage.Script{URL: "/" + loaderURL}
		}
		return htmlpage.Script{URL: "{{ asset('" + loaderURL + "') }}", IsCrossOrigin: true}
	})
	apps := d.newSiteApp("laravel", site)
	for _, app := range apps {
		if app.DevCommand = []string{"php", "artisan", "serve", "--port", PortPlaceholder}; isLumen {
			app.DevCommand = []string{"php", "-S", "127.0.0.1:" + PortPlaceholder, "-t", "public"}
		}
		if entries := d.listMixEntries(); len(entries) > 0 {
			app.addBrowserEntries(entries)
			app.Variant, app.InitStrategy = "laravel-mix", newImportStrategy(filterMainEntries(entries)...)
			site.ParsesModernSyntax = !d.IsVersionBelow(d.dir, "laravel-mix", "6.0.0")
		}
	}
	return apps
}

// listMixEntries returns the scripts that webpack.mix.js bundles.
func (d *detector) listMixEntries() (entries []string) {
	d.evalConfig(d.FindModule(d.dir, "webpack.mix"))
	for _, call := range d.calls {
		if call.Callee.Module == "laravel-mix" && slices.Contains([]string{"js", "ts", "react", "preact"}, call.Callee.GetName()) {
			entries = append(entries, d.resolveFiles(d.dir, eval.ListStrings(eval.Get(&eval.List{Items: call.Args}, "0"))...)...)
		}
	}
	return entries
}

// hasLayoutsWithoutBundle reports whether a Laravel app has layouts, and no template loads a script that Vite builds.
func (d *detector) hasLayoutsWithoutBundle() bool {
	views := d.joinPath("resources/views")
	directive := regexp.MustCompile(`@vite(\s*\(\s*[^\s'"\[]|[^)]*\.[jt]sx?\b)|Vite::`)
	return !slices.ContainsFunc(d.ListFiles(views), func(file string) bool { return directive.MatchString(d.ReadText(file)) }) && len(d.listLayouts(views, nil)) > 0
}
