package tools_test

import (
	"context"
	"encoding/json"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/tools"
)

func TestTwoCallsInstall(t *testing.T) {
	dir := fixture.LoadApp("next-app").Replace("package.json", `"dependencies": {`, `"dependencies": {"@clerk/nextjs": "6",`).WriteTempDir(t)
	assertUnchanged := fixture.ExpectUnchanged(t, dir)
	h := connectClient(t, newConfig(t, dir))
	h.callTool("detect_apps", nil, `"keyRef":"secret:`, "instrumentation-client.ts", "NEXT_PUBLIC_HUMANBEHAVIOR_API_KEY", "use client", "useUser()", "check_install")
	h.callTool("write_wizard_status", args{"status": "success", "summary": "Done!"}, `"status":"failed"`)
	h.callTool("install_sdk", args{"dryRun": true}, "+++ b/.env.local")
	assertUnchanged()
	h.callTool("install_sdk", nil, `"status":"success"`, `"instrumentation-client.ts"`)
	h.callTool("check_install", nil, `"status":"success"`)
	h.callTool("install_sdk", nil, `"changed":[]`)
	h.callTool("run_project_check", args{"kind": "typecheck"}, `"verdict":"environment"`, "tsc is not installed")
	h.expectError("run_project_check", args{"kind": "build"}, "never runs a build")
	h.callTool("undo_install", nil)
	assertUnchanged()
}

func TestSeveralAppsRequireTarget(t *testing.T) {
	h := connectClient(t, newConfig(t, fixture.LoadProjects("layouts/workspace")[0].WriteTempDir(t)))
	h.callTool("detect_apps", nil, "Ask the user which app")
	h.expectError("install_sdk", nil, "apps/web, apps/admin")
	h.expectError("select_install_target", args{"root": "packages/ui"}, "no browser app")
	h.expectError("select_install_target", args{"root": "../.."}, "not a directory of this project")
	h.callTool("select_install_target", args{"root": "apps/admin", "evidence": "asked"}, "apps/admin/src/humanbehavior.js")
	h.callTool("detect_package_manager", nil, `"name":"npm"`)
	h.callTool("add_sdk_package", nil, `"added":true`)
	h.callTool("install_sdk", nil, `"app":"apps/admin"`, `"status":"success"`)
}

func TestBriefHasAPolicyStepOnlyWhenOneIsNeeded(t *testing.T) {
	config := newConfig(t, fixture.LoadApp("vite-react").With("public/_headers", "/*\n  Content-Security-Policy: default-src 'self'\n").WriteTempDir(t))
	if brief := connectClient(t, config).callTool("detect_apps", nil)["brief"].(string); strings.Contains(brief, "Security Policy") {
		t.Errorf("a loopback origin is to be allowed:\n%s", brief)
	}
	config.IngestionURL = "https://ingest.example.invalid"
	connectClient(t, config).callTool("detect_apps", nil, "public/_headers", "connect-src 'self' https://ingest.example.invalid")
}

func TestEnvTools(t *testing.T) {
	outside := t.TempDir()
	defer fixture.ExpectUnchanged(t, outside)()
	dir := fixture.LoadApp("vite-react").With(".gitignore", "node_modules\n", ".env", "A=tracked\n").WriteTempDir(t)
	fixture.CommitAll(t, dir)
	fixture.WriteFiles(t, dir, ".env.local", "# mine\r\nKEPT=old\r\nEMPTY=\r\n")
	for name, target := range map[string]string{".env.away": outside + "/.env", ".env.code": "src/main.tsx", "away": outside} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	h := connectClient(t, newConfig(t, dir))
	key := args{"K": args{"secretRef": h.callTool("detect_apps", nil)["keyRef"]}}
	assertUnchanged := fixture.ExpectUnchanged(t, dir)
	for file, reason := range map[string]string{
		".env": "committed", ".env.example": "committed", "../.env": "outside", outside + "/.env": "outside", ".env.away": "outside", "away/.env": "outside",
		"src/main.tsx": "not an env file", ".env.code": "not an env file", ".envrc": "not an env file", ".env.js": "not an env file",
	} {
		h.expectError("set_env_values", args{"filePath": file, "values": key}, reason)
	}
	h.expectError("set_env_values", args{"filePath": ".env.local", "values": args{"K": args{"secretRef": "secret:other"}}}, "unknown secret reference")
	h.expectError("set_env_values", args{"filePath": ".env.local", "values": args{"A": "1", "K": 7}}, "must be a string")
	h.expectError("set_env_values", args{"filePath": ".env.local", "values": args{"A\nB": "1"}}, "not a variable name")
	h.expectError("set_env_values", args{"filePath": 7}, "filePath")
	h.expectError("check_env_keys", args{"filePath": "../.env", "keys": []string{"A"}}, "outside")
	assertUnchanged()

	key["KEPT"], key["EMPTY"] = "new", "it's $5 #1"
	h.callTool("set_env_values", args{"filePath": ".env.local", "values": key}, `"set":["EMPTY","K"]`, `"kept":["KEPT"]`)
	if actual := fixture.Read(dir, ".env.local"); actual != "# mine\r\nKEPT=old\r\nEMPTY=`it's \\$5 #1`\r\nK="+fixture.Key+"\r\n" {
		t.Errorf("got %q", actual)
	}
	fixture.RunGit(t, dir, "check-ignore", ".env.local")
	h.callTool("set_env_values", args{"filePath": ".env.local", "values": args{"KEPT": "new"}, "replace": true}, `"set":["KEPT"]`)
	h.callTool("check_env_keys", args{"filePath": ".env.local", "keys": []string{"K", "Z"}}, `{"present":["K"],"missing":["Z"]}`)
}

func TestConcurrentCallsLoseNoWrite(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	h := connectClient(t, newConfig(t, dir))
	var group sync.WaitGroup
	for i := range 10 {
		group.Go(func() {
			for name, arguments := range map[string]args{"set_env_values": {"filePath": ".env.local", "values": args{"N" + strconv.Itoa(i): "1"}}, "install_sdk": nil, "check_install": nil} {
				if text, isError := h.tryTool(name, arguments); isError {
					t.Error(text)
				}
			}
		})
	}
	group.Wait()
	if actual := strings.Count(fixture.Read(dir, ".env.local"), "\n"); actual != 12 {
		t.Errorf("%d lines in\n%s", actual, fixture.Read(dir, ".env.local"))
	}
}

func TestMalformedInputGetsProtocolErrorsOnly(t *testing.T) {
	in, writer := io.Pipe()
	reader, out := io.Pipe()
	go tools.Serve(t.Context(), newConfig(t, t.TempDir()), in, out, io.Discard) //nolint:errcheck // the replies are what is tested
	defer writer.Close()
	replies := json.NewDecoder(reader)
	for _, line := range []string{"nonsense", `{"jsonrpc":"2.0","id":1,"method":"nothing"}`, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":7}`, `{"jsonrpc":"2.0","id":3,"method":"ping"}`} {
		var reply struct{ Error, Result any }
		if _, err := io.WriteString(writer, line+"\n"); err != nil || replies.Decode(&reply) != nil || (reply.Error == nil) != strings.Contains(line, "ping") {
			t.Fatalf("%s: got %+v", line, reply)
		}
	}
}

type roots []mcp.Root

func (r roots) ListRoots(context.Context, mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	return &mcp.ListRootsResult{Roots: r}, nil
}

var protocols = map[string]client.ClientOption{"legacy": client.WithLegacyProtocolOnly(), "modern": func(*client.Client) {}} //nolint:staticcheck // hosts still use the legacy protocol

func TestProjectComesFromTheClientsRoots(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my app")
	if err := fixture.LoadApp("nuxt4").Write(dir); err != nil {
		t.Fatal(err)
	}
	offered := client.WithRootsHandler(roots{{URI: (&url.URL{Scheme: "file", Path: dir}).String()}})
	for _, protocol := range protocols {
		connectClient(t, newConfig(t, ""), protocol, offered).callTool("detect_apps", nil, `"nuxt"`)
		connectClient(t, newConfig(t, fixture.LoadApp("astro").WriteTempDir(t)), protocol, offered).callTool("detect_apps", nil, `"astro"`)
	}
	t.Chdir(dir)
	connectClient(t, newConfig(t, "")).callTool("detect_apps", nil, `"nuxt"`)
}

func TestAuthorize(t *testing.T) {
	t.Setenv("DO_NOT_TRACK", "")
	t.Setenv("HB_WIZARD_NO_TELEMETRY", "")
	dir, mock := fixture.LoadApp("vite-react").WriteTempDir(t), fixture.NewDashboard(t, nil)
	config := newConfig(t, dir)
	config.Getenv = getNoVariable
	config.DashboardURL = mock.URL
	h := connectClient(t, config)
	h.callTool("detect_apps", nil, "call authorize")
	h.expectError("install_sdk", nil, "call authorize")
	h.callTool("authorize", nil, `"status":"pending"`, "ABCD-1234")
	h.callTool("authorize", nil, `"status":"approved"`, "Telltale Shop", `"keyRef":"secret:`)
	h.callTool("install_sdk", nil, `"status":"success"`)
	fixture.AssertContains(t, fixture.Read(dir, ".env.local"), fixture.Key)
	fixture.AssertContains(t, mock.JoinRequests(), `"status":"success"`, "runMetrics")
}

func TestKnowledge(t *testing.T) {
	dir := fixture.LoadApp("vite-react").With(
		"node_modules/humanbehavior-js/package.json", `{"version": "9.0.0", "exports": {".": {"import": "./a.js"}, "./core": "./c.js"}}`,
		"node_modules/humanbehavior-js/a.js", "class R {}; export { R as HumanBehaviorTracker, later };",
		"node_modules/humanbehavior-js/types/a.d.ts", "class T {\n  static init(key: string, options?: {\n    url?: string;\n  }): T;\n  other(): void;\n}",
	).WriteTempDir(t)
	h := connectClient(t, newConfig(t, dir))
	h.callTool("inspect_installed_sdk", nil, `"9.0.0"`, `["HumanBehaviorTracker","later"]`, `"static init(key: string, options?: { url?: string; }): T"`, "Do not import ./core")
	h.callTool("read_sdk_contract", nil, "HumanBehaviorTracker.init")
	h.expectError("read_reference_project", args{"framework": "foo"}, "nextjs")
	for _, name := range framework.ListIntegrations() {
		h.callTool("read_reference_project", args{"framework": name}, "+++ b/", "+export function trackEvent")
		h.callTool("read_integration_manifest", args{"framework": name}, "Initialize the SDK once")
	}
	resources, err := h.ListResources(t.Context(), mcp.ListResourcesRequest{})
	if err != nil || len(resources.Resources) < len(framework.ListIntegrations()) {
		t.Fatal(resources, err)
	}
	for _, resource := range resources.Resources {
		read, err := h.ReadResource(t.Context(), mcp.ReadResourceRequest{Params: mcp.ReadResourceParams{URI: resource.URI}})
		if err != nil || read.Contents[0].(mcp.TextResourceContents).Text == "" {
			t.Errorf("%s: %v", resource.URI, err)
		}
	}
	prompt, err := h.GetPrompt(t.Context(), mcp.GetPromptRequest{Params: mcp.GetPromptParams{Name: "install", Arguments: map[string]string{"app": "apps/web"}}})
	if err != nil {
		t.Fatal(err)
	}
	fixture.AssertContains(t, mcp.GetTextFromContent(prompt.Messages[0].Content), "detect_apps", `"apps/web"`)
}

func TestSkillsAreInstalledOnRequestAndNeverOverwritten(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	h := connectClient(t, newConfig(t, dir))
	h.callTool("load_skill_menu", nil, `"install-sdk"`, "Install, repair or check")
	h.expectError("install_skill", args{"skillId": "../x"}, "install-sdk")
	const file = ".claude/skills/install-sdk/SKILL.md"
	h.callTool("install_skill", args{"skillId": "install-sdk"}, file)
	fixture.AssertContains(t, fixture.Read(dir, file), "---\nname: install-sdk\n")
	fixture.WriteFiles(t, dir, file, "mine")
	h.expectError("install_skill", args{"skillId": "install-sdk"}, "was not changed")
}

func TestSchemasStaySmall(t *testing.T) {
	listed, err := connectClient(t, newConfig(t, t.TempDir())).ListTools(t.Context(), mcp.ListToolsRequest{})
	if err != nil {
		t.Fatal(err)
	}
	size := 0
	for _, tool := range listed.Tools {
		encoded, _ := json.Marshal(args{"name": "mcp__human_behavior_wizard__" + tool.Name, "description": tool.Description, "input_schema": tool.InputSchema})
		size += len(encoded)
	}
	if t.Logf("%d bytes in the schemas of %d tools", size, len(listed.Tools)); size > 16_000 {
		t.Error("the schemas exceed 16 KB")
	}
}
