package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/flow"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestPlanScreenAsksAboutIdentifyingUsers(t *testing.T) {
	fixture.IsolateHome(t)
	dir := fixture.LoadLibraryApps("auth/supabase")[0].WriteTempDir(t)
	f := openFlow(t, dir, fixture.NewDashboard(t, nil), func(options *flow.Options) { options.Settings.Key = fixture.Key })
	state := performAction(t, f, flow.ActionConfirmSetup, nil, flow.Plan)
	fixture.AssertContains(t, state.GetPrompt().Text, "identify signed-in users")
	for _, isIdentified := range []bool{true, false, true} {
		state = performAction(t, f, flow.ActionToggleIdentify, nil, flow.Plan)
		if strings.Contains(state.Plan.Diff, "humanbehavior.identify.ts") != isIdentified || state.Plan.Agent != "" {
			t.Fatalf("expected the adapter in the plan: %t, and no agent; got %+v", isIdentified, state.Plan)
		}
	}
	state = performAction(t, f, flow.ActionConfirmPlan, nil, flow.Outro)
	fixture.AssertContains(t, fixture.Read(dir, "src/lib/supabase.ts"), "connectHumanBehavior(supabase);")
	fixture.AssertNotContains(t, fmt.Sprint(state.Outcome.Notes), "No agent")
}
