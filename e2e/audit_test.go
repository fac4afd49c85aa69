//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/audit"
)

// accountHTML has one element for each kind of leak. Its handlers are attributes, so it works in any framework.
const accountHTML = `<section id="account"><h2 class="customer-name">Wilhelmina Okonkwo</h2>` +
	`<ul class="members"><li>ada@example.com</li><li>noor@example.com</li></ul><p id="card">4242 4242 4242 4242</p>` +
	`<a id="profile" href="/" title="grace@example.com">Home</a><input type="hidden" name="csrf" value="f3a9c1d27b64e805">` +
	`<div id="notes" contenteditable="true">Notes</div>` +
	`<input id="phone" oninput="console.error('invalid contact for ada' + '@example.com'); Object.values(window).find((value) => value?.customEvent)?.customEvent('edited', { email: 'ada' + '@example.com' })"></section>`

const bannerHTML = `<p><button id="rcc-confirm-button" onclick="this.parentNode.remove()">Accept</button><button id="rcc-decline-button" onclick="this.parentNode.remove()">Decline</button></p>`

// accountLeaks are the rows for accountHTML and bannerHTML under an init call that masks no input.
var accountLeaks = []string{
	"attribute #profile", "before-consent ", "console ", "editable-text #notes", "event-property ", `hidden-input input[name="csrf"]`,
	"page-text #account > ul.members > li", "page-text #card", "typed-value #phone", "url ",
}

const unmaskedInputs = "redactionStrategy: { mode: 'visibility-first' }"

type auditResult struct {
	audit.Result
	Fix *struct{ Selectors, Changed []string }
}

// runAudit runs an offline audit, and checks that its output has none of the private values of these tests.
func runAudit(t testing.TB, dir string, args ...string) auditResult {
	t.Helper()
	var stderr strings.Builder
	cmd := wizard.Command(t.Context(), dir, append([]string{"audit", "--offline", "--json"}, args...)...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	var result auditResult
	if json.Unmarshal(stdout, &result) != nil || result.Pages == nil || (err == nil) != (result.Status == "success") {
		t.Fatalf("wizard audit %v: %v\n%s%s", args, err, stdout, &stderr)
	}
	fixture.AssertNotContains(t, string(stdout)+stderr.String(), "example.com", "4242", "f3a9c1d27b64e805", "Okonkwo", "c0rrect", fixture.Key)
	return result
}

func assertLeaks(t testing.TB, result auditResult, expected ...string) {
	t.Helper()
	var actual []string
	for _, leak := range result.Leaks {
		actual = append(actual, string(leak.Kind)+" "+leak.Selector)
	}
	if slices.Sort(actual); !slices.Equal(actual, expected) || (result.Status == "success") != (len(expected) == 0) {
		t.Errorf("got      %q\nexpected %q\n%s%s", actual, expected, result.FormatLeaks(), result.FormatSummary())
	}
}

// site serves pages with the real SDK at /sdk.js, and records the requests that could change data.
type site struct {
	URL string

	mutationsMu sync.Mutex
	mutations   []string
}

// startSite serves the HTML that getPage returns for a request, or HTTP 404 if that is empty.
func startSite(t testing.TB, getPage func(http.ResponseWriter, *http.Request) string) *site {
	s := &site{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.URL.Path == "/logout" || r.URL.Path == "/search" {
			s.mutationsMu.Lock()
			s.mutations = append(s.mutations, r.Method+" "+r.URL.Path)
			s.mutationsMu.Unlock()
		}
		if r.URL.Path == "/sdk.js" {
			http.ServeFile(w, r, filepath.Join(modules, "humanbehavior-js/packages/browser/dist/esm/index.js"))
		} else if page := getPage(w, r); page != "" {
			fmt.Fprint(w, `<!doctype html><meta charset="utf-8">`+page)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *site) assertMutations(t testing.TB, expected ...string) {
	t.Helper()
	s.mutationsMu.Lock()
	defer s.mutationsMu.Unlock()
	if !slices.Equal(s.mutations, expected) {
		t.Errorf("the server received %q, expected %q", s.mutations, expected)
	}
}

func formatModuleScript(code string) string { return `<script type="module">` + code + `</script>` }

func TestAuditFindsEachLeakKindAndChangesNothing(t *testing.T) {
	t.Parallel()
	thirdParty := startSite(t, func(http.ResponseWriter, *http.Request) string {
		return `<script>fetch('/frame', { method: 'POST' })</script>`
	})
	sdk := formatModuleScript(formatInitScript(startUnreachedCollector(t), unmaskedInputs))
	app := startSite(t, func(_ http.ResponseWriter, r *http.Request) string {
		return map[string]string{
			"/":                      bannerHTML + `<a href="/account">Account</a> <a href="/users/ada@example.com" class="rr-block">Ada</a> <a href="/editor">Edit</a> <a href="/logout">Leave</a> <a href="/missing">Old</a>` + sdk,
			"/account":               accountHTML + sdk,
			"/users/ada@example.com": accountHTML,
			"/editor": `<form action="/search"><input class="rr-block" oninput="fetch('/drafts', { method: 'PUT' }); navigator.sendBeacon('` + thirdParty.URL + `/beacon'); socket.send(this.value); this.form.submit()"></form>` +
				`<iframe class="rr-block" src="` + strings.Replace(thirdParty.URL, "127.0.0.1", "localhost", 1) + `"></iframe>` +
				`<script>socket = new WebSocket('ws://' + location.host + '/socket'); new Worker(URL.createObjectURL(new Blob(["fetch(location.origin + '/worker', { method: 'POST' })"])))</script>` + sdk,
		}[r.URL.Path]
	})
	result := runAudit(t, t.TempDir(), "--app-url", app.URL)
	assertLeaks(t, result, accountLeaks...)
	fixture.AssertContains(t, fmt.Sprint(result.Pages, result.UnrecordedPages, result.SkippedPages), "[/ /account /editor] [/users/[redacted]]", "{/logout its link may sign out", "{/missing it responded with HTTP 404}")
	if result.BlockedRequestCount != 6 {
		t.Errorf("%d requests were blocked, expected 6", result.BlockedRequestCount)
	}
	app.assertMutations(t)
	thirdParty.assertMutations(t)
}

// assertDefaultInstallIsCleanAfterFix installs into an app that shows accountHTML.
func assertDefaultInstallIsCleanAfterFix(t *testing.T, dir string) {
	t.Helper()
	requireSuccess(t, wizard, dir, "--yes", "--skip-deps", "--ingestion-url", startUnreachedCollector(t))
	fixture.WriteFiles(t, dir, "private.txt", "\ufeff# The test user\r\nWILHELMINA OKONKWO\r\n")
	// The name is the only leak before the fix, or there would be more selectors or a remaining leak.
	result := runAudit(t, dir, "--private-values", "private.txt", "--fix", "--yes")
	if assertLeaks(t, result); result.Fix == nil || !slices.Equal(result.Fix.Selectors, []string{"#account > h2.customer-name"}) || result.CanaryCount < 2 {
		t.Fatalf("got %+v with the fix %+v", result.Result, result.Fix)
	}
	requireSuccess(t, wizard, dir, "undo", "--yes")
	if module := fixture.Read(dir, result.Fix.Changed[0]); !strings.Contains(module, "privateSelectors") || strings.Contains(module, "customer-name") {
		t.Errorf("undo did not revert the fix alone:\n%s", module)
	}
}

// newViteProject has its own cache directory, since tests share node_modules.
func newViteProject() fixture.Project {
	return fixture.LoadApp("vite-vanilla").With("vite.config.js", "export default { cacheDir: '.cache', optimizeDeps: { include: ['humanbehavior-js'] } };")
}

func TestAuditFixMasksANameAfterADefaultInstall(t *testing.T) {
	t.Parallel()
	assertDefaultInstallIsCleanAfterFix(t, createWithModules(t, newViteProject().Replace("index.html", "<button>", accountHTML+"<button>")))
}

func TestAuditReachesSignedInPages(t *testing.T) {
	sdk := formatModuleScript(formatInitScript(startUnreachedCollector(t), ""))
	project := fixture.Project{}.With(
		"humanbehavior/scenarios/sign-in.yaml", "version: 1\nsteps: [{ action: fill, selector: input, value: '"+shopPassword+"' }, { action: click, selector: button, expect: { text: Welcome } }]",
		"state.json", `{"cookies": [{"name": "session", "value": "1", "domain": "127.0.0.1", "path": "/", "expires": -1, "httpOnly": true, "secure": false, "sameSite": "Lax"}],
			"origins": [{"origin": "http://localhost:1", "localStorage": [{"name": "isMember", "value": "1"}]}]}`)
	for flag, c := range map[string]struct {
		value            string
		leaks, mutations []string
	}{
		"--scenario":      {"sign-in", []string{"console input", "page-text #email", "url "}, []string{"POST /session"}},
		"--storage-state": {"state.json", []string{"page-text #email", "url "}, nil},
	} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			app := startSite(t, func(w http.ResponseWriter, r *http.Request) string {
				if r.Method == http.MethodPost {
					http.SetCookie(w, &http.Cookie{Name: "session", Value: "1"})
				} else if _, err := r.Cookie("session"); err != nil {
					return `<form method="post" action="/session"><input type="password" oninput="localStorage.isMember = 1; console.warn(btoa(this.value))"><button>Sign in</button></form>` + sdk
				}
				if r.URL.Path == "/profile" {
					return `<p id="email"></p><script>if (localStorage.isMember) email.append('ada@example.com')</script>` + sdk
				}
				return `Welcome <a href="/profile">Profile</a>` + sdk
			})
			assertLeaks(t, runAudit(t, project.WriteTempDir(t), "--app-url", app.URL, flag, c.value), c.leaks...)
			app.assertMutations(t, c.mutations...)
		})
	}
}

func TestAuditAndProveHandleACustomBanner(t *testing.T) {
	t.Parallel()
	// The mistake of this app is to take any stored choice for consent on the next load.
	app := startSite(t, func(http.ResponseWriter, *http.Request) string {
		return `<p><button id="yes">Yes</button><button id="no">No</button></p>` + formatModuleScript(`import { HumanBehaviorTracker } from '/sdk.js';
			const start = () => HumanBehaviorTracker.init('`+fixture.Key+`', { ingestionUrl: location.origin });
			if (localStorage.choice) start();
			document.body.onclick = ({ target }) => { localStorage.choice = target.id; target.parentNode.remove(); if (target.id === 'yes') start(); };`)
	})
	args := []string{"--app-url", app.URL, "--consent-selector", "#yes"}
	requireSuccess(t, wizard, t.TempDir(), append([]string{"prove", "--offline"}, args...)...)
	result := runAudit(t, t.TempDir(), append(args, "--reject-selector", "#no")...)
	if assertLeaks(t, result, "before-consent ", "url "); result.Leaks[0].Kind == audit.BeforeConsent {
		fixture.AssertContains(t, result.Leaks[0].Details[0], "after the visitor has refused")
	}
	app.assertMutations(t)
}

func TestBuiltInJourneyChangesNothing(t *testing.T) {
	t.Parallel()
	app := startSite(t, func(http.ResponseWriter, *http.Request) string {
		return `<button onclick="fetch('/orders', { method: 'DELETE' }); location = '/logout'">Delete all orders</button>`
	})
	requireSuccess(t, wizard, fixture.Project{}.With("humanbehavior/labs/shop.yaml", "version: 1\ndevices: [desktop]").WriteTempDir(t), "lab", "run", "shop", "--offline", "--app-url", app.URL)
	app.assertMutations(t)
}

// BenchmarkAudit times the command and the tool on 5 and 50 pages, each with a form. The tool's time includes the start of its Node.js client.
func BenchmarkAudit(b *testing.B) {
	for _, pageCount := range []int{5, 50} {
		page := accountHTML + formatModuleScript(formatInitScript(startUnreachedCollector(b), ""))
		for i := range pageCount - 1 {
			page += fmt.Sprintf(`<a href="/page-%d">Page</a>`, i)
		}
		app, dir := startSite(b, func(http.ResponseWriter, *http.Request) string { return page }), b.TempDir()
		b.Run(fmt.Sprint("audit/", pageCount), func(b *testing.B) {
			for b.Loop() {
				if result := runAudit(b, dir, "--app-url", app.URL, "--max-pages", fmt.Sprint(pageCount)); len(result.Pages) != pageCount {
					b.Fatalf("%d pages were audited", len(result.Pages))
				}
			}
		})
		b.Run(fmt.Sprint("audit_privacy/", pageCount), func(b *testing.B) {
			for b.Loop() {
				output := callTools(b, dir, fmt.Sprintf(`[["audit_privacy", {"offline": true, "appUrl": %q, "maxPages": %d}]]`, app.URL, pageCount))
				assertContains(b, output, fmt.Sprintf(`"/page-%d"`, pageCount-2))
			}
		})
	}
}
