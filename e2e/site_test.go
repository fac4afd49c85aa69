//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/manifests"
)

// newRegistryWizard returns a wizard with no Node on its PATH, whose registry serves the SDK's tarball, or tarball if that is not empty.
func newRegistryWizard(t *testing.T, tarball string) fixture.Wizard {
	t.Helper()
	if sdk, dir := manifests.GetSDKs()["browser"].Packages[0], t.TempDir(); tarball == "" {
		tarball = fixture.Read(dir, strings.TrimSpace(runProgram(t, dir, "npm", "pack", "--silent", "--prefer-offline", sdk.Name+"@"+sdk.Range)))
	}
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(tarball)) }))
	t.Cleanup(registry.Close)
	return fixture.Wizard{Path: wizard.Path, Env: append(slices.Clone(wizard.Env), "npm_config_registry="+registry.URL, "PATH="+t.TempDir())}
}

func TestStaticSiteIsInstalledProvedAuditedAndUninstalled(t *testing.T) {
	t.Parallel()
	dir := fixture.LoadApp("static-html").Replace("index.html", "<h1>", accountHTML+"<h1>").WriteTempDir(t)
	assertOriginal := fixture.ExpectUnchanged(t, dir)
	requireSuccess(t, newRegistryWizard(t, ""), dir, "--yes", "--ingestion-url", startUnreachedCollector(t))
	assertNotContains(t, fixture.Read(dir, "humanbehavior/humanbehavior.sdk.min.js"), "\n//# sourceMappingURL")
	requireSuccess(t, wizard, dir, "prove", "--offline", "--build")
	requireSuccess(t, wizard, dir, "check", "--dist", ".")

	privateValues := filepath.Join(fixture.Project{}.With("private.txt", "Wilhelmina Okonkwo\n").WriteTempDir(t), "private.txt")
	result := runAudit(t, dir, "--private-values", privateValues, "--fix", "--yes")
	if assertLeaks(t, result); result.Fix == nil || !slices.Equal(result.Fix.Selectors, []string{"#account > h2.customer-name"}) || len(result.Pages) < 2 {
		t.Fatalf("got %+v with the fix %+v", result.Result, result.Fix)
	}
	requireSuccess(t, wizard, dir, "uninstall", "--yes")
	assertOriginal()
}

func TestScriptTagFunctionsWorkBeforeTheModuleHasLoaded(t *testing.T) {
	t.Parallel()
	const calls = `<script>HumanBehavior.identifyUser('user-1'); HumanBehavior.trackEvent('before-consent');
		if (location.hash) { HumanBehavior.setRecordingConsent(true); HumanBehavior.trackEvent('after-consent'); }</script>`
	dir := fixture.LoadApp("static-html").Replace("concerts/index.html", "<h1>", calls+"<h1>").WriteTempDir(t)
	requireSuccess(t, newRegistryWizard(t, ""), dir, "--yes", "--consent", "manual", "--ingestion-url", startUnreachedCollector(t))
	server := httptest.NewServer(http.StripPrefix("/base", http.FileServer(http.Dir(dir))))
	t.Cleanup(server.Close)
	chrome := launchOfflineBrowser(t)

	const loadedFiles = "performance.getEntriesByType('resource').map(({ name }) => name).join()"
	page := openModulePage(t, chrome, server.URL+"/base/concerts/", browser.PageOptions{KeepStorageEmpty: true})
	page.run("await import('../humanbehavior/humanbehavior.js')")
	page.assertNothingIsStored()
	assertNotContains(t, page.evaluate[string](loadedFiles), "sdk.min.js", "privacy")
	if !page.evaluate[bool]("performance.getEntriesByName(new URL('../humanbehavior/humanbehavior.js', location).href)[0].startTime >= performance.getEntriesByType('navigation')[0].domInteractive") {
		t.Error("the module was requested before the document was parsed, which invalidates a later import map")
	}

	page = openModulePage(t, chrome, server.URL+"/base/concerts/#accepted", browser.PageOptions{})
	page.waitForIdentity("user-1")
	page.waitForRequest("after-consent")
	assertNotContains(t, page.joinRequestBodies(), `"eventName":"before-consent"`)
}

func TestLabRunsOnAStaticSite(t *testing.T) {
	t.Parallel()
	dir := fixture.LoadApp("static-html").WriteTempDir(t)
	requireSuccess(t, newRegistryWizard(t, ""), dir, "--yes", "--ingestion-url", startUnreachedCollector(t))
	runProgram(t, dir, wizard.Path, "lab", "init")
	assertContains(t, runProgram(t, dir, wizard.Path, "lab", "run", "recording", "--offline"), "pass")
}

func TestModifiedTarballChangesNothing(t *testing.T) {
	t.Parallel()
	dir := fixture.LoadApp("static-html").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	tarball, _ := fixture.PackTarball(t, manifests.GetSDKs()["browser"].Standalone.Path, "run();")
	assertContains(t, newRegistryWizard(t, string(tarball)).JSON(t.Context(), dir, "--yes").Error, "failed the integrity check", "--skip-deps")
}
