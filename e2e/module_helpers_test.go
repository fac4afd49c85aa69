//go:build e2e

package e2e

import (
	_ "embed"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/ingest"
)

//go:embed module.js
var moduleScript browser.Script

const modulePageTimeout = time.Minute

// installModule installs into a Vite app whose page has the module's exports as window.hb, and returns its directory.
func installModule(t testing.TB, app fixture.Project, flags ...string) string {
	t.Helper()
	dir := createWithModules(t, app)
	if output := wizard.JSON(t.Context(), dir, append([]string{"--yes", "--skip-deps", "--agent", "builtin"}, flags...)...); len(output.Changed) == 0 {
		t.Fatal(output.FormatFirstProblem())
	}
	fixture.WriteFiles(t, dir, "src/main.js", "import * as hb from './humanbehavior';\nwindow.hb = hb;\n")
	return dir
}

func newModuleApp() fixture.Project {
	return fixture.LoadApp("vite-vanilla").With("src/main.js", "document.title = 'Shop';\n",
		"index.html", `<!doctype html><title>Shop</title><h1>Shop</h1><script type="module" src="/src/main.js"></script>`)
}

// serveBuild builds the app in dir and returns its URL. It responds with 404 to a path that contains one of missingPaths.
func serveBuild(t testing.TB, dir string, missingPaths ...string) string {
	t.Helper()
	runProgram(t, dir, filepath.Join(modules, ".bin", "vite"), "build")
	files := http.FileServer(http.Dir(filepath.Join(dir, "dist")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if slices.ContainsFunc(missingPaths, func(part string) bool { return strings.Contains(r.URL.Path, part) }) {
			http.NotFound(w, r)
			return
		}
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// modulePage is a tab that fails the test on any error, including an uncaught exception in the page.
type modulePage struct {
	*browser.Page
	t testing.TB
}

func openModulePage(t testing.TB, chrome *browser.Browser, pageURL string, options browser.PageOptions) modulePage {
	t.Helper()
	tab, err := chrome.NewPage(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if errors := tab.GetObservations().Errors; len(errors) > 0 {
			t.Errorf("uncaught exceptions: %q", errors)
		}
		tab.Close()
	})
	page := modulePage{tab, t}
	page.load(pageURL)
	return page
}

func (p modulePage) load(pageURL string) {
	p.t.Helper()
	if _, err := p.Open(pageURL, modulePageTimeout); err != nil {
		p.t.Fatal(err)
	}
}

func (p modulePage) evaluate[T any](expression string) T {
	p.t.Helper()
	value, err := p.Evaluate[T](expression)
	if err != nil {
		p.t.Fatalf("%.100s: %v", expression, err)
	}
	return value
}

func (p modulePage) run(statements string) {
	p.t.Helper()
	p.evaluate[bool]("(async () => { " + statements + "\nreturn true })()")
}

func (p modulePage) waitUntilTrue(expression string) {
	p.t.Helper()
	if !p.WaitUntil(p.t.Context(), modulePageTimeout, func() bool { return p.evaluate[bool]("Boolean(" + expression + ")") }) {
		p.t.Fatalf("timeout waiting for %s", expression)
	}
}

func (p modulePage) waitForTracker() { p.waitUntilTrue("window.__humanBehaviorGlobalTracker") }

// waitForRequest flushes the SDK until it has sent a request that contains each of parts.
func (p modulePage) waitForRequest(parts ...string) (request ingest.Request) {
	p.t.Helper()
	if !p.WaitUntil(p.t.Context(), modulePageTimeout, func() bool {
		p.FlushSDK()
		for _, request = range p.GetObservations().SDKRequests {
			if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(string(request.Body), part) }) {
				return true
			}
		}
		return false
	}) {
		p.t.Fatalf("no request contains %q", parts)
	}
	return request
}

func (p modulePage) joinRequestBodies() string {
	var bodies strings.Builder
	for _, request := range p.GetObservations().SDKRequests {
		bodies.Write(request.Body)
	}
	return bodies.String()
}
