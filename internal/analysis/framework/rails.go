package framework

import (
	"path"
	"regexp"
	"strings"

	"github.com/example/hbwizard/internal/syntax/htmlpage"
)

var rails = &Framework{
	Title:        "Rails",
	Integrations: []string{"html"},
	Placement:    "A script tag in each layout, and `public/humanbehavior/`. This covers import maps, Sprockets, Propshaft and Webpacker.",
	Sample:       map[string]string{"config/routes.rb": "", "config.ru": "", "app/views/layouts/application.html.erb": "<head>\n</head>"},
	markers:      []string{"config.ru", "Gemfile"},
	isBackend:    true,
	isSite:       true,
	find:         findRails,
}

// railsServer has its own PID file, so it can run beside the user's server.
var railsServer = []string{"ruby", "bin/rails", "server", "--port", PortPlaceholder, "--pid", "tmp/pids/wizard.pid"}

// findRails bypasses the asset pipeline, which renames the files that the loader imports.
func findRails(d *detector) []*App {
	if d.FindFirstFile(d.dir, "config/routes.rb", "config/application.rb", "bin/rails") == "" && !strings.Contains(d.ReadText(d.joinPath("Gemfile")), "rails") {
		return nil
	}
	if !d.IsDir(d.joinPath("app/views")) || d.IsFile(d.joinPath("lib", path.Base(d.dir), "engine.rb")) { // an engine has no public directory
		return nil
	}
	usesNonce := regexp.MustCompile(`(?m)^[^#\n]*nonce_generator`).MatchString(d.ReadText(d.joinPath("config/initializers/content_security_policy.rb")))
	site := &Site{StaticDir: d.joinPath("public"), outputDirs: []string{d.joinPath("public/assets"), d.joinPath("public/packs")}}
	site.Pages = d.listLayouts(d.joinPath("app/views"), func(file, _ string) htmlpage.Script {
		if !hasAnyWord(path.Ext(file), "erb haml slim") {
			return htmlpage.Script{URL: "/" + loaderURL}
		}
		interpolate := func(expression string) string {
			if path.Ext(file) == ".erb" {
				return "<%= " + expression + " %>"
			}
			return "#{" + expression + "}"
		}
		script := htmlpage.Script{URL: interpolate("Rails.configuration.relative_url_root") + "/" + loaderURL}
		if usesNonce {
			script.Nonce = `"` + interpolate("content_security_policy_nonce") + `"`
		}
		return script
	})
	apps := d.newSiteApp("rails", site)
	for _, app := range apps {
		app.DevCommand = railsServer
	}
	return apps
}
