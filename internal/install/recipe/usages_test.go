package recipe_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func assertUsages(t *testing.T, usages []recipe.Usage, expected ...string) {
	t.Helper()
	var actual []string
	for _, usage := range usages {
		actual = append(actual, fmt.Sprintf("%s:%d", usage.File, usage.Line))
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("the usages are %v, expected %v", usages, expected)
	}
}

func newInstalledDir(t *testing.T, app string) string {
	t.Helper()
	dir := fixture.LoadApp(app).WriteTempDir(t)
	runInstall(t, dir).expectSuccess()
	return dir
}

func TestUndoNamesDanglingImports(t *testing.T) {
	dir := newInstalledDir(t, "vite-react")
	fixture.WriteFiles(t, dir, "src/account.ts", "import './App';\nimport 'humanbehavior-js/react';\nimport 'never-declared';\n",
		"src/cart.test.ts", "// import './humanbehavior';\nvi.mock('./humanbehavior');\n")
	result := runUndo(t, dir)
	if assertUsages(t, result.Dangling, "src/account.ts:2", "src/cart.test.ts:2"); result.Status != finding.NeedsAttention {
		t.Errorf("the status is %s", result.Status)
	}
}

func TestUninstallKeepsTheDependencyThatUserCodeImports(t *testing.T) {
	dir := newInstalledDir(t, "vite-react")
	fixture.WriteFiles(t, dir, "src/account.ts", "import { identifyUserGlobally } from 'humanbehavior-js';\n\nidentifyUserGlobally({});\n")
	result := runUninstall(t, dir)
	if assertUsages(t, result.Remaining, "src/account.ts:1", "src/account.ts:3"); result.Status != finding.NeedsAttention {
		t.Errorf("the status is %s", result.Status)
	}
	assertContains(t, fixture.Read(dir, "package.json"), "humanbehavior-js")
	runCheck(t, dir).expectFailure("[missing-init]")

	if err := os.Remove(filepath.Join(dir, "src/account.ts")); err != nil {
		t.Fatal(err)
	}
	runUninstall(t, dir)
	assertFiles(t, dir, fixture.LoadApp("vite-react").Files)
}

func TestUninstallRemovesAHandWrittenInitStatement(t *testing.T) {
	const before, after = "import './App';\n", "render();\n"
	for _, code := range []string{
		importSDK + initCall,
		importSDK + "const apiKey = import.meta.env.VITE_REPLAY_KEY;\nif (apiKey) {\n  HumanBehaviorTracker.init(apiKey, { redactFields: ['#card'] });\n}\n",
	} {
		dir := newViteApp(before+code+after).With(".env.local", "A=1\nVITE_HUMANBEHAVIOR_API_KEY=1\n").WriteTempDir(t)
		runInstall(t, dir)
		runUninstall(t, dir)
		if entry, env := fixture.Read(dir, "src/main.tsx"), fixture.Read(dir, ".env.local"); entry != before+after || env != "A=1\n" {
			t.Errorf("the entry is %q and .env.local is %q", entry, env)
		}
		assertNotContains(t, fixture.Read(dir, "package.json"), "humanbehavior")
	}
}

func TestUninstallChangesNothingIfAnInitCallMustStay(t *testing.T) {
	for _, code := range []string{
		importSDK + "export const tracker = " + initCall,
		"import { HumanBehaviorProvider } from 'humanbehavior-js/react';\nrender(<HumanBehaviorProvider apiKey={key}><App /></HumanBehaviorProvider>);\n",
		"import { HumanBehaviorProvider } from 'humanbehavior-js/react';\ncompose([HumanBehaviorProvider]);\n",
	} {
		dir := newViteApp(code).WriteTempDir(t)
		assertUnchanged := fixture.ExpectUnchanged(t, dir)
		result := runUninstall(t, dir)
		if assertUsages(t, result.Remaining, "src/main.tsx:2"); result.Status != finding.NeedsAttention {
			t.Errorf("the status is %s", result.Status)
		}
		assertUnchanged()
	}
}

func TestUninstallKeepsWhatIsNotTheSDKs(t *testing.T) {
	original := fixture.LoadApp("vite-react").With("src/humanbehavior.ts", "export const traits = [];\n",
		"scripts/upload.mjs", "upload(process.env.VITE_HUMANBEHAVIOR_API_KEY);\n", ".env.local", "A=1\n")
	dir := original.WriteTempDir(t)
	runInstall(t, dir).expectSuccess()
	assertContains(t, strings.Join(runUninstall(t, dir).Notes, "\n"), "scripts/upload.mjs reads it")
	assertFiles(t, dir, original.With(".env.local", "A=1\nVITE_HUMANBEHAVIOR_API_KEY="+fixture.Key+"\n", ".env.example", "VITE_HUMANBEHAVIOR_API_KEY=\n").Files)
}

func TestUninstallKeepsPostHogOfAnotherService(t *testing.T) {
	app := fixture.LoadApp("expo").Replace("package.json", `"dependencies": {`, `"dependencies": {"posthog-react-native": "4",`)
	dir := app.With("src/app/_layout.tsx", "import PostHog from 'posthog-react-native';\nnew PostHog(process.env.EXPO_PUBLIC_POSTHOG_KEY);\nexport default () => null;\n").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	assertContains(t, runUninstall(t, dir).Summary, "not installed")
}

func TestUninstallLeavesAStubForTheUsersCalls(t *testing.T) {
	app := fixture.LoadApp("vite-react")
	dir := newInstalledDir(t, app.Name)
	fixture.WriteFiles(t, dir, "src/cart.ts", "import { trackEvent as track } from './humanbehavior';\n\ntrack('add');\ntrack('remove');\n")
	result := runUninstall(t, dir)
	if assertUsages(t, result.Remaining, "src/cart.ts:1", "src/cart.ts:3", "src/cart.ts:4"); result.Status != finding.Success {
		t.Errorf("the status is %s", result.Status)
	}
	stub := fixture.Read(dir, "src/humanbehavior.ts")
	assertContains(t, stub, "export const trackEvent = noop;")
	assertFiles(t, dir, app.With("src/humanbehavior.ts", stub, "src/cart.ts", fixture.Read(dir, "src/cart.ts")).Files)

	runInstall(t, dir).expectSuccess()
	assertContains(t, fixture.Read(dir, "src/humanbehavior.ts"), "export function trackEvent")
	runUninstall(t, dir)
	if err := os.Remove(filepath.Join(dir, "src/cart.ts")); err != nil {
		t.Fatal(err)
	}
	runUninstall(t, dir)
	assertFiles(t, dir, app.Files)
}

func TestUninstallKeepsAModuleWhoseAddedExportIsUsed(t *testing.T) {
	dir := newInstalledDir(t, "vite-react")
	fixture.WriteFiles(t, dir, "src/humanbehavior.ts", fixture.Read(dir, "src/humanbehavior.ts")+"export const mine = 1;\n", "src/cart.ts", "export { mine } from './humanbehavior';\n")
	defer fixture.ExpectUnchanged(t, dir)()
	assertUsages(t, runUninstall(t, dir).Remaining, "src/cart.ts:1")
}

func TestUninstallRemovesTheExceptionForTheExampleFile(t *testing.T) {
	dir := fixture.LoadApp("vite-react").With(".gitignore", ".env*\ndist\n").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir).expectSuccess("+!.env.example")
	runUninstall(t, dir)
}

func TestUndoOfAnUninstallRestoresEnvFilesWithOtherSecrets(t *testing.T) {
	dir := fixture.LoadApp("vite-react").With(".env.local", "DATABASE_PASSWORD=c0rrect-h0rse-battery\n").WriteTempDir(t)
	runInstall(t, dir).expectSuccess()
	fixture.WriteFiles(t, dir, ".env.local", fixture.Read(dir, ".env.local")+"LATER=1\n")
	defer fixture.ExpectUnchanged(t, dir)()
	assertNotContains(t, runUninstall(t, dir).Diff, "h0rse")
	runUndo(t, dir)
}

func TestUninstallKeepsEnvFilesThatAnotherAppMayLoad(t *testing.T) {
	root := fixture.LoadApp("pnpm-monorepo").With("apps/web/vite.config.ts", "export default { envDir: '../..' };\n",
		"apps/admin/package.json", `{"dependencies": {"humanbehavior-js": "0.5.70"}}`).WriteTempDir(t)
	runInstall(t, root).expectSuccess()
	runUninstall(t, root)
	assertContains(t, fixture.Read(root, ".env.local"), fixture.Key)
	assertNotContains(t, fixture.Read(root, "apps/web/package.json"), "humanbehavior")
}

func TestUninstallKeepsLaterCodeInAFileThatTheInstallCreated(t *testing.T) {
	const imported, called = "import { init } from 'monitoring';\n", "\ninit();\n"
	app := fixture.LoadApp("next-app")
	released, _ := loadReleasedInstall(app)
	for _, dir := range []string{newInstalledDir(t, app.Name), released.WriteTempDir(t)} {
		fixture.WriteFiles(t, dir, "instrumentation-client.ts", imported+fixture.Read(dir, "instrumentation-client.ts")+called)
		runUninstall(t, dir)
		assertFiles(t, dir, app.With("instrumentation-client.ts", imported+called).Files)
	}
}

func TestUninstallSeparatesTheStartCallFromTheUsersCalls(t *testing.T) {
	dir := newInstalledDir(t, "angular")
	const userCode = "trackEvent('start');\n"
	entry := strings.Replace(fixture.Read(dir, "src/main.ts"), "{ startHumanBehavior }", "{ startHumanBehavior, trackEvent }", 1)
	fixture.WriteFiles(t, dir, "src/main.ts", entry+userCode,
		"src/Cart.vue", "<script setup>\nimport { resetUser } from './humanbehavior';\n</script>\n<template><a @click=\"resetUser\" /></template>\n")
	if remaining := runUninstall(t, dir).Remaining; len(remaining) != 4 {
		t.Errorf("the usages are %v, expected an import and a call in each file", remaining)
	}
	assertContains(t, fixture.Read(dir, "src/main.ts"), "import { trackEvent } from './humanbehavior';", userCode)
	assertNotContains(t, fixture.Read(dir, "src/main.ts")+fixture.Read(dir, "src/humanbehavior.config.ts"), "umanBehavior")
}

func TestUninstallKeepsANestedAppOfTheSamePackage(t *testing.T) {
	describeProject := func(root string) string {
		return `{"projectType": "application", "root": "` + root + `", "architect": {"build": {"builder": "@angular/build:application", "options": {"browser": "` + path.Join(root, "src/main.ts") + `"}}}}`
	}
	dir := fixture.LoadApp("angular").With("angular.json", `{"projects": {"shop": `+describeProject("")+`, "admin": `+describeProject("projects/admin")+`}}`,
		"projects/admin/src/main.ts", "import './humanbehavior';\n", "projects/admin/src/humanbehavior.ts", importSDK+"HumanBehaviorTracker.init('key');\n",
		"src/main.ts", "import './humanbehavior';\nrun();\n", "src/humanbehavior.ts", importSDK+"HumanBehaviorTracker.init('key');\n").
		Replace("package.json", `"dependencies": {`, `"dependencies": {"humanbehavior-js": "0.5.70",`).WriteTempDir(t)
	repo := openRepo(t, dir)
	app, err := framework.Select(repo, framework.Selector{Root: "."})
	if err != nil {
		t.Fatal(err)
	}
	result, err := install.Uninstall(t.Context(), repo, app, install.UninstallOptions{Flags: config.Flags{SkipDeps: true}})
	if err != nil || result.Status != finding.Success || !slices.Equal(result.Changed, []string{"src/humanbehavior.ts", "src/main.ts"}) {
		t.Errorf("the result is %+v (%v)", result, err)
	}
}
