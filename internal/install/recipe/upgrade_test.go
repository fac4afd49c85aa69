package recipe_test

import (
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/syntax/jsonedit"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

const unprotected = "[privacy-unprotected]"

// loadReleasedInstall returns app as the first release installed it. It returns false for an app that the release did not support.
func loadReleasedInstall(app fixture.Project) (installed fixture.Project, ok bool) {
	installed = app.With()
	for name, text := range fixture.LoadProjects("first-release")[0].Files {
		if file, isOwn := strings.CutPrefix(name, app.Name+"/"); isOwn {
			installed.Files[file], ok = text, true
		}
	}
	if manifest := path.Join(app.Header["app"], "package.json"); app.Name != "expo" {
		installed.Files[manifest], _ = jsonedit.AddEntry(installed.Files[manifest], "dependencies", "devDependencies", "humanbehavior-js", "^0.5.70")
	}
	return installed, ok
}

func forEachReleasedInstall(t *testing.T, test func(t *testing.T, original, installed fixture.Project)) {
	for _, app := range fixture.LoadProjects("apps/*") {
		if installed, ok := loadReleasedInstall(app); ok {
			t.Run(app.Name, func(t *testing.T) {
				t.Parallel()
				test(t, app, installed)
			})
		}
	}
}

func useNoKey(settings *config.Settings) { settings.Key = "" }

func TestReleasedModuleIsUpgraded(t *testing.T) {
	forEachReleasedInstall(t, func(t *testing.T, original, installed fixture.Project) {
		// A formatter may also drop semicolons and trailing commas, and join lines.
		formatted := installed.With()
		for name, text := range installed.Files {
			if strings.Contains(text, "HumanBehaviorTracker") {
				formatted.Files[name] = strings.NewReplacer(";\n", "\n", "{\n    ingestionUrl", "{ ingestionUrl", ",\n  })", " })").Replace(text)
			}
		}
		for _, project := range []fixture.Project{installed, restyle(rand.New(rand.NewPCG(uint64(len(original.Name)), 2)), formatted)} {
			dir := project.WriteTempDir(t)
			result := runInstall(t, dir, useNoKey).expectSuccess("Upgrade: ", "Never sent: ")
			assertNotContains(t, result.text, unprotected)
			for _, name := range result.Changed {
				if text, ok := project.Files[name]; ok && source.IsCode(name) && !strings.Contains(text, "const apiKey") {
					t.Errorf("the upgrade edited %s", name)
				}
			}
			assertNotContains(t, fixture.Read(dir, path.Join(original.Header["app"], "package.json")), "^0.5.70")
			runInstall(t, dir, useNoKey).expectNoChanges()
		}
	})
}

func TestReleasedInstallIsUninstalled(t *testing.T) {
	forEachReleasedInstall(t, func(t *testing.T, original, installed fixture.Project) {
		for _, upgrades := range []bool{false, true} {
			dir := installed.WriteTempDir(t)
			if upgrades {
				runInstall(t, dir).expectSuccess()
			}
			runUninstall(t, dir)
			for name, text := range readFiles(t, dir) {
				if expected, ok := original.Files[name]; ok && text != expected && path.Base(name) != ".gitignore" || strings.Contains(strings.ToLower(name+text), "humanbehavior") {
					t.Errorf("%s is\n%s", name, text)
				}
			}
		}
	})
}

func TestEditedReleasedModuleIsNotUpgraded(t *testing.T) {
	installed, _ := loadReleasedInstall(fixture.LoadApp("vite-react"))
	for old, replacement := range map[string]string{"if (apiKey)": "if (apiKey && location.search)", "ingestionUrl:": "redactFields: ['#card'], ingestionUrl:", "const apiKey": "// Reviewed.\nconst apiKey"} {
		dir := installed.Replace("src/humanbehavior.ts", old, replacement).WriteTempDir(t)
		runInstall(t, dir, useNoKey).expectNoChanges(unprotected)
	}
}

func TestUpgradeKeepsAConditionalImport(t *testing.T) {
	installed, _ := loadReleasedInstall(fixture.LoadApp("vite-react"))
	installed = installed.Replace("src/main.tsx", "import './humanbehavior';", "addEventListener('accepted', () => import('./humanbehavior'));")
	dir := installed.WriteTempDir(t)
	runInstall(t, dir).expectSuccess("Upgrade: ")
	if entry := fixture.Read(dir, "src/main.tsx"); entry != installed.Files["src/main.tsx"] {
		t.Errorf("the entry is\n%s", entry)
	}
}

func TestCheckoutSetupPostponesTheUpgrade(t *testing.T) {
	installed, _ := loadReleasedInstall(fixture.LoadApp("vite-react"))
	dir := installed.With(".env.local", "").WriteTempDir(t)
	fixture.CommitAll(t, dir)
	if result := runInstall(t, dir).expectSuccess("Run `wizard` again to upgrade"); !slices.Equal(result.Changed, []string{".env.local"}) {
		t.Errorf("changed %v", result.Changed)
	}
	runInstall(t, dir).expectSuccess("Upgrade: ")
}

func TestUndoOfAnUpgradeNamesImportsOfTheNewFunctions(t *testing.T) {
	installed, _ := loadReleasedInstall(fixture.LoadApp("vite-react"))
	dir := installed.WriteTempDir(t)
	runInstall(t, dir).expectSuccess()
	fixture.WriteFiles(t, dir, "src/cart.ts", "import { trackEvent } from './humanbehavior';\n")
	assertUsages(t, runUndo(t, dir).Dangling, "src/cart.ts:1")
}

func specifyOptions(recording config.Recording) option {
	return func(settings *config.Settings) { settings.Recording = recording }
}

func TestRerunChangesOnlyTheSpecifiedOptions(t *testing.T) {
	all := config.Recording{Privacy: config.PrivacyStrict, Consent: config.ConsentManual, Record: config.RecordProduction}
	for _, app := range fixture.LoadProjects("apps/*") {
		if app.Header["declined"] != "" {
			continue
		}
		t.Run(app.Name, func(t *testing.T) {
			t.Parallel()
			installWithSelectors := func(recording config.Recording) (dir, module string) {
				dir = app.WriteTempDir(t)
				runInstall(t, dir, specifyOptions(recording))
				repo, detected := selectApp(t, dir)
				module = repo.DisplayPath(trace.AnalyzeApp(repo, detected).FindGeneratedModule().File.Path)
				fixture.WriteFiles(t, dir, module, strings.Replace(fixture.Read(dir, module), " = []", " = ['#card', cardHolder]", 1))
				return dir, module
			}
			dir, module := installWithSelectors(config.Recording{})
			defaultCode := fixture.Read(dir, module)
			expectedDir, _ := installWithSelectors(all)
			for _, recording := range []config.Recording{{Consent: all.Consent, Privacy: all.Privacy}, {Record: all.Record}, {Consent: config.ConsentAuto}} {
				runInstall(t, dir, specifyOptions(recording)).expectStatus(finding.NeedsAttention, "[consent-not-gated]")
			}
			if diff := cmp.Diff(fixture.Read(expectedDir, module), fixture.Read(dir, module)); diff != "" {
				t.Errorf("the module differs from that of a first install with the options:\n%s", diff)
			}
			runInstall(t, dir, specifyOptions(config.Recording{Privacy: config.PrivacyStandard, Consent: config.ConsentNone, Record: config.RecordAlways})).expectSuccess()
			if diff := cmp.Diff(defaultCode, fixture.Read(dir, module)); diff != "" {
				t.Errorf("the module differs from the default:\n%s", diff)
			}
		})
	}
}

func TestRecordOptionDoesNotOverwriteAnEditedModule(t *testing.T) {
	dir := newInstalledDir(t, "vite-react")
	fixture.WriteFiles(t, dir, "src/humanbehavior.ts", fixture.Read(dir, "src/humanbehavior.ts")+"export const mine = 1;\n")
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir, specifyOptions(config.Recording{Record: config.RecordProduction})).expectStatus(statusError, "src/humanbehavior.ts has been edited")
}
