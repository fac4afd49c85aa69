//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

// checkedApp has one type error and one lint error before any install.
var checkedApp = fixture.Project{}.With(
	"package.json", `{"type": "module", "dependencies": {}, "devDependencies": {"vite": "*"}}`,
	".gitignore", "node_modules\n",
	"index.html", `<script type="module" src="/src/main.js"></script>`,
	"tsconfig.json", `{"files": [], "references": [{"path": "./tsconfig.app.json"}]}`,
	"tsconfig.app.json", `{"compilerOptions": {"composite": true, "allowJs": true, "checkJs": true, "skipLibCheck": true, "module": "preserve", "target": "es2022"}, "include": ["src"]}`,
	"eslint.config.js", "export default [{ rules: { 'no-debugger': 'error', 'no-console': 'warn' } }];\n",
	"src/env.d.ts", "interface ImportMeta { env: Record<string, string> }\n",
	"src/price.js", "export const price = 1;\n",
	"src/total.js", "import { price } from './price.js';\nprice.toFixed();\n",
	"src/main.js", "import './total.js';\nMath.round('old');\ndebugger;\nconsole.log();\n",
)

func formatFindings(output fixture.Output) string {
	var lines []string
	for _, finding := range output.Findings {
		lines = append(lines, strings.Join([]string{finding.Severity, finding.Code, finding.File, finding.Message}, " "))
	}
	return strings.Join(lines, "\n")
}

func TestOnlyNewDiagnosticsCount(t *testing.T) {
	t.Parallel()
	dir := createWithModules(t, checkedApp)
	fixture.CommitAll(t, dir)
	requireSuccess(t, wizard, dir, "--yes", "--skip-deps")
	untouched := fixture.ExpectUnchanged(t, dir)
	for _, args := range [][]string{{"check"}, {"check", "--base", "HEAD"}} {
		if got := formatFindings(requireSuccess(t, wizard, dir, args...)); got != "" {
			t.Errorf("%v: errors from before the install were reported:\n%s", args, got)
		}
	}
	untouched()

	fixture.WriteFiles(t, dir, "src/humanbehavior.js", strings.TrimPrefix(fixture.Read(dir, "src/humanbehavior.js"), "// @ts-nocheck\n")+"Math.abs('new');\ndebugger;\n", "src/price.js", "export const price = 'free';\n")
	byJournal := wizard.JSON(t.Context(), dir, "check")
	assertContains(t, formatFindings(byJournal), "warning failed-project-check src/humanbehavior.js tsc: TS2345", "warning failed-project-check src/humanbehavior.js eslint: no-debugger")
	assertNotContains(t, formatFindings(byJournal), "main.js", "total.js")
	byRevision := formatFindings(wizard.JSON(t.Context(), dir, "check", "--base", "HEAD"))
	assertContains(t, byRevision, "src/total.js tsc")
	assertNotContains(t, byRevision, "main.js")
	if byJournal.Status != "needs-attention" {
		t.Errorf("status %s", byJournal.Status)
	}

	undated := formatFindings(requireSuccess(t, newIsolatedWizard(t), dir, "check"))
	assertContains(t, undated, "note project-check src/humanbehavior.js tsc")
	assertNotContains(t, undated, "main.js")
}

func TestCheckThatCannotRunNeverCounts(t *testing.T) {
	t.Parallel()
	dir := createWithModules(t, checkedApp.With(".env", "DATABASE=synthetic-password\n", "eslint.config.js",
		"import fs from 'node:fs';\nthrow new Error(JSON.stringify([fs.readFileSync('.env', 'utf8'), 'key is ' + process.env.HB_WIZARD_LOCAL_API_KEY]));\n"))
	requireSuccess(t, wizard, dir, "--yes", "--skip-deps")
	got := formatFindings(requireSuccess(t, wizard, dir, "check"))
	assertContains(t, got, "note project-check", "eslint could not run", "key is undefined")
	assertNotContains(t, got, "synthetic-password")
}

func TestOtherLinters(t *testing.T) {
	for tool, config := range map[string][]string{
		"biome":  {"biome.json", "{}"},
		"oxlint": {".oxlintrc.json", `{"rules": {"no-debugger": "error"}}`},
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			dir := createWithModules(t, checkedApp.With("eslint.config.js", "", "tsconfig.json", "").With(config...))
			requireSuccess(t, wizard, dir, "--yes", "--skip-deps")
			fixture.WriteFiles(t, dir, "src/humanbehavior.js", fixture.Read(dir, "src/humanbehavior.js")+"debugger;\n")
			got := formatFindings(wizard.JSON(t.Context(), dir, "check"))
			assertContains(t, got, "warning failed-project-check src/humanbehavior.js "+tool)
			assertNotContains(t, got, "main.js")
		})
	}
}
