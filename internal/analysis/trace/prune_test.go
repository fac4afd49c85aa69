package trace_test

import (
	"fmt"
	"testing"

	"github.com/example/hbwizard/internal/analysis/trace"
)

const analyticsModule = `import { HumanBehaviorTracker } from 'humanbehavior-js';
export let tracker;
export function start() { tracker = HumanBehaviorTracker.init('key'); }
export function send(name) { return tracker.customEvent(name); }
export function sendLazily(name) { start(); send(name); }
export const getTracker = () => tracker;
`

// traceComponents traces an app whose entry renders 30 components that each import name from module and run statement.
func traceComponents(t *testing.T, module, entry, name, statement string) *trace.Trace {
	t.Helper()
	files := []string{"src/analytics.ts", module}
	for i := range 30 {
		files = append(files, fmt.Sprintf("src/view%d.ts", i), fmt.Sprintf("import { %s } from './analytics';\n%s;\n", name, statement))
		entry += fmt.Sprintf("import './view%d';\n", i)
	}
	return runTrace(t, append(files, "src/main.tsx", entry)...)
}

func TestComponentsThatOnlySendEventsAreNotEvaluated(t *testing.T) {
	for _, result := range []*trace.Trace{
		traceComponents(t, analyticsModule, "import { start } from './analytics';\nstart();\n", "send", "send('viewed')"),
		traceComponents(t, analyticsModule+"start();\n", "", "send", "send('viewed')"),
	} {
		if len(result.ListActiveInitCalls()) != 1 || len(result.RuntimeByFile) > 5 {
			t.Errorf("got %d active init calls, and loaded %v", len(result.ListActiveInitCalls()), result.RuntimeByFile)
		}
	}
}

func TestComponentsThatCanReachTheSDKAreEvaluated(t *testing.T) {
	for name, statement := range map[string]string{"sendLazily": "sendLazily('a')", "getTracker": "getTracker().track('a')", "tracker": "tracker.track('a')"} {
		if result := traceComponents(t, analyticsModule+"start();\n", "", name, statement); len(result.RuntimeByFile) < 30 {
			t.Errorf("%s: loaded only %v", name, result.RuntimeByFile)
		}
	}
}

func TestPruningNeverHidesTheOnlyImportThatRuns(t *testing.T) {
	result := traceComponents(t, analyticsModule+"start();\n", "import { send } from './analytics';\n", "send", "send('viewed')") // TypeScript removes the entry's unused import
	if len(result.ListActiveInitCalls()) != 1 {
		t.Errorf("got %v", result.InitCalls)
	}
}
