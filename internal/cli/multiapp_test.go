package cli_test

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func loadLayout(name string) fixture.Project { return fixture.LoadProjects("layouts/" + name)[0] }

// listMonorepos returns projects by the roots of their apps. Most have files that the apps share.
func listMonorepos() map[string]fixture.Project {
	nx := loadLayout("nx-angular")
	const entry = "import 'analytics';\n"
	return map[string]fixture.Project{
		"apps/web apps/admin apps/docs":              loadLayout("workspace"),
		"apps/web apps/shop":                         loadLayout("shared-files"),
		"default-entry merged selected shared-paths": loadLayout("webpack-config-per-mode"),
		"client admin":                               loadLayout("directory-argument"),
		"apps/crm apps/shop": nx.With(
			"apps/crm/project.json", strings.ReplaceAll(nx.Files["apps/shop/project.json"], "shop", "crm"), "apps/crm/src/main.ts", "console.log('start');\n"),
		"apps/shop apps/web": loadLayout("shared-files").Replace("package.json", "examples/*", "packages/*").Replace("apps/shop/vite.config.js", ", envPrefix: 'SHOP_'", "").
			Replace("apps/web/package.json", `"react"`, `"analytics": "*", "react"`).Replace("apps/shop/package.json", `"vue"`, `"analytics": "*", "vue"`).
			With("apps/web/src/main.js", entry, "apps/shop/src/main.js", entry, "packages/analytics/index.js", importSDK+initCall,
				"packages/analytics/package.json", `{"name": "analytics", "main": "index.js", "dependencies": {"humanbehavior-js": "0.5.70"}}`),
	}
}

func listAppFlags(roots string) (flags []string) {
	for root := range strings.FieldsSeq(roots) {
		flags = append(flags, "--app", root)
	}
	return flags
}

// readProject returns the files in dir, except git's and the report.
func readProject(t *testing.T, dir string) map[string]string {
	t.Helper()
	files, err := fixture.TakeSnapshot(dir)
	fixture.RequireNoError(t, err)
	maps.DeleteFunc(files, func(name, _ string) bool { return name == install.ReportFile })
	for name := range files {
		files[name] = fixture.Read(dir, name)
	}
	return files
}

func TestOneRunEqualsARunForEachApp(t *testing.T) {
	for roots, monorepo := range listMonorepos() {
		t.Run(roots, func(t *testing.T) {
			t.Parallel()
			together, apart := monorepo.WriteTempDir(t), monorepo.WriteTempDir(t)
			fixture.CommitAll(t, together)
			fixture.CommitAll(t, apart)
			assertSameFiles := func() {
				t.Helper()
				if diff := cmp.Diff(readProject(t, apart), readProject(t, together)); diff != "" {
					t.Errorf("the files differ (-a run for each app +one run):\n%s", diff)
				}
			}
			assertOriginal := fixture.ExpectUnchanged(t, together)
			runInstall(t, together, append(listAppFlags(roots), "--dry-run")...).expectStatus(0, "Dry run")
			assertOriginal()

			result := runInstall(t, together, listAppFlags(roots)...).expectStatus(0)
			for root := range strings.FieldsSeq(roots) {
				runInstall(t, apart, "--app", root).expectStatus(0)
				assertContains(t, result.stdout, "success: "+root)
			}
			assertSameFiles()
			assertInstalled := fixture.ExpectUnchanged(t, together)
			runInstall(t, together, listAppFlags(roots)...).expectStatus(0, "Already installed")
			runCommand(t, together, append([]string{"check", "--no-project-checks"}, listAppFlags(roots)...)...).expectStatus(0)

			if !strings.Contains(monorepo.Files["packages/analytics/index.js"], "init") {
				result := runInstall(t, together, "uninstall", "--all-apps").expectStatus(0, "The SDK is removed")
				assertNotContains(t, result.stdout, " stay")
				for name, text := range readProject(t, together) {
					if filepath.Base(name) != ".gitignore" && text != monorepo.Files[name] {
						t.Errorf("after the uninstall, %s is %q", name, text)
					}
				}
				runCommand(t, together, "undo", "--yes").expectStatus(0)
			}
			assertInstalled()
			runCommand(t, together, "undo", "--yes").expectStatus(0)
			assertOriginal()
		})
	}
}

func TestAllAppsOmitsExamples(t *testing.T) {
	dir := loadLayout("shared-files").WriteTempDir(t)
	result := runInstall(t, dir, "--all-apps").expectStatus(0, "Examples are omitted: examples/basic", "success: apps/web", "success: apps/shop")
	assertNotContains(t, result.stdout, "examples/basic/")
	assertContains(t, fixture.Read(dir, install.ReportFile), "success: apps/web", "success: apps/shop")
	runCommand(t, dir, "check", "--no-project-checks", "--all-apps").expectStatus(0)
	runInstall(t, dir, "--all-apps", "--app", "examples/basic", "--app", "apps/web/").expectStatus(0, "success: examples/basic")
	runInstall(t, dir, "uninstall").expectStatus(2, "--all-apps")
	runInstall(t, dir, "uninstall", "--all-apps").expectStatus(0, "--- a/examples/basic/src/main.js")
	runCommand(t, dir, "check", "--no-project-checks", "--all-apps").expectStatus(1, "failed: apps/web", "failed: apps/shop")
}

func TestUnsupportedAppDoesNotPreventTheOthers(t *testing.T) {
	dir := loadLayout("workspace").With("apps/admin/src/main.js", importSDK+"function (\n").WriteTempDir(t)
	result := runInstall(t, dir, "--all-apps", "--json").expectStatus(1, "apps/admin stays unchanged, because")
	var outcome install.Outcome
	fixture.RequireNoError(t, json.Unmarshal([]byte(result.stdout), &outcome))
	statuses := string(outcome.Status)
	for _, app := range outcome.Apps {
		statuses += ", " + app.App + " " + string(app.Status)
	}
	if expected := "failed, apps/web success, apps/admin failed, apps/docs success"; statuses != expected {
		t.Errorf("the statuses are %q, expected %q", statuses, expected)
	}
	assertContains(t, outcome.Apps[1].Findings[0].Fix, "wizard --app apps/admin")
	assertContains(t, strings.Join(outcome.Apps[0].Changed, " "), "apps/web/instrumentation-client.js")
	assertNotContains(t, strings.Join(outcome.Changed, " "), "apps/admin")
}

func TestOneSelectedAppKeepsTheSingleAppJSON(t *testing.T) {
	assertNotContains(t, runInstall(t, fixture.LoadApp("vite-react").WriteTempDir(t), "--all-apps", "--json").expectStatus(0).stdout, `"apps"`)
}

func TestUnattendedRunPrefersTheOnlyBundledApp(t *testing.T) {
	dir := fixture.LoadApp("vite-react").With("docs/_config.yml", "title: Docs\n", "docs/index.md", "# Docs\n",
		"docs/_layouts/default.html", "<html>\n<head>\n</head>\n<body>{{ content }}</body>\n</html>\n").WriteTempDir(t)
	assertNotContains(t, runInstall(t, dir).expectStatus(0).stdout, "docs/")
	runInstall(t, dir, "--all-apps").expectStatus(0, "docs/_layouts/default.html", "success: docs")
}

func TestInvalidSelectionChangesNothing(t *testing.T) {
	dir := loadLayout("workspace").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir, "--app", "apps/web", "--app", "apps/typo").expectStatus(1, `"apps/typo" is not a directory`)
	runInstall(t, dir, "--all-apps", "--agent", "claude").expectStatus(2, "works on one app")
	runCommand(t, dir, "prove", "--app", "apps/web", "--app", "apps/admin").expectStatus(2, "works on one app")
}

func TestOneSignInKeepsTheKeyOfAnInstalledApp(t *testing.T) {
	const otherKey = "hb_live_fedcba9876543210"
	dir := loadLayout("workspace").WriteTempDir(t)
	t.Setenv("HB_WIZARD_LOCAL_API_KEY", otherKey)
	runInstall(t, dir, "--app", "apps/web").expectStatus(0)
	useMockDashboard(t, nil)
	result := runInteractively(t, "a\ny\n", dir, "--skip-deps", "--no-open").expectStatus(0, "success: apps/admin", "success: apps/docs")
	if signIns, questions := strings.Count(result.stdout, "To sign in"), strings.Count(result.stderr, "?"); signIns != 1 || questions != 2 {
		t.Errorf("there were %d sign-ins and %d questions, expected 1 and 2", signIns, questions)
	}
	assertContains(t, fixture.Read(dir, "apps/web/.env.local"), otherKey)
	assertContains(t, fixture.Read(dir, "apps/admin/.env.local"), fixture.Key)
}

func TestFailedCommandRollsBackEveryApp(t *testing.T) {
	fixture.UseFakePrograms(t, `case "$PWD" in */shop) exit 1;; esac`+"\n"+fixture.AddsPackageScript, "yarn")
	dir := loadLayout("shared-files").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	runCommand(t, dir, "--yes", "--all-apps", "--package-manager", "yarn").expectStatus(2, "(in apps/web)", "(in apps/shop)", "The project is as it was")
}
