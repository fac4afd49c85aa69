//go:build e2e

package e2e

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/analysis/consent"
)

// The npm libraries are real. Cookiebot, OneTrust and Google Consent Mode are mocks, written from their documentation.
func TestConsentManagersGateRecording(t *testing.T) {
	t.Parallel()
	launched := launchOfflineBrowser(t)
	for _, app := range listLibraryApps("consent/*") {
		t.Run(app.Name, func(t *testing.T) {
			managers := consent.ListManagers()
			manager := managers[slices.IndexFunc(managers, func(manager *consent.Manager) bool { return manager.Name == app.Header["library"] })]
			acceptSelector, rejectSelector := cmp.Or(manager.AcceptSelector, app.Header["accept"]), cmp.Or(manager.RejectSelector, app.Header["reject"])
			url := serveLibraryApp(t, app)

			rejecting := newVisitor(t, launched, url, "")
			rejecting.waitUntil("the banner is visible", func() bool { _, err := rejecting.Find(rejectSelector); return err == nil })
			rejecting.assertSDKIsAbsent("before a choice", 0)
			rejecting.clickElement(rejectSelector)
			rejecting.assertSDKIsAbsent("after a rejection", 0)
			rejecting.loadPage()
			rejecting.assertSDKIsAbsent("on the next page", 0)

			accepting := newVisitor(t, launched, url, "")
			waitForSnapshot := func() {
				t.Helper()
				accepting.waitUntil("a snapshot is sent", func() bool { accepting.FlushSDK(); return accepting.GetObservations().FindSnapshot() != nil })
			}
			accepting.clickElement(acceptSelector)
			waitForSnapshot()
			firstID := accepting.getEndUserID()
			accepting.loadPage()
			waitForSnapshot()
			if id := accepting.getEndUserID(); id == "" || id != firstID {
				t.Errorf("the end user ID changed from %q to %q on the next page", firstID, id)
			}

			accepting.clickElement("#withdraw")
			accepting.waitUntil("storage is cleared", func() bool { return accepting.getEndUserID() == "" && !accepting.GetSDKState().HasStorage })
			accepting.WaitUntilIdle(t.Context(), 300*time.Millisecond)
			postCount := len(accepting.GetObservations().SDKRequests)
			accepting.DispatchMouseMove()
			accepting.FlushSDK()
			accepting.loadPage()
			accepting.assertSDKIsAbsent("after a withdrawal", postCount)
		})
	}
}
