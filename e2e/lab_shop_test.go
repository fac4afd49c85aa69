//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

const shopPassword = "c0rrect horse&staple"

const shopPage = `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>Seed shop</title>
<style>
body { margin: 0; font: 22px/1.5 sans-serif; background: #f5f3ea; color: #21362a } nav { padding: 20px 8vw; background: #21523a; color: #fff } nav a { float: right; color: inherit }
main { max-width: 560px; margin: 7vh auto; padding: 0 28px } h1 { font-size: min(64px, 11vw); line-height: 1.1 } label, input, select { display: block; width: 100%%; box-sizing: border-box }
input, select, button { margin: 4px 0 18px; padding: 12px 20px; border: 1px solid #b9c0ae; border-radius: 10px; font: inherit } button { background: #21523a; color: #fff }
</style>
<nav><b>Seed shop</b> <a href="/pricing" target="_blank">Prices</a></nav>
<main><h1>Grow something good</h1><form>
<label>Name <input name="who"></label><label>Password <input type="password"></label>
<label>Garden <select><option>Balcony<option>Allotment</select></label><button>Join</button></form><output></output></main>
%s`

const shopScript = `document.querySelector('form').addEventListener('submit', (event) => {
  event.preventDefault();
  const { who } = event.target;
  document.querySelector('output').textContent = 'Welcome, ' + who.value + ' of the ' + document.querySelector('select').value;
  window.tracker?.customEvent('joined', window.extra?.());
});`

const joinScenario = `version: 1
title: Join the shop
steps:
  - { action: goto, label: Open the home page, path: /, expect: { text: Grow something good } }
  - { action: fill, label: Give a name, selector: "[name=who]", value: Noor }
  - { action: fill, label: Choose a password, selector: "[type=password]", valueEnv: LAB_PASSWORD }
  - { action: fill, label: Pick a garden, selector: select, value: Allotment }
  - action: click
    label: Join
    selector: button
    expect: { text: "Welcome, Noor of the Allotment", stateChanged: true, sdkEvent: joined }
  - { action: click, label: Look at the prices, selector: nav a, expect: { urlIncludes: /pricing, selectorVisible: h1 } }
`

// startCollector starts an ingestion service that counts what reaches it.
func startCollector(t testing.TB) (string, *atomic.Int32) {
	var received atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		received.Add(1)
		w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
		w.Header().Set("Access-Control-Allow-Headers", "authorization, content-type")
		fmt.Fprint(w, "{}")
	}))
	t.Cleanup(server.Close)
	return server.URL, &received
}

// startUnreachedCollector fails the test if anything reaches it.
func startUnreachedCollector(t testing.TB) string {
	serverURL, received := startCollector(t)
	t.Cleanup(func() {
		if received.Load() > 0 {
			t.Errorf("%d of the SDK's requests left the browser", received.Load())
		}
	})
	return serverURL
}

func formatInitScript(ingestion, options string) string {
	return fmt.Sprintf("import { HumanBehaviorTracker } from '/sdk.js'; window.tracker = HumanBehaviorTracker.init(%q, { ingestionUrl: %q, %s });", fixture.Key, ingestion, options)
}

// startShop serves a small app, whose home page also runs a script. The real SDK is at /sdk.js.
func startShop(t testing.TB, script string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/sdk.js":
			http.ServeFile(w, r, filepath.Join(modules, "humanbehavior-js/packages/browser/dist/esm/index.js"))
		case "/":
			fmt.Fprintf(w, shopPage, `<script type="module">`+shopScript+script+`</script>`)
		case "/unresponsive":
			<-r.Context().Done()
		case "/pricing":
			fmt.Fprint(w, strings.Replace(fmt.Sprintf(shopPage, ""), "Grow something good", "£4 a month", 1))
		default:
			w.WriteHeader(http.StatusNotFound)
			top, _, _ := strings.Cut(fmt.Sprintf(shopPage, ""), "<h1>")
			fmt.Fprint(w, top+"<h1>Page not found</h1><p>Nothing grows here.")
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// newLabProject is a project with the lab "shop". Its manifest gets the given lines.
func newLabProject(manifest, scenario string) fixture.Project {
	return fixture.Project{}.With("humanbehavior/labs/shop.yaml", "version: 1\ntitle: Joining the seed shop\nscenarios: [join]\n"+manifest,
		"humanbehavior/scenarios/join.yaml", scenario, "lab.env", "LAB_PASSWORD='"+shopPassword+"'\n")
}

type labResult struct {
	Verdict, Error, Bundle, Observer, Summary string
	Lanes                                     []bundle.Lane
}

// runShop runs the lab "shop" offline, and expects a verdict and a valid bundle that does not contain the password.
func runShop(t testing.TB, dir, verdict string, args ...string) labResult {
	t.Helper()
	stdout, _ := wizard.Command(t.Context(), dir, append([]string{"lab", "run", "shop", "--offline", "--json", "--env-file", "lab.env"}, args...)...).Output()
	var result labResult
	if err := json.Unmarshal(stdout, &result); err != nil || result.Verdict != verdict {
		t.Fatalf("expected the verdict %s, got %s", verdict, stdout)
	}
	runProgram(t, dir, wizard.Path, "lab", "verify")
	assertNotContains(t, string(stdout)+fixture.Read(dir, result.Bundle+"/run.json")+fixture.Read(dir, result.Observer), "c0rrect", fixture.Key)
	return result
}

func assertReason(t testing.TB, lane bundle.Lane, reason string, texts ...string) {
	t.Helper()
	if lane.Reason != reason {
		t.Errorf("expected the reason %q, got %+v", reason, lane)
	}
	assertContains(t, lane.Message, texts...)
}
