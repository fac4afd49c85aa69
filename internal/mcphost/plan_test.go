package mcphost

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

var localCommand = Command{"wizard-mcp", []string{"--local"}}

func findHost(t *testing.T, id string) Host {
	t.Helper()
	host, err := Find(id)
	fixture.RequireNoError(t, err)
	return host
}

func applyAdd(t *testing.T, id string, repo *project.Repo, scope Scope) Plan {
	t.Helper()
	plan, err := findHost(t, id).PlanAdd(repo, scope, localCommand)
	fixture.RequireNoError(t, err)
	fixture.RequireNoError(t, plan.Apply())
	return plan
}

func applyRemove(t *testing.T, id string, repo *project.Repo, scope Scope) Plan {
	t.Helper()
	plan, err := findHost(t, id).PlanRemove(repo, scope)
	fixture.RequireNoError(t, err)
	fixture.RequireNoError(t, plan.Apply())
	return plan
}

func TestEachHostsFilesAndEntry(t *testing.T) {
	const command = `"command": "wizard-mcp", "args": ["--local"]`
	formatJSON := func(section, members string) string {
		return "{\n  \"" + section + "\": {\n    \"human_behavior_wizard\": { " + members + " }\n  }\n}\n"
	}
	common, configDir := formatJSON("mcpServers", command), ""
	if runtime.GOOS == "darwin" {
		configDir = "Library/Application Support/"
	}
	for _, host := range []struct{ id, projectFile, userFile, expected string }{
		{"claude-code", ".mcp.json", ".claude.json", common},
		{"cursor", ".cursor/mcp.json", ".cursor/mcp.json", common},
		{"windsurf", "", ".codeium/windsurf/mcp_config.json", common},
		{"devin", ".devin/mcp_config.json", ".config/devin/mcp_config.json", common},
		{"zed", ".zed/settings.json", ".config/zed/settings.json", formatJSON("context_servers", command)},
		{"gemini", ".gemini/settings.json", ".gemini/settings.json", formatJSON("mcpServers", command+`, "env": { "HB_WIZARD_LOCAL_API_KEY": "$HB_WIZARD_LOCAL_API_KEY" }`)},
		{"vscode", ".vscode/mcp.json", cmp.Or(configDir, ".config/") + "Code/User/mcp.json", formatJSON("servers", `"type": "stdio", `+command)},
		{"opencode", "opencode.json", ".config/opencode/opencode.json", formatJSON("mcp", `"type": "local", "command": ["wizard-mcp", "--local"]`)},
		{"codex", ".codex/config.toml", ".codex/config.toml", "[mcp_servers.human_behavior_wizard]\ncommand = \"wizard-mcp\"\nargs = [\"--local\"]\n" +
			"env_vars = " + formatLiteral(config.ListServerVariables()) + "\ntool_timeout_sec = 600\n"},
	} {
		repo, home := createProjectAndHome(t)
		t.Setenv("XDG_CONFIG_HOME", "")
		files := map[Scope]string{Project: filepath.Join(repo.Dir, host.projectFile), User: filepath.Join(home, host.userFile)}
		for _, scope := range findHost(t, host.id).ListScopes() {
			if fixture.Read("", files[scope]) != "" {
				t.Errorf("%s: the %s file was written for another scope", host.id, scope)
			}
			applyAdd(t, host.id, repo, scope)
			if actual := fixture.Read("", files[scope]); actual != host.expected || !applyAdd(t, host.id, repo, scope).Empty() {
				t.Errorf("%s: the %s file is not stable or contains\n%s", host.id, scope, actual)
			}
			if found, err := findHost(t, host.id).ListRegistrations(repo); err != nil || len(found) != 1 || !reflect.DeepEqual(found[0].Command, localCommand) {
				t.Errorf("%s: got %+v, %v", host.id, found, err)
			}
			if applyRemove(t, host.id, repo, scope).Empty() || !applyRemove(t, host.id, repo, scope).Empty() {
				t.Errorf("%s: expected only the first removal to change the %s file", host.id, scope)
			}
		}
	}
}

func TestUserFileFollowsTheHostsVariable(t *testing.T) {
	for id, c := range map[string]struct{ variable, file string }{
		"claude-code": {"CLAUDE_CONFIG_DIR", ".claude.json"}, "codex": {"CODEX_HOME", "config.toml"},
		"gemini": {"GEMINI_CLI_HOME", ".gemini/settings.json"}, "opencode": {"XDG_CONFIG_HOME", "opencode/opencode.json"},
	} {
		repo, _ := createProjectAndHome(t)
		dir := t.TempDir()
		t.Setenv(c.variable, dir)
		applyAdd(t, id, repo, User)
		fixture.AssertContains(t, fixture.Read(dir, c.file), "human_behavior_wizard")
	}
}

func TestExistingSettingsAreKeptAndNeverDisplayed(t *testing.T) {
	const secret = "hunter2"
	for _, c := range []struct{ id, file, content, added string }{
		{"claude-code", ".mcp.json", `{"mcpServers":{"human_behavior_wizard":{"command":"old","env":{"TOKEN":"hunter2"}}}}`, "wizard-mcp"},
		{"gemini", ".gemini/settings.json", `{"mcpServers":{"human_behavior_wizard":{"command":"old","env":{"TOKEN":"hunter2"}}}}`, "$HB_WIZARD_LOCAL_API_KEY"},
		{"gemini", ".gemini/settings.json", `{"mcpServers":{"human_behavior_wizard":{"command":"old","env":{"HB_WIZARD_LOCAL_API_KEY":"hunter2"}}}}`, "wizard-mcp"},
		{"codex", ".codex/config.toml", "[mcp_servers.human_behavior_wizard]\ncommand = 'old'\nenv_vars = ['hunter2']\n", "tool_timeout_sec = 600"},
		{"opencode", "opencode.jsonc", `{"mcp":{"human_behavior_wizard":{"command":["old"],"environment":{"TOKEN":"hunter2"}}}} // note`, `"local"`},
	} {
		repo, _ := createProjectAndHome(t, c.file, c.content)
		diff := applyAdd(t, c.id, repo, Project).Diff()
		fixture.AssertContains(t, fixture.Read(repo.Dir, c.file), secret, c.added)
		diff += applyRemove(t, c.id, repo, Project).Diff()
		fixture.AssertContains(t, diff, `"old"`, "[redacted]")
		fixture.AssertNotContains(t, diff+fixture.Read(repo.Dir, c.file), secret)
	}
}

func TestUneditableFileIsAnErrorWithoutItsContent(t *testing.T) {
	for _, c := range []struct{ id, file, content, expected string }{
		{"claude-code", ".mcp.json", "{\n\"a\": hunter2}", ".mcp.json: line 2"},
		{"claude-code", ".mcp.json", "[]", "not a JSON object"},
		{"claude-code", ".mcp.json", `{"mcpServers": []}`, "mcpServers is not an object"},
		{"claude-code", ".mcp.json", strings.Repeat("[", 20_000), "deeper"},
		{"claude-code", ".mcp.json/x", "x", "not a regular file"},
		{"codex", ".codex/config.toml", "\na = hunter2", "config.toml: line 2"},
		{"codex", ".codex/config.toml", "mcp_servers = { a = { token = 'hunter2' } }", "add this entry yourself"},
	} {
		repo, _ := createProjectAndHome(t, c.file, c.content)
		if _, err := findHost(t, c.id).PlanAdd(repo, Project, localCommand); err == nil || !strings.Contains(err.Error(), c.expected) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("expected %q, got %v", c.expected, err)
		}
	}
}

func TestOnlyAUserFileMayBeASymlinkToAnotherDirectory(t *testing.T) {
	repo, home := createProjectAndHome(t)
	dotfiles := fixture.Project{}.With("claude.json", `{"history": "`+strings.Repeat("x", 2<<20)+`"}`).WriteTempDir(t)
	for _, symlink := range []string{filepath.Join(repo.Dir, ".mcp.json"), filepath.Join(home, ".claude.json")} {
		fixture.RequireNoError(t, os.Symlink(filepath.Join(dotfiles, "claude.json"), symlink))
	}
	if _, err := findHost(t, "claude-code").PlanAdd(repo, Project, localCommand); err == nil || !strings.Contains(err.Error(), "outside the repository") {
		t.Errorf("got %v", err)
	}
	applyAdd(t, "claude-code", repo, User)
	fixture.AssertContains(t, fixture.Read(dotfiles, "claude.json")[:200], "human_behavior_wizard")
}
