package tools_test

import (
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestUninstallSDK(t *testing.T) {
	app := fixture.LoadApp("vite-react")
	dir := app.WriteTempDir(t)
	h := connectClient(t, newConfig(t, dir))
	h.callTool("install_sdk", nil, `"status":"success"`)
	assertInstalled := fixture.ExpectUnchanged(t, dir)
	h.callTool("uninstall_sdk", args{"dryRun": true}, "--- a/src/humanbehavior.ts", `"changed":[]`)
	assertInstalled()
	h.callTool("uninstall_sdk", nil, `"status":"success"`, "The SDK is removed")
	if entry := fixture.Read(dir, "src/main.tsx"); entry != app.Files["src/main.tsx"] {
		t.Errorf("the entry is %q", entry)
	}
	h.callTool("undo_install", nil)
	assertInstalled()
}
