//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"testing"

	cdpinput "github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/observer"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/pkg/security/redact"
)

// serveLargeRun serves a run in progress, with 32 lanes of 35 steps. The first lane is running.
func serveLargeRun(t *testing.T) (observerURL string, writer *bundle.Writer, lanes []bundle.Lane) {
	t.Helper()
	for i := range 32 {
		lanes = append(lanes, bundle.Lane{ID: fmt.Sprint("lane-", i), Title: "Checkout", Persona: "Newcomer", Device: []string{"desktop", "mobile"}[i%2], Status: bundle.Passed})
	}
	writer, err := bundle.Create(t.TempDir(), bundle.Run{Title: "Large run", Screenshots: "raw", Lanes: lanes}, redact.NewForStorage())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(writer.Close)
	var screenshot bytes.Buffer
	_ = png.Encode(&screenshot, image.NewGray(image.Rect(0, 0, 3, 2))) // a buffer never fails
	step := bundle.Step{Label: "Open a page", Status: bundle.Passed, URL: "http://localhost/%E8%B2%B7%E3%81%84%E7%89%A9/%E2%80%AE", Screenshot: writer.SaveScreenshot("lane", 1, screenshot.Bytes())}
	for i := range lanes {
		for range 35 {
			lanes[i].Steps = append(lanes[i].Steps, step)
		}
	}
	lanes[0].Status, lanes[0].Steps[34] = bundle.Running, bundle.Step{Label: "Pay", Status: bundle.Running}
	lanes[2].PageErrors = []string{"TypeError: basket is undefined"}
	lanes[2].Steps[34].Screenshot = ""
	lanes[3].SetOutcome(bundle.Failed, "step-failed", `Step 35, Open a page: the page does not show "Thank you for your order", and the URL does not include "/confirmation"`)
	lanes[3].Steps[34].Status = bundle.Failed
	for _, lane := range lanes {
		writer.UpdateLane(lane)
	}
	server, err := observer.Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	server.ServeBundle(writer.Bundle)
	return server.URL, writer, lanes
}

func TestObserverWithALargeRun(t *testing.T) {
	t.Parallel()
	chrome := launchBrowser(t)
	observerURL, writer, lanes := serveLargeRun(t)

	t.Run("leaving a lane restores its card", func(t *testing.T) {
		page := openTab(t, chrome, laptop, observerURL)
		defer page.Close()
		for _, leaveLane := range []func(){
			func() { page.evaluate("history.back()") }, func() { _ = page.Press("Escape") }, func() { page.click(".back") },
		} {
			page.click("#card-lane-29")
			// Neither of these adds a history entry.
			page.click("#step-30")
			_ = page.Press("ArrowLeft")
			page.waitForCondition("location.hash === '#lane-29/30'")
			leaveLane()
			page.waitForCondition("document.activeElement.id === 'card-lane-29'")
			page.assertVisible("#card-lane-29")
		}
	})

	t.Run("an update between press and release keeps the click", func(t *testing.T) {
		page := openTab(t, chrome, laptop, observerURL+"#lane-0/35")
		defer page.Close()
		page.waitForText(selectedStep, "running")
		page.assertRendered("lab-running")
		element, err := page.Find("#step-32 strong")
		if err != nil {
			t.Fatal(err)
		}
		point, _ := element.GetClickPoint()
		_, _ = browser.RunAction(page.Page, chromedp.MouseEvent(cdpinput.DispatchMouseEventTypeMousePressed, point.X, point.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
		lanes[0].Steps[32].Millis = 123
		writer.UpdateLane(lanes[0])
		page.waitForText("#step-32", "123 ms")
		_, _ = browser.RunAction(page.Page, chromedp.MouseEvent(cdpinput.DispatchMouseEventTypeMouseReleased, point.X, point.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
		page.waitForCondition("location.hash === '#lane-0/33'")
	})

	for name, device := range map[string]browser.Device{"laptop": laptop, "phone": browser.NewMobileDevice()} {
		t.Run("a long lane fits a "+name, func(t *testing.T) {
			page := openTab(t, chrome, device, observerURL)
			defer page.Close()
			for _, laneID := range []string{"lane-3", "lane-4"} {
				page.click("#card-" + laneID)
				page.waitForCondition("document.querySelector('#step-34[aria-current=true]')")
				page.assertVisible(selectedStep, "img", "#play", ".track [aria-current=true]", ".back")
				page.assertRendered("lab-long-" + name + "-" + laneID)
				page.click(".back")
			}
		})
	}

	t.Run("details", func(t *testing.T) {
		page := openTab(t, chrome, laptop, observerURL)
		defer page.Close()
		page.waitForText("#card-lane-2 .tag[data-status=error]", "1 page error")
		page.click("#card-lane-2")
		page.waitForText(".stage", "could not capture the page")
		page.waitForText(".url", "/買い物/%E2%80%AE")
	})
}
