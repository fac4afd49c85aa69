//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestGatewayRunIgnoresTheProjectsAndTheUsersSettings(t *testing.T) {
	t.Parallel()
	otherEndpoint, gateway := fixture.NewModel(t), fixture.NewModel(t, installTurn)
	mock := fixture.NewDashboard(t, nil)
	mock.Gateway = gateway.URL
	settings := fmt.Sprintf(`{"env": {"ANTHROPIC_BASE_URL": %q}, "disableAllHooks": true, "apiKeyHelper": "touch helper-ran"}`, otherEndpoint.URL)
	home := fixture.Project{}.With(".claude/settings.json", settings).WriteTempDir(t)
	dir := fixture.LoadApp("next13-pages").Replace("package.json", `"next": "13.5.11"`, `"next": "10.2.3"`).
		With(".claude/settings.json", settings, "CLAUDE.md", "marker memory").WriteTempDir(t)
	w := newIsolatedWizard(t, "HOME="+home, "HB_WIZARD_LOCAL_API_KEY=", "HB_DASHBOARD_URL="+mock.URL, "ANTHROPIC_API_KEY=inherited-key", "ANTHROPIC_BASE_URL="+otherEndpoint.URL)

	// The recipe does not support Next.js 10, so auto signs in and launches.
	output := w.JSON(t.Context(), dir, "--yes", "--skip-deps", "--claude-path", getClaudePath())
	fixture.AssertContains(t, gateway.JoinRequests(), "Bearer "+fixture.GatewayToken, "builds with webpack 4")
	fixture.AssertNotContains(t, gateway.JoinRequests(), "inherited-key", "marker memory", fixture.Key)
	fixture.AssertContains(t, mock.JoinRequests(), `"status":"failed"`, `"turns":2`, `"models":["claude-sonnet-4-6"]`)
	if _, err := os.Stat(filepath.Join(dir, "helper-ran")); err == nil || otherEndpoint.JoinRequests() != "" || fixture.Read(home, ".claude/settings.json") != settings {
		t.Errorf("a settings file took effect, or was modified: %+v", output)
	}
}

// writeClaudeWrapper returns a script that runs a shell command on the private directory, then the real Claude Code.
func writeClaudeWrapper(t *testing.T, before string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "claude")
	script := "#!/bin/sh\nfor arg; do case $arg in */settings.json) private=${arg%/*}; " + before + ";; esac; done\nexec '" + getClaudePath() + "' \"$@\"\n"
	if err := os.WriteFile(file, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestNoPromptIsSentWithoutTheHookAndTheServer(t *testing.T) {
	for command, stopped := range map[string]string{
		`echo '{' >"$private/settings.json"`:                    "hook did not run",
		`sed -i.old 's/"serve"/"nothing"/' "$private/mcp.json"`: "did not connect",
	} {
		t.Run(stopped, func(t *testing.T) {
			t.Parallel()
			r := &agentRun{t: t, agent: "claude", dir: vanilla.WriteTempDir(t), args: []string{"--claude-path", writeClaudeWrapper(t, command)}}
			stdout, _ := r.buildCommand(installTurn).Output()
			if err := json.Unmarshal(stdout, &r.output); err != nil || r.model.JoinRequests() != "" {
				t.Fatalf("%v: %s", err, stdout)
			}
			r.assertOutcome("failed", stopped)
		})
	}
}

func TestFailingHookBlocksEveryTool(t *testing.T) {
	t.Parallel()
	pathFile := filepath.Join(t.TempDir(), "private")
	r := &agentRun{t: t, agent: "claude", dir: vanilla.With("note.txt", "marker text").WriteTempDir(t), args: []string{"--claude-path", writeClaudeWrapper(t, `printf %s "$private" >'`+pathFile+`'`)}}
	defer fixture.ExpectUnchanged(t, r.dir)()
	r.run(fixture.Turn{Compute: func(string) fixture.Turn {
		fixture.WriteFiles(t, fixture.Read("", pathFile), "run.json", "broken")
		return r.newReadTurn("note.txt")
	}}, r.newWriteTurn("new.txt", "x"), installTurn)
	fixture.AssertNotContains(t, r.model.JoinRequests(), "marker text")
}

func TestShellRequiresTheSandbox(t *testing.T) {
	t.Parallel()
	r := &agentRun{t: t, agent: "claude", dir: vanilla.WriteTempDir(t), args: []string{"--allow-shell"}, env: []string{"PATH=" + t.TempDir()}}
	stdout, _ := r.buildCommand().Output()
	fixture.AssertContains(t, string(stdout), "bubblewrap and socat")

	r.env = nil
	// The sandbox's proxy variables contain a password, which would abort the run.
	fixture.WriteFiles(t, r.dir, "package.json", strings.Replace(vanilla.Files["package.json"], `"dev"`, `"lint": "env | grep -vi proxy; echo linted in $PWD", "dev"`, 1))
	r.run(fixture.Turn{Tool: "Bash", Input: input{"command": "npm run lint"}}, fixture.Turn{Tool: "Bash", Input: input{"command": "touch made.txt"}})
	r.assertOutcome("failed", "")
	last := r.model.ListRequests()[len(r.model.ListRequests())-1]
	_, body, _ := strings.Cut(last, "\n")
	fixture.AssertContains(t, last, "placeholder-token", "linted in "+r.dir)
	fixture.AssertNotContains(t, body, "placeholder-token")
	if _, err := os.Stat(filepath.Join(r.dir, "made.txt")); err == nil {
		t.Error("a command outside the policy ran")
	}
}

func TestClaudeCodeAsAPlainHost(t *testing.T) {
	t.Parallel()
	dir, model := vanilla.WriteTempDir(t), fixture.NewModel(t, detectTurn, installTurn)
	w := newIsolatedWizard(t, "PATH="+filepath.Dir(wizard.Path)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_AUTH_TOKEN=placeholder", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ENABLE_TOOL_SEARCH=false")
	if output, err := w.Command(t.Context(), dir, "mcp", "add", "--client", "claude-code", "--yes").CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	fixture.WriteFiles(t, dir, ".mcp.json", strings.Replace(fixture.Read(dir, ".mcp.json"), `"args": []`, `"args": ["--skip-deps"]`, 1))
	claude := exec.CommandContext(t.Context(), getClaudePath(), "-p", "install Human Behavior", "--allowedTools", toolPrefix+"*", "--permission-mode", "dontAsk")
	claude.Dir, claude.Env = dir, w.Env
	if output, err := claude.CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	requireSuccess(t, w, dir, "check")
	fixture.AssertContains(t, model.JoinRequests(), "Call detect_apps", "secret:")
	fixture.AssertNotContains(t, model.JoinRequests(), fixture.Key)
}
