package recipe_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestEveryAppGetsAModuleWithTheRequestedOptions(t *testing.T) {
	for _, app := range fixture.LoadProjects("apps/*") {
		if app.Header["declined"] != "" {
			continue
		}
		t.Run(app.Name, func(t *testing.T) {
			t.Parallel()
			dir := app.WriteTempDir(t)
			runInstall(t, dir, func(settings *config.Settings) {
				settings.Recording = config.Recording{Privacy: config.PrivacyStrict, Consent: config.ConsentManual, Record: config.RecordProduction}
			})
			traced := trace.AnalyzeApp(selectApp(t, dir))
			module := traced.FindGeneratedModule()
			if module == nil || len(traced.ListActiveInitCalls()) != 1 {
				t.Fatalf("module = %v, with %d active init calls", module, len(traced.ListActiveInitCalls()))
			}
			if !module.RequiresConsent || !module.IsProductionOnly || module.PrivacyLevel != config.PrivacyStrict && app.Name != "expo" {
				t.Errorf("options = %+v", *module)
			}
			for _, name := range []string{"setRecordingConsent", "identifyUser", "resetUser", "trackEvent"} {
				if module.File.Exports[name] == nil || len(module.File.Directives) > 0 {
					t.Errorf("%s is not exported for both server and client code", name)
				}
			}
		})
	}
}

func TestProductionTestMatchesTheBundler(t *testing.T) {
	for name, expected := range map[string]string{
		"vite-react": "import.meta.env.PROD", "next-app": "process.env.NODE_ENV ===", "remix-classic": "process.env.NODE_ENV ===",
		"angular": "!isDevMode()", "esbuild": "location.hostname",
	} {
		runInstall(t, fixture.LoadApp(name).WriteTempDir(t), func(settings *config.Settings) { settings.Record = config.RecordProduction }).expectSuccess(expected)
	}
}

func TestPlanDescribesPrivacyAndSummarizesTheScrubber(t *testing.T) {
	for level, expected := range map[string]string{"": "Sent: page text, styles", "strict": "Never sent: page text", "sdk": "complete URLs"} {
		result := runInstall(t, fixture.LoadApp("vite-react").WriteTempDir(t), func(settings *config.Settings) { settings.Privacy = level })
		result.expectSuccess(expected, "@@ the scrubber, ", "in src/humanbehavior.ts.")
		assertNotContains(t, result.text, "function scrubText")
	}
	runInstall(t, fixture.LoadApp("expo").WriteTempDir(t)).expectSuccess("--privacy has no effect")
}

func TestSDKIsImportedStaticallyOnlyIfTheBuildRejectsDynamicImport(t *testing.T) {
	const staticImport = "import * as sdkModule"
	rollup := fixture.LoadApp("rollup")
	assertNotContains(t, runInstall(t, rollup.WriteTempDir(t)).expectSuccess("public/humanbehavior/").text, staticImport)
	copiesOnlyThePage := rollup.Replace("package.json", "rollup -c", "rollup -c && cp public/index.html dist")
	runInstall(t, copiesOnlyThePage.WriteTempDir(t)).expectSuccess(staticImport, "Unless the build splits code")
	runInstall(t, fixture.LoadApp("vite-react").Replace("tsconfig.app.json", `"module": "ESNext"`, `"module": "ES2015"`).WriteTempDir(t)).expectSuccess(staticImport)
	splitting := rollup.Replace("rollup.config.js", "file: 'public/build/bundle.js', format: 'iife'", "dir: 'public/build'")
	assertNotContains(t, runInstall(t, splitting.WriteTempDir(t)).expectSuccess().text, staticImport)
}

func TestJestNeverLoadsImportMeta(t *testing.T) {
	dir := fixture.LoadApp("vite-react").Replace("package.json", `"devDependencies": {`, `"devDependencies": {"jest": "30",`).WriteTempDir(t)
	runInstall(t, dir).expectSuccess("Do not import `src/humanbehavior.variables.ts` in a test: Jest")
	assertNotContains(t, fixture.Read(dir, "src/humanbehavior.ts"), "import.meta")
}

func TestDeclaredSDKRangeIsPinnedOnlyForTheGeneratedModule(t *testing.T) {
	for entry, expected := range map[string]string{"export {};\n": `"0.5.70"`, importSDK + initCall: `"^0.5.70"`} {
		dir := newViteApp(entry).WriteTempDir(t)
		runInstall(t, dir).expectSuccess()
		assertContains(t, fixture.Read(dir, "package.json"), `"humanbehavior-js": `+expected)
	}
}

func TestCreatedNextAppComponentIsTyped(t *testing.T) {
	dir := fixture.Project{}.With("package.json", `{"dependencies": {"next": "14.2.0"}}`, "tsconfig.json", "{}", "pages/index.tsx", "export default function Page() {}").WriteTempDir(t)
	runInstall(t, dir).expectSuccess("+++ b/pages/_app.tsx", "pageProps }: AppProps")
}

func TestModulePlanEditsNoEntry(t *testing.T) {
	repo, app := selectApp(t, fixture.LoadApp("vite-react").WriteTempDir(t))
	plan, steps, err := recipe.BuildModulePlan(t.Context(), repo, app, newSettings())
	if err != nil {
		t.Fatal(err)
	}
	var changed []string
	for _, change := range plan.Changes {
		changed = append(changed, repo.DisplayPath(change.Path))
	}
	if expected := []string{"package.json", "src/humanbehavior.ts", "src/humanbehavior.privacy.ts"}; !slices.Equal(changed, expected) {
		t.Errorf("changed %v, expected %v", changed, expected)
	}
	assertContains(t, strings.Join(steps, "\n"), "In `src/main.tsx`, add `import './humanbehavior';`", "VITE_HUMANBEHAVIOR_API_KEY")

	repo, app = selectApp(t, newViteApp(importSDK+initCall).WriteTempDir(t))
	if _, _, err := recipe.BuildModulePlan(t.Context(), repo, app, newSettings()); err == nil || !strings.Contains(err.Error(), "src/main.tsx already initializes") {
		t.Errorf("error = %v", err)
	}
}
