package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestCheckFlagsAndExitStatus(t *testing.T) {
	runCommand(t, fixture.NewViteApp(importSDK+initCall).WriteTempDir(t), "check").expectStatus(0, "success")
	dir := fixture.NewViteApp(importSDK + "HumanBehaviorTracker.init({ apiKey: '" + fixture.Key + "' });\n").WriteTempDir(t)
	fixture.CommitAll(t, dir)
	runCommand(t, dir, "check").expectStatus(1, "[bad-init-signature]")
	runCommand(t, dir, "check", "--no-project-checks", "--format", "json", "--app", ".").expectStatus(1).wantCode("bad-init-signature")
	runCommand(t, dir, "check", "--format", "github").expectStatus(1, "::error file=")
	runCommand(t, dir, "check", "--format", "sarif").expectStatus(1, `"ruleId"`)
	runCommand(t, dir, "check", "--format", "xml").expectStatus(2, "sarif")
	runCommand(t, dir, "check", "--base", "nowhere").expectStatus(2, `"nowhere"`)
}

func TestCheckIgnoresErrorsInGeneratedTSConfig(t *testing.T) {
	const tool, script = "node_modules/.bin/svelte-check", `#!/bin/sh
mkdir .svelte-kit 2>/dev/null || exit 0
echo '1 ERROR "tsconfig.json" 1:1 "Cannot read file."'
exit 1`
	dir := fixture.LoadApp("sveltekit").With("node_modules/humanbehavior-js/package.json", "{}", tool, script).WriteTempDir(t)
	if err := os.Chmod(filepath.Join(dir, tool), 0o755); err != nil {
		t.Fatal(err)
	}
	runInstall(t, dir).expectStatus(0)
	runCommand(t, dir, "check").expectStatus(0, "svelte-check could not use tsconfig.json: Cannot read file.")
}
