package cli_test

import (
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestSeveralAppsRequireASelection(t *testing.T) {
	dir := fixture.LoadProjects("layouts/workspace")[0].WriteTempDir(t)
	assertUnchanged := fixture.ExpectUnchanged(t, dir)
	runInstall(t, dir).expectStatus(2, "apps/web, apps/admin", "--app")
	assertUnchanged()
	runInteractively(t, "7\n2\ny\n", dir, "--skip-deps").expectStatus(0, "apps/admin/src/humanbehavior.js")

	// With no --app, check takes the apps that declare the SDK.
	runCommand(t, dir, "check").expectStatus(0, "success: apps/admin")
	runInstall(t, dir, "--app", "apps/web").expectStatus(0)
	fixture.WriteFiles(t, dir, "apps/admin/src/main.js", "// emptied\n")
	runCommand(t, dir, "check").expectStatus(1, "success: apps/web", "needs-attention: apps/admin")
}
