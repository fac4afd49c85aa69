package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// The cases are model-labelled.
func TestAcceptanceCases(t *testing.T) {
	for _, testCase := range fixture.LoadProjects("acceptance/*") {
		t.Run(testCase.Name, func(t *testing.T) {
			report := checkDir(t, testCase.WriteTempDir(t), testCase.Header["app"])
			text, expectedCode := formatReport(report), testCase.Header["code"]
			if testCase.Header["want"] != "accept" {
				fixture.AssertContains(t, text, "["+expectedCode+"]")
				fixture.AssertNotContains(t, text, "success:")
				return
			}
			assertReport(t, report, finding.Success)
			if expectedCode != "undecided" { // success must result from a complete trace
				fixture.AssertNotContains(t, text, "[undecided]")
			}
		})
	}
}

func TestServerComponentThatImportsTheSDKFails(t *testing.T) {
	app := fixture.LoadAppWithSDK("next-app").With(
		"instrumentation-client.ts", importSDK+"HumanBehaviorTracker.init(process.env.NEXT_PUBLIC_KEY);\n", ".env.local", "NEXT_PUBLIC_KEY="+fixture.Key+"\n")
	assertReport(t, checkProject(t, app), finding.Success)
	app = app.With("app/layout.tsx", importSDK+"export default function Layout() { return <p>{HumanBehaviorTracker.name}</p>; }\n")
	assertReport(t, checkProject(t, app), finding.Failed, "missing-client-directive", "app/layout.tsx:1")
}

func TestUnresolvedInitIsANote(t *testing.T) {
	for name, entryText := range map[string]string{
		"key from a request": importSDK + "fetch('/config').then((r) => r.json()).then((config) => HumanBehaviorTracker.init(config.key));\n",
		"after consent":      importSDK + "render(<button onClick={() => { " + initCall + " }} />);\n",
	} {
		t.Run(name, func(t *testing.T) {
			assertReport(t, checkProject(t, fixture.NewViteApp(entryText)), finding.Success, "[undecided]", "wizard prove", "see the notes")
		})
	}
}

func TestDroppedImportsAreUnreachable(t *testing.T) {
	app := fixture.NewViteApp("import { tracker } from './analytics';\n").With("src/analytics.ts", importSDK+"export const tracker = "+initCall)
	assertReport(t, checkProject(t, app.With("tsconfig.json", `{"compilerOptions": {"verbatimModuleSyntax": true}}`)), finding.Success)
	assertReport(t, checkProject(t, app.With("tsconfig.json", "{}")), finding.NeedsAttention, "init-not-reachable")
	app = app.With("src/main.tsx", "import './analytics';\n").Replace("package.json", "{", `{"sideEffects": ["*.css"],`)
	assertReport(t, checkProject(t, app), finding.NeedsAttention, "sideEffects")
}

func TestPathologicalInputTerminates(t *testing.T) {
	const imports = "import './a';\nimport './huge';\nimport './deep';\nimport './broken';\nimport './loop/loop/x';\n"
	var doubling strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, "const s%d = `${s%d}${s%d}`, l%d = [...l%d, ...l%d];\nfunction f%d(x) { f%d(x); f%d(x); }\n", i+1, i, i, i+1, i, i, i+1, i, i)
	}
	dir := fixture.NewViteApp(imports+importSDK+"const s0 = 'x', l0 = [1], f0 = (x) => f60(x);\n"+doubling.String()+"f60(s60);\n"+initCall).With(
		"src/a.ts", "export * from './b';\nexport { y as x } from './b';\nimport './main';\n",
		"src/b.ts", "export * from './a';\nexport { x as y } from './a';\nimport { x, z } from './a';\nx(z.w);\n",
		"src/huge.ts", importSDK+strings.Repeat("export const n = 1;\n", 50<<20/20),
		"src/deep.ts", importSDK+"x = "+strings.Repeat("[", 200_000),
		"src/negated.ts", importSDK+"x = "+strings.Repeat("!", 900_000),
		"src/broken.ts", "const = ;",
		"tsconfig.json", `{"extends": "./tsconfig.json"}`,
	).WriteTempDir(t)
	for name, target := range map[string]string{"src/loop": ".", "src/self.ts": "self.ts"} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	assertReport(t, checkDir(t, dir, ""), finding.Success)
}

func TestLargeMonorepo(t *testing.T) {
	report := checkProject(t, fixture.NewMonorepo(20, 25))
	assertReport(t, report, finding.Success, "success: apps/web")
	fixture.AssertNotContains(t, formatReport(report), "undecided")
}

func TestInvalidTSConfigIsReported(t *testing.T) {
	app := fixture.NewViteApp(importSDK + initCall)
	assertReport(t, checkProject(t, app.With("tsconfig.app.json", "{\n  oops\n}")), finding.Success, "tsconfig.app.json", "not valid JSON (line 2")
	report := checkProject(t, app.With("tsconfig.app.json", "\n"))
	assertReport(t, report, finding.Success)
	fixture.AssertNotContains(t, formatReport(report), "not valid JSON")
}
