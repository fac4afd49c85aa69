package recipe_test

import (
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestExistingFileIsNotOverwritten(t *testing.T) {
	for _, existing := range []string{"src/humanbehavior.ts", "src/HumanBehavior.tsx", "src/humanbehavior/index.ts"} {
		dir := fixture.LoadApp("vite-react").With(existing, "export const traits = [];\n").WriteTempDir(t)
		runInstall(t, dir).expectSuccess()
		assertContains(t, fixture.Read(dir, "src/main.tsx"), "import './humanbehavior-init';")
		if fixture.Read(dir, existing) != "export const traits = [];\n" {
			t.Errorf("%s was changed", existing)
		}
	}
}

func TestGeneratedCodeFollowsTheEntryStyle(t *testing.T) {
	const head, tail = "// entry\r\nimport \"./style.css\" // first\r\n", "\r\nif (window) {\r\n\tconsole.log(  'hi'  )\r\n}\r\n"
	dir := fixture.LoadApp("vite-vanilla").With("src/main.js", head+tail).WriteTempDir(t)
	runInstall(t, dir).expectSuccess()
	if actual := fixture.Read(dir, "src/main.js"); actual != head+"import \"./humanbehavior\"\r\n"+tail {
		t.Errorf("got %q", actual)
	}
	module := fixture.Read(dir, "src/humanbehavior.js")
	assertContains(t, module, "import(\"humanbehavior-js\")\r\n", "\r\n\ttracker = sdk.HumanBehaviorTracker.init(")
	assertNotContains(t, module, ";\r")
}

func TestDirectivesStayFirst(t *testing.T) {
	dir := fixture.LoadApp("next-app").With("instrumentation-client.ts", "\"use client\";\nconsole.log(1);\n").WriteTempDir(t)
	runInstall(t, dir).expectSuccess()
	if actual := fixture.Read(dir, "instrumentation-client.ts"); actual != "\"use client\";\nimport \"./humanbehavior\";\nconsole.log(1);\n" {
		t.Errorf("got %q", actual)
	}
}

func TestTypesAreAddedOnlyWhereTheBuildNeedsThem(t *testing.T) {
	strict := fixture.LoadApp("vite-react").With("tsconfig.json", `{"compilerOptions": {"noPropertyAccessFromIndexSignature": true}}`).WriteTempDir(t)
	runInstall(t, strict).expectSuccess()
	assertContains(t, fixture.Read(strict, "src/humanbehavior.ts"), `types="vite/client"`, "import.meta.env['VITE_HUMANBEHAVIOR_API_KEY']")
	assertContains(t, fixture.Read(strict, "src/humanbehavior-core.d.ts"), "declare module '@humanbehavior/core'")

	standard := fixture.LoadApp("vite-react").WriteTempDir(t)
	assertNotContains(t, runInstall(t, standard).expectSuccess().text, "vite/client", ".d.ts")
}

func TestMissingSDKTypesAreDeclaredWithoutSkipLibCheck(t *testing.T) {
	const skip, declarationFile = `"skipLibCheck": true,`, "humanbehavior-core.d.ts"
	app := fixture.LoadApp("vite-react")
	assertNotContains(t, runInstall(t, app.WriteTempDir(t)).expectSuccess().text, declarationFile)
	assertNotContains(t, runInstall(t, app.Replace("tsconfig.node.json", skip, "").WriteTempDir(t)).expectSuccess().text, declarationFile)
	for _, sources := range []string{`"include": ["src"]`, `"include": ["src/**/*.tsx"]`, `"files": ["src/main.tsx"]`, `"include": ["**/*"]`, `"exclude": []`} {
		runInstall(t, app.Replace("tsconfig.app.json", skip, "").Replace("tsconfig.app.json", `"include": ["src"]`, sources).WriteTempDir(t)).expectSuccess(declarationFile, "from 'humanbehavior-js/core'")
	}
	runInstall(t, fixture.LoadApp("angular-ngmodule").WriteTempDir(t)).expectSuccess(declarationFile, "from 'humanbehavior-js/packages/core/dist'")
}

func TestJavaScriptModuleGetsADeclarationFileIfRequired(t *testing.T) {
	app := fixture.LoadApp("webpack-typescript")
	runInstall(t, app.WriteTempDir(t)).expectSuccess("src/humanbehavior.d.ts", "+export function startHumanBehavior(): void;")
	app = app.Replace("package.json", `"sideEffects": false,`, "")
	assertNotContains(t, runInstall(t, app.WriteTempDir(t)).expectSuccess("+export function trackEvent(name: string").text, "export function startHumanBehavior", "@ts-nocheck")
	runInstall(t, app.Replace("tsconfig.json", `"strict"`, `"checkJs": true, "strict"`).WriteTempDir(t)).expectSuccess("+// @ts-nocheck")
	assertNotContains(t, runInstall(t, fixture.LoadApp("webpack").WriteTempDir(t)).expectSuccess().text, ".d.ts")
}

func TestViteTypesCountOnlyIfTheTSConfigIncludesThem(t *testing.T) {
	const reference = `/// <reference types="vite/client" />`
	app := fixture.LoadApp("vite-react").Replace("tsconfig.app.json", `"types": ["vite/client"],`, "")
	assertNotContains(t, runInstall(t, app.With("src/vite-env.d.ts", reference).WriteTempDir(t)).expectSuccess().text, reference)
	runInstall(t, app.With("vite-env.d.ts", reference).WriteTempDir(t)).expectSuccess("+" + reference)
}

func TestCheckFailsWithoutAFileThatTheModuleImports(t *testing.T) {
	for app, file := range map[string]string{"vite-react": "src/humanbehavior.privacy.ts", "static-html": "humanbehavior/humanbehavior.config.js"} {
		_, installed := installProject(t, fixture.LoadApp(app))
		runCheck(t, installed.With(file, "").WriteTempDir(t)).expectFailure("[unresolved-sdk-import]", "does not exist")
	}
}
