package recipe_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func TestHandWrittenInitCallIsNotChanged(t *testing.T) {
	dir := newViteApp(importSDK + `HumanBehaviorTracker.init(import.meta.env.VITE_HUMANBEHAVIOR_API_KEY, { ingestionUrl: "/ingest" });` + "\n").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir).expectNoChanges()
}

func TestExistingInitCallGetsTheVariableItReads(t *testing.T) {
	for name, main := range map[string]string{
		"call":     importSDK + "HumanBehaviorTracker.init(import.meta.env.VITE_HUMAN_BEHAVIOR_API_KEY);\n",
		"provider": "import { HumanBehaviorProvider } from 'humanbehavior-js/react';\nrender(<HumanBehaviorProvider apiKey={import.meta.env.VITE_HUMAN_BEHAVIOR_API_KEY} />);\n",
	} {
		t.Run(name, func(t *testing.T) {
			dir := newViteApp(main).With(".env.local", "").WriteTempDir(t)
			runInstall(t, dir).expectSuccess()
			if actual := fixture.Read(dir, ".env.local"); actual != "VITE_HUMAN_BEHAVIOR_API_KEY="+fixture.Key+"\n" {
				t.Errorf(".env.local is %q", actual)
			}
			if fixture.Read(dir, "src/main.tsx") != main || fixture.Read(dir, "src/humanbehavior.ts") != "" {
				t.Error("a second init was added")
			}
		})
	}
}

func TestDuplicateInitCallsAreBothReported(t *testing.T) {
	dir := newViteApp("import './old';\n"+importSDK+initCall).With("src/old.ts", importSDK+initCall).WriteTempDir(t)
	runCheck(t, dir).expectSuccess("init-duplicated", "src/old.ts:2", "src/main.tsx:3")
}

func TestBrokenInstallsAreRepairedInPlace(t *testing.T) {
	const key, url = "import.meta.env.VITE_HUMANBEHAVIOR_API_KEY", "import.meta.env.VITE_HUMANBEHAVIOR_INGESTION_URL"
	for name, broken := range map[string]string{
		"subpath":        strings.Replace(importSDK, "-js", "-js/auto", 1) + initCall,
		"URL argument":   importSDK + "HumanBehaviorTracker.init(" + key + ", " + url + ");\n",
		"object form":    importSDK + "HumanBehaviorTracker.init({ apiKey: " + key + ", ingestionUrl: " + url + " });\n",
		"wrong accessor": importSDK + strings.ReplaceAll(initCall, "import.meta.env.VITE_", "process.env.REACT_APP_"),
	} {
		t.Run(name, func(t *testing.T) {
			dir := newViteApp(broken).WriteTempDir(t)
			runInstall(t, dir).expectSuccess("Repair in src/main.tsx")
			if actual := fixture.Read(dir, "src/main.tsx"); actual != importSDK+initCall {
				t.Errorf("got\n%s", actual)
			}
		})
	}
}

func TestUnreachableModuleIsImported(t *testing.T) {
	dir := newViteApp("import './App';\n").With("src/lib/analytics.ts", importSDK+initCall).WriteTempDir(t)
	runCheck(t, dir).expectStatus(finding.NeedsAttention, "init-not-reachable", "Import it from src/main.tsx")
	runInstall(t, dir).expectSuccess()
	if actual := fixture.Read(dir, "src/main.tsx"); actual != "import './App';\nimport './lib/analytics';\n" {
		t.Errorf("got\n%s", actual)
	}
}

func TestUncalledInitFunctionIsNotDuplicated(t *testing.T) {
	dir := newViteApp("import './App';\n").With("src/analytics.ts", importSDK+"export function start() {\n"+initCall+"}\n").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir).expectStatus(finding.NeedsAttention, "init-not-reachable")
}

func TestScriptTagInitIsNotDuplicated(t *testing.T) {
	dir := fixture.LoadApp("vite-react").Replace("index.html", "</head>",
		`<script src="https://cdn.example.invalid/humanbehavior-js@0.5.70"></script><script>HumanBehaviorTracker.init(window.key)</script></head>`).WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir).expectFailure("script tag")
}

func TestExpoRejectsPostHogOfAnotherService(t *testing.T) {
	dir := fixture.LoadApp("expo").With("src/app/_layout.tsx", "import PostHog from 'posthog-react-native';\n"+
		"new PostHog(process.env.EXPO_PUBLIC_POSTHOG_KEY);\nexport default function Root() { return null; }\n").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir).expectFailure("another service")
}
