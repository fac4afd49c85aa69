package recipe_test

import (
	"cmp"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	gocmp "github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

var updatesExpectedEdits = flag.Bool("update-edits", false, "rewrite the file named expected in each case of testdata/deployments and testdata/policies")

const remoteURL = "https://ingest.example.test" // only written, never requested

func useRemoteURL(settings *config.Settings) { settings.URL = remoteURL }

// Each case adds its files to the app named by "base", which "in" moves to a subdirectory.
// Its last file, "expected", has the status without the edits, the edits, and the final status.
// The output of the install must contain each part of the header "output".
func TestDeploymentAndPolicyCases(t *testing.T) {
	for _, group := range []string{"deployments", "policies"} {
		for _, testCase := range fixture.LoadProjects(group + "/*") {
			t.Run(group+"/"+testCase.Name, func(t *testing.T) {
				t.Parallel()
				actual := runEditCase(t, testCase, "\n")
				if *updatesExpectedEdits {
					file := filepath.Join(fixture.GetRoot(), "testdata", group, testCase.Name+".txtar")
					text, _, _ := strings.Cut(fixture.Read("", file), "-- expected --\n")
					if err := os.WriteFile(file, []byte(text+"-- expected --\n"+actual), 0o666); err != nil {
						t.Fatal(err)
					}
				} else if diff := gocmp.Diff(testCase.Files["expected"], actual); diff != "" {
					t.Error(diff)
				}
				if diff := gocmp.Diff(actual, runEditCase(t, testCase, "\r\n")); diff != "" {
					t.Errorf("with CRLF: %s", diff)
				}
			})
		}
	}
}

func loadCaseBase(testCase fixture.Project) fixture.Project {
	var app fixture.Project
	if base := cmp.Or(testCase.Header["base"], "vite-vanilla"); base != "none" {
		for name, content := range fixture.LoadApp(base).Files {
			app = app.With(filepath.Join(testCase.Header["in"], name), content)
		}
	}
	return app
}

// runEditCase installs, installs again and uninstalls. It returns the summary that "expected" contains.
func runEditCase(t *testing.T, testCase fixture.Project, newline string) string {
	t.Helper()
	app := loadCaseBase(testCase)
	caseFiles := testCase.With("expected", "").Files
	for name, content := range caseFiles {
		app = app.With(name, strings.ReplaceAll(content, "\n", newline))
	}
	root := app.WriteTempDir(t)
	fixture.WriteFiles(t, root, ".git/HEAD", "ref: refs/heads/main\n") // marks the repository root
	dir := filepath.Join(root, testCase.Header["in"])
	result := runInstall(t, dir, useRemoteURL)
	assertContains(t, result.text, strings.Split(testCase.Header["output"], " | ")...)
	if changed := runInstall(t, dir, useRemoteURL).Changed; len(changed) > 0 {
		t.Errorf("a second install changed %v", changed)
	}

	var edits string
	var originals, edited []string
	for _, name := range slices.Sorted(maps.Keys(caseFiles)) {
		text := fixture.Read(root, name)
		if text == app.Files[name] || strings.HasSuffix(name, "package.json") || strings.HasSuffix(name, ".gitignore") {
			continue
		}
		originals, edited = append(originals, name, app.Files[name]), append(edited, name, text)
		if strings.Count(text, "\n") != strings.Count(text, newline) {
			t.Errorf("%s has mixed line breaks", name)
		}
		diff, _ := udiff.ToUnified("", "", app.Files[name], udiff.Lines(app.Files[name], text), 1)
		_, hunks, _ := strings.Cut(diff, "@@")
		edits += name + "\n@@" + strings.ReplaceAll(hunks, "\r", "")
	}
	fixture.WriteFiles(t, root, originals...)
	summary := "without the edits: " + summarizeReport(runCheck(t, dir).Report) + "\n" + edits + "result: " + summarizeReport(result.Report) + "\n"
	fixture.WriteFiles(t, root, edited...)

	runUninstall(t, dir)
	for name := range caseFiles {
		if strings.Contains(app.Files[name], "ARG VITE_HUMANBEHAVIOR") { // the user's own lines are removed too
			assertNotContains(t, fixture.Read(root, name), "HUMANBEHAVIOR")
		} else if diff := gocmp.Diff(app.Files[name], fixture.Read(root, name)); diff != "" && !strings.HasSuffix(name, ".gitignore") {
			t.Errorf("the uninstall did not restore %s: %s", name, diff)
		}
	}
	return summary
}

func summarizeReport(report finding.Report) string {
	summary := string(report.Status)
	for _, found := range report.Findings {
		if found.Code != finding.NotInstalled && found.Code != finding.CommittedKey {
			summary += ", " + string(found.Code) + " " + found.FormatLocation()
		}
	}
	return summary
}
