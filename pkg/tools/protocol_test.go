package tools_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/tools"
)

// rawClient exchanges JSON-RPC lines with a server, for behaviour that a client library hides.
type rawClient struct {
	t          *testing.T
	in         *os.File
	out        *bufio.Scanner
	transcript string
}

func startRawClient(t *testing.T, config tools.Config) *rawClient {
	t.Helper()
	serverIn, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader, out := io.Pipe()
	go func() { out.CloseWithError(tools.Serve(t.Context(), config, serverIn, out, io.Discard)) }()
	client := &rawClient{t: t, in: in, out: bufio.NewScanner(reader)}
	t.Cleanup(client.disconnect)
	return client
}

func (c *rawClient) send(format string, values ...any) {
	fmt.Fprintf(c.in, `{"jsonrpc":"2.0",`+format+"}\n", values...)
}

func (c *rawClient) initializeLegacy(capabilities string) {
	c.send(`"id":"init","method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":%s}`, capabilities)
	c.readUntil(`"id":"init"`)
}

func (c *rawClient) sendCall(id, name, arguments string) {
	c.send(`"id":%q,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{"progressToken":"p"}}`, id, name, arguments)
}

// readUntil returns the next line that contains text.
func (c *rawClient) readUntil(text string) string {
	c.t.Helper()
	for c.out.Scan() {
		if c.transcript += c.out.Text() + "\n"; strings.Contains(c.out.Text(), text) {
			return c.out.Text()
		}
	}
	c.t.Fatalf("no message contains %s:\n%s", text, c.transcript)
	return ""
}

// failRequest answers the server's next request for method with an error.
func (c *rawClient) failRequest(method string) {
	c.t.Helper()
	var request struct{ ID int }
	if err := json.Unmarshal([]byte(c.readUntil(method)), &request); err != nil {
		c.t.Fatal(err)
	}
	c.send(`"id":%d,"error":{"code":-32601,"message":"not implemented"}`, request.ID)
}

// disconnect closes stdin and waits for the server to exit.
func (c *rawClient) disconnect() {
	for _ = c.in.Close(); c.out.Scan(); {
		c.transcript += c.out.Text() + "\n"
	}
}

// startHangingInstall starts install_sdk with an npm that edits package.json and never exits.
func startHangingInstall(t *testing.T, dir string) *rawClient {
	t.Helper()
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "npm"), []byte("#!/bin/sh\necho >>package.json\necho fetching\nsleep 600\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	config := newConfig(t, dir)
	config.SkipDeps = false
	client := startRawClient(t, config)
	client.initializeLegacy("{}")
	client.sendCall("install", "install_sdk", "{}")
	client.readUntil(`"message":"fetching"`)
	return client
}

func TestDisconnectRollsBackInstall(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	startHangingInstall(t, dir).disconnect()
}

func TestSlowManagerBlocksNeitherReadsNorCancellation(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	client := startHangingInstall(t, dir)
	const queuedCount = 8
	for i := range queuedCount {
		client.sendCall(fmt.Sprint("queued", i), "set_env_values", `{"filePath":".env.local","values":{"A":"1"}}`)
	}
	client.sendCall("read", "detect_apps", "{}")
	fixture.AssertContains(t, client.readUntil(`"id":"read"`), "Call install_sdk")
	for i := range queuedCount {
		client.send(`"method":"notifications/cancelled","params":{"requestId":"queued%d"}`, i)
	}
	client.send(`"method":"notifications/cancelled","params":{"requestId":"install"}`)
	client.sendCall("write", "set_env_values", `{"filePath":".env.local","values":{}}`) // it waits for the rollback
	client.readUntil(`"id":"write"`)
	client.disconnect()
	fixture.AssertNotContains(t, client.transcript, `"id":"install"`, `"id":"queued`)
}

func TestFailedClientRequestsHaveFallbacks(t *testing.T) {
	t.Chdir(fixture.LoadApp("nuxt4").WriteTempDir(t))
	client := startRawClient(t, newConfig(t, ""))
	client.initializeLegacy(`{"roots":{},"elicitation":{}}`)
	client.sendCall("detect", "detect_apps", "{}")
	client.failRequest("roots/list")
	fixture.AssertContains(t, client.readUntil(`"id":"detect"`), `"integration":"nuxt"`)
	client.sendCall("ask", "wizard_ask", `{"questions":[{"id":"app","prompt":"Which?"}]}`)
	client.failRequest("elicitation/create")
	fixture.AssertContains(t, client.readUntil(`"id":"ask"`), "Ask the user in chat")
}

func TestModernProtocolKeepsNoConnectionState(t *testing.T) {
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"test","version":"1"},` +
		`"io.modelcontextprotocol/clientCapabilities":{"roots":{},"elicitation":{"url":{}}}}`
	t.Chdir(fixture.LoadApp("vite-vue").WriteTempDir(t))
	client := startRawClient(t, newConfig(t, ""))
	callTool := func(params string) string {
		client.send(`"id":1,"method":"tools/call","params":{%s,%s}`, params, meta)
		return client.readUntil(`"id":1`)
	}
	for app, integration := range map[string]string{"nuxt4": "nuxt", "astro": "astro"} {
		fixture.AssertContains(t, callTool(`"name":"detect_apps"`), "input_required", "roots/list")
		roots := fmt.Sprintf(`"inputResponses":{"roots":{"roots":[{"uri":"file://%s"}]}}`, fixture.LoadApp(app).WriteTempDir(t))
		fixture.AssertContains(t, callTool(`"name":"detect_apps",`+roots), `"integration":"`+integration+`"`)
	}
	fixture.AssertContains(t, callTool(`"name":"detect_apps","requestState":"input-requested"`), `"integration":"vue"`)
	response := callTool(`"name":"wizard_ask","arguments":{"questions":[{"id":"token","prompt":"Token?","sensitive":true}]}`)
	fixture.AssertContains(t, response, `"mode":"url"`)
	fixture.AssertNotContains(t, response, "elicitationId")
}

func TestClientAdditionsAreIgnoredAndUnknownArgumentsRejected(t *testing.T) {
	h := connectClient(t, newConfig(t, fixture.LoadApp("vite-react").WriteTempDir(t)))
	h.callTool("detect_apps", args{"wait_for_previous": true})
	h.callTool("install_sdk", args{"wait_for_previous": false, "app": nil, "dryRun": true}, "+++ b/")
	h.expectError("install_sdk", args{"dry_run": true}, "dry_run")
}

func TestDirectoryArgument(t *testing.T) {
	workspace, astro := fixture.LoadProjects("layouts/workspace")[0].WriteTempDir(t), fixture.LoadApp("astro").WriteTempDir(t)
	t.Chdir(t.TempDir())
	h := connectClient(t, newConfig(t, ""))
	h.callTool("select_install_target", args{"directory": workspace, "root": "apps/admin"})
	h.callTool("detect_apps", args{"directory": astro}, `"directory":"`+astro, "Pass the same directory")
	h.callTool("install_sdk", args{"directory": astro}, `"status":"success"`)
	h.callTool("install_sdk", args{"directory": workspace}, `"app":"apps/admin"`)
	h.expectError("detect_apps", args{"directory": astro + "/absent"}, "not an existing directory")

	if err := os.Symlink(astro, workspace+"/link"); err != nil {
		t.Fatal(err)
	}
	restricted := connectClient(t, newConfig(t, workspace))
	restricted.callTool("check_install", args{"directory": "apps/admin"}, `"status":"success"`)
	for _, directory := range []string{astro, "..", "link"} {
		restricted.expectError("install_sdk", args{"directory": directory}, "--install-dir restricts")
	}
}

func TestInstallTakesAnExplicitKeyReference(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	h := connectClient(t, newConfig(t, dir))
	h.expectError("install_sdk", args{"keyRef": "secret:expired"}, "call detect_apps")
	h.callTool("install_sdk", args{"keyRef": h.callTool("detect_apps", nil)["keyRef"]}, `"status":"success"`)
	fixture.AssertContains(t, fixture.Read(dir, ".env.local"), fixture.Key)
}

func TestCheckSelectsTheInstalledAppOfAWorkspace(t *testing.T) {
	h := connectClient(t, newConfig(t, fixture.LoadProjects("layouts/workspace")[0].WriteTempDir(t)))
	h.callTool("install_sdk", args{"app": "apps/admin"})
	h.callTool("check_install", nil, `"status":"success"`, "apps/admin")
	h.callTool("write_wizard_status", args{"app": "apps/web", "status": "success", "summary": ""}, `"status":"failed"`)
}

// Codex asks for approval only if a tool is not read-only and has one of the other two hints.
func TestToolsThatModifyFilesOrRunProgramsRequireApproval(t *testing.T) {
	listed, err := connectClient(t, newConfig(t, t.TempDir())).ListTools(t.Context(), mcp.ListToolsRequest{})
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range listed.Tools {
		verb, _, _ := strings.Cut(tool.Name, "_")
		expected := !slices.Contains([]string{"detect", "check", "read", "inspect", "load", "select", "wizard", "write"}, verb)
		if hints := tool.Annotations; expected != (!*hints.ReadOnlyHint && (*hints.DestructiveHint || *hints.OpenWorldHint)) {
			t.Errorf("%s: expected approval to be %v", tool.Name, expected)
		}
	}
}
