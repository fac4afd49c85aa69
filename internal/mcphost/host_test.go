package mcphost

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func createProjectAndHome(t *testing.T, files ...string) (repo *project.Repo, home string) {
	t.Helper()
	home = fixture.Project{}.WriteTempDir(t)
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"} {
		t.Setenv(name, "")
	}
	repo, err := project.Open(fixture.Project{}.With(files...).WriteTempDir(t))
	if err != nil {
		t.Fatal(err)
	}
	return repo, home
}

func TestInUse(t *testing.T) {
	repo, home := createProjectAndHome(t, "CLAUDE.md", "x", ".vscode/settings.json", "{}")
	fixture.WriteFiles(t, home, ".codex/history", "x")
	actual := map[Scope][]string{}
	for _, scope := range []Scope{Project, User} {
		for _, host := range InUse(repo, scope) {
			actual[scope] = append(actual[scope], host.ID)
		}
	}
	if diff := cmp.Diff(map[Scope][]string{Project: {"claude-code", "vscode"}, User: {"codex"}}, actual); diff != "" {
		t.Error(diff)
	}
}

func TestInvalidFileDoesNotHideRegistration(t *testing.T) {
	repo, home := createProjectAndHome(t, ".mcp.json", "{")
	fixture.WriteFiles(t, home, ".claude.json", `{"mcpServers": {"human_behavior_wizard": {"command": "w", "args": ["--local"]}}}`)
	found, err := ListHosts()[0].ListRegistrations(repo)
	if diff := cmp.Diff([]Registration{{User, home + "/.claude.json", Command{"w", []string{"--local"}}}}, found); diff != "" || err == nil {
		t.Errorf("error %v\n%s", err, diff)
	}
}

func TestApplyRejectsConcurrentChange(t *testing.T) {
	repo, _ := createProjectAndHome(t, ".mcp.json", "{}")
	plan, err := ListHosts()[0].PlanAdd(repo, Project, commandWithEscapes)
	if err != nil {
		t.Fatal(err)
	}
	fixture.WriteFiles(t, repo.Dir, ".mcp.json", `{"new": 1}`)
	defer fixture.ExpectUnchanged(t, repo.Dir)()
	if err := plan.Apply(); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("got %v", err)
	}
}

func TestCommandAvoidsRunnerCaches(t *testing.T) {
	root := t.TempDir()
	install := func(dir string) string {
		fixture.WriteFiles(t, root, dir+"/wizard-mcp", "#!/bin/sh\n")
		if err := os.Chmod(filepath.Join(root, dir, "wizard-mcp"), 0o755); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(root, dir)
	}
	transientDirs := []string{install(".npm/_npx/1a/bin"), install("app/node_modules/.bin"), root}
	for executable, expected := range map[string]Command{
		"/opt/wizard":                      {"/opt/wizard", []string{"mcp", "serve"}},
		"/opt/wizard-mcp":                  {Program: "/opt/wizard-mcp"},
		"/tmp/go-build123/b001/exe/wizard": {},
		"/h/.cache/go-build/ab/c-d/wizard": {},
		"/h/.npm/_npx/1a/bin/wizard":       {},
		"/h/.cache/pnpm/dlx/1a/wizard":     {},
		"/tmp/bunx-501-w/wizard":           {},
	} {
		if actual, err := resolveStableCommand(transientDirs, executable); !cmp.Equal(actual, expected) || (err != nil) != (expected.Program == "") {
			t.Errorf("%s: got %v, %v", executable, actual, err)
		}
		if actual, err := resolveStableCommand(append(transientDirs, install("bin")), executable); actual.Program != "wizard-mcp" || err != nil {
			t.Errorf("%s with wizard-mcp on PATH: got %v, %v", executable, actual, err)
		}
	}
}
