//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
)

var labScreenshotDir = flag.String("lab-screenshots", "", "save screenshots of the observer in this `directory`")

type labTab struct {
	*browser.Page
	t *testing.T
}

func openTab(t *testing.T, chrome *browser.Browser, device browser.Device, serverURL string) labTab {
	t.Helper()
	page, err := chrome.NewPage(browser.PageOptions{Device: device})
	if err == nil {
		_, err = page.Open(serverURL, time.Minute)
	}
	if err != nil {
		t.Fatal(err)
	}
	return labTab{page, t}
}

func (p labTab) waitForCondition(condition string) {
	p.t.Helper()
	waitUntil(p.t, condition, func() bool {
		isTrue, _ := browser.RunAction(p.Page, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		return isTrue
	})
}

func (p labTab) click(selector string) {
	p.t.Helper()
	p.waitForCondition(fmt.Sprintf("document.querySelector(%q)", selector))
	element, err := p.Find(selector)
	if err != nil {
		p.t.Fatal(err)
	}
	if spot, err := element.GetClickPoint(); err != nil || p.Click(spot) != nil {
		p.t.Fatalf("%s cannot be pressed: %v", selector, err)
	}
}

// assertVisible requires that each selector's first match is entirely in the viewport, and is neither clipped nor covered.
func (p labTab) assertVisible(selectors ...string) {
	p.t.Helper()
	for _, selector := range selectors {
		p.waitForCondition(fmt.Sprintf(`((element) => {
			const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
			return width > 1 && height > 1 && left >= 0 && right <= innerWidth
				&& [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint((left + right) / 2, y)));
		})(document.querySelector(%q))`, selector))
	}
}

// waitForText waits until the first match of selector contains text.
func (p labTab) waitForText(selector, text string) {
	p.t.Helper()
	p.waitForCondition(fmt.Sprintf("document.querySelector(%q).textContent.includes(%q)", selector, text))
}

func (p labTab) evaluate(script string) {
	p.t.Helper()
	p.waitForCondition("(" + script + ", true)")
}

func launchBrowser(t testing.TB) *browser.Browser {
	t.Helper()
	chrome, err := browser.Launch(t.Context(), browser.Options{Path: os.Getenv(config.BrowserVariable), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(chrome.Close)
	return chrome
}

var laptop = browser.Device{Width: 1280, Height: 800}

const selectedStep = ".step[aria-current=true]"

// assertRendered expects every screenshot loaded, nothing wider than the screen, and no error.
func (p labTab) assertRendered(name string) {
	p.t.Helper()
	p.waitForCondition("[...document.images].every((image) => image.naturalWidth > 0) && document.documentElement.scrollWidth <= document.documentElement.clientWidth")
	if errors := p.GetObservations().Errors; len(errors) > 0 {
		p.t.Errorf("page errors: %v", errors)
	}
	if *labScreenshotDir != "" {
		screenshot, _ := p.CaptureScreenshot()
		fixture.WriteFiles(p.t, *labScreenshotDir, name+".png", string(screenshot))
	}
}
