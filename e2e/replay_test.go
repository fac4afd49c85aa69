//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
)

// replayPage contains values that resemble private data, and must be replayed unchanged.
const replayPage = `<!doctype html><title>Shop</title><link rel="stylesheet" href="/theme.css?v=3">
<style>#a1b2c3d4e5f6a7b8c9d0e1f2 { color: teal } [data-state=open] { font-size: 31px } .md\:w-1\/2 { background: url(/logo@2x.svg?v=2) }</style>
<main>
<h1 class="title_x7Hq2Lx9Vb4Nt6Zp1Rk8w">Order 4242424242424241 at 1767225600000</h1>
<p id="a1b2c3d4e5f6a7b8c9d0e1f2" data-state="open">Read how-to-install-node-26-on-ubuntu-2404, or call getElementsByTagNameNS(). Ticket #123 costs $1,299.00?</p>
<p class="md:w-1/2">Follow @shop, and install react@19.3.1.</p>
<img src="/logo@2x.svg?w=64&q=75" alt=""> <img srcset="/logo@2x.svg?sig=abc 1x, /missing.svg?sig=def 2x" alt=""> <img src="/verify/step-2-checkmark.svg" alt="">
<img src="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='17' height='9'/%3E" alt="">
<svg width="200" height="90" viewBox="0 0 5000 5000"><defs><circle id="dot7Hq2Lx9Vb4Nt6Zp1Rk8w" r="900" cx="900" cy="900"/></defs>
<path d="M 4242 4242 4242 4242 L1a2 2 0 0 1" fill="red"/><path d="M10 10h4000v300c0 1.1-.9 2-2 2H12a2 2 0 0 1-2-2z" fill="blue"/>
<polygon points="4111 1111 1111 1111 20 30"/><use href="#dot7Hq2Lx9Vb4Nt6Zp1Rk8w"/><text x="9" y="4000" font-size="900">Total</text></svg>
<table><tr><td colspan="2" style="color: rgb(1, 2, 3)">Cell</td></tr></table><input type="submit" value="Place order"><progress value="3" max="4"></progress>
</main><script type="module" src="/src/main.js"></script>`

func TestScrubbedRecordingReplaysLikeThePage(t *testing.T) {
	t.Parallel()
	const image = `<svg xmlns="http://www.w3.org/2000/svg" width="64" height="20"/>`
	dir := installModule(t, newModuleApp().With("index.html", replayPage, "public/logo@2x.svg", image, "public/verify/step-2-checkmark.svg", image,
		"public/theme.css", ".title_x7Hq2Lx9Vb4Nt6Zp1Rk8w { color: purple } @media (min-width: 1px) { td { font-size: 23px } }",
		"public/player.html", "<!doctype html><body>", "public/replay.js", fixture.Read(filepath.Join(modules, "@rrweb/replay/dist"), "replay.js")))
	chrome, appURL := launchBrowser(t), serveBuild(t, dir)
	page := openModulePage(t, chrome, appURL, browser.PageOptions{})
	page.waitForRequest(fullSnapshot)
	page.run(`const main = document.querySelector('main');
		main.querySelector('td').style.backgroundImage = 'url(/logo@2x.svg?v=4)';
		main.querySelector('h1').firstChild.data += ' is paid';
		main.insertAdjacentHTML('beforeend', '<p data-state="open">Added later <img src="/logo@2x.svg?h=20"></p>');
		await Promise.all([...document.images].map((image) => image.decode()))`)
	page.waitForRequest("Added later")

	var events []json.RawMessage
	for _, request := range page.GetObservations().SDKRequests {
		var batch struct{ Events []json.RawMessage }
		if err := json.Unmarshal(request.Body, &batch); err != nil {
			t.Fatal(err)
		}
		events = append(events, batch.Events...)
	}
	expected := page.evaluate[[]string](moduleScript.FormatCall("describePage"))
	player := openModulePage(t, chrome, appURL+"/player.html", browser.PageOptions{})
	actual := player.evaluate[[]string](moduleScript.FormatCall("describeReplay", "/replay.js", events))
	if len(actual) != len(expected) || len(expected) < 20 {
		t.Fatalf("the page has %d elements, and the replay has %d", len(expected), len(actual))
	}
	for i := range expected {
		if actual[i] != expected[i] {
			t.Errorf("page:   %s\nreplay: %s", expected[i], actual[i])
		}
	}
}

func (p modulePage) readThreadMilliseconds() float64 {
	_, enableErr := chromedp.Call(p.Context, performance.Enable, performance.EnableParams{})
	result, err := chromedp.Call(p.Context, performance.GetMetrics, cdp.Empty{})
	i := slices.IndexFunc(result.Metrics, func(metric *performance.Metric) bool { return metric.Name == "ThreadTime" })
	if i < 0 {
		p.t.Fatalf("no ThreadTime metric: %v", errors.Join(enableErr, err))
	}
	return result.Metrics[i].Value * 1000
}

// BenchmarkScrubSnapshot reports the main thread's CPU time that scrubbing adds to a full snapshot of 10,000 nodes: in a new page, and the median of 15.
func BenchmarkScrubSnapshot(b *testing.B) {
	chrome, appURL := launchBrowser(b), serveBuild(b, installModule(b, newModuleApp()))
	var first, median []float64
	for b.Loop() {
		page := openModulePage(b, chrome, appURL, browser.PageOptions{})
		page.waitForTracker()
		page.evaluate[any](moduleScript.FormatCall("fillPage", 10_000))
		page.run("await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))") // layout is not part of the measurement
		durations := make([]float64, 15)
		for i := range durations {
			page.evaluate[any](moduleScript.FormatCall("captureSnapshot"))
			page.run("window.scrubSnapshot = () => " + moduleScript.FormatCall("scrubSnapshot") + "; await new Promise((resolve) => requestIdleCallback(resolve))")
			startTime := page.readThreadMilliseconds()
			page.run("scrubSnapshot()")
			durations[i] = page.readThreadMilliseconds() - startTime
		}
		assertNotContains(b, page.evaluate[string]("JSON.stringify(__humanBehaviorGlobalTracker.capturedSnapshot)"), "@example.com")
		first, median = append(first, durations[0]), append(median, slices.Sorted(slices.Values(durations))[len(durations)/2])
		page.Close()
	}
	b.ReportMetric(slices.Min(first), "first-ms")
	b.ReportMetric(slices.Min(median), "median-ms")
}
