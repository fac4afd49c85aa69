package rules

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

const trackerPrelude = "import { HumanBehaviorTracker, init, identifyUserGlobally, sendEventGlobally } from 'humanbehavior-js';" +
	" import { useHumanBehavior, useRedaction, useUserTracking } from 'humanbehavior-js/react';\nexport const tracker = " + initCall

func TestInvalidCallsAreReportedOnTheirLine(t *testing.T) {
	for statement, expectedText := range map[string]string{
		"tracker.reset()":                                  "Call logout()",
		"tracker?.track('paid')":                           "Call customEvent(",
		"tracker.flush()":                                  "no method flush",
		"tracker.identifyUser({ id: 'u1' })":               "userProperties: { id }",
		"tracker.identifyUser('u1')":                       "userProperties: { id }",
		"tracker.identifyUser()":                           "userProperties: { id }",
		"tracker.customEvent({ name: 'paid' })":            "event name",
		"tracker.setRedactedFields(['.private'])":          "ends a running recording",
		"tracker.clearUnredactedFields()":                  "ends a running recording",
		"sendEventGlobally('paid')":                        "sends nothing",
		"identifyUserGlobally('u1')":                       "takes an object",
		"HumanBehaviorTracker.customEvent('paid')":         "no static method",
		"button.onclick = () => tracker.capture('paid')":   "Call customEvent(",
		"useHumanBehavior().identify('u1')":                "Call identifyUser(",
		"useUserTracking().identifyUser({ id: 'u1' })":     "userProperties: { id }",
		"useRedaction().setUnredactedFields(['a'])":        "ends a running recording",
		"const t = init(key); t.start(); t.redactFields()": "ends a running recording",
	} {
		t.Run(statement, func(t *testing.T) {
			assertReport(t, checkProject(t, fixture.NewViteApp(trackerPrelude+statement)), finding.NeedsAttention, "src/main.tsx:3  [invalid-sdk-call]", expectedText)
		})
	}
}

func TestValidCallsAreNotReported(t *testing.T) {
	app := fixture.NewViteApp(trackerPrelude+strings.Join([]string{
		"tracker.logout(); tracker.customEvent('paid', { total: 1 }).catch(() => {}); tracker.getSessionId().slice(1);",
		"tracker.identifyUser({ userProperties: { id } }); tracker.identifyUser(getIdentity()); tracker.identifyUser({ ...identity });",
		"export function identify(userProperties) { tracker.identifyUser({ userProperties }); }",
		"identifyUserGlobally({ id })?.catch(() => {}); HumanBehaviorTracker.configureLogging({}); tracker.initializationPromise.then(() => {});",
		"const t = init(key); t.setRedactedFields(['a']); t.start(); other.track('paid');",
	}, "\n")).With("src/unused.ts", "import { sendEventGlobally } from 'humanbehavior-js';\nsendEventGlobally('paid');\n")
	fixture.AssertNotContains(t, formatReport(checkProject(t, app)), "invalid-sdk-call")
}

func TestInvalidCallThroughAnotherModuleIsReported(t *testing.T) {
	app := fixture.NewViteApp("import { tracker } from './analytics';\nrender(<button onClick={() => tracker.track('paid')} />);\n").With("src/analytics.ts", trackerPrelude)
	assertReport(t, checkProject(t, app), finding.NeedsAttention, "src/main.tsx:2  [invalid-sdk-call]")
}

func TestMethodOfTheInstalledVersionIsValid(t *testing.T) {
	app := fixture.NewViteApp(trackerPrelude+"tracker.reset()").With("node_modules/humanbehavior-js/package.json", `{"version": "9.0.0"}`,
		"node_modules/humanbehavior-js/packages/core/dist/tracker.d.ts", "class HumanBehaviorTracker {\n    reset(): void;\n}\n")
	assertReport(t, checkProject(t, app), finding.Success)
}

func TestVisibilityFirstIsReported(t *testing.T) {
	const imports = importSDK + "import { HumanBehaviorProvider } from 'humanbehavior-js/react';\nimport { options } from './options';\nconst key = import.meta.env.VITE_HUMANBEHAVIOR_API_KEY;\n"
	for _, statement := range []string{
		"HumanBehaviorTracker.init(key, options);", "HumanBehaviorTracker.init(key).redact(options);", "render(<HumanBehaviorProvider apiKey={key} options={options} />);",
	} {
		for mode, expectedStatus := range map[string]finding.Status{"visibility-first": finding.NeedsAttention, "privacy-first": finding.Success} {
			report := checkProject(t, fixture.NewViteApp(imports+statement).With("src/options.ts", "export const options = { redactionStrategy: { mode: '"+mode+"' } };\n"))
			if assertReport(t, report, expectedStatus); expectedStatus != finding.Success {
				assertReport(t, report, expectedStatus, "src/main.tsx:5  [visibility-first]")
			}
		}
	}
}
