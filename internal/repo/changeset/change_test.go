package changeset_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/repo/changeset"
)

func TestDiffOmitsTheContextOfDeploymentConfigs(t *testing.T) {
	for name, expectsContext := range map[string]bool{"compose.yaml": false, "web.Dockerfile": false, "settings.py": false, "vite.config.ts": true, "package.json": true} {
		diff := changeset.FormatDiff("/app", []changeset.Change{{Path: "/app/" + name, Before: "context\n", After: "context\nadded\n"}})
		if !strings.Contains(diff, "+added") || strings.Contains(diff, "context") != expectsContext {
			t.Errorf("%s: unexpected diff:\n%s", name, diff)
		}
	}
}
