package project_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/testutil/tracefixture"
)

// setInstalledManagers replaces PATH with a directory that contains only the named programs.
func setInstalledManagers(t *testing.T, names ...string) {
	t.Helper()
	binDir := t.TempDir()
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(binDir, name), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", binDir)
}

func TestManagerSelectionAndAddCommand(t *testing.T) {
	app := fixture.LoadApp("vite-react")
	withField := func(base fixture.Project, field string) fixture.Project {
		return base.Replace("package.json", "{", "{"+field+",")
	}
	twoLockfiles := app.With("yarn.lock", "#\n", "package-lock.json", "{}")
	declared := withField(twoLockfiles, `"packageManager": "bun@1.2.0"`)
	workspaceRoot := withField(app, `"workspaces": ["libs/*"]`)
	monorepo := fixture.LoadApp("pnpm-monorepo").With("pnpm-lock.yaml", "#\n")
	const npmAdd, pnpmAdd = "npm install --save --no-audit --no-fund --save-exact", "pnpm add --config.strict-dep-builds=false"
	for name, testCase := range map[string]struct {
		project                         fixture.Project
		dir, flag, installed            string
		expectedCommand, expectedReason string
	}{
		"no lockfile":           {app, ".", "", "npm", npmAdd, "there is no lockfile"},
		"lockfile":              {twoLockfiles, ".", "", "npm yarn", "yarn add", "found yarn.lock"},
		"manager not installed": {twoLockfiles, ".", "", "npm", npmAdd, "yarn is not installed"},
		"field over lockfile":   {declared, ".", "", "npm yarn bun", "bun add", "packageManager in package.json"},
		"flag over field":       {declared, ".", "pnpm", "bun pnpm", pnpmAdd, "--package-manager"},
		"workspace member":      {monorepo, "apps/web", "", "npm pnpm", pnpmAdd, "../../package.json"},
		"only-allow":            {app.With("package.json", `{"scripts": {"preinstall": "npx only-allow bun"}}`), ".", "", "npm", "bun add", "preinstall"},
		"pnpm root":             {app.With("pnpm-workspace.yaml", "onlyBuiltDependencies: []\n"), ".", "", "pnpm", "pnpm add --workspace-root --config.strict-dep-builds=false", "pnpm-workspace.yaml"},
		"Yarn 1 root":           {workspaceRoot.With("yarn.lock", "#\n"), ".", "", "yarn", "yarn add --ignore-workspace-root-check", "yarn.lock"},
		"Yarn 4 root":           {withField(workspaceRoot, `"packageManager": "yarn@4.9.0"`), ".", "", "yarn", "yarn add", "packageManager"},
		"Yarn 4 lockfile":       {workspaceRoot.With("yarn.lock", "# comment\r\n\r\n__metadata:\r\n  version: 8\r\n"), ".", "", "yarn", "yarn add", "yarn.lock"},
		"Yarn 1 lockfile and a stale .yarnrc.yml": {workspaceRoot.With("yarn.lock", "# yarn lockfile v1\n", ".yarnrc.yml", "#\n"), ".", "", "yarn", "yarn add --ignore-workspace-root-check", "yarn.lock"},
		"devEngines":                   {withField(app, `"devEngines": {"packageManager": {"name": "pnpm"}}`), ".", "", "npm", pnpmAdd, "devEngines.packageManager in package.json"},
		"devEngines with a Yarn range": {withField(workspaceRoot, `"devEngines": {"packageManager": {"name": "yarn", "version": "^4.1.0"}}`), ".", "", "yarn", "yarn add", "devEngines"},
		"devEngines alternatives":      {withField(twoLockfiles, `"devEngines": {"packageManager": [{"name": "bun"}, {"name": "yarn"}]}`), ".", "", "yarn", "yarn add", "devEngines"},
		"invalid devEngines":           {withField(app, `"devEngines": {"packageManager": [1, {"name": "other"}]}`), ".", "", "npm", npmAdd, "no lockfile"},
		"nested package with a lockfile": {
			monorepo.With("pnpm-workspace.yaml", "packages: [packages/*]\n", "apps/web/package-lock.json", "{}"), "apps/web", "", "npm pnpm", npmAdd, "found package-lock.json",
		},
	} {
		t.Run(name, func(t *testing.T) {
			setInstalledManagers(t, strings.Fields(testCase.installed)...)
			repo := tracefixture.OpenRepo(t, path.Join(testCase.project.WriteTempDir(t), testCase.dir))
			manager := repo.DetectManager(repo.Dir, testCase.flag)
			if command := strings.Join(manager.BuildAddCommand("sdk@1"), " "); command != testCase.expectedCommand+" sdk@1" {
				t.Errorf("command is %q, expected %q", command, testCase.expectedCommand+" sdk@1")
			}
			fixture.AssertContains(t, manager.Reason, testCase.expectedReason)
		})
	}
}

func TestMissingManagerErrorNamesTheCause(t *testing.T) {
	setInstalledManagers(t, "npm")
	repo := tracefixture.OpenRepo(t, fixture.LoadApp("vite-react").With("pnpm-lock.yaml", "#\n").WriteTempDir(t))
	err := repo.DetectManager(repo.Dir, "").CheckAvailable()
	if err == nil {
		t.Fatal("expected an error")
	}
	fixture.AssertContains(t, err.Error(), "pnpm is not on PATH", "found pnpm-lock.yaml", "--skip-deps")
}
