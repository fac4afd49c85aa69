package main

import (
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/devserver"
	"github.com/example/hbwizard/internal/verify/ingest"
)

const (
	maxGrowthBytes   = 2000
	maxScrubberBytes = 3500
	pageTimeout      = 30 * time.Second
)

//go:embed scripts.js
var pageScript browser.Script

// serveBuild serves the production build while use runs.
func (t *trial) serveBuild(use func(appURL string) error) error {
	if static := t.app.Header["static"]; static != "" {
		server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(t.dir, static))))
		defer server.Close()
		return use(server.URL)
	}
	command, err := t.getServeCommand()
	if err != nil {
		return err
	}
	server, err := devserver.Serve(t.ctx, command, "")
	if err != nil {
		return err
	}
	defer server.Stop()
	return use(strings.TrimSuffix(server.URL, "/"))
}

// getServeCommand returns the start script or, for a site with tools of its own, the command that `wizard prove` would run.
func (t *trial) getServeCommand() (devserver.Command, error) {
	if t.hasScript("start") {
		return devserver.Command{Dir: t.dir, Argv: t.getManagerArgv("run", "start")}, nil
	}
	repo, err := project.Open(t.dir)
	if err != nil {
		return devserver.Command{}, err
	}
	app, err := framework.Select(repo, framework.Selector{})
	if err != nil {
		return devserver.Command{}, err
	}
	if app.BuildCommand == nil {
		return devserver.GetDevCommand(repo, app)
	}
	return devserver.Build(t.ctx, repo, app, devserver.Command{Dir: app.Dir, Argv: app.BuildCommand})
}

// gradeInBrowser returns the cells from "events" to "initial kB".
func (t *trial) gradeInBrowser() []string {
	cells := []string{"-", "-", "-", "-"}
	if t.isNative() {
		return cells
	}
	err := t.serveBuild(func(appURL string) error {
		cells[0] = t.gradeSteps(t.checkEvents(appURL))
		bodies, err := t.recordCanaries(appURL)
		if err != nil {
			return err
		}
		cells[1], cells[2] = t.gradeSteps(checkNoCanary(bodies)), t.gradeSteps(checkOrdinaryText(bodies))
		cells[3] = t.gradeGrowth(appURL)
		return nil
	})
	if err != nil {
		cells[1] = t.gradeSteps(err)
	}
	return cells
}

func (t *trial) runProve(appURL string) (fixture.Output, error) {
	proof := t.wizard.JSON(t.ctx, t.root, "prove", "--offline", "--app-url", appURL)
	if pageErrors := slices.Concat(proof.PageErrors, proof.HydrationErrors); len(pageErrors) > 0 {
		return proof, fmt.Errorf("errors in the page: %q", pageErrors)
	}
	return proof, nil
}

func (t *trial) checkEvents(appURL string) error {
	proof, err := t.runProve(appURL)
	if err == nil && proof.Status != "success" {
		return errors.New(proof.FormatFirstProblem())
	}
	return err
}

// recordCanaries returns what the app sends of a page with canaries, both as mutations and as a full snapshot.
func (t *trial) recordCanaries(appURL string) (string, error) {
	page, err := t.chrome.NewPage(browser.PageOptions{})
	if err != nil {
		return "", err
	}
	defer page.Close()
	if _, err := page.Open(appURL+"/"+fixture.CanaryQuery, pageTimeout); err != nil {
		return "", err
	}
	page.WaitUntil(t.ctx, pageTimeout, func() bool { return page.GetObservations().FindSnapshot() != nil })
	page.WaitUntilIdle(t.ctx, 500*time.Millisecond) // hydration would remove the canaries
	if _, err := page.Evaluate[any](fixture.FormatPlantCanariesCall()); err != nil {
		return "", err
	}
	if !page.WaitUntil(t.ctx, pageTimeout, func() bool {
		page.FlushSDK()
		return slices.ContainsFunc(page.GetObservations().SDKRequests, func(request ingest.Request) bool {
			return request.HasSnapshot && strings.Contains(string(request.Body), `"tagName":"output"`) && strings.Contains(string(request.Body), "?search=")
		})
	}) {
		return "", errors.New("timeout waiting for a full snapshot of the canaries")
	}
	page.DrainSDK(t.ctx)
	var bodies strings.Builder
	for _, request := range page.GetObservations().SDKRequests {
		bodies.Write(request.Body)
	}
	return bodies.String(), nil
}

func checkNoCanary(bodies string) error {
	if canaries := fixture.FindCanaries(bodies); len(canaries) > 0 {
		return fmt.Errorf("canaries were sent: %q", canaries)
	}
	return nil
}

func checkOrdinaryText(bodies string) error {
	for _, expected := range []string{fixture.OrdinaryText, "utm_source=newsletter"} {
		if !strings.Contains(bodies, expected) {
			return fmt.Errorf("%q was not sent", expected)
		}
	}
	return nil
}

// measureInitialScripts returns the gzip size of the scripts that the page loads if the module does not request the SDK.
func (t *trial) measureInitialScripts(appURL string) (int, error) {
	// The module treats this global as the sign of a unit test runner.
	page, err := t.chrome.NewPage(browser.PageOptions{InitScript: "globalThis.beforeEach = () => {}"})
	if err != nil {
		return 0, err
	}
	defer page.Close()
	if _, err := page.Open(appURL, pageTimeout); err != nil {
		return 0, err
	}
	page.WaitUntilIdle(t.ctx, time.Second)
	return page.Evaluate[int](pageScript.FormatCall("measureLoadedScripts"))
}

// gradeGrowth returns the growth of the initial scripts.
func (t *trial) gradeGrowth(appURL string) string {
	size, err := t.measureInitialScripts(appURL)
	if err != nil {
		return t.gradeSteps(err)
	}
	growth := size - t.originalSize
	cell := fmt.Sprintf("%+.1f", float64(growth)/1000)
	if growth <= maxGrowthBytes {
		return cell
	}
	if t.app.Header["preloads"] == "scrubber" && growth <= maxGrowthBytes+maxScrubberBytes {
		return cell + " (with the preloaded scrubber)"
	}
	return cell + " " + t.gradeSteps(fmt.Errorf("the initial scripts grew by %d bytes; the limit is %d", growth, maxGrowthBytes))
}
