package recipe_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

// getStagedDiff returns everything that `git add -A` would commit.
func getStagedDiff(t *testing.T, dir string) string {
	t.Helper()
	fixture.RunGit(t, dir, "add", "-A")
	return fixture.RunGit(t, dir, "diff", "--cached")
}

func TestKeyIsWrittenOnlyToAnIgnoredFile(t *testing.T) {
	vite := fixture.LoadApp("vite-react")
	for name, testCase := range map[string]struct {
		project fixture.Project
		keyFile string
	}{
		"no rule yet":             {vite.With(".gitignore", "node_modules"), ".env.local"},
		"rule is negated":         {vite.With(".gitignore", ".env*\n!.env.local\n"), ".env.local"},
		"usual file is tracked":   {vite.With(".env.local", "A=1\n"), ".env.production.local"},
		"tracked file empties it": {vite.With(".env.production", "VITE_HUMANBEHAVIOR_API_KEY=\n"), ".env.production.local"},
		"Gatsby":                  {fixture.LoadApp("gatsby"), ".env.development"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testCase.project.WriteTempDir(t)
			fixture.CommitAll(t, dir)
			assertNotContains(t, runInstall(t, dir).expectSuccess().text, "env-reminder")
			assertContains(t, fixture.Read(dir, testCase.keyFile), fixture.Key)
			assertContains(t, fixture.Read(dir, ".gitignore"), testCase.project.Files[".gitignore"])
			diff := getStagedDiff(t, dir)
			assertNotContains(t, diff, fixture.Key)
			assertContains(t, diff, "b/.env.example", "HUMANBEHAVIOR_API_KEY=\n")
		})
	}
}

func TestAppIsUnsupportedIfEveryEnvFileIsTracked(t *testing.T) {
	dir := fixture.LoadApp("nuxt4").With(".env", "A=1\n").WriteTempDir(t)
	fixture.CommitAll(t, dir)
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir).expectFailure("git tracks every env file", "git rm --cached")
}

func TestEnvFilesAreShownByNameOnly(t *testing.T) {
	const existingText = "# mine\r\nexport DATABASE_URL='postgres://neighbour'\r\nLAST=1"
	dir := fixture.LoadApp("vite-react").With(".env.local", existingText).WriteTempDir(t)
	result := runInstall(t, dir).expectSuccess("+VITE_HUMANBEHAVIOR_INGESTION_URL")
	assertNotContains(t, result.text+fixture.Read(dir, "humanbehavior-install-report.md"), "neighbour", "LAST", fixture.URL)
	if actual := fixture.Read(dir, ".env.local"); !strings.HasPrefix(actual, existingText+"\r\nVITE_HUMANBEHAVIOR_API_KEY="+fixture.Key+"\r\n") {
		t.Errorf("got %q", actual)
	}
}

func TestLocalNeverReplacesOrRedirectsARealKey(t *testing.T) {
	dir := fixture.LoadApp("next-app").With(".env.production", "NEXT_PUBLIC_HUMANBEHAVIOR_API_KEY=hb_live_mine\n").WriteTempDir(t)
	runInstall(t, dir, useLocalKey).expectSuccess("never replaces")
	if actual := fixture.Read(dir, ".env.local"); actual != "" {
		t.Errorf("wrote %q over the real key", actual)
	}
}

func TestNewKeyKeepsASelfHostedURL(t *testing.T) {
	dir := newViteApp(importSDK+initCall).With(".env.local",
		"VITE_HUMANBEHAVIOR_API_KEY=hb_live_old\nVITE_HUMANBEHAVIOR_INGESTION_URL=https://hb.example.invalid\n").WriteTempDir(t)
	runInstall(t, dir, useDefaultURL).expectSuccess("gets a new value")
	assertContains(t, fixture.Read(dir, ".env.local"), fixture.Key, "https://hb.example.invalid")
}

func TestViteEnvSettingsAreFollowed(t *testing.T) {
	config := func(settings string) string {
		return "import path from 'node:path';\nconst prefixes = ['APP_'];\nconst envDir = 'unused';\nexport default ({ mode }) => ({ " + settings + " });\n"
	}
	for settings, expected := range map[string][2]string{
		"envDir: path.resolve(__dirname, '../..')":      {".env.local", "VITE_"},
		"envPrefix: prefixes":                           {"apps/web/.env.local", "APP_"},
		"envPrefix: mode ? ['A_', 'B_'] : ['B_', 'C_']": {"apps/web/.env.local", "B_"},
		"base: envDir":                                  {"apps/web/.env.local", "VITE_"},
	} {
		dir := fixture.LoadApp("pnpm-monorepo").With("apps/web/vite.config.ts", config(settings)).WriteTempDir(t)
		runInstall(t, dir).expectSuccess()
		assertContains(t, fixture.Read(dir, expected[0]), expected[1]+"HUMANBEHAVIOR_API_KEY="+fixture.Key)
	}
	dir := fixture.LoadApp("pnpm-monorepo").With("apps/web/vite.config.ts", config("envDir: findIt()")).WriteTempDir(t)
	runInstall(t, dir).expectFailure("cannot resolve envDir")
}

func TestRealKeyReplacesALocalInstall(t *testing.T) {
	for app, keyFile := range map[string]string{"vite-react": ".env.local", "angular": "src/humanbehavior.config.ts"} {
		dir := fixture.LoadApp(app).WriteTempDir(t)
		runInstall(t, dir, useLocalKey).expectSuccess()
		assertContains(t, fixture.Read(dir, keyFile), "hb_dev_", "http://localhost:8000")
		runInstall(t, dir, useLocalKey).expectNoChanges()
		runInstall(t, dir, useDefaultURL).expectSuccess()
		assertContains(t, fixture.Read(dir, keyFile), fixture.Key, fixture.URL)
		assertNotContains(t, fixture.Read(dir, keyFile), "hb_dev_", "localhost")
	}
}

func TestNewEnvFileStaysPrivateIfALaterVariableIsEmpty(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	repo := openRepo(t, dir)
	changes, _, err := recipe.PlanVariables(t.Context(), repo, ".env.local", []recipe.Variable{{Name: "KEY", Value: fixture.Key, Secret: true}, {Name: "EMPTY"}})
	if err == nil {
		err = install.Apply(t.Context(), &recipe.Plan{Repo: repo, Changes: changes}, changeset.KindEnv, install.Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(filepath.Join(dir, ".env.local")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf(".env.local is %v (%v), expected mode 600", info, err)
	}
}
