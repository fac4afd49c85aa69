//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/devserver"
)

const desktopOnly = "devices: [desktop]\n"

func TestLabSeesItsEventInAnInstalledApp(t *testing.T) {
	t.Parallel()
	dir := createWithModules(t, newLabProject("", joinScenario).With(
		"package.json", `{"type": "module", "scripts": {"dev": "vite"}, "devDependencies": {"vite": "^8.0.0"}}`,
		"vite.config.js", "export default { cacheDir: '.cache', optimizeDeps: { include: ['humanbehavior-js'] } };",
		"index.html", fmt.Sprintf(shopPage, `<script type="module" src="/src/main.js"></script>`),
		"src/main.js", "document.title = 'Shop';\n"))
	requireSuccess(t, wizard, dir, "--yes", "--skip-deps", "--ingestion-url", startUnreachedCollector(t))
	fixture.WriteFiles(t, dir, "src/main.js", "import { trackEvent } from './humanbehavior.js';\n"+strings.Replace(shopScript, "window.tracker?.customEvent", "trackEvent", 1))
	result := runShop(t, dir, "pass")
	for _, lane := range result.Lanes {
		joined := slices.ContainsFunc(lane.Steps[4].SDKEvents, func(event bundle.SDKEvent) bool { return event.Name == "joined" })
		if !joined || !lane.Privacy.Checked || lane.Privacy.Typed != 1 {
			t.Errorf("the event must be beside its step, and the password checked: %+v", lane)
		}
	}
	assertStopped(t, result.Lanes[0].Steps[0].URL)
	assertContains(t, runProgram(t, dir, wizard.Path, "lab", "verify"), "passed     yes", "shareable  no")

	fixture.WriteFiles(t, dir, "src/humanbehavior.js", "export function trackEvent() {}")
	assertReason(t, runShop(t, dir, "fail", "--shard", "1/2").Lanes[0], "step-failed", "the SDK never started")
}

func assertStopped(t *testing.T, serverURL string) {
	t.Helper()
	if connection, err := net.Dial("tcp", strings.Trim(strings.TrimPrefix(serverURL, "http:"), "/")); err == nil {
		_ = connection.Close()
		t.Error("the app's server is still running")
	}
}

func TestLabFailsWhenAPrivateValueIsCaptured(t *testing.T) {
	for name, c := range map[string]struct{ options, script, scenario, expected string }{
		"in an event": {"", "window.extra = () => ({ next: '/in?p=' + encodeURIComponent(document.querySelector('[type=password]').value) });",
			joinScenario, "step 3 was sent in joined, at body.eventProperties.next"},
		"in the recording": {"redactionStrategy: { mode: 'visibility-first' }", "",
			"version: 1\nsteps: [{ action: fill, selector: '[name=who]', value: Noor Haddad, private: true }]", "step 2 was sent in $recording"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := newLabProject(desktopOnly, c.scenario).WriteTempDir(t)
			result := runShop(t, dir, "fail", "--app-url", startShop(t, formatInitScript(startUnreachedCollector(t), c.options)+c.script))
			assertReason(t, result.Lanes[0], "private-value-captured", c.expected)
			assertNotContains(t, fixture.Read(dir, result.Observer), "Haddad")
		})
	}
}

func TestLabSendsSDKTrafficWhenItOptsIn(t *testing.T) {
	t.Parallel()
	ingestion, received := startCollector(t)
	dir := newLabProject(desktopOnly+"policies: { sendSdkTraffic: true }", "version: 1\nsteps: [{ action: click, selector: button, expect: { sdkEvent: joined } }]").WriteTempDir(t)
	if runShop(t, dir, "pass", "--app-url", startShop(t, formatInitScript(ingestion, ""))); received.Load() == 0 {
		t.Error("nothing reached the ingestion service")
	}
}

func TestLabRunsTheBuiltInJourneyAndBlursIt(t *testing.T) {
	t.Parallel()
	dir := newLabProject("", "").With("humanbehavior/labs/shop.yaml", "version: 1", "humanbehavior/policies/redaction.yaml", "version: 1\nscreenshots: blurred").WriteTempDir(t)
	result := runShop(t, dir, "pass", "--app-url", startShop(t, ""))
	assertContains(t, fixture.Read(dir, result.Bundle+"/run.json"), "built-in two-step journey", "built-in-newcomer-mobile-002.png")
	runProgram(t, dir, wizard.Path, "lab", "verify", "--require", "passed,shareable")
}

func TestLabKeepsOtherLanesWhenOneFails(t *testing.T) {
	t.Parallel()
	// The link's host is reserved for examples, and the browser is offline, so nothing is looked up.
	app := startShop(t, `document.body.insertAdjacentHTML('beforeend', '<a id="away" href="http://away.invalid/">Away</a> <button id="hang" onclick="for (;;);">Hang</button>');`)
	step := func(text string) string { return "version: 1\nsteps: [" + text + "]" }
	dir := newLabProject("", step("{ action: click, selector: button }")).With(
		"humanbehavior/labs/shop.yaml", "version: 1\nscenarios: [join, away, missing, typo, hang]\nexecution: { concurrency: 5 }\n"+desktopOnly,
		"humanbehavior/scenarios/away.yaml", step("{ action: click, selector: '#away' }"),
		"humanbehavior/scenarios/missing.yaml", step("{ action: goto, path: /missing }, { action: scroll }"),
		"humanbehavior/scenarios/typo.yaml", step("{ action: click, selector: 'a[' }"),
		"humanbehavior/scenarios/hang.yaml", step("{ action: click, selector: '#hang' }")).WriteTempDir(t)
	lanes := runShop(t, dir, "fail", "--app-url", app).Lanes
	assertReason(t, lanes[0], "")
	assertReason(t, lanes[1], "step-failed", "away.invalid", "allowPublicTargets")
	assertReason(t, lanes[2], "step-failed", "HTTP 404")
	assertReason(t, lanes[3], "step-failed", "not a valid CSS selector")
	assertReason(t, lanes[4], "step-failed", "Click #hang")
	if skipped := lanes[2].Steps[1]; skipped.Status != bundle.Skipped || skipped.Screenshot != "" {
		t.Errorf("a step that never ran: %+v", skipped)
	}
}

// startRemoteBrowser returns the DevTools URL of an offline browser that the wizard did not start, and a way to kill it.
func startRemoteBrowser(t *testing.T) (serverURL string, kill func()) {
	t.Helper()
	program, err := browser.FindExecutable(os.Getenv(config.BrowserVariable))
	if err != nil {
		t.Fatal(err)
	}
	profile, err := os.MkdirTemp("", "wizard-profile-")
	if err != nil {
		t.Fatal(err)
	}
	cmd := process.NewCommand(t.Context(), profile, program, "--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-port=0", "--user-data-dir="+profile,
		"--no-proxy-server", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "about:blank")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = process.Wait(cmd); os.RemoveAll(profile) })
	waitUntil(t, "the second browser listens", func() bool { return strings.Contains(fixture.Read(profile, "DevToolsActivePort"), "\n") })
	port, _, _ := strings.Cut(fixture.Read(profile, "DevToolsActivePort"), "\n")
	return "http://127.0.0.1:" + port, func() { _ = cmd.Cancel() }
}

func waitUntil(t testing.TB, description string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", description)
		}
	}
}

// readLatestRun is the text of the run that is being written.
func readLatestRun(dir string) string {
	files, _ := filepath.Glob(filepath.Join(dir, bundle.RunsDir, "*", bundle.RunFile))
	if len(files) == 0 {
		return ""
	}
	return fixture.Read("", files[len(files)-1])
}

const waitForever = "version: 1\nsteps: [{ action: wait, expect: { text: never shown } }]"

func TestLabRunsOnARemoteBrowser(t *testing.T) {
	t.Parallel()
	ingestion := startUnreachedCollector(t)
	remote, kill := startRemoteBrowser(t)
	dir := newLabProject("devices: [mobile]", joinScenario).WriteTempDir(t)
	wizardWithoutBrowser := fixture.Wizard{Path: wizard.Path, Env: append(slices.Clone(wizard.Env), config.BrowserVariable+"=no-such-browser")}
	app := startShop(t, formatInitScript(ingestion, ""))
	args := []string{"lab", "run", "shop", "--offline", "--env-file", "lab.env", "--app-url", app, "--browser-url", remote}
	requireSuccess(t, wizardWithoutBrowser, dir, args...)

	// The browser outlived the run. Now it dies in the middle of one.
	dir = newLabProject(desktopOnly, waitForever).WriteTempDir(t)
	cmd := wizardWithoutBrowser.Command(t.Context(), dir, append(args, "--app-url", startShop(t, ""))...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	waitUntil(t, "a step is stored", func() bool { return strings.Contains(readLatestRun(dir), "-001.png") })
	kill()
	_ = cmd.Wait()
	assertContains(t, readLatestRun(dir), `"reason": "lane-crashed"`, `"verdict": "incomplete"`)
	runProgram(t, dir, wizard.Path, "lab", "verify")
}

func TestLabStopsEverythingOnInterrupt(t *testing.T) {
	t.Parallel()
	port, err := devserver.FindFreePort()
	if err != nil {
		t.Fatal(err)
	}
	app := fmt.Sprint("http://127.0.0.1:", port)
	dir := newLabProject("execution: { concurrency: 1 }\nsubject: { serve: [node, server.cjs], appUrl: '"+app+"' }", waitForever).With("server.cjs", fmt.Sprintf(`
process.on('SIGTERM', () => {});
require('http').createServer((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('Hello')).listen(%d, '127.0.0.1');`, port)).WriteTempDir(t)
	cmd := wizard.Command(t.Context(), dir, "lab", "run", "shop", "--offline")
	var stderr strings.Builder
	if cmd.Stderr = &stderr; cmd.Start() != nil {
		t.Fatal("the wizard did not start")
	}
	waitUntil(t, "a step is stored", func() bool { return strings.Contains(readLatestRun(dir), "-001.png") })
	_ = cmd.Process.Signal(os.Interrupt)
	_ = cmd.Wait()
	assertContains(t, stderr.String(), "interrupted; the evidence so far is in")
	assertContains(t, runProgram(t, dir, wizard.Path, "lab", "verify"), "valid      yes", "incomplete")
	assertContains(t, readLatestRun(dir), `"reason": "interrupted"`, "-001.png")
	assertStopped(t, app)
}

// startWatch starts `wizard lab watch`, which serves until the test ends. It returns the observer's URL, and a function that signals the process and waits for it.
func startWatch(t *testing.T, dir string, args ...string) (observerURL string, stop func(os.Signal)) {
	t.Helper()
	cmd := wizard.Command(t.Context(), dir, append([]string{"lab", "watch", "--offline", "--no-open", "--env-file", "lab.env"}, args...)...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	stdout, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("the wizard did not start")
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if serverURL, found := strings.CutPrefix(lines.Text(), "Watch at "); found {
			return serverURL, func(signal os.Signal) { _ = cmd.Process.Signal(signal); _ = cmd.Wait() }
		}
	}
	t.Fatal("the wizard printed no URL")
	return "", nil
}

func TestLabPagesBlockUnloadRequests(t *testing.T) {
	t.Parallel()
	app := startShop(t, fmt.Sprintf(`const serverURL = %q;
addEventListener('pagehide', () => { navigator.sendBeacon(serverURL, 'beacon'); fetch(serverURL, { method: 'POST', keepalive: true }); });`, startUnreachedCollector(t)+"/api/ingestion/events"))
	chrome := launchBrowser(t)
	page := openTab(t, chrome, browser.NewDesktopDevice(), app)
	if _, err := page.Open(app+"/?again", time.Minute); err != nil {
		t.Fatal(err)
	}
	waitUntil(t, "the first page's unload requests are seen", func() bool { return len(page.GetObservations().SDKRequests) == 2 })
	page.Close()
	openTab(t, chrome, browser.NewDesktopDevice(), app+"/pricing") // a request that escaped has arrived by now
}
