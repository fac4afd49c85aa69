//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/example/hbwizard/internal/testutil/e2bmock"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

// createE2BProject commits a project whose lab.env directs the wizard to mock.
func createE2BProject(t *testing.T, mock *e2bmock.Server, project fixture.Project) string {
	t.Helper()
	dir := project.With("lab.env", project.Files["lab.env"]+strings.Join(mock.ListVariables(), "\n")).WriteTempDir(t)
	fixture.CommitAll(t, dir)
	return dir
}

// assertCleanedUp requires that expectedCount sandboxes were created and killed, and that the bundle has none of their tokens.
func assertCleanedUp(t *testing.T, mock *e2bmock.Server, dir string, expectedCount int) {
	t.Helper()
	if created, running := len(mock.ListSandboxes()), len(mock.ListRunning()); created != expectedCount || running > 0 {
		t.Errorf("%d sandboxes were created and %d are running, expected %d and 0", created, running, expectedCount)
	}
	files, _ := filepath.Glob(dir + "/.humanbehavior/runs/*/*.*")
	pages, _ := filepath.Glob(dir + "/.humanbehavior/runs/*/observer/*")
	for _, sandbox := range mock.ListSandboxes() {
		assertNotContains(t, sandbox.GetRequests(), e2bmock.APIKey, fixture.Key)
		for _, file := range append(files, pages...) {
			assertNotContains(t, fixture.Read("", file), sandbox.ID, sandbox.EnvdToken, sandbox.TrafficToken, e2bmock.APIKey)
		}
	}
}

func TestLabRunsEightLanesOnTwoSandboxes(t *testing.T) {
	t.Parallel()
	const scenario = "version: 1\nsteps: [{ action: goto, path: /, expect: { text: Grow something good, sdkEvent: $recording } }]"
	mock := e2bmock.Start(t)
	dir := createE2BProject(t, mock, newLabProject("", scenario).With(
		"humanbehavior/labs/shop.yaml", fmt.Sprintf(`version: 1
scenarios: [join, return]
personas: [newcomer, regular]
execution:
  concurrency: 2
  substrate: e2b
  e2b: { maxSandboxes: 2, maxMinutes: 10, install: [ln, -s, %q, node_modules] }`, modules),
		"humanbehavior/scenarios/return.yaml", scenario,
		"package.json", `{"type": "module", "scripts": {"dev": "vite"}, "devDependencies": {"vite": "^8.0.0"}}`,
		"vite.config.js", "export default { cacheDir: '.cache', server: { port: Number(process.env.PORT) }, optimizeDeps: { include: ['humanbehavior-js'] } };",
		"index.html", fmt.Sprintf(shopPage, `<script type="module" src="/src/main.js"></script>`), "src/main.js", "document.title = 'Shop';\n"))
	requireSuccess(t, wizard, dir, "--yes", "--skip-deps", "--ingestion-url", startUnreachedCollector(t))
	fixture.RunGit(t, dir, "add", ".")
	if result := runShop(t, dir, "pass"); len(result.Lanes) != 8 {
		t.Errorf("%d lanes, expected 8", len(result.Lanes))
	}
	assertCleanedUp(t, mock, dir, 2)
}

func TestLabLeavesNoSandbox(t *testing.T) {
	const server = `require('http').createServer((request, response) => {
  if (request.url !== '/unresponsive') response.writeHead(request.url === '/missing' ? 404 : 200, { 'content-type': 'text/html' }).end('Hello');
}).listen(process.env.PORT, '127.0.0.1');`
	createProject := func(t *testing.T, scenario string) (*e2bmock.Server, string) {
		t.Helper()
		mock := e2bmock.Start(t)
		return mock, createE2BProject(t, mock, newLabProject("subject: { serve: [node, server.cjs] }\nexecution: { concurrency: 1, substrate: e2b, e2b: { maxSandboxes: 2, maxMinutes: 10 } }", scenario).
			With("server.cjs", server, "package.json", "{}"))
	}
	t.Run("after a probe", func(t *testing.T) {
		t.Parallel()
		mock, dir := createProject(t, stuckScenario)
		assertContains(t, runProgram(t, dir, wizard.Path, "lab", "preflight", "shop", "--probe", "--offline", "--env-file", "lab.env"), "the app and the browser respond")
		assertContains(t, mock.ListSandboxes()[0].GetRequests(), `"npm","install"`)
		assertCleanedUp(t, mock, dir, 1)
	})
	t.Run("after a failure", func(t *testing.T) {
		t.Parallel()
		mock, dir := createProject(t, "version: 1\nsteps: [{ action: goto, path: /missing }]")
		var hasCapacity atomic.Bool
		hasCapacity.Store(true)
		mock.Intercept = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Method == http.MethodPost && !hasCapacity.Swap(false) {
				w.Header().Set("Should-Retry", "false")
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			next.ServeHTTP(w, r)
		}
		for _, lane := range runShop(t, dir, "fail").Lanes {
			assertReason(t, lane, "step-failed", "HTTP 404")
		}
		assertContains(t, readLatestRun(dir), "Only 1 of 2 sandboxes started")
		assertCleanedUp(t, mock, dir, 1)
	})
	t.Run("after an interrupt", func(t *testing.T) {
		t.Parallel()
		mock, dir := createProject(t, stuckScenario)
		_, stop := startWatch(t, dir, "shop")
		waitUntil(t, "a step is stored", func() bool { return strings.Contains(readLatestRun(dir), "-002.png") })
		stop(os.Interrupt)
		assertContains(t, runProgram(t, dir, wizard.Path, "lab", "verify"), "valid      yes", "incomplete")
		assertCleanedUp(t, mock, dir, 2)
	})
}

// officialClientScript calls each endpoint of the mock that the wizard uses, except the port proxy.
const officialClientScript = `import assert from 'node:assert/strict';
import { AuthenticationError, CommandExitError, Sandbox } from 'e2b';

const [mockURL, apiKey] = process.argv.slice(2);
const connection = { apiKey, apiUrl: mockURL, sandboxUrl: mockURL, domain: 'e2b.invalid', httpVersion: '1.1' };
const options = { ...connection, timeoutMs: 600_000, metadata: { run: 'a' }, network: { allowPublicTraffic: false } };

await assert.rejects(Sandbox.create({ ...options, apiKey: 'e2b_' + '0'.repeat(40) }), AuthenticationError);
const sandboxes = [await Sandbox.create(options), await Sandbox.create(options)];
const [sandbox] = sandboxes;
assert.ok(sandbox.trafficAccessToken);

await sandbox.files.write('app/a.txt', 'content');
const result = await sandbox.commands.run('cat a.txt; echo $NAME >&2', { cwd: 'app', envs: { NAME: 'value' } });
assert.deepEqual([result.stdout, result.stderr, result.exitCode], ['content', 'value\n', 0]);
await assert.rejects(sandbox.commands.run('exit 3'), (error) => error instanceof CommandExitError && error.exitCode === 3);

const listedIDs = [];
for (const pages = Sandbox.list({ ...connection, query: { metadata: options.metadata } }); pages.hasNext; ) {
  listedIDs.push(...(await pages.nextItems()).map((info) => info.sandboxId));
}
assert.deepEqual(listedIDs, sandboxes.map(({ sandboxId }) => sandboxId));

for (const id of listedIDs) assert.equal(await Sandbox.kill(id, connection), true);
assert.equal(await Sandbox.kill(sandbox.sandboxId, connection), false);
await assert.rejects(sandbox.commands.run('true'));
`

func TestE2BMockWorksWithTheOfficialClient(t *testing.T) {
	t.Parallel()
	mock := e2bmock.Start(t)
	dir := createWithModules(t, fixture.Project{}.With("client.mjs", officialClientScript))
	runProgram(t, dir, "node", "client.mjs", mock.URL, e2bmock.APIKey)
	if created, running := len(mock.ListSandboxes()), len(mock.ListRunning()); created != 2 || running > 0 {
		t.Errorf("%d sandboxes were created and %d are running, expected 2 and 0", created, running)
	}
}
