package rules

import (
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

const (
	keyLine = "VITE_HUMANBEHAVIOR_API_KEY=" + fixture.Key + "\n"
	urlName = "VITE_HUMANBEHAVIOR_INGESTION_URL"
)

// verdictCase is a project, its expected status, and texts that its report must contain.
// Unless the texts include "[undecided]", the report must not.
type verdictCase struct {
	files  fixture.Project
	status finding.Status
	texts  []string
}

func expect(files fixture.Project, status finding.Status, texts ...string) verdictCase {
	return verdictCase{files, status, texts}
}

func runVerdictCases(t *testing.T, cases map[string]verdictCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			report := checkProject(t, c.files)
			assertReport(t, report, c.status, c.texts...)
			fixture.AssertNotContains(t, formatReport(report), fixture.Key, "Synthetic")
			if !slices.Contains(c.texts, "[undecided]") {
				fixture.AssertNotContains(t, formatReport(report), "[undecided]")
			}
		})
	}
}

// newApp returns a project that depends on the SDK and on dependencies, a JSON fragment.
func newApp(dependencies string, pairs ...string) fixture.Project {
	return fixture.Project{}.With("package.json", `{"dependencies": {"humanbehavior-js": "^0.5.70", `+dependencies+`}}`).With(pairs...)
}

func withScripts(files fixture.Project, scripts string) fixture.Project {
	return files.Replace("package.json", "{", `{"scripts": {`+scripts+`},`)
}

func newVite8App(main string, pairs ...string) fixture.Project {
	return newApp(`"vite": "^8.0.0"`, "index.html", `<script type="module" src="/main.jsx"></script>`, "main.jsx", importSDK+main, ".env.local", keyLine).With(pairs...)
}

func TestValues(t *testing.T) {
	withEnv := func(text string) fixture.Project { return newVite8App(initCall, ".env.local", text) }
	withKey := func(value string) fixture.Project { return withEnv("VITE_HUMANBEHAVIOR_API_KEY=" + value) }
	withURL := func(value string) fixture.Project { return withEnv(keyLine + urlName + "=" + value) }
	const invalid = "[invalid-env-value]"
	runVerdictCases(t, map[string]verdictCase{
		"placeholder key":  expect(withKey("your_api_key_here"), finding.Failed, invalid, ".env.local:1", "placeholder"),
		"foreign secret":   expect(withKey("sk_live_Synthetic0123"), finding.Failed, invalid, "another service"),
		"unknown format":   expect(withKey("0123abcd"), finding.Success, "[undecided]"),
		"swapped":          expect(withEnv("VITE_HUMANBEHAVIOR_API_KEY=https://a.test\n"+urlName+"="+fixture.Key), finding.Failed, ".env.local:1", ".env.local:2", "swapped"),
		"nested quotes":    expect(withKey(`"'`+fixture.Key+`'"`), finding.Failed, invalid, "quote"),
		"unset reference":  expect(withKey("${OTHER}"), finding.Failed, invalid, "$OTHER"),
		"set reference":    expect(withKey("${OTHER}").With(".env", "OTHER="+fixture.Key), finding.Success),
		"overridden value": expect(withKey(fixture.Key).With(".env", "VITE_HUMANBEHAVIOR_API_KEY=changeme"), finding.Success),
		"development only": expect(withEnv("A=1").With(".env.development", keyLine), finding.NeedsAttention, "[deploy-env-missing]"),
		"no scheme":        expect(withURL("ingest.humanbehavior.co"), finding.Failed, invalid, "https://"),
		"host and port":    expect(withURL("localhost:8000"), finding.Failed, invalid),
		"full endpoint":    expect(withURL("https://a.test/api/ingestion/events"), finding.Failed, invalid, "appends"),
		"trailing slash":   expect(withURL("https://a.test/"), finding.Failed, invalid, "slash"),
		"trimmed slash":    expect(withURL("https://a.test/").Replace("main.jsx", "_URL", `_URL?.replace(/\/$/, '')`), finding.Success),

		"relative URL":        expect(withURL("/ingest"), finding.Success, "[undecided]", "external proxy"),
		"dev proxy only":      expect(withURL("/ingest").With("vite.config.js", "export default { server: { proxy: { '/ingest': 'x' } } }", "vercel.json", "{}"), finding.NeedsAttention, "[ingestion-not-served]"),
		"rewrite on the host": expect(withURL("/ingest").With("vercel.json", `{"rewrites": [{"source": "/ingest/:path*"}]}`), finding.Success),
		"nginx location":      expect(withURL("/ingest").With("deploy/site.conf", "location /ingest/ { proxy_pass https://a.test/; }"), finding.Success),

		"BOM in Vite 8": expect(withEnv("\ufeff"+keyLine), finding.Failed, "[missing-env]", "byte order mark as part"),
		"BOM in Vite 7": expect(withEnv("\ufeff"+keyLine).Replace("package.json", "^8", "^7"), finding.Success),
		"colon":         expect(withEnv(strings.Replace(keyLine, "=", ": ", 1)), finding.Failed, "NAME=value"),
		"UTF-16":        expect(withEnv("\xff\xfe"+strings.Join(strings.Split(keyLine, ""), "\x00")+"\x00"), finding.Failed, "UTF-16"),
		"inline comment in Create React App": expect(newApp(`"react-scripts": "5.0.1"`, "public/index.html", "<p>",
			"src/index.js", importSDK+"HumanBehaviorTracker.init(process.env.REACT_APP_KEY)", ".env", "REACT_APP_KEY="+fixture.Key+" # production"), finding.Failed, invalid),
	})
}

func TestConditions(t *testing.T) {
	guard := func(condition string, pairs ...string) fixture.Project {
		return newVite8App("if ("+condition+") "+initCall, pairs...)
	}
	const flag, unreachable = "import.meta.env.VITE_ON === 'true'", "[init-not-reachable]"
	next := newApp(`"next": "^16.0.0"`, "app/page.jsx", "export default () => null", ".env.local", "NEXT_PUBLIC_KEY="+fixture.Key)
	guardInNext := func(condition string) fixture.Project {
		return next.With("instrumentation-client.js", importSDK+"if ("+condition+") HumanBehaviorTracker.init(process.env.NEXT_PUBLIC_KEY)")
	}
	runVerdictCases(t, map[string]verdictCase{
		"flag is set":          expect(guard(flag, ".env.production", "VITE_ON=true"), finding.Success),
		"flag is unset":        expect(guard("import.meta.env.VITE_HUMANBEHAVIOR_API_KEY && "+flag), finding.NeedsAttention, unreachable, "no env file sets VITE_ON"),
		"flag is false":        expect(guard(flag, ".env", "VITE_ON=true", ".env.production", "VITE_ON=false"), finding.NeedsAttention, "VITE_ON in .env.production"),
		"flag in build script": expect(withScripts(guard(flag), `"build": "cross-env VITE_ON=true vite build"`), finding.Success),
		"opt-out is unset":     expect(guard("!import.meta.env.VITE_OFF"), finding.Success),
		"defined flag":         expect(guard("__ON__", "vite.config.js", "export default { define: { __ON__: false } }"), finding.NeedsAttention, unreachable),
		"other mode":           expect(withScripts(guard("import.meta.env.MODE === 'production'"), `"build": "run-p build-only", "build-only": "vite build --mode staging"`), finding.NeedsAttention, unreachable),
		"unexposed variable":   expect(guardInNext("process.env.VERCEL_ENV === 'production'"), finding.NeedsAttention, "VERCEL_ENV is undefined in the browser"),
		"host's variable":      expect(guardInNext("process.env.NEXT_PUBLIC_VERCEL_ENV === 'production'"), finding.Success, "[undecided]", "NEXT_PUBLIC_VERCEL_ENV"),
		"effect cleanup":       expect(newVite8App("function App() { useEffect(() => () => {"+initCall+"}) }\nrender(<App />)"), finding.NeedsAttention, "cleanup function"),
		"late listener":        expect(newVite8App("setTimeout(() => addEventListener('DOMContentLoaded', () => {"+initCall+"}))"), finding.NeedsAttention, "added after"),
	})
}

func TestCIProvidesVariablesThatTheExampleFileLists(t *testing.T) {
	files := newVite8App("if (import.meta.env.VITE_ON) "+initCall, ".env.local", "VITE_HUMANBEHAVIOR_API_KEY=$FROM_SHELL", ".env.example", "VITE_ON=\nFROM_SHELL=\n")
	repo, err := project.Open(files.WriteTempDir(t))
	if err != nil {
		t.Fatal(err)
	}
	app := framework.Detect(repo)[0]
	assertReport(t, Check(repo, app, Options{}), finding.Failed, "VITE_ON", "FROM_SHELL")
	assertReport(t, Check(repo, app, Options{CI: true, Getenv: func(string) string { return "" }}), finding.Success)
}

func TestViteConfiguration(t *testing.T) {
	read := func(expression, config string, pairs ...string) fixture.Project {
		return newVite8App("HumanBehaviorTracker.init("+expression+")", ".env.local", keyLine+"APP_KEY="+fixture.Key,
			"vite.config.js", "import { defineConfig, mergeConfig, loadEnv } from 'vite';\n"+config).With(pairs...)
	}
	const viteKey, appKey, notExposed = "import.meta.env.VITE_HUMANBEHAVIOR_API_KEY", "import.meta.env.APP_KEY", "[env-not-exposed]"
	const merged = "import base from './base.js'; export default mergeConfig(base, defineConfig({ base: '/' }))"
	const conditional = "export default defineConfig(({ command }) => ({ envPrefix: command === 'build' ? 'APP_' : 'VITE_' }))"
	const scriptTag = `<script src="https://cdn.test/humanbehavior-js"></script><script>HumanBehaviorTracker.init('a')</script>`
	withoutSDK := newVite8App("").With("main.jsx", "render()")
	runVerdictCases(t, map[string]verdictCase{
		"merged prefix":          expect(read(appKey, merged, "base.js", "export default { envPrefix: 'APP_' }"), finding.Success),
		"replaced prefix":        expect(read(viteKey, merged, "base.js", "export default { envPrefix: 'APP_' }"), finding.Failed, notExposed),
		"prefix of the build":    expect(read(appKey, conditional), finding.Success, "depends on a condition"),
		"prefix of the dev mode": expect(read(viteKey, conditional), finding.Failed, notExposed),
		"computed prefix":        expect(read(viteKey, "export default { envPrefix: getPrefix() }"), finding.Success, "[undecided]", "envPrefix"),
		"config from a package":  expect(read(viteKey, "import { create } from '@acme/build'; export default create({})"), finding.Success, "[undecided]", "@acme/build"),
		"plugin's config hook":   expect(read(viteKey, "export default { plugins: [{ name: 'a', config: () => ({ envPrefix: 'APP_' }) }] }"), finding.Failed, notExposed),
		"config of the build":    expect(withScripts(read(viteKey, "export default {}", "prod.js", "export default { envPrefix: 'APP_' }"), `"build": "vite build -c prod.js"`), finding.Failed, notExposed),
		"env files disabled":     expect(read(viteKey, "export default { envDir: false }"), finding.Failed, "[missing-env]"),
		"loadEnv without prefix": expect(read("process.env.APP_KEY", "export default ({ mode }) => ({ define: { 'process.env': loadEnv(mode, '.') } })"), finding.Failed, notExposed),
		"loadEnv with prefix":    expect(read("process.env.APP_KEY", "export default ({ mode }) => ({ define: { 'process.env': loadEnv(mode, '.', '') } })"), finding.Success),
		"env plugin":             expect(read("process.env.APP_KEY", "import env from 'vite-plugin-environment'; export default { plugins: [env(['APP_KEY'])] }"), finding.Success),
		"env plugin, other name": expect(read("process.env.APP_KEY", "import env from 'vite-plugin-environment'; export default { plugins: [env(['OTHER'])] }"), finding.Failed, notExposed),
		"compatibility plugin":   expect(read("process.env.APP_KEY", "import env from 'vite-plugin-env-compatible'; export default { plugins: [env({ prefix: 'APP' })] }"), finding.Success),
		"unknown env plugin":     expect(read("process.env.APP_KEY", "import env from 'vite-plugin-other-env'; export default { plugins: [env()] }"), finding.Success, "[undecided]"),
		"file of another script": expect(withScripts(newVite8App(initCall, ".env.local", "A=1", ".env.ci", keyLine), `"dev": "vite", "build": "vite build", "test": "dotenv -e .env.ci vitest"`), finding.Failed, "[missing-env]"),
		"unserved script tag":    expect(withoutSDK.With("notes/snippet.html", scriptTag), finding.Failed, "[missing-init]"),
		"served script tag":      expect(withoutSDK.With("index.html", scriptTag), finding.Success, "[undecided]"),
	})
}

func TestFrameworkConfiguration(t *testing.T) {
	const unreachable = "[init-not-reachable]"
	nuxtPlugin := importSDK + "export default defineNuxtPlugin(() => {" + initCall + "})"
	nuxt := func(config string, pairs ...string) fixture.Project {
		return newApp(`"nuxt": "^4.0.0"`, "app/app.vue", "<template />", ".env", keyLine, "nuxt.config.ts", "export default defineNuxtConfig("+config+")").With(pairs...)
	}
	nuxtModule := func(mode string) string {
		return "import { addPlugin, createResolver, defineNuxtModule } from '@nuxt/kit'\n" +
			"export default defineNuxtModule({ setup() { const { resolve } = createResolver(import.meta.url); addPlugin({ src: resolve('./plugin'), mode: '" + mode + "' }) } })"
	}
	gatsby := func(plugins string) fixture.Project {
		return newApp(`"gatsby": "^5.0.0"`, "gatsby-config.js", "module.exports = { plugins: ["+plugins+"] }", ".env.production", "GATSBY_KEY="+fixture.Key,
			"plugins/replay/gatsby-browser.js", importSDK+"export const onClientEntry = () => HumanBehaviorTracker.init(process.env.GATSBY_KEY)")
	}
	angular := func(production string, pairs ...string) fixture.Project {
		return newApp(`"@angular/core": "^20.0.0"`, "src/environment.ts", "export const environment = { replay: true }",
			"angular.json", `{"projects": {"a": {"architect": {"build": {"builder": "@angular/build:application", "configurations": {"production": `+production+`}}}}}}`,
			"src/humanbehavior.config.ts", "export const key = '"+fixture.Key+"'",
			"src/main.ts", importSDK+"import { key } from './humanbehavior.config'; import { environment } from './environment'\nif (environment.replay) HumanBehaviorTracker.init(key)").With(pairs...)
	}
	svelteKit := newApp(`"@sveltejs/kit": "^2.20.0"`, "src/routes/+page.svelte", "<p />", "src/hooks.client.js", importSDK+initCall, ".env", keyLine,
		"src/routes/+layout.js", "import { dev } from '$app/environment'; export const csr = dev")
	router := newApp(`"@react-router/dev": "^7.0.0"`, "app/entry.client.jsx", importSDK+initCall, ".env", keyLine,
		"app/root.jsx", "export default () => <html><body>{/* <Scripts /> */}</body></html>")
	runVerdictCases(t, map[string]verdictCase{
		"Nuxt plugins directory": expect(nuxt("{ dir: { plugins: 'boot' } }", "app/boot/a.client.ts", nuxtPlugin), finding.Success),
		"Nuxt default directory": expect(nuxt("{ dir: { plugins: 'boot' } }", "app/plugins/a.client.ts", nuxtPlugin), finding.NeedsAttention, unreachable),
		"Nuxt scanned module":    expect(nuxt("{}", "modules/a/index.ts", nuxtModule("client"), "modules/a/plugin.ts", nuxtPlugin), finding.Success),
		"Nuxt listed module":     expect(nuxt("{ modules: [['./lib/module', {}]] }", "lib/module.ts", nuxtModule("client"), "lib/plugin.ts", nuxtPlugin), finding.Success),
		"Nuxt server plugin":     expect(nuxt("{}", "modules/a/index.ts", nuxtModule("server"), "modules/a/plugin.ts", nuxtPlugin), finding.Failed, "[server-side-init]"),
		"Nuxt dotenv flag":       expect(withScripts(nuxt("{}", "app/plugins/a.ts", nuxtPlugin), `"dev": "nuxi dev", "build": "nuxi build --dotenv .env.live"`), finding.NeedsAttention, "[deploy-env-missing]"),
		"Nuxt without scripts":   expect(nuxt("{ features: { noScripts: true } }", "app/plugins/a.client.ts", nuxtPlugin), finding.NeedsAttention, "noScripts"),
		"Gatsby listed plugin":   expect(gatsby("{ resolve: 'replay' }"), finding.Success),
		"Gatsby unlisted plugin": expect(gatsby("'gatsby-plugin-image'"), finding.NeedsAttention, unreachable),
		"Angular base options":   expect(angular("{}"), finding.Success),
		"Angular other entry":    expect(angular(`{"browser": "src/main.prod.ts"}`, "src/main.prod.ts", "bootstrap()"), finding.NeedsAttention, unreachable),
		"Angular replacement": expect(angular(`{"fileReplacements": [{"replace": "src/environment.ts", "with": "src/environment.prod.ts"}]}`,
			"src/environment.prod.ts", "export const environment = { replay: false }"), finding.NeedsAttention, unreachable),
		"SvelteKit without csr":        expect(svelteKit, finding.NeedsAttention, "csr"),
		"SvelteKit route with csr":     expect(svelteKit.With("src/routes/a/+page.js", "export const csr = true"), finding.Success),
		"React Router without scripts": expect(router, finding.NeedsAttention, "<Scripts />"),
	})
}
