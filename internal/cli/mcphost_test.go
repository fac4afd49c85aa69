package cli_test

import (
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestMCPAddAndRemoveConfirmAndReport(t *testing.T) {
	home := fixture.Project{}.WriteTempDir(t)
	t.Setenv("HOME", home)
	fixture.UseFakePrograms(t, "", "wizard-mcp")
	dir := fixture.Project{}.With(".mcp.json", "\ufeff"+`{"mcpServers":{"db":{"env":{"TOKEN":"hunter2"}}}}`, ".cursor/mcp.json", "[]").WriteTempDir(t)
	assertUnchanged := fixture.ExpectUnchanged(t, dir)
	add, remove := []string{"mcp", "add", "--client=claude-code", "--local"}, []string{"mcp", "remove", "--client=claude-code"}
	runCommand(t, dir, add...).expectStatus(2, "--yes")
	runInteractively(t, "n\n", dir, add...).expectStatus(2, "cancelled")
	runCommand(t, dir, append(add, "--dry-run", "--yes")...).expectStatus(0, `+"human_behavior_wizard"`, `["--local"]`)
	runCommand(t, dir, "mcp", "add", "--yes", "--client=emacs").expectStatus(2, "use one of claude-code")
	runCommand(t, dir, "mcp", "add", "--yes").expectStatus(2, "--client")
	runCommand(t, dir, "mcp", "add", "--yes", "--client=cursor").expectStatus(2, "not a JSON object")
	assertUnchanged()
	assertNotContains(t, runInteractively(t, "y\n", dir, add...).expectStatus(0, "Added").stdout, "hunter2")
	runCommand(t, dir, add...).expectStatus(0, "Nothing to do")
	assertNotContains(t, runInteractively(t, "y\n", dir, remove...).expectStatus(0, "Removed", `-"human_behavior_wizard"`).stdout, "hunter2")
	runCommand(t, dir, remove...).expectStatus(0, "Nothing to do")

	runCommand(t, dir, append(add, "--yes", "--user")...).expectStatus(0)
	runCommand(t, dir, "mcp", "add", "--yes", "--client=windsurf").expectStatus(0)
	assertContains(t, fixture.Read(home, ".claude.json")+fixture.Read(home, ".codeium/windsurf/mcp_config.json"), `["--local"]`, `"args": []`)
	assertUnchanged()
}
