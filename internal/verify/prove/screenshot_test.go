package prove

import (
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
)

func TestEachAppHasItsOwnScreenshot(t *testing.T) {
	for app, expected := range map[*framework.App]string{nil: "prove.png", {Dir: "/repo"}: "prove.png", {Dir: "/repo/apps/web"}: "prove-apps-web.png"} {
		if actual := getScreenshotName("/repo", app); actual != expected {
			t.Errorf("the name is %q, expected %q", actual, expected)
		}
	}
}
