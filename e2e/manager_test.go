//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

// withManager returns a wizard whose PATH starts with a package manager from the shared node_modules.
func withManager(t *testing.T, name, program string) fixture.Wizard {
	t.Helper()
	binDir := t.TempDir()
	if err := os.Symlink(filepath.Join(modules, program), filepath.Join(binDir, name)); err != nil {
		t.Fatal(err)
	}
	return fixture.Wizard{Path: wizard.Path, Env: slices.Concat(wizard.Env, []string{"PATH=" + binDir + string(filepath.ListSeparator) + os.Getenv("PATH"), "YARN_ENABLE_TELEMETRY=0"})}
}

// newMinimalApp returns a Vite app whose only dependency to install is a local stub of Vite with an install script.
func newMinimalApp(t *testing.T, fields string) string {
	t.Helper()
	dir := fixture.LoadApp("vite-vanilla").With(
		"package.json", `{"private": true, "type": "module", `+fields+`, "devDependencies": {"vite": "file:./vite-8.0.0.tgz"}}`,
		"package/package.json", `{"name": "vite", "version": "8.0.0", "scripts": {"postinstall": "touch \"$INIT_CWD/script-ran\""}}`).WriteTempDir(t)
	runProgram(t, dir, "sh", "-c", "tar czf vite-8.0.0.tgz package && rm -r package")
	return dir
}

func TestPnpmFromDevEnginesWithAnUnapprovedBuildScript(t *testing.T) {
	for version, program := range map[string]string{"11": "pnpm-11/bin/pnpm.mjs", "12": "pnpm/pnpm"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			dir := newMinimalApp(t, `"devEngines": {"packageManager": {"name": "pnpm", "onFail": "error"}}`)
			changed := requireSuccess(t, withManager(t, "pnpm", program), dir, "--yes").Changed
			if !slices.Contains(changed, "pnpm-lock.yaml") || slices.Contains(changed, "pnpm-workspace.yaml") {
				t.Errorf("changed %v, expected a pnpm lockfile and no approval", changed)
			}
			if _, err := os.Stat(filepath.Join(dir, "script-ran")); err == nil {
				t.Error("the unapproved script ran")
			}
			requireSuccess(t, withManager(t, "pnpm", program), dir, "uninstall", "--yes")
		})
	}
}

func TestYarnBerryKnownOnlyByItsLockfile(t *testing.T) {
	t.Parallel()
	const berry = "@yarnpkg/cli-dist/bin/yarn.js"
	dir := newMinimalApp(t, `"workspaces": ["packages/*"]`)
	runProgram(t, dir, "env", "YARN_ENABLE_TELEMETRY=0", "YARN_ENABLE_IMMUTABLE_INSTALLS=0", filepath.Join(modules, berry), "install", "--mode=update-lockfile")
	assertUnchanged := fixture.ExpectUnchanged(t, dir)
	assertContains(t, withManager(t, "yarn", "yarn/bin/yarn.js").JSON(t.Context(), dir, "--yes").Error, "written by Yarn 2 or later, but yarn on PATH is 1.")
	assertUnchanged()
	requireSuccess(t, withManager(t, "yarn", berry), dir, "--yes")
	assertContains(t, fixture.Read(dir, "yarn.lock"), "__metadata:", "humanbehavior-js@npm:")
}
