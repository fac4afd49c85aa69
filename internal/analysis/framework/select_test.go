package framework_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func openRepo(t *testing.T, files fixture.Project) *project.Repo {
	t.Helper()
	repo, err := project.Open(files.WriteTempDir(t))
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

// Each layout's header lists its apps in order, and the files that an install in the first must, or with "!" must not, change.
func TestLayouts(t *testing.T) {
	for _, layout := range fixture.LoadProjects("layouts/*") {
		t.Run(layout.Name, func(t *testing.T) {
			repo := openRepo(t, layout)
			apps := framework.Detect(repo)
			var found []string
			for _, summary := range framework.Summarize(repo, apps) {
				found = append(found, strings.TrimSpace(summary.Root+" "+summary.Integration+" "+summary.Reason))
			}
			if actual := strings.Join(found, ", "); actual != layout.Header["apps"] {
				t.Fatalf("the apps are %q, expected %q", actual, layout.Header["apps"])
			}
			if len(apps) == 0 {
				return
			}
			plan, err := recipe.BuildPlan(t.Context(), repo, apps[0], config.Settings{Key: fixture.Key, URL: fixture.URL, SkipDeps: true})
			if err != nil || len(plan.Expected.ErrorsAndWarnings()) > 0 {
				t.Fatalf("the plan is %+v (%v), expected one that passes the rules", plan, err)
			}
			var changedFiles []string
			for _, change := range plan.Changes {
				changedFiles = append(changedFiles, repo.DisplayPath(change.Path))
			}
			for expected := range strings.FieldsSeq(layout.Header["changes"]) {
				if name, isExcluded := strings.CutPrefix(expected, "!"); slices.Contains(changedFiles, name) == isExcluded {
					t.Errorf("the changed files are %v, expected %s", changedFiles, expected)
				}
			}
		})
	}
}

func TestEverySampleIsDetectedAsItsFramework(t *testing.T) {
	for _, description := range framework.ListFrameworks() {
		if description.Sample == nil {
			continue
		}
		if app, err := framework.Select(openRepo(t, fixture.Project{Files: description.Sample}), framework.Selector{}); err != nil || app.Framework != description {
			t.Errorf("the sample of %s is detected as %+v (%v)", description.Title, app, err)
		}
	}
}

var workspace = fixture.Parse(`
-- package.json --
{"workspaces": ["apps/*", "packages/*"]}
-- apps/web/package.json --
{"dependencies": {"vite": "*", "vue": "*"}}
-- apps/web/index.html --
-- apps/admin/package.json --
{"dependencies": {"vite": "*", "react": "*", "analytics": "*"}}
-- apps/admin/index.html --
-- packages/analytics/package.json --
{"name": "analytics", "dependencies": {"humanbehavior-js": "*"}}
`)

func TestFind(t *testing.T) {
	repo := openRepo(t, workspace)
	for selector, expected := range map[framework.Selector]string{
		{}:                      "apps/web apps/admin",
		{Root: "apps/admin/"}:   "apps/admin",
		{Integration: "react"}:  "apps/admin",
		{PreferInstalled: true}: "apps/admin",
		{Integration: "vue", PreferInstalled: true}: "apps/web",
	} {
		apps, err := framework.Find(repo, selector)
		if actual := strings.Join(framework.ListRoots(repo, apps), " "); actual != expected {
			t.Errorf("Find(%+v) = %q (%v), expected %q", selector, actual, err, expected)
		}
	}
}

func TestFindErrors(t *testing.T) {
	repo := openRepo(t, workspace)
	for selector, expected := range map[framework.Selector]string{
		{Integration: "other"}:       `unknown integration "other"`,
		{Integration: "nuxt"}:        "none of the apps here (apps/web, apps/admin) is nuxt",
		{Root: ".."}:                 "not a directory of this project",
		{Root: "apps"}:               "no apps/package.json",
		{Root: "packages/analytics"}: "describes no browser app",
	} {
		_, err := framework.Find(repo, selector)
		if _, isUnsupported := errors.AsType[*framework.UnsupportedError](err); err == nil || !strings.Contains(err.Error(), expected) || isUnsupported != (selector.Root != "") {
			t.Errorf("Find(%+v) returned %#v, expected %q", selector, err, expected)
		}
	}
}

func TestSelectRequiresOneApp(t *testing.T) {
	repo := openRepo(t, workspace)
	_, err := framework.Select(repo, framework.Selector{})
	if ambiguous, ok := errors.AsType[*framework.AmbiguousAppError](err); !ok || !slices.Equal(ambiguous.Roots, []string{"apps/web", "apps/admin"}) {
		t.Errorf("the error is %#v, expected an *AmbiguousAppError with both apps", err)
	}
	if app, err := framework.Select(repo, framework.Selector{PreferInstalled: true}); err != nil || app.Integration != "react" {
		t.Errorf("the app is %+v (%v), expected the one that depends on the SDK", app, err)
	}
}
