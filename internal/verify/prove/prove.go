// Package prove loads an app in a real browser and waits for the SDK to send a recording.
package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/platform/atomicfile"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/harness"
)

// Options configure a proof.
type Options = harness.Options

// Run proves an app, which may be nil if there is an AppURL. An error means that the proof could not run.
func Run(ctx context.Context, repo *project.Repo, app *framework.App, options Options) (Result, error) {
	h, err := harness.Start(ctx, repo, app, options)
	if err != nil {
		return ConvertStartError(err)
	}
	defer h.Close()
	return RunIn(ctx, h)
}

// ConvertStartError returns a failed Result for an error of harness.Start that is the app's, and any other error unchanged.
func ConvertStartError(err error) (Result, error) {
	serverErr, isServerError := errors.AsType[harness.ServerError](err)
	if !isServerError {
		return Result{}, err
	}
	result := newResult("")
	if result.Cause, result.Message = ServerDidNotStart, err.Error()+"."; serverErr.IsBuildFailure {
		result.Cause = BuildFailed
	}
	return result, nil
}

// RunIn proves the app of a running harness.
func RunIn(ctx context.Context, h *harness.Harness) (Result, error) {
	// errorWaitPeriod lets hydration finish after the first recording, so that its errors are reported.
	const errorWaitPeriod = 50 * time.Millisecond
	h.Progress("Opening " + h.URL + " in a browser")
	result, startTime := newResult(h.URL), time.Now()
	page, err := h.NewPage(browser.PageOptions{})
	if err == nil {
		err = h.GetAcceptButton().Validate(page)
	}
	if err != nil {
		return result, cmp.Or(ctx.Err(), err)
	}
	if _, err := page.Open(h.URL, harness.LoadTimeout); browser.IsConnectionError(err) {
		result.Cause, result.Message = ServerDidNotStart, fmt.Sprintf("%s could not be opened (%v). Start the app and try again.", h.URL, err)
		return result, ctx.Err()
	}
	result.ConsentGranted = h.WaitForRecording(ctx, page, harness.SDKInitTimeout)
	page.WaitUntilIdle(ctx, errorWaitPeriod)
	e := evidence{sdk: page.GetSDKState(), Observations: page.GetObservations()}
	e.noInitCause, e.noInitMessage = h.ExplainNoInit(result.ConsentGranted)
	result.classify(e, h.Config)
	result.Screenshot = saveScreenshot(page, h.Repo.Root, getScreenshotName(h.Repo.Root, h.App))
	result.Milliseconds = time.Since(startTime).Milliseconds()
	return result, ctx.Err()
}

// getScreenshotName differs for each app of a repository, because one run can prove several. app can be nil.
func getScreenshotName(root string, app *framework.App) string {
	if app == nil || app.Dir == root {
		return "prove.png"
	}
	return "prove-" + strings.ReplaceAll(fspath.Rel(root, app.Dir), "/", "-") + ".png"
}

// saveScreenshot writes the screenshot outside the project and returns its path, or "" on any failure.
func saveScreenshot(page *browser.Page, root, name string) string {
	screenshot, err := page.CaptureScreenshot()
	stateDir, stateDirErr := config.GetStateDir(root)
	if err != nil || stateDirErr != nil || os.MkdirAll(stateDir, 0o700) != nil {
		return ""
	}
	file := path.Join(stateDir, name)
	if atomicfile.Write(file, screenshot, 0o600) != nil {
		return ""
	}
	return file
}
