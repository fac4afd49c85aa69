package flow_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/flow"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func loadEnvironment(variables map[string]string) config.Environment {
	return config.Load(func(name string) string { return variables[name] })
}

// runWithAgent confirms every screen of an install, and returns its last state.
func runWithAgent(t *testing.T, app fixture.Project, agents flow.AgentOptions, variables map[string]string, identify bool) flow.State {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	f := openFlow(t, app.WriteTempDir(t), fixture.NewDashboard(t, nil), func(options *flow.Options) {
		options.Settings.Key, options.Settings.Identify, options.Agents, options.Env = fixture.Key, identify, agents, loadEnvironment(variables)
	})
	fixture.RequireNoError(t, f.PerformAction(flow.ActionConfirmSetup, nil))
	if f.WaitForDecision().GetScreen() == flow.Plan {
		fixture.RequireNoError(t, f.PerformAction(flow.ActionConfirmPlan, nil))
	}
	return f.WaitForDecision()
}

func TestAgentRunAlwaysEndsWithAcceptance(t *testing.T) {
	for _, c := range []struct{ body, timeout, stopped string }{
		{fixture.ClaudeResult, "", ""}, {"sleep 600", "300", "timeout"}, {"echo out of memory >&2; exit 1", "", "out of memory"},
	} {
		agents := flow.AgentOptions{Kind: "claude", ClaudePath: fixture.WriteFakeClaude(t, t.TempDir(), "2.1.358", c.body)}
		state := runWithAgent(t, fixture.LoadApp("vite-react"), agents, map[string]string{"HB_WIZARD_MAX_MS": c.timeout}, false)
		outcome := state.Outcome
		if outcome.Status != finding.Failed || !strings.Contains(fmt.Sprint(outcome.Findings), "missing-init") || !strings.Contains(outcome.Agent.Stopped, c.stopped) {
			t.Errorf("%s: got %+v", c.body, outcome)
		}
		fixture.AssertContains(t, state.Plan.Agent, "your own Claude login")
	}
}

func TestAutoLaunchesAnAgentOnlyWithRemainingWorkAndCredentials(t *testing.T) {
	const importSDK = "import { HumanBehaviorTracker } from 'humanbehavior-js';\n"
	const initCall = "HumanBehaviorTracker.init(import.meta.env.VITE_HUMANBEHAVIOR_API_KEY, { ingestionUrl: import.meta.env.VITE_HUMANBEHAVIOR_INGESTION_URL });\n"
	installed := fixture.LoadApp("vite-react").Replace("package.json", `"dependencies": {`, `"dependencies": {"humanbehavior-js": "^0.5.70",`).
		With("src/main.tsx", importSDK+initCall, ".env.local", "VITE_HUMANBEHAVIOR_API_KEY="+fixture.Key+"\nVITE_HUMANBEHAVIOR_INGESTION_URL="+fixture.URL+"\n")
	neverCalled := installed.With("src/main.tsx", importSDK+"export function start() {\n"+initCall+"}\n")
	claude := fixture.WriteFakeClaude(t, t.TempDir(), "2.1.358", fixture.ClaudeResult)
	for name, c := range map[string]struct {
		app                  fixture.Project
		kind, key            string
		identify, isLaunched bool
	}{
		"recipe suffices":    {fixture.LoadApp("vite-react"), "auto", "placeholder-key", false, false},
		"already installed":  {installed, "claude", "placeholder-key", false, false},
		"builtin":            {neverCalled, "builtin", "placeholder-key", false, false},
		"only the own login": {neverCalled, "auto", "", false, false},
		"unsupported":        {fixture.LoadApp("parcel").Replace("package.json", `"parcel":`, `"parcel-bundler":`), "auto", "placeholder-key", false, true},
		"finding remains":    {neverCalled, "auto", "placeholder-key", false, true},
		"identify":           {fixture.LoadApp("vite-react"), "auto", "placeholder-key", true, true},
	} {
		_ = os.Remove(claude + ".env")
		variables := map[string]string{"HB_WIZARD_ANTHROPIC_API_KEY": c.key, "HB_WIZARD_ANTHROPIC_BASE_URL": "http://127.0.0.1:1"}
		runWithAgent(t, c.app, flow.AgentOptions{Kind: c.kind, ClaudePath: claude}, variables, c.identify)
		if isLaunched := fixture.Read("", claude+".env") != ""; isLaunched != c.isLaunched {
			t.Errorf("%s: expected the launch to be %v", name, c.isLaunched)
		}
	}
}
