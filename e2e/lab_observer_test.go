//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
)

func TestObserverFollowsARunAndOpensFromDisk(t *testing.T) {
	t.Parallel()
	const markup = `</script><img src=x onerror="window.ran=1">;base64,`
	app := startShop(t, formatInitScript(startUnreachedCollector(t), "")+`if (location.search && innerWidth > 400) throw new Error(decodeURIComponent(location.hash.slice(1)));`)
	dir := newLabProject("", joinScenario).Replace("humanbehavior/labs/shop.yaml", "[join]", "[join, basket]").With("humanbehavior/scenarios/basket.yaml", `version: 1
title: Find the basket
persona: regular
steps:
  - { action: goto, label: Follow a shared link, path: '/?from=mail#`+markup+`' }
  - { action: goto, label: Open the basket, path: /basket }
  - { action: click, label: Pay, selector: button }`).WriteTempDir(t)
	chrome := launchBrowser(t)
	observerURL, _ := startWatch(t, dir, "shop", "--app-url", app)
	live := openTab(t, chrome, laptop, observerURL)
	live.waitForCondition("document.querySelector('.heading [data-status=fail]') && document.images.length === 4")
	live.assertRendered("lab-overview")
	live.click(".card")
	live.click("#step-4")
	live.waitForText(selectedStep+" .events", "joined")
	live.assertVisible(".controls", "img")
	live.waitForCondition("document.querySelector('.pointer')")
	live.assertRendered("lab-player")
	_ = live.Press("ArrowLeft")
	live.waitForCondition("location.hash.endsWith('/4')")
	live.click("#play")
	live.waitForCondition("location.hash.endsWith('/6')")

	// A copy in another directory has no other file to load.
	pages, _ := filepath.Glob(filepath.Join(dir, ".humanbehavior/runs/*/observer/index.html"))
	copyDir := fixture.Project{}.With("copy.html", fixture.Read("", pages[0])).WriteTempDir(t)
	phone := openTab(t, chrome, browser.NewMobileDevice(), "file://"+copyDir+"/copy.html")
	phone.waitForCondition("document.images.length === 4")
	phone.assertRendered("lab-phone-overview")
	phone.click("#card-basket-regular-mobile")
	phone.assertVisible(selectedStep, "img")
	phone.assertRendered("lab-phone-player")
	phone.click(".back")
	phone.click("#card-basket-regular-desktop")
	phone.waitForText(".list", markup)
	phone.waitForCondition("document.images.length === 1 && !window.ran")
	runProgram(t, dir, wizard.Path, "lab", "verify")
}

// stuckScenario passes two steps, and never finishes its third.
const stuckScenario = "version: 1\nsteps: [{ action: goto, path: /pricing }, { action: scroll }, { action: goto, path: /unresponsive }, { action: scroll }]"

func TestObserverShowsAStoppedRunAsInterrupted(t *testing.T) {
	for name, signal := range map[string]os.Signal{"interrupt": os.Interrupt, "kill": os.Kill} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, chrome := newLabProject(desktopOnly, stuckScenario).WriteTempDir(t), launchBrowser(t)
			observerURL, stop := startWatch(t, dir, "shop", "--app-url", startShop(t, ""))
			waitUntil(t, "the second step is stored", func() bool { return strings.Contains(readLatestRun(dir), "-002.png") })
			page := openTab(t, chrome, laptop, observerURL)
			page.waitForCondition("document.title.startsWith('running') && document.querySelector('.card').hash.endsWith('/3')")
			stop(signal)
			page.waitForText(".heading .badge", "interrupted")
			page.waitForCondition("document.title.startsWith('interrupted')")
			page.assertRendered("lab-" + name)
			page.click(".card")
			page.waitForText(".stage", "interrupted during this step")
			page.click("#step-0")
			page.waitForText(".stage", "wizard lab watch --run 2")
			page.assertRendered("lab-stopped")

			observerURL, _ = startWatch(t, dir, "--run", "latest")
			pages, _ := filepath.Glob(filepath.Join(dir, ".humanbehavior/runs/*/observer/index.html"))
			for _, pageURL := range []string{observerURL, "file://" + pages[0]} {
				page = openTab(t, chrome, laptop, pageURL)
				page.waitForCondition("document.title.startsWith('interrupted') && document.images[0].naturalWidth")
			}
		})
	}
}

func TestObserverKeepsAFailureAfterInterrupt(t *testing.T) {
	t.Parallel()
	// The page stops responding once its step has failed, which keeps the lane running.
	dir := newLabProject(desktopOnly, "version: 1\nsteps: [{ action: click, selector: '#hang' }]").WriteTempDir(t)
	observerURL, stop := startWatch(t, dir, "shop", "--app-url", startShop(t, `document.body.innerHTML = '<button id="hang" onclick="for (;;);">Hang</button>';`))
	page := openTab(t, launchBrowser(t), laptop, observerURL)
	page.waitForCondition("document.querySelector('.track [data-status=failed]')")
	stop(os.Interrupt)
	page.waitForText(".card .badge", "failed")
	assertContains(t, readLatestRun(dir), `"reason": "step-failed"`, `"verdict": "fail"`)
}

func TestObserverOpensATimedOutLaneAtItsStuckStep(t *testing.T) {
	t.Parallel()
	dir := newLabProject(desktopOnly+"execution: { timeoutSeconds: 15 }", stuckScenario).WriteTempDir(t)
	result := runShop(t, dir, "incomplete", "--app-url", startShop(t, ""))
	assertReason(t, result.Lanes[0], "timed-out", "timeoutSeconds")
	page := openTab(t, launchBrowser(t), laptop, "file://"+filepath.Join(dir, result.Observer))
	page.click(".card")
	page.waitForText(selectedStep, "timed out")
	page.waitForText(".stage", "timed out during this step")
	page.assertRendered("lab-timed-out")
}

func TestObserverShowsASmokeLab(t *testing.T) {
	t.Parallel()
	empty := fixture.Project{}.With("notes.txt", "no app").WriteTempDir(t)
	fixture.CommitAll(t, empty)
	dir := newLabProject("", "").With("humanbehavior/labs/shop.yaml", "version: 1\nsubject: { repos: [{ url: '"+empty+"' }] }").WriteTempDir(t)
	page := openTab(t, launchBrowser(t), laptop, "file://"+filepath.Join(dir, runShop(t, dir, "fail").Observer))
	page.waitForText(".checklist [data-status=failed]", "Detect its apps")
	page.assertRendered("lab-smoke-overview")
	page.click(".card")
	page.waitForText(selectedStep, "no app that the wizard supports")
	page.waitForCondition("!document.querySelector('.viewer')")
	page.assertRendered("lab-smoke")
}
