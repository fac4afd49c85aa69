//go:build e2e && frameworks

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/manifests"
)

// TestAuditInFrameworks installs each framework from npm, so it runs with `just audit-frameworks` and not in CI.
func TestAuditInFrameworks(t *testing.T) {
	// No link leads to /account, so the audit must find it among the static routes. In Vite it is the only page.
	for _, c := range []struct{ app, pageFile, pageFormat, clientFile, clientSuffix string }{
		{"vite-vanilla", "index.html", `<!doctype html><title>Shop</title><div></div><script>document.querySelector('div').innerHTML = %q</script><script type="module" src="/src/main.js"></script>`, "src/main.js", ""},
		{"next-app", "app/account/page.jsx", `export default function Page() { return <div dangerouslySetInnerHTML={{ __html: %q }} />; }`, "instrumentation-client.js", ""},
		{"nuxt4", "app/pages/account.vue", "<script setup>const html = %q</script><template><div v-html=\"html\" /></template>", "app/plugins/replay.client.js", "export default defineNuxtPlugin(() => {});"},
		{"sveltekit", "src/routes/account/+page.svelte", `{@html %q}`, "src/hooks.client.js", ""},
	} {
		t.Run(c.app, func(t *testing.T) {
			project := fixture.LoadApp(c.app).With(c.pageFile, fmt.Sprintf(c.pageFormat, accountHTML))
			if c.app == "vite-vanilla" {
				project = project.With(c.clientFile, "console.log('shop');\n")
			}
			if c.app == "nuxt4" {
				project = project.With("app/app.vue", "<template><NuxtPage /></template>", "app/pages/index.vue", "<template><h1>Shop</h1></template>")
			}
			dir, sdk := project.WriteTempDir(t), manifests.GetSDKs()["browser"].Packages[0]
			runProgram(t, dir, "npm", "install", "--save-exact", sdk.Name+"@"+sdk.Range)

			original := fixture.Read(dir, c.clientFile)
			fixture.WriteFiles(t, dir, c.pageFile, fmt.Sprintf(c.pageFormat, accountHTML+bannerHTML), c.clientFile, fmt.Sprintf(
				"import { HumanBehaviorTracker } from 'humanbehavior-js';\nHumanBehaviorTracker.init(%q, { ingestionUrl: %q, %s });\n%s", fixture.Key, startUnreachedCollector(t), unmaskedInputs, c.clientSuffix))
			assertLeaks(t, runAudit(t, dir, "--consent-selector", "#rcc-confirm-button"), accountLeaks...)

			if fixture.WriteFiles(t, dir, c.pageFile, fmt.Sprintf(c.pageFormat, accountHTML), c.clientFile, original); original == "" {
				os.Remove(filepath.Join(dir, c.clientFile))
			}
			assertDefaultInstallIsCleanAfterFix(t, dir)
		})
	}
}
