package process_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/example/hbwizard/internal/platform/process"
)

func TestOnlyPackageManagersReceiveReferencedGitHubTokens(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, ".npmrc"), []byte("//registry.invalid/:_authToken=${GITHUB_TOKEN}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("NPM_CONFIG_USERCONFIG", "")
	for _, name := range []string{"GITHUB_TOKEN", "GH_TOKEN", "E2B_API_KEY"} {
		t.Setenv(name, "placeholder")
	}
	for _, c := range []struct {
		dir, program string
		expected     []string
	}{{filepath.Join(root, "apps", "web"), "npm", []string{"GITHUB_TOKEN=placeholder"}}, {root, "node", nil}, {t.TempDir(), "npm", nil}} {
		actual := slices.DeleteFunc(process.NewCommand(t.Context(), c.dir, c.program).Env, func(variable string) bool {
			return !slices.Contains([]string{"GITHUB_TOKEN=placeholder", "GH_TOKEN=placeholder", "E2B_API_KEY=placeholder"}, variable)
		})
		if !slices.Equal(actual, c.expected) {
			t.Errorf("%s in %s receives %v, expected %v", c.program, c.dir, actual, c.expected)
		}
	}
}
