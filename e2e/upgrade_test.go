//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
)

func TestUpgradedAppRecordsAndScrubs(t *testing.T) {
	t.Parallel()
	const email = "private@example.com"
	app := fixture.LoadApp("vite-vanilla").Replace("index.html", "</h1>", "</h1><p>"+email+"</p>").
		Replace("package.json", `"devDependencies"`, `"dependencies": { "humanbehavior-js": "^0.5.70" }, "devDependencies"`)
	for name, text := range fixture.LoadProjects("first-release")[0].Files {
		if file, isOwn := strings.CutPrefix(name, app.Name+"/"); isOwn {
			app.Files[file] = text
		}
	}
	dir := createWithModules(t, app)
	output := requireSuccess(t, wizard, dir, "--yes", "--skip-deps", "--agent", "builtin")
	fixture.AssertContains(t, strings.Join(output.Notes, "\n"), "Upgrade: ")
	page := openModulePage(t, launchOfflineBrowser(t), serveBuild(t, dir), browser.PageOptions{Device: browser.NewDesktopDevice(), LoopbackOnly: true})
	page.waitForRequest("Vite vanilla")
	fixture.AssertNotContains(t, page.joinRequestBodies(), email)
}
