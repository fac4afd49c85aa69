package cli_test

import (
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestAddModuleLeavesTheImportToTheUser(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	assertUnchanged := fixture.ExpectUnchanged(t, dir)
	runCommand(t, dir, "add-module", "--skip-deps").expectStatus(2, "--yes")
	runCommand(t, dir, "add-module", "--yes", "--privacy", "off").expectStatus(2, `privacy value "off"`)
	assertUnchanged()
	runCommand(t, dir, "add-module", "--yes", "--skip-deps", "--privacy", "strict").expectStatus(1, "privacyLevel = 'strict'", "add `import './humanbehavior';`")
	runCommand(t, dir, "undo", "--yes").expectStatus(0)
	assertUnchanged()
}
