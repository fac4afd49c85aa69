//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

// typescript-eslint requires a TypeScript below 6.1, so these tools are not among the shared modules.
const lintTools = `{"private": true, "type": "module", "devDependencies": {
	"eslint": "10.17.0", "eslint-plugin-simple-import-sort": "14.0.0", "typescript": "6.0.3", "typescript-eslint": "8.80.0", "vite": "8.4.6", "humanbehavior-js": "0.5.70"}}`

const strictESLintConfig = `import sort from 'eslint-plugin-simple-import-sort';
import { configs } from 'typescript-eslint';
export default [...configs.strictTypeChecked, ...configs.stylisticTypeChecked,
  { plugins: { sort }, rules: { 'sort/imports': 'error' }, languageOptions: { parserOptions: { projectService: true } } }];`

const strictTSConfig = `{"compilerOptions": {"strict": true, "noUncheckedIndexedAccess": true, "exactOptionalPropertyTypes": true, "noUnusedLocals": true,
	"noUnusedParameters": true, "noImplicitReturns": true, "verbatimModuleSyntax": true, "erasableSyntaxOnly": true, "skipLibCheck": true,
	"module": "esnext", "target": "es2020", "moduleResolution": "bundler", "noEmit": true, "types": ["vite/client"]}, "include": ["**/*.ts"]}`

func TestGeneratedCodePassesStrictTools(t *testing.T) {
	t.Parallel()
	root := fixture.Project{}.With("package.json", lintTools, "eslint.config.js", strictESLintConfig, "tsconfig.json", strictTSConfig).WriteTempDir(t)
	runProgram(t, root, "npm", "install", "--no-audit", "--no-fund", "--ignore-scripts")
	const entry, bareEntry = "document.title = \"Shop\";\n", "if (document.hidden) {\n\tdocument.title = 'Shop'\n}\n"
	for name, variant := range map[string]struct {
		entryFile, entry, manifestFields string
		flags                            []string
	}{
		"default":     {"main.ts", entry, "", nil},
		"gated":       {"main.ts", entry, `"sideEffects": false,`, []string{"--consent", "manual", "--record", "production", "--privacy", "strict"}},
		"jest":        {"main.ts", entry, `"dependencies": {"jest": "30"},`, []string{"--record", "production"}},
		"javascript":  {"main.js", entry, "", nil},
		"other-style": {"main.ts", bareEntry, "", nil},
	} {
		dir := fixture.Project{}.With("package.json", `{"type": "module", `+variant.manifestFields+` "devDependencies": {"vite": "8"}}`, "tsconfig.json", strictTSConfig,
			"index.html", `<script type="module" src="/src/`+variant.entryFile+`"></script>`, "src/"+variant.entryFile, variant.entry).WriteTempDir(t)
		for _, file := range wizard.JSON(t.Context(), dir, append([]string{"--yes", "--skip-deps", "--agent", "builtin"}, variant.flags...)...).Changed {
			if strings.HasPrefix(file, "src/humanbehavior") {
				fixture.WriteFiles(t, root, filepath.Join("variants", name, filepath.Base(file)), fixture.Read(dir, file))
			}
		}
		assertContains(t, fixture.Read(root, "variants/"+name+"/humanbehavior"+filepath.Ext(variant.entryFile)), "trackEvent")
	}
	for name, app := range map[string]fixture.Project{
		"script-tag":     fixture.LoadApp("cra4").With("src/index.js", "", "src/index.ts", entry),
		"webpack-plugin": fixture.LoadApp("webpack4").With("src/index.js", entry),
	} {
		dir := app.WriteTempDir(t)
		for _, file := range requireSuccess(t, wizard, dir, "--yes", "--skip-deps", "--agent", "builtin").Changed {
			if strings.HasPrefix(filepath.Base(file), "humanbehavior.") {
				fixture.WriteFiles(t, root, filepath.Join("variants", name, file), fixture.Read(dir, file))
			}
		}
	}
	getTool := func(name string) string { return filepath.Join(modules, ".bin", name) }
	runProgram(t, root, getTool("tsc"))
	runProgram(t, root, "node_modules/.bin/eslint", "--max-warnings", "0", "variants/**/*.ts")
	runProgram(t, root, getTool("biome"), "lint", "--error-on-warnings", "variants")
	runProgram(t, root, getTool("biome"), "format", "--indent-style=space", "variants/default", "variants/gated", "variants/jest", "variants/javascript")
	runProgram(t, root, getTool("prettier"), "--check", "variants", "!variants/other-style")
	runProgram(t, root, getTool("prettier"), "--check", "--use-tabs", "--no-semi", "--single-quote", "--print-width", "120", "variants/other-style")
}
