package main

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

// An option is a set of files or of template values, as name and content in turn. The options have no
// expected verdict: the browser decides. A dimension's option named "default" applies unless another is selected.
type dimension map[string][]string

const (
	importSDK   = "import { HumanBehaviorTracker } from 'humanbehavior-js';\n"
	importReact = importSDK + "import { useEffect } from 'react';\nimport { createRoot } from 'react-dom/client';\n"
	renderApp   = "\ncreateRoot(document.getElementById('root')).render(<App />);"
)

// placements are where the code calls @INIT@.
var placements = dimension{
	"default":        {"main.jsx", importSDK + "@INIT@"},
	"helper":         {"main.jsx", "import { start } from './replay.js';\nstart();", "replay.js", importSDK + "export function start() { @INIT@ }"},
	"uncalled":       {"main.jsx", "import { start } from './replay.js';\nconsole.log(start.name);", "replay.js", importSDK + "export function start() { @INIT@ }"},
	"unimported":     {"main.jsx", "console.log('app');", "replay.js", importSDK + "@INIT@"},
	"dynamic-import": {"main.jsx", "import('humanbehavior-js').then(({ HumanBehaviorTracker }) => { @INIT@ });"},
	"listener":       {"main.jsx", importSDK + "document.addEventListener('DOMContentLoaded', () => { @INIT@ });"},
	"late-listener":  {"main.jsx", "import('./replay.js');", "replay.js", importSDK + "document.addEventListener('DOMContentLoaded', () => { @INIT@ });"},
	"ready-state": {"main.jsx", "import('./replay.js');", "replay.js",
		importSDK + "function start() { @INIT@ }\nif (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', start); else start();"},
	"switch":  {"main.jsx", importSDK + "switch (import.meta.env.MODE) { case 'production': break; default: @INIT@ }"},
	"unload":  {"main.jsx", importSDK + "addEventListener('beforeunload', () => { @INIT@ });"},
	"effect":  {"main.jsx", importReact + "function App() { useEffect(() => { @INIT@ }, []); return <p>app</p>; }" + renderApp},
	"cleanup": {"main.jsx", importReact + "function App() { useEffect(() => () => { @INIT@ }, []); return <p>app</p>; }" + renderApp},
	"provider-array": {"main.jsx", importReact + "function Replay({ children }) { useEffect(() => { @INIT@ }, []); return children; }\n" +
		"const App = () => [Replay].reduceRight((children, Provider) => <Provider>{children}</Provider>, <p>app</p>);" + renderApp},
	"saga": {"main.jsx", importSDK + "import { applyMiddleware, createStore } from 'redux';\nimport createSaga from 'redux-saga';\nimport { all, fork } from 'redux-saga/effects';\n" +
		"const saga = createSaga();\ncreateStore(() => 0, applyMiddleware(saga));\nfunction* start() { @INIT@ }\nsaga.run(function* () { yield all([fork(start)]); });"},
	"stimulus": {"main.jsx", importSDK + "import { Application, Controller } from '@hotwired/stimulus';\n" +
		"Application.start().register('replay', class extends Controller { connect() { @INIT@ } });"},
}

// conditions guard the init call.
var conditions = dimension{
	"default":         {"@CONDITION@", "true"},
	"key-and-url":     {"@CONDITION@", "@ACCESSOR@KEY && @ACCESSOR@URL"},
	"production":      {"@CONDITION@", "import.meta.env.PROD"},
	"development":     {"@CONDITION@", "import.meta.env.DEV"},
	"mode":            {"@CONDITION@", "import.meta.env.MODE === 'production'"},
	"flag-on":         {"@CONDITION@", "@ACCESSOR@ON === 'true'", "@FLAGS@", "@PREFIX@ON=true"},
	"flag-off":        {"@CONDITION@", "@ACCESSOR@ON === 'true'", "@FLAGS@", "@PREFIX@ON=false"},
	"flag-unset":      {"@CONDITION@", "@ACCESSOR@ON"},
	"flag-boolean":    {"@CONDITION@", "@ACCESSOR@ON === true", "@FLAGS@", "@PREFIX@ON=true"},
	"flag-default":    {"@CONDITION@", "(@ACCESSOR@ON ?? 'yes') === 'yes'"},
	"flag-unprefixed": {"@CONDITION@", "import.meta.env.ON", "@FLAGS@", "ON=true"},
	"node-env":        {"@CONDITION@", "import.meta.env.PROD", "@FLAGS@", "NODE_ENV=development"},
	"helper-function": {"@CONDITION@", "(() => @ACCESSOR@ON === '1')()", "@FLAGS@", "@PREFIX@ON=0"},
	"opt-out":         {"@CONDITION@", "!@ACCESSOR@OFF"},
}

const keyLine, urlLine = "@PREFIX@KEY=" + fixture.Key + "\n", "@PREFIX@URL=" + fixture.URL + "\n"

// envFiles assign the key and the ingestion URL.
var envFiles = dimension{
	"default":          {".env.local", keyLine + urlLine},
	"quoted-crlf":      {".env.local", "export @PREFIX@KEY=\"" + fixture.Key + "\"\r\n@PREFIX@URL='" + fixture.URL + "'\r\n"},
	"production-file":  {".env.production", keyLine + urlLine},
	"development-file": {".env.development", keyLine, ".env.local", urlLine},
	"example-file":     {".env.example", keyLine, ".env.local", urlLine},
	"overridden":       {".env.local", keyLine + urlLine, ".env.production", "@PREFIX@KEY=\n"},
	"bom":              {".env.local", "\ufeff" + keyLine + urlLine},
	"colon":            {".env.local", urlLine + strings.Replace(keyLine, "=", ": ", 1)},
	"after-blank":      {".env.local", urlLine + "OTHER= \n" + keyLine},
	"reference":        {".env.local", "SHARED=" + fixture.Key + "\n@PREFIX@KEY=${SHARED}\n" + urlLine},
	"unset-reference":  {".env.local", "@PREFIX@KEY=${SHARED}\n" + urlLine},
	"placeholder":      {".env.local", "@PREFIX@KEY=your-api-key\n" + urlLine},
	"semicolon":        {".env.local", "@PREFIX@KEY=" + fixture.Key + ";\n" + urlLine},
	"swapped":          {".env.local", "@PREFIX@KEY=" + fixture.URL + "\n@PREFIX@URL=" + fixture.Key + "\n"},
	"no-scheme":        {".env.local", keyLine + strings.Replace(urlLine, "http://", "", 1)},
	"trailing-slash":   {".env.local", keyLine + strings.Replace(urlLine, "\n", "/\n", 1)},
	"unserved-path":    {".env.local", keyLine + "@PREFIX@URL=/ingest\n", "vercel.json", "{}"},
}

func withConfig(config string, pairs ...string) []string {
	return append([]string{"vite.config.js", "import { loadEnv, mergeConfig } from 'vite';\n" + config}, pairs...)
}

var (
	appPrefix  = []string{"@PREFIX@", "APP_", "@ACCESSOR@", "import.meta.env.APP_"}
	processEnv = []string{"@PREFIX@", "APP_", "@ACCESSOR@", "process.env.APP_"}
)

const (
	mergedConfig      = "export default mergeConfig({ envPrefix: 'APP_' }, { base: '/' });"
	conditionalConfig = "export default ({ command }) => ({ envPrefix: command === 'build' ? 'APP_' : 'VITE_' });"
)

// configs decide which variables the build exposes.
var configs = dimension{
	"default":                 {},
	"other-prefix":            appPrefix,
	"process-env":             processEnv,
	"merged":                  withConfig(mergedConfig, appPrefix...),
	"merged-away":             withConfig(mergedConfig),
	"imported":                withConfig("export { default } from './base.js';", append([]string{"base.js", "export default { envPrefix: ['VITE_', 'APP_'] };"}, appPrefix...)...),
	"conditional":             withConfig(conditionalConfig, appPrefix...),
	"conditional-away":        withConfig(conditionalConfig),
	"plugin-hook":             withConfig("export default { plugins: [{ name: 'prefix', config: () => ({ envPrefix: 'APP_' }) }] };"),
	"env-dir":                 withConfig("export default { envDir: 'config' };"),
	"load-env":                withConfig("export default ({ mode }) => ({ define: { 'process.env': JSON.stringify(loadEnv(mode, '.', 'APP_')) } });", processEnv...),
	"load-env-default-prefix": withConfig("export default ({ mode }) => ({ define: { 'process.env': JSON.stringify(loadEnv(mode, '.')) } });", processEnv...),
	"environment-plugin":      withConfig("import env from 'vite-plugin-environment';\nexport default { plugins: [env('all', { prefix: 'APP_' })] };", processEnv...),
	"compatible-plugin":       withConfig("import env from 'vite-plugin-env-compatible';\nexport default { plugins: [env({ prefix: 'APP_' })] };", processEnv...),
	"staging-mode":            {"@BUILD@", "vite build --mode staging"},
}

var dimensions = []dimension{placements, conditions, envFiles, configs}

var baseFiles = []string{
	"package.json", `{"type": "module", "scripts": {"build": "@BUILD@"}, "dependencies": {"humanbehavior-js": "0.5.70", "vite": "^8.0.0"}}`,
	"index.html", `<!doctype html><body data-controller="replay"><div id="root">page</div><script type="module" src="/main.jsx"></script>`,
	".env", "@FLAGS@\n",
	"@INIT@", "if (@CONDITION@) HumanBehaviorTracker.init(@ACCESSOR@KEY, { ingestionUrl: @ACCESSOR@URL });",
	"@FLAGS@", "# no flags", "@BUILD@", "vite build", "@PREFIX@", "VITE_", "@ACCESSOR@", "import.meta.env.VITE_",
}

// newVariation returns the app that has the named option of each dimension.
func newVariation(names []string) fixture.Project {
	app := fixture.Project{Name: strings.Join(names, "+")}.With(baseFiles...)
	for i, name := range names {
		app = app.With(dimensions[i][name]...)
	}
	// A value can contain the placeholders that follow its own in this list.
	for _, placeholder := range []string{"@INIT@", "@CONDITION@", "@FLAGS@", "@BUILD@", "@PREFIX@", "@ACCESSOR@"} {
		value := app.Files[placeholder]
		delete(app.Files, placeholder)
		for name, text := range app.Files {
			app.Files[name] = strings.ReplaceAll(text, placeholder, value)
		}
	}
	return app
}

// generateVariations returns each option on its own, then combinationCount random pairs of options.
// Larger combinations would almost all be broken.
func generateVariations(seed uint64, combinationCount int) []fixture.Project {
	variations := map[string]fixture.Project{}
	add := func(selected map[int]string) {
		names := slices.Repeat([]string{"default"}, len(dimensions))
		for i, name := range selected {
			names[i] = name
		}
		variation := newVariation(names)
		variations[variation.Name] = variation
	}
	for i, options := range dimensions {
		for name := range options {
			add(map[int]string{i: name})
		}
	}
	random := rand.New(rand.NewPCG(seed, seed))
	for total := len(variations) + combinationCount; len(variations) < total; {
		selected := map[int]string{}
		for _, i := range random.Perm(len(dimensions))[:2] {
			names := slices.Sorted(maps.Keys(dimensions[i]))
			selected[i] = names[random.IntN(len(names))]
		}
		add(selected)
	}
	return slices.SortedFunc(maps.Values(variations), func(a, b fixture.Project) int { return strings.Compare(a.Name, b.Name) })
}
