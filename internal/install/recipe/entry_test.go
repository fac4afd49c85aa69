package recipe_test

import (
	"fmt"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestNextVersionSelectsTheInitStrategy(t *testing.T) {
	const instrumentationFile, componentFile = "instrumentation-client.ts", "app/humanbehavior.client.ts"
	for _, testCase := range []struct{ declared, installed, expected string }{
		{"15.3.0", "", instrumentationFile}, {"^15.0.0", "", componentFile}, {"^15.0.0", "15.5.1", instrumentationFile}, {"15.4.0-canary.1", "", instrumentationFile},
		{"latest", "", componentFile}, {"latest", "16.0.0", instrumentationFile}, {"workspace:*", "", componentFile}, {"catalog:web", "", instrumentationFile}, {"catalog:", "", componentFile},
	} {
		t.Run(testCase.declared+" "+testCase.installed, func(t *testing.T) {
			app := fixture.LoadApp("next-app").With("package.json", fmt.Sprintf(`{"devDependencies": {"next": %q}}`, testCase.declared),
				"pnpm-workspace.yaml", "catalog:\n  next: ^14.2.0\ncatalogs:\n  web:\n    next: ^16.0.0\n")
			if testCase.installed != "" {
				app = app.With("node_modules/next/package.json", fmt.Sprintf(`{"version": %q}`, testCase.installed))
			}
			runInstall(t, app.WriteTempDir(t)).expectSuccess("+++ b/" + testCase.expected)
		})
	}
}

func TestModuleSystemIsFollowed(t *testing.T) {
	commonJS := fixture.LoadApp("gatsby").With("gatsby-browser.js", "exports.onRouteUpdate = () => {};\n").WriteTempDir(t)
	runInstall(t, commonJS).expectSuccess("+require('./src/humanbehavior.js');")
	modules := fixture.LoadApp("gatsby").With("gatsby-browser.js", "export const onRouteUpdate = () => {};\n").WriteTempDir(t)
	runInstall(t, modules).expectSuccess("+import './src/humanbehavior.js';")
	cjs := fixture.LoadApp("webpack").With("src/index.js", "", "src/index.cjs", "console.log(1);\n").Replace("webpack.config.js", "index.js", "index.cjs").WriteTempDir(t)
	runInstall(t, cjs).expectSuccess("+require('./humanbehavior.js');")
	typed := fixture.LoadApp("webpack").Replace("package.json", `"private": true,`, `"type": "commonjs",`).WriteTempDir(t)
	runInstall(t, typed).expectSuccess("+require('./humanbehavior.mjs');")
}

func TestConfigIsEditedOnlyIfStaticallyKnown(t *testing.T) {
	for config, edited := range map[string]bool{
		"const list = [mdx()];\nexport default defineConfig({ integrations: list });\n":             true,
		"export default defineConfig(async () => {\n  return { site: 'https://a.invalid' };\n});\n": true,
		"export default { integrations: [\n  // first\n  mdx(),\n  ...more,\n] };\n":                true,
		"export default defineConfig({ integrations: loadThem() });\n":                              false,
		"import base from 'shared-config';\nexport default { ...base };\n":                          false,
		"export default flag ? { integrations: [] } : {};\n":                                        false,
		"export { default } from 'shared-config';\n":                                                false,
	} {
		dir := fixture.LoadApp("astro").With("astro.config.mjs", config).WriteTempDir(t)
		if assertUnchanged := fixture.ExpectUnchanged(t, dir); edited {
			runInstall(t, dir).expectSuccess()
		} else {
			runInstall(t, dir).expectFailure("cannot edit safely", "injectScript('page'")
			assertUnchanged()
		}
	}
}

func TestWebpackWithTheEarliestDotenvOption(t *testing.T) {
	app := fixture.LoadApp("webpack").Replace("package.json", "5.114.5", "5.103.0")
	runInstall(t, app.WriteTempDir(t)).expectSuccess("humanbehavior.config.js")
	runInstall(t, app.Replace("webpack.config.js", "entry:", "dotenv: true, entry:").WriteTempDir(t)).expectFailure("when a variable of its dotenv option is absent")
}

func TestSideEffectFreePackageKeepsTheInitCall(t *testing.T) {
	for _, name := range []string{"vite-react", "vite-vue", "docusaurus", "rollup", "cra", "next-app", "next14-app", "react-router", "astro", "sveltekit", "nuxt4", "gatsby"} {
		runInstall(t, fixture.LoadApp(name).Replace("package.json", `"private": true,`, `"sideEffects": false,`).WriteTempDir(t)).expectSuccess()
	}
}
