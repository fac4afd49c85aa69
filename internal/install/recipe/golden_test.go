package recipe_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

// summarizeChange returns the changed lines. Of a long new file, whose text is tested elsewhere, it keeps those that read the key.
func summarizeChange(change changeset.Change) string {
	const maxShownLineCount = 12
	if change.Names != nil {
		return "+" + strings.Join(change.Names, "\n+") + "\n"
	}
	var summary strings.Builder
	diff, _ := udiff.ToUnified("", "", change.Before, udiff.Lines(change.Before, change.After), 0)
	_, hunks, _ := strings.Cut(diff, "@@")
	for line := range strings.Lines("@@" + hunks) {
		if !change.New || line[0] == '+' && (strings.Count(change.After, "\n") <= maxShownLineCount || strings.Contains(line, "const key: unknown =") || strings.Contains(line, "const key =")) {
			summary.WriteString(line)
		}
	}
	return summary.String()
}

func TestPlanMatchesTheGoldenDiff(t *testing.T) {
	golden := fixture.LoadProjects("plans")[0]
	updated := "The plan for each of testdata/apps. To rewrite it: go test ./internal/install/recipe -run GoldenDiff -update-edits\n"
	for _, app := range fixture.LoadProjects("apps/*") {
		if app.Header["declined"] != "" {
			continue
		}
		repo, detected := selectApp(t, app.WriteTempDir(t))
		plan, err := recipe.BuildPlan(t.Context(), repo, detected, newSettings())
		if err != nil {
			t.Fatalf("%s: %v", app.Name, err)
		}
		actual := ""
		for _, change := range plan.Changes {
			if name := repo.DisplayPath(change.Path); filepath.Base(name) != ".env.example" && filepath.Base(name) != "package.json" {
				actual += name + "\n" + summarizeChange(change)
			}
		}
		updated += "-- " + app.Name + " --\n" + actual
		if diff := cmp.Diff(golden.Files[app.Name], actual); diff != "" && !*updatesExpectedEdits {
			t.Errorf("%s differs from testdata/plans.txtar; if that is intended, pass -update-edits:\n%s", app.Name, diff)
		}
	}
	if *updatesExpectedEdits {
		if err := os.WriteFile(filepath.Join(fixture.GetRoot(), "testdata", "plans.txtar"), []byte(updated), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
