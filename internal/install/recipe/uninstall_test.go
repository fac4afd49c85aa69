package recipe_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func runUninstall(t *testing.T, dir string) install.UninstallResult {
	t.Helper()
	repo, app := selectApp(t, dir)
	result, err := install.Uninstall(t.Context(), repo, app, install.UninstallOptions{Flags: config.Flags{SkipDeps: true, IngestionURL: remoteURL}})
	if err != nil {
		t.Fatal(err)
	}
	assertNotContains(t, result.Diff, fixture.Key)
	return result
}

// readFiles returns the content of every file in dir, except git's.
func readFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	snapshot, err := fixture.TakeSnapshot(dir)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for name, description := range snapshot {
		if !strings.HasPrefix(description, "d") {
			files[name] = fixture.Read(dir, name)
		}
	}
	return files
}

// assertFiles ignores the rules for env files in .gitignore, which an uninstall keeps.
func assertFiles(t *testing.T, dir string, expected map[string]string) {
	t.Helper()
	actual := readFiles(t, dir)
	for name, text := range actual {
		added, ok := strings.CutPrefix(text, expected[name])
		if path.Base(name) == ".gitignore" && ok && !slices.ContainsFunc(strings.Fields(added), func(rule string) bool { return !strings.Contains(rule, ".env") }) {
			if actual[name] = expected[name]; expected[name] == "" {
				delete(actual, name)
			}
		}
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("the files differ (-expected +actual):\n%s", diff)
	}
}

// restyle returns app with random line endings, final line breaks, indentation, quotes and BOMs.
func restyle(random *rand.Rand, app fixture.Project) fixture.Project {
	choose := func(options ...string) string { return options[random.IntN(len(options))] }
	bom, newline, indent, quote := choose("", source.BOM), choose("\n", "\r\n"), choose("  ", "\t", "    "), choose("'", `"`)
	app, finalNewline := app.With(), choose("\n", "")
	for name, text := range app.Files {
		if body, ok := strings.CutSuffix(text, "\n"); ok {
			text = body + finalNewline
		}
		if source.IsCode(name) && !strings.Contains(text, `"`) {
			text = strings.ReplaceAll(text, "'", quote)
		}
		if source.IsCode(name) || path.Ext(name) == ".json" {
			text = bom + strings.ReplaceAll(text, "  ", indent)
		}
		app.Files[name] = strings.ReplaceAll(text, "\n", newline)
	}
	return app
}

// addLaterEdits makes edits that are unrelated to the SDK in those of files that are named in original.
func addLaterEdits(files, original map[string]string) map[string]string {
	edited := maps.Clone(files)
	for name := range original {
		switch text := files[name]; {
		case path.Base(name) == "package.json":
			edited[name] = strings.Replace(text, "{", `{"later": true,`, 1)
		case source.IsCode(name) && !source.IsMarkup(name):
			edited[name] = source.AppendLines(text, "console.info('later edit');")
		}
	}
	return edited
}

// listUninstallFixtures returns the apps of every framework, consent manager, auth library, deployment target and policy.
func listUninstallFixtures() []fixture.Project {
	apps := slices.Concat(fixture.LoadProjects("apps/*"), fixture.LoadLibraryApps("consent/*"), fixture.LoadLibraryApps("auth/*"))
	for _, testCase := range slices.Concat(fixture.LoadProjects("deployments/*"), fixture.LoadProjects("policies/*")) {
		app := loadCaseBase(testCase).With(".git/HEAD", "ref: refs/heads/main\n")
		maps.Copy(app.Files, testCase.With("expected", "").Files)
		apps = append(apps, fixture.Project{Name: testCase.Name, Header: testCase.Header, Files: app.Files})
	}
	// An uninstall also removes the SDK's variables from a file that had them before the install.
	return slices.DeleteFunc(apps, func(app fixture.Project) bool {
		return app.Header["declined"] != "" || strings.Contains(fmt.Sprint(app.Files), "HUMANBEHAVIOR_API_KEY")
	})
}

// addExampleFile gives app an example file to which the install appends.
func addExampleFile(t *testing.T, app fixture.Project) fixture.Project {
	t.Helper()
	root := app.WriteTempDir(t)
	_, selected := selectApp(t, filepath.Join(root, app.Header["in"]))
	example := fspath.Rel(root, selected.Env.GetExampleFile())
	if app.Files[example] != "" || selected.Env.Dir == "" {
		return app
	}
	return app.With(example, "# Copy this file.\nDATABASE_URL=\n")
}

func TestUninstallReversesInstall(t *testing.T) {
	for index, app := range listUninstallFixtures() {
		t.Run(app.Name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(index), 1))
			for _, isLaterClone := range []bool{false, true} {
				original := restyle(random, app)
				if !isLaterClone { // each file to which the install appends lacks a final line break
					original = addExampleFile(t, original)
					for name, text := range original.Files {
						original.Files[name] = strings.TrimRight(text, "\r\n")
					}
				}
				// With this field, Parcel drops the app's own entry.
				if manifest := original.Files["package.json"]; random.IntN(2) == 0 && app.Name != "parcel" && !strings.Contains(manifest, "sideEffects") {
					original = original.With("package.json", strings.Replace(manifest, "{", `{"sideEffects": false,`, 1))
				}
				root := original.WriteTempDir(t)
				if result := runInstall(t, filepath.Join(root, app.Header["in"]), useRemoteURL, func(settings *config.Settings) { settings.Identify = true }); len(result.Changed) == 0 {
					t.Fatalf("the install changed nothing:\n%s", result.text)
				}

				// A copy has no journal. A teammate's clone also has later edits, and no file with the key.
				files, expected := readFiles(t, root), original.With(".git/HEAD", "").Files
				if isLaterClone {
					files, expected = addLaterEdits(files, expected), addLaterEdits(expected, expected)
					maps.DeleteFunc(files, func(name, text string) bool {
						hasKey := strings.Contains(text, "HUMANBEHAVIOR_API_KEY="+fixture.Key)
						if hasKey {
							delete(expected, name)
						}
						return hasKey
					})
				}
				clone := fixture.Project{Files: files}.With(".git/HEAD", app.Files[".git/HEAD"]).WriteTempDir(t)
				dir, assertInstalled := filepath.Join(clone, app.Header["in"]), fixture.ExpectUnchanged(t, clone)
				if result := runUninstall(t, dir); result.Status != finding.Success || len(result.Remaining) > 0 {
					t.Fatalf("the result is %+v", result)
				}
				assertFiles(t, clone, expected)
				if result := runUninstall(t, dir); len(result.Changed) > 0 {
					t.Errorf("a second uninstall changed %v", result.Changed)
				}
				runUndo(t, dir)
				assertInstalled()
			}
		})
	}
}

func TestUninstallIgnoresBuildOutputInAHiddenDirectory(t *testing.T) {
	app := fixture.LoadApp("vuepress").With("docs/.vuepress/dist/assets/sdk.js", "export const name = 'humanbehavior-js';\n")
	dir := app.WriteTempDir(t)
	runInstall(t, dir).expectSuccess()
	runUninstall(t, dir)
	assertFiles(t, dir, app.Files)
}

func TestUninstallFollowsAnEntryIntoAWorkspacePackage(t *testing.T) {
	original := fixture.Project{}.With("package.json", "{\n  \"dependencies\": {\n    \"@rspack/cli\": \"2\"\n  }\n}\n", "index.html", "<p />",
		"rspack.config.js", "module.exports = { entry: './packages/web/src/index.js' };", "packages/web/package.json", "{}", "packages/web/src/index.js", "run();\n")
	dir, _ := installProject(t, original)
	runUninstall(t, dir)
	assertFiles(t, dir, original.Files)
}
