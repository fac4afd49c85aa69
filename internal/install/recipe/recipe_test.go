package recipe_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func TestInstallIsIdempotentAndUndoable(t *testing.T) {
	for _, app := range fixture.LoadProjects("apps/*") {
		t.Run(app.Name, func(t *testing.T) {
			t.Parallel()
			dir := app.WriteTempDir(t)
			assertOriginal := fixture.ExpectUnchanged(t, dir)
			repo, detected := selectApp(t, dir)
			if repo.DisplayPath(detected.Dir) != cmp.Or(app.Header["app"], ".") || detected.Integration != app.Header["integration"] {
				t.Fatalf("detected %s in %s", detected.Integration, detected.Dir)
			}
			if reason := app.Header["declined"]; reason != "" {
				runInstall(t, dir).expectFailure(reason, "Create `src/humanbehavior.js`")
				assertOriginal()
				return
			}
			runCheck(t, dir).expectFailure("[missing-init]")
			if plan, err := recipe.BuildPlan(t.Context(), repo, detected, newSettings()); err != nil || !strings.Contains(plan.FormatDiff(), "+++ b/") {
				t.Fatalf("the plan has no diff (%v)", err)
			}
			assertOriginal()

			runInstall(t, dir).expectSuccess("no event seen yet")
			runCheck(t, dir).expectSuccess()
			assertInstalled := fixture.ExpectUnchanged(t, dir)
			runInstall(t, dir).expectNoChanges()
			assertInstalled()

			runUndo(t, dir)
			assertOriginal()
		})
	}
}

func TestCRLFAndBOMGiveTheSameInstall(t *testing.T) {
	for _, app := range fixture.LoadProjects("apps/*") {
		t.Run(app.Name, func(t *testing.T) {
			t.Parallel()
			expected := runInstall(t, app.WriteTempDir(t))
			for name, content := range app.Files {
				app.Files[name] = "\ufeff" + strings.TrimSuffix(strings.ReplaceAll(content, "\n", "\r\n"), "\r\n")
			}
			dir := filepath.Join(t.TempDir(), "my [new] café")
			if err := app.Write(dir); err != nil {
				t.Fatal(err)
			}
			actual := runInstall(t, dir).expectStatus(expected.Status)
			if !slices.Equal(actual.Changed, expected.Changed) {
				t.Errorf("changed %v, expected %v", actual.Changed, expected.Changed)
			}
			for _, name := range actual.Changed {
				if text := fixture.Read(dir, name); strings.Contains(app.Files[name], "\r\n") && strings.Count(text, "\n") != strings.Count(text, "\r\n") {
					t.Errorf("%s has mixed line endings: %q", name, text)
				}
			}
		})
	}
}

func TestResultStatesWhatWasNotVerified(t *testing.T) {
	dir := fixture.LoadApp("next-pages").WriteTempDir(t)
	parts := []string{"no event seen yet", "Restart the dev server", "ten seconds", "NEXT_PUBLIC_HUMANBEHAVIOR_API_KEY` and", "production build"}
	runInstall(t, dir).expectSuccess(parts...)
	report := fixture.Read(dir, "humanbehavior-install-report.md")
	assertContains(t, report, parts...)
	assertNotContains(t, report, fixture.Key)
}

func TestSymlinkOutsideTheProjectIsNotWritten(t *testing.T) {
	outside := fixture.Project{}.With("env", "A=1\n", "ignore", "x\n").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, outside)()
	newProjectWithSymlink := func(name, target string) string {
		dir := fixture.LoadApp("vite-react").With(".gitignore", "").WriteTempDir(t)
		if err := os.Symlink(filepath.Join(outside, target), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	dir := newProjectWithSymlink(".env.local", "env")
	runInstall(t, dir).expectSuccess(".env.development.local")
	runInstall(t, newProjectWithSymlink(".env.local", "absent")).expectSuccess(".env.development.local")
	runInstall(t, newProjectWithSymlink(".gitignore", "ignore")).expectFailure("outside the repository")
}

func TestReadOnlyFileStopsTheInstallBeforeAnyWrite(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	if err := os.Chmod(filepath.Join(dir, "src/main.tsx"), 0o444); err != nil {
		t.Fatal(err)
	}
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir).expectStatus(statusError, "src/main.tsx is read-only")
}

func TestUnreadableFileIsRejectedByName(t *testing.T) {
	for _, testCase := range []struct{ file, content, expected string }{
		{".env.local", strings.Repeat("A=\"\n", 300_000), "larger than 1 MiB"},
		{".gitignore", strings.Repeat("#", 9<<20), "larger than 8 MiB"},
		{"package.json", "\xff\xfe{\x00}\x00", "UTF-8"},
	} {
		dir := fixture.LoadApp("vite-react").With(testCase.file, testCase.content).WriteTempDir(t)
		assertUnchanged := fixture.ExpectUnchanged(t, dir)
		result := runInstall(t, dir)
		if result.Status == finding.Success {
			t.Errorf("%s was accepted", testCase.file)
		}
		assertContains(t, result.text, testCase.file, testCase.expected)
		assertUnchanged()
	}
}
