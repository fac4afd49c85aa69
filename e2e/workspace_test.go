//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

// newWorkspace has two apps and a library. Vite is a local stub, so only the SDK is downloaded.
func newWorkspace(rootFields string) fixture.Project {
	workspace := fixture.Project{}.With("package.json", `{"private": true, `+rootFields+`"workspaces": ["apps/*", "apps/web/library"]}`, ".gitignore", "node_modules\n",
		"apps/web/library/package.json", `{"name": "library", "version": "1.0.0"}`, "vite/package.json", `{"name": "vite", "version": "8.0.0"}`)
	for _, name := range []string{"web", "shop"} {
		for file, text := range fixture.LoadApp("vite-vanilla").Files {
			workspace.Files["apps/"+name+"/"+file] = strings.NewReplacer("fixture-vite-vanilla", name, `"8.4.6"`, `"file:../../vite"`, `"private": true`, `"version": "1.0.0"`).Replace(text)
		}
	}
	return workspace
}

func TestAllAppsWithEachPackageManager(t *testing.T) {
	for name, test := range map[string]struct {
		manager, program, rootFields string
		expectedCommandCount         int
	}{
		"npm":    {"npm", "", "", 1},
		"pnpm":   {"pnpm", "pnpm/pnpm", "", 1},
		"bun":    {"bun", ".bin/bun", `"packageManager": "bun@1.5.0", `, 1},
		"yarn 4": {"yarn", "@yarnpkg/cli-dist/bin/yarn.js", "", 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			workspace, w := newWorkspace(test.rootFields), wizard
			if test.program != "" {
				w = withManager(t, test.manager, test.program)
			}
			if test.manager == "pnpm" {
				workspace = workspace.With("pnpm-workspace.yaml", "packages: [apps/*, apps/web/library]\n")
			}
			dir := workspace.WriteTempDir(t)
			flags := []string{"--yes", "--all-apps", "--package-manager", test.manager}
			notes := strings.Join(requireSuccess(t, w, dir, append(flags, "--dry-run")...).Notes, "\n")
			if count := strings.Count(notes, "Would run: "); count != test.expectedCommandCount {
				t.Errorf("the plan has %d commands, expected %d:\n%s", count, test.expectedCommandCount, notes)
			}
			assertDeclared := func(isInstalled bool) {
				t.Helper()
				for packageDir, isApp := range map[string]bool{".": false, "apps/web": true, "apps/shop": true, "apps/web/library": false} {
					if manifest := fixture.Read(dir, filepath.Join(packageDir, "package.json")); strings.Contains(manifest, `"0.5.70"`) != (isApp && isInstalled) {
						t.Errorf("%s/package.json is %s", packageDir, manifest)
					}
				}
			}
			requireSuccess(t, w, dir, flags...)
			assertDeclared(true)
			requireSuccess(t, w, dir, append([]string{"uninstall"}, flags...)...)
			assertDeclared(false)
			requireSuccess(t, w, dir, "undo", "--yes")
			assertDeclared(true)
			requireSuccess(t, w, dir, "undo", "--yes")
			assertDeclared(false)
		})
	}
}
