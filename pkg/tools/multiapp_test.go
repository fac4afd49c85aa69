package tools_test

import (
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestInstallSDKInSeveralApps(t *testing.T) {
	dir := fixture.LoadProjects("layouts/workspace")[0].WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	h := connectClient(t, newConfig(t, dir))
	result := h.callTool("install_sdk", args{"apps": []string{"apps/web", "apps/admin"}, "skipDeps": true}, "apps/web/instrumentation-client.js", "apps/admin/src/humanbehavior.js")
	if apps, _ := result["apps"].([]any); result["status"] != "success" || len(apps) != 2 {
		t.Errorf("the result is %v, expected success in two apps", result)
	}
	h.callTool("undo_install", nil)
}
