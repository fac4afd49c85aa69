//go:build e2e

// Package hosts runs the wizard's MCP server in the real Codex, Gemini CLI and opencode, against a scripted model.
// Run it with `just e2e-hosts`.
package hosts

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

var (
	wizardPath string
	hostsBin   = os.Getenv("WIZARD_TEST_HOSTS_BIN")
)

func TestMain(m *testing.M) {
	if hostsBin == "" {
		log.Fatal("run these tests with `just e2e-hosts`, which installs the hosts")
	}
	dir, err := os.MkdirTemp("", "wizard-hosts-")
	if err != nil {
		log.Fatal(err)
	}
	wizard, err := fixture.Build(context.Background(), dir)
	if err != nil {
		log.Fatal(err)
	}
	wizardPath = wizard.Path
	m.Run()
	_ = os.RemoveAll(dir)
}

// host describes how to run one host unattended. In config, {url} is the model's URL and {project} the project's directory.
type host struct {
	homeVariable       string // it moves the user's config away from HOME
	configFile, config string // below homeVariable
	variables, argv    []string
}

var hosts = map[string]host{
	"codex": {
		homeVariable: "CODEX_HOME", configFile: "config.toml",
		config: "model = 'scripted'\nmodel_provider = 'scripted'\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n" +
			"[model_providers.scripted]\nname = 'scripted'\nbase_url = '{url}/v1'\nwire_api = 'responses'\n[projects.'{project}']\ntrust_level = 'trusted'\n",
		argv: []string{"codex", "exec", "--skip-git-repo-check", "--sandbox", "read-only"},
	},
	"gemini": {
		homeVariable: "GEMINI_CLI_HOME", configFile: ".gemini/settings.json",
		config:    `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}}`,
		variables: []string{"GEMINI_API_KEY=placeholder", "GOOGLE_GEMINI_BASE_URL={url}", "GEMINI_CLI_TRUST_WORKSPACE=true", "METADATA_SERVER_DETECTION=none"},
		argv:      []string{"gemini", "--model", "scripted", "--approval-mode", "yolo", "--prompt"},
	},
	"opencode": {
		homeVariable: "XDG_CONFIG_HOME", configFile: "opencode/opencode.jsonc",
		config: `{"model": "scripted/scripted", "enabled_providers": ["scripted"], "provider": {"scripted": {"npm": "@ai-sdk/openai-compatible",` +
			` "options": {"baseURL": "{url}/v1", "apiKey": "placeholder"}, "models": {"scripted": {}}}}}`,
		variables: []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_PURE=1", "npm_config_offline=true"},
		argv:      []string{"opencode", "run"},
	},
}

// hostRun is a host with a temporary home, an environment built from nothing, and the wizard's server registered.
type hostRun struct {
	t      *testing.T
	host   host
	dir    string
	wizard fixture.Wizard
	model  *scriptedModel
}

func newHostRun(t *testing.T, id string, project fixture.Project, addFlags []string, script ...toolCall) *hostRun {
	t.Helper()
	r := &hostRun{t: t, host: hosts[id], dir: project.WriteTempDir(t), model: newScriptedModel(t, script...)}
	expand := strings.NewReplacer("{url}", r.model.url, "{project}", r.dir).Replace
	r.wizard = fixture.Wizard{Path: wizardPath, Env: []string{
		"PATH=" + filepath.Dir(wizardPath) + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + t.TempDir(), "XDG_STATE_HOME=" + t.TempDir(),
		r.host.homeVariable + "=" + fixture.Project{}.With(r.host.configFile, expand(r.host.config)).WriteTempDir(t),
		"HTTPS_PROXY=" + r.model.url, "HTTP_PROXY=" + r.model.url, "NO_PROXY=127.0.0.1",
		"HB_INGESTION_URL=" + fixture.URL, "HB_DASHBOARD_URL=" + r.model.url,
	}}
	for _, variable := range r.host.variables {
		r.wizard.Env = append(r.wizard.Env, expand(variable))
	}
	r.requireSuccess(append([]string{"mcp", "add", "--yes", "--client", id}, addFlags...)...)
	return r
}

func (r *hostRun) requireSuccess(args ...string) {
	r.t.Helper()
	if output := r.wizard.JSON(r.t.Context(), r.dir, args...); output.Status != "success" {
		requests := r.model.joinRequests()
		r.t.Fatalf("wizard %v: %s\nThe model's requests end with: %s", args, output.FormatFirstProblem(), requests[max(0, len(requests)-1500):])
	}
}

// runHost sends one prompt, and returns everything that the model received.
func (r *hostRun) runHost(flags ...string) string {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), 4*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(hostsBin, r.host.argv[0]), slices.Concat(r.host.argv[1:], flags, []string{"Install Human Behavior."})...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.dir, append(r.wizard.Env, "PWD="+r.dir), time.Second
	output, err := cmd.CombinedOutput()
	if r.t.Logf("%s", output); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		r.t.Fatal(err)
	}
	return r.model.joinRequests()
}

var installScript = []toolCall{{"detect_apps", object{}}, {"install_sdk", object{"skipDeps": true}}, {"check_install", object{}}}

func TestInstallThroughEachHost(t *testing.T) {
	for id := range hosts {
		for scope, addFlags := range map[string][]string{"project": nil, "user": {"--user"}} {
			t.Run(id+"/"+scope, func(t *testing.T) {
				t.Parallel()
				r := newHostRun(t, id, fixture.LoadApp("vite-vanilla"), addFlags, installScript...)
				r.wizard.Env = append(r.wizard.Env, "HB_WIZARD_LOCAL_API_KEY="+fixture.Key)
				var flags []string
				if id == "codex" { // `codex exec` cannot ask for approval
					flags = []string{"--config", `mcp_servers.human_behavior_wizard.default_tools_approval_mode="approve"`}
				}
				requests := r.runHost(flags...)
				r.requireSuccess("check")
				fixture.AssertContains(t, fixture.Read(r.dir, ".env.local"), fixture.Key, fixture.URL)
				fixture.AssertContains(t, requests, "secret:")
				fixture.AssertNotContains(t, requests, fixture.Key)
				r.requireSuccess("undo", "--yes") // the server used the same state directory
			})
		}
	}
}

func TestGeminiStartsTheServerWithoutTheKeyVariable(t *testing.T) {
	t.Parallel()
	fixture.AssertContains(t, newHostRun(t, "gemini", fixture.LoadApp("vite-vanilla"), nil, installScript[0]).runHost(), "No project key is set")
}

func TestCodexRunsNoWritingToolWithoutApproval(t *testing.T) {
	t.Parallel()
	project := fixture.LoadApp("vite-vanilla").With("eslint.config.js", "export default [];", "node_modules/.bin/eslint", "#!/bin/sh\ntouch linted\n")
	r := newHostRun(t, "codex", project, []string{"--local"},
		installScript[0], installScript[1], toolCall{"run_project_check", object{"kind": "lint"}}, toolCall{"install_skill", object{"skillId": "install-sdk"}})
	fixture.RequireNoError(t, os.Chmod(filepath.Join(r.dir, "node_modules/.bin/eslint"), 0o755))
	defer fixture.ExpectUnchanged(t, r.dir)()
	fixture.AssertContains(t, r.runHost(), "Call install_sdk", `"call_id":"call_3"`)
}
