//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/devserver"
)

// The pages load the real SDK. The project sets the expected key and URL.
func TestProveReportsTheCause(t *testing.T) {
	var leaked atomic.Int32
	collector := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { leaked.Add(1) }))
	t.Cleanup(func() {
		if collector.Close(); leaked.Load() > 0 {
			t.Errorf("%d requests left the browser", leaked.Load())
		}
	})
	dir := fixture.LoadApp("vite-vanilla").WriteTempDir(t)
	requireSuccess(t, wizard, dir, "--yes", "--skip-deps", "--ingestion-url", collector.URL)
	formatInit := func(key, ingestionURL string) string {
		return fmt.Sprintf("HumanBehaviorTracker.init(%q, { ingestionUrl: %q });", key, ingestionURL)
	}
	validInit := formatInit(fixture.Key, collector.URL)
	for _, c := range []struct{ name, cause, policy, script, pageError string }{
		{"large page", "", "", "document.body.innerHTML = '<p>some text</p>'.repeat(4000);" + validInit, ""},
		{"hydration error", "", "", "setTimeout(() => { throw new Error('Hydration failed') });" + validInit, "Hydration failed"},
		{"stopped", "no-recording", "", validInit + "HumanBehaviorTracker.init().stop();", ""},
		{"no init", "no-init", "", "", ""},
		{"crash", "crash", "", "missing();" + validInit, "missing is not defined"},
		{"policy", "csp", "connect-src 'self'", validInit, ""},
		{"wrong host", "wrong-host", "", formatInit(fixture.Key, "http://127.0.0.1:1"), ""},
		{"wrong key", "wrong-key", "", formatInit("hb_test_another", collector.URL), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/sdk.js" {
					http.ServeFile(w, r, filepath.Join(modules, "humanbehavior-js/packages/browser/dist/esm/index.js"))
					return
				}
				w.Header().Set("Content-Security-Policy", c.policy)
				fmt.Fprintf(w, `<!doctype html><h1>Shop</h1><script type="module">import { HumanBehaviorTracker } from '/sdk.js'; %s</script>`, c.script)
			}))
			defer app.Close()
			got := wizard.JSON(t.Context(), dir, "prove", "--offline", "--app-url", app.URL)
			if got.Cause != c.cause || (got.Status == "success") != (c.cause == "") {
				t.Errorf("got %+v", got)
			}
			assertContains(t, strings.Join(got.PageErrors, "\n"), c.pageError)
			if strings.Contains(c.pageError, "Hydration") != (len(got.HydrationErrors) > 0) {
				t.Errorf("hydration errors: %v", got.HydrationErrors)
			}
		})
	}
}

func TestProveReportsWhyTheServerDidNotStart(t *testing.T) {
	t.Parallel()
	dir := fixture.LoadApp("vite-vanilla").Replace("package.json", `"dev": "vite"`, `"dev": "echo no database; exit 3"`).WriteTempDir(t)
	if got := wizard.JSON(t.Context(), dir, "prove", "--offline"); got.Cause != "server-did-not-start" || !strings.Contains(got.Message, "no database") {
		t.Errorf("got %+v", got)
	}
}

func TestProveStopsAServerThatIgnoresSignals(t *testing.T) {
	t.Parallel()
	dir := fixture.LoadApp("vite-vanilla").Replace("package.json", `"dev": "vite"`, `"dev": "node server.cjs & wait"`).With("server.cjs", `
process.on('SIGTERM', () => {});
require('http').createServer((_, response) => response.writeHead(500).end('Broken')).listen(process.env.PORT, '127.0.0.1');
`).WriteTempDir(t)
	tempDir, err := os.MkdirTemp("", "wizard-") // short, because it will contain a socket
	if err != nil {
		t.Fatal(err)
	}
	cmd := wizard.Command(t.Context(), dir, "prove", "--offline", "--json")
	cmd.Env = append(slices.Clone(cmd.Env), "TMPDIR="+tempDir, "NODE_DISABLE_COMPILE_CACHE=1")
	stdout, _ := cmd.Output()
	if entries, _ := os.ReadDir(tempDir); os.Remove(tempDir) != nil {
		t.Errorf("temporary files were left: %v", entries)
	}
	var got struct{ Cause, URL, Screenshot string }
	if err := json.Unmarshal(stdout, &got); err != nil || got.Cause != "crash" || !strings.HasPrefix(fixture.Read("", got.Screenshot), "\x89PNG") {
		t.Fatalf("got %s", stdout)
	}
	if connection, err := net.Dial("tcp", strings.TrimPrefix(got.URL, "http://")); err == nil {
		_ = connection.Close()
		t.Error("the server is still running")
	}
}

func TestProveRedactsEnvFileValues(t *testing.T) {
	const secret = "s3cr3t-database-password"
	project := fixture.LoadApp("vite-vanilla").Replace("package.json", `"dev": "vite"`, `"dev": "node server.cjs"`).With(".env.local", "DB_PASSWORD="+secret+"\n")
	for name, c := range map[string]struct{ server, expected string }{
		"server output": {`console.log('cannot connect with ` + secret + `')`, "cannot connect with [redacted]"},
		"page errors": {`require('http').createServer((_, response) => response.writeHead(500, { 'content-type': 'text/html' })
			.end('<script>throw new Error("Hydration failed for ` + secret + `")</script>')).listen(process.env.PORT, '127.0.0.1')`, "Hydration failed for [redacted]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			output, _ := wizard.Command(t.Context(), project.With("server.cjs", c.server).WriteTempDir(t), "prove", "--offline", "--json").CombinedOutput()
			fixture.AssertContains(t, string(output), c.expected)
			fixture.AssertNotContains(t, string(output), secret)
		})
	}
}

func TestProveExplainsProductionOnlyRecordingAndProvesTheBuild(t *testing.T) {
	t.Parallel()
	dir := createWithModules(t, newViteProject())
	requireSuccess(t, wizard, dir, "--yes", "--skip-deps", "--record", "production", "--ingestion-url", startUnreachedCollector(t))
	if got := wizard.JSON(t.Context(), dir, "prove", "--offline"); got.Cause != "production-only" || !strings.Contains(got.Message, "--build") {
		t.Errorf("got %+v", got)
	}
	requireSuccess(t, wizard, dir, "prove", "--offline", "--build")
}

func TestProveUsesTheAppsRunningDevServerAndAcceptsItsBanner(t *testing.T) {
	t.Parallel()
	dir := createWithModules(t, newViteProject())
	wizard.JSON(t.Context(), dir, "--yes", "--skip-deps", "--consent", "manual", "--ingestion-url", startUnreachedCollector(t)) // it needs attention until the next edit
	fixture.WriteFiles(t, dir, "src/main.js", `import { setRecordingConsent } from './humanbehavior';
Object.assign(document.querySelector('button'), { id: 'rcc-confirm-button', onclick: () => setRecordingConsent(true) });`)
	server, err := devserver.Serve(t.Context(), devserver.Command{Dir: dir, Argv: []string{"node_modules/.bin/vite"}}, "")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Stop()
	waitUntil(t, "Vite writes its lock file", func() bool { files, _ := filepath.Glob(dir + "/.cache/lock/*.json"); return len(files) > 0 })
	fixture.AssertContains(t, runProgram(t, dir, wizard.Path, "prove", "--offline"), server.URL, "after consent was granted")
	runProgram(t, dir, "node", "-e", "fetch(process.argv[1])", server.URL) // it is still running
}
