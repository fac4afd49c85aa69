package process

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/example/hbwizard/pkg/security"
)

// listRegistryTokens returns the GitHub tokens that a package manager's config references, as NAME=value.
// A project that installs from GitHub Packages cannot run its package manager without them.
func listRegistryTokens(dir, program string) []string {
	tokens := security.FilterGitHubTokens(os.Environ())
	if len(tokens) == 0 || !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, program) {
		return nil
	}
	home, _ := os.UserHomeDir() // empty if there is no home directory
	dirs := []string{home, dir}
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Dir(dir))
	}
	config, _ := os.ReadFile(os.Getenv("NPM_CONFIG_USERCONFIG")) // a missing file references nothing
	for _, dir := range dirs {
		for _, name := range []string{".npmrc", ".yarnrc.yml", "bunfig.toml", ".bunfig.toml"} {
			text, _ := os.ReadFile(filepath.Join(dir, name))
			config = append(config, text...)
		}
	}
	return slices.DeleteFunc(tokens, func(token string) bool {
		name, _, _ := strings.Cut(token, "=")
		return !strings.Contains(string(config), "${"+name) && !strings.Contains(string(config), "$"+name)
	})
}
