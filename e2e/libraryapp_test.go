//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/manifests"
)

// heavyModules is the node_modules directory of e2e/libraries/package.json, which `just libraries` installs.
var heavyModules = os.Getenv("WIZARD_TEST_HEAVY_MODULES")

const conditionTimeout = 30 * time.Second

// listLibraryApps returns the light fixtures that match pattern, and under `just libraries` the heavy ones too.
func listLibraryApps(pattern string) []fixture.Project {
	return slices.DeleteFunc(fixture.LoadLibraryApps(pattern), func(app fixture.Project) bool { return app.Header["heavy"] != "" && heavyModules == "" })
}

// serveLibraryApp installs the SDK in app, type checks it, and returns the URL of its production build.
func serveLibraryApp(t *testing.T, app fixture.Project, installFlags ...string) string {
	t.Helper()
	mux := newAuthBackends()
	server := httptest.NewServer(allowCORS(mux))
	t.Cleanup(server.Close)
	app = app.With()
	for name, text := range app.Files {
		app.Files[name] = strings.ReplaceAll(text, "BACKEND_URL", server.URL)
	}
	dir, moduleDirectory := writeLibraryApp(t, app)
	requireSuccess(t, wizard, dir, append([]string{"--yes", "--skip-deps", "--agent", "builtin"}, installFlags...)...)

	var manifest struct{ Scripts map[string]string }
	if err := json.Unmarshal([]byte(app.Files["package.json"]), &manifest); err != nil {
		t.Fatal(err)
	}
	searchPath := "PATH=" + filepath.Join(moduleDirectory, ".bin") + string(os.PathListSeparator) + os.Getenv("PATH")
	runProgram(t, dir, "env", searchPath, "sh", "-c", manifest.Scripts["typecheck"]+" && "+manifest.Scripts["build"])
	if heavyModules != "" {
		lintAdapters(t, dir)
	}
	if app.Header["static"] == "" {
		return startAppServer(t, dir, searchPath, manifest.Scripts["start"])
	}
	mux.Handle("/", http.FileServer(http.Dir(filepath.Join(dir, app.Header["static"]))))
	if urlPath, file, found := strings.Cut(app.Header["serves"], " "); found {
		mux.HandleFunc(urlPath, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFile(w, r, filepath.Join(moduleDirectory, file))
		})
	}
	return server.URL
}

func writeLibraryApp(t *testing.T, app fixture.Project) (dir, moduleDirectory string) {
	t.Helper()
	if heavyModules == "" {
		return createWithModules(t, app), modules
	}
	// Turbopack rejects a node_modules symlink that leaves its root, so the app goes beside the directory.
	dir, err := os.MkdirTemp(filepath.Dir(heavyModules), app.Name+"-")
	if err == nil {
		err = app.Write(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir, heavyModules
}

// lintAdapters runs typescript-eslint's strictest presets, which need the libraries' own types.
func lintAdapters(t *testing.T, dir string) {
	t.Helper()
	fixture.WriteFiles(t, dir, "adapters.eslint.mjs", `import ts from 'typescript-eslint';
export default [...ts.configs.strictTypeChecked, ...ts.configs.stylisticTypeChecked, { languageOptions: { parserOptions: { projectService: true } } }];`)
	runProgram(t, dir, filepath.Join(heavyModules, ".bin", "eslint"), "--config", "adapters.eslint.mjs", "**/humanbehavior.{consent,identify,identify.client}.ts")
}

func startAppServer(t *testing.T, dir, searchPath, script string) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	_ = listener.Close()
	_, port, _ := net.SplitHostPort(address)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", "exec env "+script)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	cmd.Env = slices.Concat(wizard.Env, []string{searchPath, "PORT=" + port, "ORIGIN=http://" + address, "NEXTAUTH_URL=http://" + address})
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for deadline := time.Now().Add(conditionTimeout); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", address); err == nil {
			_ = connection.Close()
			return "http://" + address
		}
	}
	t.Fatalf("%q did not listen on %s", script, address)
	return ""
}

// visitor is a browser profile with one tab of an app.
type visitor struct {
	*browser.Page
	t   *testing.T
	url string
}

func launchOfflineBrowser(t *testing.T) *browser.Browser {
	t.Helper()
	launched, err := browser.Launch(t.Context(), browser.Options{Path: os.Getenv("HB_WIZARD_BROWSER"), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(launched.Close)
	return launched
}

func newVisitor(t *testing.T, launched *browser.Browser, url, initScript string) visitor {
	t.Helper()
	page, err := launched.NewPage(browser.PageOptions{Device: browser.NewDesktopDevice(), LoopbackOnly: true, KeepStorageEmpty: true, InitScript: initScript})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if observed := page.GetObservations(); len(observed.Errors)+len(observed.HydrationErrors) > 0 {
			t.Errorf("the page had errors: %q %q", observed.Errors, observed.HydrationErrors)
		}
		page.Close()
	})
	v := visitor{page, t, url}
	v.loadPage()
	return v
}

func (v visitor) loadPage() {
	v.t.Helper()
	if _, err := v.Open(v.url, conditionTimeout); err != nil {
		v.t.Fatal(err)
	}
}

func (v visitor) waitUntil(description string, isDone func() bool) {
	v.t.Helper()
	if !v.WaitUntil(v.t.Context(), conditionTimeout, isDone) {
		state, _ := v.ReadState()
		v.t.Fatalf("timeout waiting until %s; the page is %+v", description, state)
	}
}

// clickElement uses DOM events, so that an overlay or an animation does not matter.
func (v visitor) clickElement(selector string) {
	v.t.Helper()
	v.waitUntil(selector+" is visible", func() bool { _, err := v.Find(selector); return err == nil })
	if _, err := v.Evaluate[bool](fmt.Sprintf("setTimeout(() => document.querySelector(%q).click()) > 0", selector)); err != nil {
		v.t.Fatal(err)
	}
}

// getEndUserID returns the SDK's anonymous ID, or "".
func (v visitor) getEndUserID() string {
	id, _ := v.Evaluate[string](fmt.Sprintf("cookieStore.get(%q).then((cookie) => cookie?.value ?? '')", manifests.GetEnv().Cookie))
	return id
}

// assertSDKIsAbsent fails if the SDK is loaded, has stored anything, or has sent more than postCount requests.
func (v visitor) assertSDKIsAbsent(step string, postCount int) {
	v.t.Helper()
	v.WaitUntilIdle(v.t.Context(), 300*time.Millisecond)
	isLoaded, err := v.Evaluate[bool]("'HumanBehaviorTracker' in window")
	if state, posts := v.GetSDKState(), v.GetObservations().SDKRequests; err != nil || isLoaded || state.HasStorage || len(posts) > postCount {
		v.t.Fatalf("%s: the SDK is loaded: %t (%v); its state is %+v; it sent %d requests", step, isLoaded, err, state, len(posts)-postCount)
	}
}
