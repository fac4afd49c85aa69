//go:build e2e

package e2e

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/devserver"
)

const fullSnapshot = `"type":2,"data":{"node"`

// recordCanaries plants the canaries before recording starts and again during it, and returns every request body.
func recordCanaries(page modulePage) string {
	page.evaluate[any](fixture.FormatPlantCanariesCall())
	page.run("hb.setRecordingConsent(true)")
	page.waitForRequest(fullSnapshot)
	page.evaluate[any](fixture.FormatPlantCanariesCall())
	page.run(`document.body.insertAdjacentHTML('beforeend', '<p class="customer" data-name="canaryname"><b>canaryselector</b><img src="/canaryphoto.png"></p><hr id="last">');
		const circular = {}; circular.self = circular; hb.trackEvent('circular', circular);
		hb.trackEvent('paid', { total: 42, count: 3n, orderId: 'ord_7Hq2Lx9Vb4Nt6Zp1Rk8wQ', card: 4111111111111111, password: 'canaryproperty', to: ['canary.list@example.com'] })`)
	page.waitForRequest(fullSnapshot, `"id":"last"`)
	page.waitForRequest(`"eventName":"paid"`, `"total":42`, `"orderId":"ord_7Hq2Lx9Vb4Nt6Zp1Rk8wQ"`)
	page.waitForRequest("missing.json")
	page.waitForRequest("$rageclick")
	page.run(`document.body.append('canary.beacon@example.com'); await new Promise((resolve) => setTimeout(resolve)); dispatchEvent(new Event('pagehide'))`)
	page.DrainSDK(page.t.Context())
	return page.joinRequestBodies()
}

func TestModulePrivacyLevels(t *testing.T) {
	t.Parallel()
	chrome := launchBrowser(t)
	for _, level := range []string{"standard", "strict", "sdk"} {
		t.Run(level, func(t *testing.T) {
			dir := installModule(t, newModuleApp(), "--privacy", level, "--consent", "manual")
			if level != "sdk" {
				fixture.WriteFiles(t, dir, "src/humanbehavior.js", strings.Replace(fixture.Read(dir, "src/humanbehavior.js"), "privateSelectors = []", "privateSelectors = ['.customer']", 1))
			}
			bodies := recordCanaries(openModulePage(t, chrome, serveBuild(t, dir)+"/"+fixture.CanaryQuery, browser.PageOptions{}))
			// The sdk level shows that the canaries reach a request unless they are scrubbed.
			if canaries := fixture.FindCanaries(bodies); level == "sdk" && len(canaries) < 35 || level != "sdk" && len(canaries) > 0 {
				t.Errorf("%d canaries were sent: %q", len(canaries), canaries)
			}
			for _, text := range []string{fixture.OrdinaryText, "Send to ", `"title":"Inbox of`} {
				if isSent := strings.Contains(bodies, text); isSent == (level == "strict") {
					t.Errorf("%q: isSent = %v", text, isSent)
				}
			}
			assertContains(t, bodies, "utm_source=mail", "/avatar.png?w=64")
			assertNotContains(t, bodies, "canarypassword", "canaryconsole")
		})
	}
}

type sentIdentity struct{ UserID, SessionID string }

func (p modulePage) waitForIdentity(id string) (identity sentIdentity) {
	p.t.Helper()
	if err := json.Unmarshal(p.waitForRequest(`"userAttributes":{"id":"`+id+`"`).Body, &identity); err != nil {
		p.t.Fatal(err)
	}
	return identity
}

func (p modulePage) assertNothingIsStored() {
	p.t.Helper()
	if keys := p.evaluate[[]string](moduleScript.FormatCall("listStoredKeys")); len(keys) > 0 {
		p.t.Errorf("stored: %q", keys)
	}
}

func TestModuleConsentAndIdentity(t *testing.T) {
	t.Parallel()
	chrome, appURL := launchBrowser(t), serveBuild(t, installModule(t, newModuleApp(), "--consent", "manual"))
	openPage := func(t *testing.T) modulePage {
		return openModulePage(t, chrome, appURL, browser.PageOptions{KeepStorageEmpty: true})
	}

	t.Run("before consent", func(t *testing.T) {
		page := openPage(t)
		page.run("hb.identifyUser('user_a'); hb.trackEvent('too_early'); hb.setRecordingConsent(false)")
		page.evaluate[any](moduleScript.FormatCall("simulateActivity"))
		page.assertNothingIsStored()
		if count := page.evaluate[int]("performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('.js')).length"); count != 1 || page.joinRequestBodies() != "" {
			t.Errorf("%d scripts were loaded, and this was sent: %s", count, page.joinRequestBodies())
		}
		page.run("hb.setRecordingConsent(true); for (let index = 0; index < 150; index++) hb.trackEvent('queued_' + index)")
		page.waitForIdentity("user_a")
		page.waitForRequest(`"queued_99"`)
		page.DrainSDK(t.Context())
		assertNotContains(t, page.joinRequestBodies(), "too_early", "queued_100")
	})

	t.Run("withdrawal while loading", func(t *testing.T) {
		page := openPage(t)
		page.run("hb.setRecordingConsent(true); hb.setRecordingConsent(false)")
		page.waitUntilTrue("window.HumanBehaviorTracker") // the SDK defines it when it is imported
		page.evaluate[any](moduleScript.FormatCall("simulateActivity"))
		page.assertNothingIsStored()
	})

	t.Run("withdrawal and a second grant", func(t *testing.T) {
		page := openPage(t)
		page.run("hb.identifyUser('user_a'); hb.setRecordingConsent(true)")
		first := page.waitForIdentity("user_a")
		page.waitForRequest(fullSnapshot)
		page.run("hb.setRecordingConsent(false); hb.trackEvent('while_withdrawn'); document.body.innerHTML = 'Shown while withdrawn'")
		page.evaluate[any](moduleScript.FormatCall("simulateActivity"))
		page.assertNothingIsStored()
		page.run("document.body.innerHTML = 'Shown again'; hb.setRecordingConsent(true)")
		if resumed := page.waitForRequest(fullSnapshot, "Shown again"); strings.Contains(string(resumed.Body), first.UserID) {
			t.Error("the user ID survived the withdrawal")
		}
		assertNotContains(t, page.joinRequestBodies(), "while_withdrawn", "Shown while withdrawn", "$button_clicked", "missing.json", "pushState")
	})

	t.Run("withdrawal in another tab", func(t *testing.T) {
		page := openPage(t)
		sibling, err := page.NewSibling()
		if err != nil {
			t.Fatal(err)
		}
		other := modulePage{sibling, t}
		other.load(appURL)
		for _, tab := range []modulePage{page, other} {
			tab.run("hb.setRecordingConsent(true)")
			tab.waitForTracker()
		}
		page.run("hb.setRecordingConsent(false)")
		other.waitUntilTrue("!window.__humanBehaviorGlobalTracker")
		other.evaluate[any](moduleScript.FormatCall("simulateActivity"))
		other.assertNothingIsStored()
		assertNotContains(t, other.joinRequestBodies(), "$button_clicked")
	})

	t.Run("consecutive users", func(t *testing.T) {
		page := openPage(t)
		page.run("hb.setRecordingConsent(true); hb.resetUser(); hb.identifyUser('user_a'); hb.identifyUser('user_a')")
		identities := []sentIdentity{page.waitForIdentity("user_a")}
		page.waitForRequest(fullSnapshot)
		page.run("hb.trackEvent('signed_out'); hb.resetUser(); hb.identifyUser('user_b')")
		identities = append(identities, page.waitForIdentity("user_b"))
		page.waitForRequest("signed_out", identities[0].SessionID)
		page.waitForRequest(fullSnapshot, identities[1].SessionID)
		page.run("hb.identifyUser('user_c')") // without a sign-out
		identities = append(identities, page.waitForIdentity("user_c"))
		page.load(appURL) // a sign-out that is a page load
		page.run("hb.setRecordingConsent(true); hb.resetUser(); hb.identifyUser('user_d')")
		identities = append(identities, page.waitForIdentity("user_d"))
		for i, identity := range identities {
			if slices.ContainsFunc(identities[:i], func(other sentIdentity) bool {
				return other.UserID == identity.UserID || other.SessionID == identity.SessionID
			}) {
				t.Errorf("users share an ID: %+v", identities)
			}
		}
		if count := strings.Count(page.joinRequestBodies(), `{"id":"user_a"}`); count != 1 {
			t.Errorf("user_a was identified %d times", count)
		}

		page.load(appURL) // a restored session continues
		page.run("hb.setRecordingConsent(true); hb.identifyUser('user_d'); hb.trackEvent('returned')")
		page.waitForRequest("returned", identities[3].UserID, identities[3].SessionID)
	})

	t.Run("console", func(t *testing.T) {
		page := openPage(t)
		page.run("window.methods = { ...console }; hb.setRecordingConsent(true)")
		page.waitForTracker()
		if changed := page.evaluate[[]string]("Object.keys(methods).filter((name) => name !== 'memory' && console[name] !== methods[name])"); len(changed) > 0 {
			t.Errorf("console methods were replaced: %q", changed)
		}
	})
}

func TestModuleDoesNotRecordWithoutItsScrubber(t *testing.T) {
	t.Parallel()
	chrome := launchBrowser(t)
	for name, testCase := range map[string]struct{ missingPath, old, replacement, expected string }{
		"failed chunk":      {"privacy", "", "", "Failed to fetch"},
		"invalid selector":  {"-none-", "privateSelectors = []", "privateSelectors = ['..name']", "not a valid selector"},
		"other SDK version": {"-none-", "  isLoading = false;\n  if", "  delete sdk.HumanBehaviorAPI.prototype.sendBeaconEvents;\n  if", "lacks sendBeaconEvents"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := installModule(t, newModuleApp(), "--consent", "manual")
			fixture.WriteFiles(t, dir, "src/humanbehavior.js", strings.Replace(fixture.Read(dir, "src/humanbehavior.js"), testCase.old, testCase.replacement, 1))
			page := openModulePage(t, chrome, serveBuild(t, dir, testCase.missingPath), browser.PageOptions{KeepStorageEmpty: true})
			page.run("console.warn = (...args) => (window.warning = args.join(' ')); hb.setRecordingConsent(true)")
			page.waitUntilTrue("window.warning")
			assertContains(t, page.evaluate[string]("warning"), "Human Behavior is not recording", testCase.expected)
			page.run("hb.identifyUser('user_a'); hb.trackEvent('clicked'); hb.resetUser()")
			page.assertNothingIsStored()
		})
	}
}

func TestRecordProductionSkipsTheDevServer(t *testing.T) {
	t.Parallel()
	dir := installModule(t, newModuleApp(), "--record", "production")
	openModulePage(t, launchBrowser(t), serveBuild(t, dir), browser.PageOptions{}).waitForRequest(fullSnapshot)
	server, err := devserver.Serve(t.Context(), devserver.Command{Dir: dir, Argv: []string{filepath.Join(modules, ".bin", "vite"), "--port", "0"}}, "")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Stop()
	page := openModulePage(t, launchBrowser(t), server.URL, browser.PageOptions{KeepStorageEmpty: true})
	page.waitUntilTrue("window.hb")
	page.WaitUntilIdle(t.Context(), 500*time.Millisecond)
	assertNotContains(t, page.evaluate[string]("performance.getEntriesByType('resource').map(({ name }) => name).join()"), "privacy")
	page.assertNothingIsStored()
}
