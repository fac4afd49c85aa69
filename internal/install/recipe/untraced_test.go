package recipe_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func TestModuleThatMayBeLoadedIndirectlyIsNotImported(t *testing.T) {
	for name, entry := range map[string]string{
		"template literal": "addEventListener('consent', (e) => import(`./vendors/${e.detail}.ts`));\n",
		"concatenation":    "addEventListener('consent', (e) => import('./vendors/' + e.detail));\n",
		"variable":         "addEventListener('consent', (e) => import(/* @vite-ignore */ e.detail));\n",
		"path in a table":  "registerVendors({ replay: '/src/vendors/replay.ts' });\n",
		"disabled import":  "// import './vendors/replay';\n",
	} {
		t.Run(name, func(t *testing.T) {
			dir := newViteApp(entry).With("src/vendors/replay.ts", importSDK+initCall).WriteTempDir(t)
			defer fixture.ExpectUnchanged(t, dir)()
			runInstall(t, dir)
		})
	}
}

func TestUnreachableModuleIsNotImportedIfConsentIsRequired(t *testing.T) {
	dir := newViteApp("import './App';\n").With("src/replay.ts", importSDK+initCall).WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir, func(settings *config.Settings) { settings.Consent = config.ConsentManual }).expectStatus(finding.NeedsAttention)
}

func TestUntracedInitIsNotDuplicated(t *testing.T) {
	for file, content := range map[string]string{
		"src/script.tsx":  "export default () => <Script src=\"https://cdn.example.invalid/humanbehavior-js@0.5\" />;\n",
		"src/global.ts":   "addEventListener('load', () => window.HumanBehaviorTracker.init(key, { redactFields: ['#card'] }));\n",
		"public/hb.js":    "HumanBehaviorTracker.init(window.key);\n",
		"views/head.ejs":  "<script src=\"//cdn.example.invalid/npm/humanbehavior-js\"></script>\n",
		"src/registry.ts": importSDK + "register([HumanBehaviorTracker]);\n",
		"src/computed.ts": "import * as sdk from 'humanbehavior-js';\nsdk[name].init(key);\n",
		"src/reexport.ts": "export { HumanBehaviorProvider as Provider } from 'humanbehavior-js/react';\n",
		"src/dynamic.ts":  "export const load = () => import('humanbehavior-js');\n",
	} {
		t.Run(file, func(t *testing.T) {
			dir := newViteApp("import './App';\n").With(file, content).WriteTempDir(t)
			defer fixture.ExpectUnchanged(t, dir)()
			result := runInstall(t, dir).expectFailure(file+":", "may initialize the SDK already")
			assertNotContains(t, result.text, "Create `")
		})
	}
}

func TestMentionThatCannotInitializeDoesNotPreventAnInstall(t *testing.T) {
	for file, content := range map[string]string{
		"src/user.ts":      "import { identifyUserGlobally } from 'humanbehavior-js';\nexport const identify = identifyUserGlobally;\n",
		"src/comment.ts":   "// HumanBehaviorTracker.init(key)\n/*\nwindow.HumanBehaviorTracker\n*/\n",
		"src/hb.test.ts":   "window.HumanBehaviorTracker = {};\n",
		"README.md":        "HumanBehaviorTracker.init(key)\n",
		"src/externals.ts": "export const externals = ['humanbehavior-js'];\n",
	} {
		runInstall(t, newViteApp("import './App';\n").With(file, content).WriteTempDir(t)).expectSuccess("+++ b/src/humanbehavior.ts")
	}
}

func TestIndirectProviderIsUndecidedOnlyIfTheBrowserLoadsIt(t *testing.T) {
	const providers = "import { HumanBehaviorProvider } from 'humanbehavior-js/react';\ncompose([[HumanBehaviorProvider, props]]);\n"
	runCheck(t, newViteApp(providers).WriteTempDir(t)).expectSuccess("[undecided]", "used indirectly")
	runCheck(t, newViteApp("import './App';\n").With("src/unused.ts", providers).WriteTempDir(t)).expectFailure("[missing-init]")
}

func TestKeyRotationLeavesAKeylessModeWithoutAKey(t *testing.T) {
	for _, testCase := range []struct{ app, prefix, oldFile, expectedFile string }{
		{"vite-react", "VITE_", ".env.production.local", ".env.production.local"},
		{"vite-react", "VITE_", ".env.development.local", ".env.development.local"},
		{"next-app", "NEXT_PUBLIC_", ".env.production", ".env.production.local"}, // tracked, and .env.local would override it
	} {
		dir := fixture.LoadApp(testCase.app).WriteTempDir(t)
		runInstall(t, dir).expectSuccess()
		if err := os.Remove(filepath.Join(dir, ".env.local")); err != nil {
			t.Fatal(err)
		}
		isTracked, oldKey := testCase.oldFile != testCase.expectedFile, testCase.prefix+"HUMANBEHAVIOR_API_KEY=hb_live_old\n"
		if fixture.WriteFiles(t, dir, testCase.oldFile, oldKey); isTracked {
			fixture.CommitAll(t, dir)
		}
		runInstall(t, dir)
		for name, text := range readFiles(t, dir) {
			if strings.Contains(text, fixture.Key) != (name == testCase.expectedFile) {
				t.Errorf("%+v: %s is %q", testCase, name, text)
			}
		}
	}
}

func TestCheckoutSetupChangesNoTrackedFile(t *testing.T) {
	installed := fixture.LoadApp("vite-react").WriteTempDir(t)
	runInstall(t, installed).expectSuccess()
	for name, project := range map[string]fixture.Project{
		"generated":    {Files: readFiles(t, installed)},
		"hand-written": newViteApp(importSDK + initCall),
		"other rule":   newViteApp(importSDK+initCall).With(".gitignore", ".env\n"),
	} {
		t.Run(name, func(t *testing.T) {
			dir := project.With(".env.local", "").WriteTempDir(t)
			fixture.CommitAll(t, dir)
			if result := runInstall(t, dir).expectSuccess(); len(result.Changed) != 1 {
				t.Errorf("changed %v, expected one env file", result.Changed)
			}
			if status := fixture.RunGit(t, dir, "status", "--porcelain"); status != "" {
				t.Errorf("git status is\n%s", status)
			}
		})
	}
}
