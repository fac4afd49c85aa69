package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestOutputExplainsAMissingOrFailedAgent(t *testing.T) {
	home, dir := t.TempDir(), fixture.LoadApp("vite-react").WriteTempDir(t)
	t.Setenv("HOME", home)
	fixture.UseFakePrograms(t, "")
	runInstall(t, dir, "--agent", "claude", "--claude-path", "absent").expectStatus(2, "npm install -g @anthropic-ai/claude-code", "paste this", "Create `src/humanbehavior.ts`")
	claude := fixture.WriteFakeClaude(t, filepath.Join(home, ".local/bin"), "2.1.358", "echo not-json")
	assertContains(t, runCommand(t, dir, "doctor").stdout, "2.1.358 at "+claude)
	runInstall(t, dir, "--agent", "claude").expectStatus(1, "its source goes to a model", "did not finish", "missing-init")
}

func TestInvalidAgentFlagsChangeNothing(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir, "--agent", "robot").expectStatus(2, "builtin")
	runInstall(t, dir, "--agent", "openai").expectStatus(2, "--model")
	runInstall(t, dir, "--agent", "openai", "--model", "m").expectStatus(2, "OPENAI_API_KEY")
	runInstall(t, dir, "--agent", "openai", "--model", "m", "--max-cost", "1").expectStatus(2, "--model-price")
	t.Setenv("HB_WIZARD_MAX_TURNS", "many")
	runInstall(t, dir).expectStatus(2, "HB_WIZARD_MAX_TURNS")
}
