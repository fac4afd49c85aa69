package recipe_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

const scriptTag = `<script src="humanbehavior/humanbehavior.loader.js"></script>`

// installProject returns the directory of an installed app, and the app with its files after the install.
func installProject(t *testing.T, app fixture.Project, options ...option) (string, fixture.Project) {
	t.Helper()
	dir := app.WriteTempDir(t)
	runInstall(t, dir, options...).expectSuccess()
	return dir, fixture.Project{Files: readFiles(t, dir)}
}

func TestSkipDepsSaysHowToGetTheSDKCopy(t *testing.T) {
	dir := fixture.LoadApp("static-html").WriteTempDir(t)
	result := runInstall(t, dir).expectSuccess("[dependency-not-installed]", "humanbehavior/humanbehavior.sdk.min.js", "without --skip-deps", "window.HumanBehavior")
	assertNotContains(t, strings.Join(result.Changed, " "), "sdk.min.js", "report") // the site would publish the report
	fixture.WriteFiles(t, dir, "humanbehavior/humanbehavior.sdk.min.js", "window.HumanBehaviorTracker = {};")
	runCheck(t, dir).expectFailure("does not export the SDK")
}

func TestCheckFollowsTheScriptTag(t *testing.T) {
	_, site := installProject(t, fixture.LoadApp("static-html"))
	onePage := site.With("concerts/index.html", "")
	_, eleventy := installProject(t, fixture.LoadApp("eleventy"))
	_, rails := installProject(t, fixture.LoadApp("rails"), useRemoteURL)
	_, django := installProject(t, fixture.LoadApp("django"))
	addPolicy := func(policy string) fixture.Project {
		return site.Replace("index.html", "<title>", `<meta http-equiv="Content-Security-Policy" content="`+policy+`"><title>`)
	}
	for name, testCase := range map[string]struct {
		app     fixture.Project
		status  finding.Status
		message string
	}{
		"comment":          {onePage.Replace("index.html", scriptTag, "<!-- "+scriptTag+" -->"), finding.NeedsAttention, "Add `" + scriptTag + "` to the head of index.html"},
		"copied page":      {site.With("news/index.html", site.Files["index.html"]), finding.Success, "1 of 3 pages"},
		"no passthrough":   {eleventy.Replace("eleventy.config.js", "eleventyConfig.addPassthroughCopy", "// "), finding.NeedsAttention, "Restore the line"},
		"strict-dynamic":   {addPolicy("script-src 'self' 'strict-dynamic'"), finding.NeedsAttention, "blocks humanbehavior.loader.js"},
		"only hashes":      {addPolicy("script-src 'sha256-YQ=='"), finding.NeedsAttention, "blocks humanbehavior.loader.js"},
		"only hosts":       {addPolicy("script-src example.test"), finding.Success, "may block humanbehavior.loader.js"},
		"no nonce":         {rails.Replace("app/views/layouts/application.html.erb", ` nonce="<%= content_security_policy_nonce %>"`, ""), finding.NeedsAttention, "blocks humanbehavior.loader.js"},
		"policy in ERB":    {rails.Replace("app/views/layouts/application.html.erb", "<title>", `<meta http-equiv="Content-Security-Policy" content="connect-src 'self'"><title>`), finding.NeedsAttention, "blocks requests"},
		"static on a CDN":  {django.Replace("library/settings.py", `"/assets/"`, `"https://cdn.example.test/"`), finding.Success, "must allow CORS"},
		"collected copies": {django.With("staticfiles/humanbehavior/humanbehavior.js", django.Files["books/static/humanbehavior/humanbehavior.js"]), finding.Success, "success"},
	} {
		t.Run(name, func(t *testing.T) {
			assertNotContains(t, runCheck(t, testCase.app.WriteTempDir(t)).expectStatus(testCase.status, testCase.message).text, "staticfiles")
		})
	}
}

func TestRerunAddsNoScriptTag(t *testing.T) {
	_, site := installProject(t, fixture.LoadApp("static-html"))
	runInstall(t, site.Replace("index.html", scriptTag, "").WriteTempDir(t)).expectNoChanges("1 of 2 pages")
}

func TestSiteWithItsOwnSnippetGetsNoSecondInit(t *testing.T) {
	const snippet = `<script src="/humanbehavior.min.js"></script><script>HumanBehaviorTracker.init('key')</script><title>`
	for app, page := range map[string]string{"static-html": "index.html", "laravel": "resources/views/layouts/app.blade.php"} {
		dir := fixture.LoadApp(app).Replace(page, "<title>", snippet).WriteTempDir(t)
		assertUnchanged := fixture.ExpectUnchanged(t, dir)
		runInstall(t, dir).expectFailure("already initializes the SDK from a script tag")
		runCheck(t, dir).expectSuccess("[undecided]")
		assertUnchanged()
	}
}

func TestSiteOptionsChangeInPlace(t *testing.T) {
	dir, _ := installProject(t, fixture.LoadApp("cra4"))
	result := runInstall(t, dir, func(settings *config.Settings) {
		settings.Recording = config.Recording{Privacy: config.PrivacyStrict, Record: config.RecordProduction, Consent: config.ConsentManual}
	})
	result.expectStatus(finding.NeedsAttention, "window.HumanBehavior.setRecordingConsent(accepted)")
	assertContains(t, fixture.Read(dir, "public/humanbehavior/humanbehavior.js"), "'strict'", "location.hostname", "requiresConsent = true")
	fixture.WriteFiles(t, dir, "src/index.js", "import { trackEvent } from './humanbehavior';\ntrackEvent('opened');\n")
	runCheck(t, dir).expectStatus(finding.NeedsAttention)
	fixture.WriteFiles(t, dir, "src/index.js", "import { setRecordingConsent } from './humanbehavior';\nsetRecordingConsent(true);\n")
	runCheck(t, dir).expectSuccess()
}

func TestUninstallKeepsTheGlobalThatATemplateCalls(t *testing.T) {
	const page = "books/templates/books/list.html"
	original := fixture.LoadApp("django")
	_, site := installProject(t, original)
	dir := site.Replace(page, "<h1>", "<script>HumanBehavior.identifyUser('{{ user.pk }}')</script><h1>").WriteTempDir(t)
	if result := runUninstall(t, dir); len(result.Remaining) != 1 || result.Remaining[0].File != page || result.Status != finding.Success {
		t.Fatalf("the result is %+v", result)
	}
	assertContains(t, fixture.Read(dir, "books/static/humanbehavior/humanbehavior.loader.js"), "identifyUser() {}")
	runCheck(t, dir).expectFailure("[missing-init]")

	runInstall(t, dir).expectSuccess()
	fixture.WriteFiles(t, dir, page, original.Files[page])
	runUninstall(t, dir)
	assertFiles(t, dir, original.Files)
}

func TestUninstallReversesEditsOfSiteConfigs(t *testing.T) {
	webpack, eleventy := fixture.LoadApp("webpack4"), fixture.LoadApp("eleventy")
	for name, testCase := range map[string]struct {
		app            fixture.Project
		file, expected string
	}{
		"production config": {webpack.With("webpack.production.js", webpack.Files["webpack.config.js"]), "webpack.production.js", "html-webpack-plugin');\nconst { HumanBehaviorPlugin } = require"},
		"ES module config":  {webpack.With("webpack.config.js", "import Html from 'html-webpack-plugin';\n\nexport default { plugins: [new Html()] };\n"), "webpack.config.js", "import { HumanBehaviorPlugin }"},
		"ESLint":            {webpack.Replace("package.json", `"webpack":`, `"eslint": "6.8.0",`+"\n"+`    "webpack":`), "humanbehavior/humanbehavior.js", "/* eslint-disable */"},
		"no config":         {eleventy.With("eleventy.config.js", ""), "eleventy.config.cjs", "addPassthroughCopy('humanbehavior')"},
		"arrow function":    {eleventy.With("eleventy.config.js", "", ".eleventy.js", "module.exports = config => {\n\treturn {}\n}\n"), ".eleventy.js", "{\n\tconfig.addPassthroughCopy('humanbehavior')\n\treturn"},
		"COPY list": {fixture.LoadApp("static-html").With("Dockerfile", "FROM nginx\nCOPY *.html /srv/www/\nCOPY css /srv/www/css\n"),
			"Dockerfile", "COPY humanbehavior /srv/www/humanbehavior\n"},
		"theme submodule": {fixture.LoadApp("hugo").With("layouts/_default/baseof.html", "", "hugo.toml", "theme = 'plain'", "themes/plain/.git", "gitdir: a",
			"themes/plain/layouts/baseof.html", "<head>\n</head>\n"), "layouts/baseof.html", "relURL"},
		"Flask-Bootstrap": {fixture.LoadApp("flask").With("recipes/templates/base.html", "{% extends 'bootstrap/base.html' %}\n"),
			"recipes/templates/base.html", "{% block metas %}{{ super() }}<script"},
		"second marker": {fixture.LoadApp("flask").With("recipes/wsgi.py", "from . import create_app\n"), "recipes/templates/base.html", "url_for"},
		"Talisman": {fixture.LoadApp("flask").Replace("recipes/__init__.py", "    return app", "    Talisman(app, content_security_policy={\"default-src\": [\"'self'\"]})\n    return app"),
			"recipes/__init__.py", "connect-src"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, _ := installProject(t, testCase.app, useRemoteURL)
			assertContains(t, fixture.Read(dir, testCase.file), testCase.expected)
			runUninstall(t, dir)
			assertFiles(t, dir, testCase.app.Files)
		})
	}
}

func TestAdapterThatImportsAPackageGoesIntoTheBundle(t *testing.T) {
	const banner = "import * as CookieConsent from 'vanilla-cookieconsent';\nCookieConsent.run({ categories: { analytics: {} } });\n"
	original := fixture.LoadApp("rollup").With("src/main.js", banner)
	dir, site := installProject(t, original)
	assertContains(t, site.Files["src/main.js"], "./humanbehavior.consent.js")
	assertContains(t, site.Files["src/humanbehavior.consent.js"], "from './humanbehavior.js'")
	runUninstall(t, dir)
	assertFiles(t, dir, original.Files)
}

func TestSiteThatCannotBeEditedIsRejectedByName(t *testing.T) {
	for expected, app := range map[string]fixture.Project{
		"index.html is not saved as UTF-8": fixture.Project{}.With("index.html", "\xff\xfe<\x00p\x00>\x00"),
		"git submodule update":             fixture.LoadApp("hugo").With("layouts/_default/baseof.html", "", "hugo.toml", "theme = 'plain'"),
		"exists already":                   fixture.LoadApp("static-html").With("humanbehavior/humanbehavior.js", "run();\n"),
	} {
		dir := app.WriteTempDir(t)
		assertUnchanged := fixture.ExpectUnchanged(t, dir)
		runInstall(t, dir).expectFailure(expected)
		assertUnchanged()
	}
}
