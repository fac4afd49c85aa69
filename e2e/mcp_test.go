//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

// officialClient is the TypeScript SDK as a host with roots and forms.
const officialClient = `
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema, ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const [command, project, calls] = process.argv.slice(2);
const client = new Client({ name: 'test', version: '1' }, { capabilities: { roots: {}, elicitation: { form: {} } } });
client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(project).href }] }));
client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'accept', content: { colour: 'green' } }));
await client.connect(new StdioClientTransport({ command, env: process.env }));
await client.listTools();
for (const [name, input] of JSON.parse(calls)) {
  const onprogress = ({ message }) => console.log('progress:', message);
  console.log(JSON.stringify((await client.callTool({ name, arguments: input }, undefined, { onprogress, resetTimeoutOnProgress: true })).structuredContent));
}
await client.close();
`

// callTools makes the calls, a JSON array of [name, input], and returns their progress and results.
func callTools(t testing.TB, dir, calls string) string {
	t.Helper()
	host := createWithModules(t, fixture.Project{}.With("client.mjs", officialClient))
	return runProgram(t, host, "node", "client.mjs", filepath.Join(filepath.Dir(wizard.Path), "wizard-mcp"), dir, calls)
}

func TestOfficialTypeScriptClient(t *testing.T) {
	t.Parallel()
	dir := vanilla.WriteTempDir(t)
	output := callTools(t, dir, `[["detect_apps"], ["install_sdk"], ["inspect_installed_sdk"], ["wizard_ask", {"questions": [{"id": "colour", "prompt": "Which?"}]}]]`)
	fixture.AssertContains(t, output, `"keyRef":"secret:`, `"status":"success"`, "progress: ", `"colour":"green"`, "static init(apiKey: string", `"HumanBehaviorProvider"`)
	fixture.AssertNotContains(t, output, fixture.Key)
	requireSuccess(t, wizard, dir, "check")
}

func TestAuditToolNamesTheElementAndNotItsValue(t *testing.T) {
	t.Parallel()
	dir := createWithModules(t, newViteProject().Replace("index.html", "<button>", accountHTML+"<button>").With("private.txt", "Wilhelmina Okonkwo\n"))
	requireSuccess(t, wizard, dir, "--yes", "--skip-deps", "--ingestion-url", startUnreachedCollector(t))
	output := callTools(t, dir, `[["audit_privacy", {"offline": true, "privateValues": "private.txt"}]]`)
	fixture.AssertContains(t, output, "page-text", "h2.customer-name")
	fixture.AssertNotContains(t, strings.ToLower(output), "okonkwo", `"status":"success"`)
}
