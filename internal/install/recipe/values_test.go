package recipe_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

const (
	keyName = "VITE_HUMANBEHAVIOR_API_KEY"
	urlName = "VITE_HUMANBEHAVIOR_INGESTION_URL"
)

func TestRepairCarriesTheValuesOver(t *testing.T) {
	const values = keyName + "=" + fixture.Key + "\n" + urlName + "=https://ingest.test\n"
	app := newViteApp(importSDK+initCall).With(".env.local", "")
	for name, files := range map[string]fixture.Project{
		"no prefix":       app.With("src/main.tsx", importSDK+strings.ReplaceAll(initCall, "VITE_", ""), ".env.local", strings.ReplaceAll(values, "VITE_", "")),
		"other directory": app.With("src/.env", values),
		"byte order mark": app.With(".env.local", "\ufeff"+values, "node_modules/vite/package.json", `{"version": "8.0.0"}`),
	} {
		t.Run(name, func(t *testing.T) {
			dir := files.WriteTempDir(t)
			runInstall(t, dir, useLocalKey).expectSuccess("gets your existing value")
			assertContains(t, "\n"+fixture.Read(dir, ".env.local"), "\n"+values)
		})
	}
}

func TestRepairNeverExposesAnotherSecretOrAddsAMode(t *testing.T) {
	app := newViteApp(importSDK + "HumanBehaviorTracker.init(import.meta.env.KEY);\n")
	dir := app.With(".env.local", "KEY=sk_live_Synthetic0123\n").WriteTempDir(t)
	runInstall(t, dir, useLocalKey).expectSuccess()
	assertContains(t, fixture.Read(dir, ".env.local"), keyName+"=hb_dev_local")

	dir = app.With(".env.local", "", ".env.production.local", "KEY="+fixture.Key+"\n").WriteTempDir(t)
	runInstall(t, dir, useLocalKey).expectSuccess("in development mode")
	assertContains(t, fixture.Read(dir, ".env.production.local"), keyName+"="+fixture.Key)
}

func TestRealKeyReplacesInvalidValues(t *testing.T) {
	dir := newViteApp(importSDK+initCall).With(".env.local", keyName+"=your_key\n"+urlName+"=ingest.test\n").WriteTempDir(t)
	runInstall(t, dir, useLocalKey).expectFailure("invalid-env-value")
	runInstall(t, dir, useDefaultURL).expectSuccess()
}

func TestUTF16ExampleFileKeepsItsEncoding(t *testing.T) {
	encode := func(text string) string { return strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	dir := fixture.LoadApp("vite-react").With(".env.example", "\xff\xfe"+encode("A=\r\n")).WriteTempDir(t)
	runInstall(t, dir).expectSuccess()
	if actual, expected := fixture.Read(dir, ".env.example"), "\xff\xfe"+encode("A=\r\n"+keyName+"=\r\n"+urlName+"=\r\n"); actual != expected {
		t.Errorf(".env.example is %q, expected %q", actual, expected)
	}
}

func TestVariablesAreEscapedForTheFilesLoader(t *testing.T) {
	repo := openRepo(t, fixture.LoadApp("vite-react").With(
		"server/package.json", `{"scripts": {"start": "node --env-file=.env index.js"}}`, "worker/package.json", `{"dependencies": {"dotenv": "*"}}`, "other/a.py", "pass").WriteTempDir(t))
	for file, expected := range map[string]string{".env.local": `A='pa\$word'`, "server/.env": "A='pa$word'", "worker/.env": "A='pa$word'", "other/.env": ""} {
		changes, _, err := recipe.PlanVariables(t.Context(), repo, file, []recipe.Variable{{Name: "A", Value: "pa$word"}})
		if expected == "" && err == nil || expected != "" && (err != nil || changes[0].After != expected+"\n") {
			t.Errorf("%s: the changes are %+v (%v), expected %q", file, changes, err, expected)
		}
	}
}

func TestInstallFollowsTheFrameworkConfig(t *testing.T) {
	nuxt := fixture.LoadApp("nuxt4").With("nuxt.config.ts", "export default defineNuxtConfig({ dir: { plugins: 'boot' } })").WriteTempDir(t)
	runInstall(t, nuxt).expectSuccess("app/boot/humanbehavior.client")

	angular := fixture.Project{}.With("package.json", `{"dependencies": {"@angular/core": "^20.0.0"}}`, "src/main.ts", "run();\n", "src/main.prod.ts", "run();\n", "angular.json",
		`{"projects": {"a": {"architect": {"build": {"builder": "@angular/build:application", "configurations": {"production": {"browser": "src/main.prod.ts"}}}}}}}`).WriteTempDir(t)
	runInstall(t, angular).expectSuccess("src/main.ts", "src/main.prod.ts")

	svelteKit := fixture.LoadApp("sveltekit").With("src/routes/+layout.js", "export const csr = false;\n").WriteTempDir(t)
	runInstall(t, svelteKit).expectFailure("csr")
}
