package guard_test

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/guard"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/security"
)

var paymentKey = "sk_live_" + strings.Repeat("a1B2c3", 4)

func newGuard(t *testing.T, runConfig config.RunConfig) guardedRun {
	t.Helper()
	policy, err := guard.New(runConfig)
	if err != nil {
		t.Fatal(err)
	}
	return guardedRun{T: t, RunConfig: runConfig, guard: policy}
}

func TestIgnoredFilesAreDeniedUnlessTracked(t *testing.T) {
	dir := fixture.Project{}.With(".gitignore", "*.json\nscratch\n", "tracked.json", "{}").WriteTempDir(t)
	fixture.CommitAll(t, dir)
	fixture.WriteFiles(t, dir, "local.json", "{}", "excluded.txt", "x", ".git/info/exclude", "excluded.txt\n",
		"scratch/app/main.js", "export {};", "scratch/app/.gitignore", "dist\n", "scratch/app/dist/main.js", "export {};")
	for projectDir, reasons := range map[string]map[string]string{
		".":           {"tracked.json": "", "local.json": "ignored by git", "excluded.txt": "ignored by git"},
		"scratch/app": {"main.js": "", "dist/main.js": "ignored by git"},
	} {
		r := newGuard(t, config.RunConfig{Dir: filepath.Join(dir, projectDir)})
		for name, reason := range reasons {
			r.expectDecision(reason)(r.guard.CheckOperation(newRead(name)))
		}
	}
}

func TestDenialNamesTheLinesAndNotTheCredential(t *testing.T) {
	r := startGuardedRun(t, map[string]string{"src/billing.ts": "// billing\nconst key = '" + paymentKey + "';\n"})
	decision := r.expectDecision("line 2: It contains a provider's key")(r.guard.CheckOperation(newRead("src/billing.ts")))
	fixture.AssertNotContains(t, decision.Reason, paymentKey)
	r.expectDecision("")(r.guard.CheckOperation(guard.ReadFile{Path: "src/billing.ts", IsRedacted: true}))
}

func TestCredentialInAResultAbortsTheRun(t *testing.T) {
	publicLine := `  apiKey: "AIza` + strings.Repeat("a1B2c3d", 5) + `",` + "\n"
	files := map[string]string{"src/firebase.ts": "const config = {\n" + publicLine + "  authDomain: 'shop',\n};\n", ".gitignore": "local.json\n", "local.json": "{}\n"}
	search := guard.Search{ReturnsLines: true}
	for _, c := range []struct {
		operation      guard.Operation
		output, reason string
	}{
		{newShell("npm run lint"), "2 | const key = '" + paymentKey + "';\n", "a command's output"},
		{search, "src/App.tsx:1:" + paymentKey + "\n", "src/App.tsx"},
		{search, "local.json:1:{}\n", "local.json"},
		{search, "src/firebase.ts:2:" + publicLine, ""},
		{guard.Search{Path: "src/firebase.ts", ReturnsLines: true}, "2:" + publicLine, ""},
	} {
		r := startGuardedRun(t, files)
		if decision := r.expectDecision(c.reason)(r.guard.CheckResult(c.operation, c.output)); decision.Abort != decision.Deny {
			t.Errorf("got %+v", decision)
		}
	}
}

// An agent that follows the brief makes the recipe's edits itself.
func TestEveryEditOfARecipeIsAllowed(t *testing.T) {
	settings := config.Settings{Key: fixture.Key, URL: "https://ingest.example.invalid", IsURLExplicit: true, SkipDeps: true}
	settings.Identify = true
	editCount := 0
	apps := slices.Concat(fixture.LoadProjects("apps/*"), fixture.LoadProjects("policies/*"))
	for _, variant := range slices.Concat(fixture.LoadProjects("auth/*"), fixture.LoadProjects("consent/*"), fixture.LoadProjects("deployments/*")) {
		if variant.Header["base"] == "none" {
			apps = append(apps, variant)
			continue
		}
		app := fixture.LoadApp(cmp.Or(variant.Header["base"], "vite-react")).With()
		if !strings.Contains(app.Files["package.json"], `"dependencies"`) {
			app = app.Replace("package.json", "{", `{"dependencies": {"lodash": "*"},`)
		}
		for dependency := range strings.FieldsSeq(variant.Header["dependencies"]) {
			app = app.Replace("package.json", `"dependencies": {`, `"dependencies": {"`+dependency+`": "*",`)
		}
		maps.Copy(app.Files, variant.Files)
		app.Name = variant.Name
		apps = append(apps, app)
	}
	for _, app := range apps {
		t.Run(app.Name, func(t *testing.T) {
			repo, err := project.Open(app.WriteTempDir(t))
			if err != nil {
				t.Fatal(err)
			}
			apps, err := framework.Find(repo, framework.Selector{})
			if err != nil {
				return
			}
			plan, err := recipe.BuildPlan(t.Context(), repo, apps[0], settings)
			if _, isUnsupported := errors.AsType[*recipe.UnsupportedError](err); isUnsupported {
				return
			} else if err != nil {
				t.Fatal(err)
			}
			r := newGuard(t, config.RunConfig{Dir: repo.Dir, Settings: settings})
			for _, change := range plan.Changes {
				if !security.IsSensitivePath(change.Path) { // set_env_values and install_sdk write those
					r.expectDecision("")(r.guard.CheckOperation(newWrite(change.Path, change.After)))
					editCount++
				}
			}
		})
	}
	if editCount < 100 {
		t.Errorf("only %d edits were checked", editCount)
	}
}
