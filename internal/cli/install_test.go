package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestInvalidInputChangesNothing(t *testing.T) {
	app := fixture.LoadApp("vite-react")
	for name, c := range map[string]struct {
		project fixture.Project
		args    []string
		status  int
		texts   []string
	}{
		"no package.json":    {fixture.Project{}.With("notes.txt", "x"), nil, 1, []string{"There is no package.json", "--install-dir"}},
		"malformed":          {app.With("package.json", "{\n\"name\": }"), nil, 1, []string{"package.json cannot be read", "line 2", "Correct it"}},
		"not an object":      {app.With("package.json", "[]"), nil, 1, []string{"package.json cannot be read"}},
		"backend":            {fixture.Project{}.With("package.json", `{"dependencies": {"express": "5"}}`), nil, 1, []string{"backend", "Next.js, Nuxt"}},
		"Django API":         {fixture.LoadApp("django").With("books/templates/base.html", ""), nil, 1, []string{"no page or layout"}},
		"unknown kind":       {app, []string{"--integration", "foo"}, 2, []string{`"foo"`, "nextjs, nuxt"}},
		"other kind":         {app, []string{"--integration", "nuxt"}, 2, []string{"none of the apps"}},
		"unknown manager":    {app, []string{"--package-manager", "pip"}, 2, []string{"npm, pnpm"}},
		"unknown flag":       {app, []string{"--frobnicate"}, 2, []string{"--help"}},
		"plain HTTP":         {app, []string{"--ingestion-url", "http://example.invalid"}, 2, []string{"https://"}},
		"missing key file":   {app, []string{"--api-key-file", "nowhere"}, 2, []string{"--api-key-file"}},
		"app outside":        {app, []string{"--app", ".."}, 1, []string{"wizard detect"}},
		"entry is broken":    {app.With("src/main.tsx", "import {"), nil, 1, []string{"src/main.tsx cannot be parsed"}},
		"env file is UTF-16": {app.With(".env.local", "\xff\xfeA\x00=\x001\x00"), nil, 2, []string{".env.local", "UTF-8"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := c.project.WriteTempDir(t)
			defer fixture.ExpectUnchanged(t, dir)()
			runInstall(t, dir, c.args...).expectStatus(c.status, c.texts...)
			if actual := runInstall(t, dir, append(c.args, "--json")...).expectStatus(c.status).decodeJSON(); actual.Status != "failed" {
				t.Errorf("status %q", actual.Status)
			}
		})
	}
}

func TestWithoutATerminalTheMissingFlagIsNamed(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	runCommand(t, dir, "--skip-deps").expectStatus(2, "--yes")
	t.Setenv("HB_WIZARD_LOCAL_API_KEY", "")
	runCommand(t, dir, "--skip-deps").expectStatus(2, "--yes")
	runCommand(t, dir, "--dry-run").expectStatus(0, "+VITE_HUMANBEHAVIOR_API_KEY")
}

func TestPlanIsShownBeforeTheConfirmation(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	assertUnchanged := fixture.ExpectUnchanged(t, dir)
	runInteractively(t, "n\n", dir, "--skip-deps").expectStatus(2, "+import './humanbehavior';", "nothing was changed")
	runInteractively(t, "", dir, "--skip-deps").expectStatus(2, "nothing was changed")
	assertUnchanged()
	runInteractively(t, "\n", dir, "--skip-deps").expectStatus(0, "success")
}

func TestDryRunWritesNothingAndReportsAnExistingInstall(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	assertUnchanged := fixture.ExpectUnchanged(t, dir)
	runCommand(t, dir, "--dry-run").expectStatus(0, "+++ b/", "nothing was written")
	assertUnchanged()
	runInstall(t, dir).expectStatus(0, "+++ b/", "no event seen yet", "Restart the dev server")
	assertNotContains(t, runInstall(t, dir).expectStatus(0, "Already installed").stdout, "+++")
	runCommand(t, dir, "--dry-run").expectStatus(0, "Already installed")
}

func TestKeyFileMayHaveABOMAndCRLF(t *testing.T) {
	t.Setenv("HB_WIZARD_LOCAL_API_KEY", "")
	t.Setenv("HB_INGESTION_URL", "")
	dir := fixture.LoadApp("vite-react").With("key", "\ufeff"+fixture.Key+"\r\n").WriteTempDir(t)
	runInstall(t, dir, "--api-key-file", filepath.Join(dir, "key")).expectStatus(0)
	assertContains(t, fixture.Read(dir, ".env.local"), "="+fixture.Key+"\n", "http://127.0.0.1:8000") // derived from the test dashboard's URL
}

func TestCIFlagAcceptsTheExampleFileAndTheEnvironment(t *testing.T) {
	app := fixture.NewViteApp(importSDK+initCall).With(".env.local", "")
	runCommand(t, app.WriteTempDir(t), "check", "--ci").expectStatus(1, "missing-env")
	withExample := app.With(".env.example", "VITE_HUMANBEHAVIOR_API_KEY=\n").WriteTempDir(t)
	runCommand(t, withExample, "check").expectStatus(1, "missing-env")
	runCommand(t, withExample, "check", "--ci").expectStatus(0)
	t.Setenv("VITE_HUMANBEHAVIOR_API_KEY", fixture.Key)
	runCommand(t, app.WriteTempDir(t), "check", "--ci").expectStatus(0)
}
