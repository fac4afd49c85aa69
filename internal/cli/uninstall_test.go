package cli_test

import (
	"slices"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestUninstallShowsThePlanAndAsks(t *testing.T) {
	dir := fixture.LoadApp("vite-react").With("package-lock.json", "{}").WriteTempDir(t)
	runInstall(t, dir).expectStatus(0)
	log := fixture.UseFakePrograms(t, "", "npm")
	assertInstalled := fixture.ExpectUnchanged(t, dir)
	runCommand(t, dir, "uninstall", "--dry-run").expectStatus(0, "$ npm uninstall", "-import './humanbehavior';", "-VITE_HUMANBEHAVIOR_API_KEY", "nothing was written")
	runCommand(t, dir, "uninstall").expectStatus(2, "--yes")
	runInteractively(t, "n\n", dir, "uninstall").expectStatus(2, "--- a/src/humanbehavior.ts")
	assertInstalled()

	if changed := runCommand(t, dir, "uninstall", "--yes", "--json").expectStatus(0, "from your host and CI").decodeJSON().Changed; !slices.Contains(changed, "src/main.tsx") {
		t.Errorf("changed %v", changed)
	}
	assertContains(t, fixture.Read("/", log), "npm uninstall --save --no-audit --no-fund humanbehavior-js")
	runCommand(t, dir, "undo", "--yes").expectStatus(0)
	assertInstalled()
}

func TestUninstallAndUndoExitWith1IfCodeStillImportsTheSDK(t *testing.T) {
	for _, args := range [][]string{{"uninstall", "--yes", "--skip-deps"}, {"undo", "--yes"}} {
		dir := fixture.LoadApp("vite-react").WriteTempDir(t)
		runInstall(t, dir).expectStatus(0)
		fixture.WriteFiles(t, dir, "src/account.ts", "import 'humanbehavior-js';\n")
		runCommand(t, dir, args...).expectStatus(1, "src/account.ts:1  import 'humanbehavior-js';")
	}
}
