package trace_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/testutil/tracefixture"
)

func runTrace(t *testing.T, files ...string) *trace.Trace {
	t.Helper()
	return tracefixture.AnalyzeApp(t, fixture.LoadApp("vite-react").With(files...))
}

func TestRunRecordsEachCallSiteOnce(t *testing.T) {
	result := runTrace(t, "src/main.tsx", `import { HumanBehaviorTracker, identifyUserGlobally } from 'humanbehavior-js';
const tracker = HumanBehaviorTracker.init('key');
function track(name) { tracker.customEvent(name); }
function unused() { identifyUserGlobally({}); }
track('first');
track('second');
`)
	var calls []string
	for _, call := range result.Calls {
		calls = append(calls, fmt.Sprintf("%s %s %t", call.Path, call.GetName(), call.IsActive()))
	}
	expected := []string{"HumanBehaviorTracker.init init true", "HumanBehaviorTracker.init().customEvent customEvent true", "identifyUserGlobally identifyUserGlobally false"}
	if !slices.Equal(calls, expected) {
		t.Errorf("calls are %q, expected %q", calls, expected)
	}
}

func TestRunResolvesInitArgumentsAndSortsActiveCallsFirst(t *testing.T) {
	result := runTrace(t, "src/a.ts", "import { init } from 'humanbehavior-js';\ninit('unused');\n",
		"src/config.ts", "export const key = import.meta.env.VITE_KEY;\n",
		"src/main.tsx", `import { HumanBehaviorTracker } from 'humanbehavior-js';
import { key } from './config';
HumanBehaviorTracker.init(key, { ingestionUrl: 'https://ingest.example' });
`)
	if len(result.InitCalls) != 2 || len(result.ListActiveInitCalls()) != 1 {
		t.Fatalf("init calls are %v, expected one active and one inactive call", result.InitCalls)
	}
	active, inactive := result.InitCalls[0], result.InitCalls[1]
	if reads := active.APIKey.Reads; len(reads) != 1 || reads[0].Name != "VITE_KEY" {
		t.Errorf("key reads are %v, expected VITE_KEY", reads)
	}
	if target := result.ResolveIngestionTarget(active); target == nil || target.Host != "ingest.example" {
		t.Errorf("target is %v, expected the host ingest.example", target)
	}
	if active.IsNeverStarted || !inactive.IsNeverStarted {
		t.Errorf("Idle is %t and %t, expected false and true", active.IsNeverStarted, inactive.IsNeverStarted)
	}
}
