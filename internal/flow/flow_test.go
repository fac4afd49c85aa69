package flow_test

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/flow"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func openFlow(t *testing.T, dir string, mock *fixture.Dashboard, configure func(*flow.Options)) *flow.Flow {
	t.Helper()
	options := flow.Options{
		Dir: dir, Settings: config.Settings{URL: fixture.URL, SkipDeps: true}, Agents: flow.AgentOptions{Kind: "builtin"},
		Dashboard: config.Dashboard{URL: mock.URL}, NoOpen: true,
	}
	if configure != nil {
		configure(&options)
	}
	opened, err := flow.Open(t.Context(), options)
	fixture.RequireNoError(t, err)
	return opened
}

// performAction runs an action, and requires that the flow then waits on the expected screen.
func performAction(t *testing.T, f *flow.Flow, id flow.ActionID, params flow.Params, expected flow.Screen) flow.State {
	t.Helper()
	fixture.RequireNoError(t, f.PerformAction(id, params))
	state := f.WaitForDecision()
	if state.GetScreen() != expected {
		t.Fatalf("after %s the screen is %s, expected %s: %+v", id, state.GetScreen(), expected, state.Outcome)
	}
	return state
}

func TestSignInPrecedesThePlan(t *testing.T) {
	fixture.IsolateHome(t)
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	assertUnchanged := fixture.ExpectUnchanged(t, dir)
	f := openFlow(t, dir, fixture.NewDashboard(t, nil), nil)
	fixture.AssertErrorContains(t, f.PerformAction(flow.ActionConfirmPlan, nil), "intro", "confirm_setup, cancel")
	state := performAction(t, f, flow.ActionConfirmSetup, nil, flow.Plan)
	fixture.AssertContains(t, fmt.Sprint(state.Account, state.Plan.Diff), "Telltale Shop", "+++ b/src/main.tsx")
	assertUnchanged()
	if state = performAction(t, f, flow.ActionConfirmPlan, nil, flow.Outro); state.Phase != flow.Completed || state.Outcome.Status != finding.Success {
		t.Errorf("got %s, %+v", state.Phase, state.Outcome)
	}
	performAction(t, f, flow.ActionDismissOutro, nil, flow.Done)
	fixture.AssertContains(t, fixture.Read(dir, ".env.local"), fixture.Key)
}

func TestCancelChangesNothing(t *testing.T) {
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, dir)()
	f := openFlow(t, dir, fixture.NewDashboard(t, nil), nil)
	performAction(t, f, flow.ActionConfirmSetup, nil, flow.Plan)
	if state := performAction(t, f, flow.ActionCancel, nil, flow.Outro); !errors.Is(state.Outcome.Err, flow.ErrCancelled) {
		t.Errorf("got %v", state.Outcome.Err)
	}
}

func TestRunsThatNeedNoKeySkipTheSignIn(t *testing.T) {
	fixture.IsolateHome(t)
	mock, installedDir := fixture.NewDashboard(t, nil), fixture.LoadApp("vite-react").WriteTempDir(t)
	withKey := openFlow(t, installedDir, mock, func(options *flow.Options) { options.Settings.Key = fixture.Key })
	performAction(t, withKey, flow.ActionConfirmSetup, nil, flow.Plan)
	performAction(t, withKey, flow.ActionConfirmPlan, nil, flow.Outro)

	state := performAction(t, openFlow(t, installedDir, mock, nil), flow.ActionConfirmSetup, nil, flow.Outro)
	fixture.AssertContains(t, fmt.Sprint(state.Plan.Notes), "Already installed")
	dryRun := openFlow(t, fixture.LoadApp("vite-react").WriteTempDir(t), mock, func(options *flow.Options) { options.DryRun = true })
	performAction(t, dryRun, flow.ActionConfirmSetup, nil, flow.Outro)
	unparsable := fixture.LoadApp("vite-react").With("src/main.tsx", "import {").WriteTempDir(t)
	performAction(t, openFlow(t, unparsable, mock, nil), flow.ActionConfirmSetup, nil, flow.Outro)
	if backend := openFlow(t, fixture.Project{}.With("package.json", "{}").WriteTempDir(t), mock, nil).GetState(); backend.Phase != flow.Errored || mock.JoinRequests() != "" {
		t.Errorf("a backend is in phase %s, and the dashboard received %q", backend.Phase, mock.JoinRequests())
	}
}

func TestOutageOffersAPlaceholderKey(t *testing.T) {
	fixture.IsolateHome(t)
	dir := fixture.LoadApp("vite-react").WriteTempDir(t)
	f := openFlow(t, dir, fixture.NewDashboard(t, func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusServiceUnavailable)
		return true
	}), nil)
	performAction(t, f, flow.ActionConfirmSetup, nil, flow.Health)
	performAction(t, f, flow.ActionUseLocal, nil, flow.Plan)
	performAction(t, f, flow.ActionConfirmPlan, nil, flow.Outro)
	fixture.AssertContains(t, fixture.Read(dir, ".env.local"), "hb_dev_")

	f = openFlow(t, dir, fixture.NewDashboard(t, nil), nil)
	performAction(t, f, flow.ActionConfirmSetup, nil, flow.Plan)
	performAction(t, f, flow.ActionConfirmPlan, nil, flow.Outro)
	fixture.AssertContains(t, fixture.Read(dir, ".env.local"), fixture.Key)
}

func TestSeveralAppsRequireASelection(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"shop", "admin"} {
		fixture.RequireNoError(t, fixture.LoadApp("vite-react").Write(filepath.Join(dir, name)))
	}
	f := openFlow(t, dir, fixture.NewDashboard(t, nil), nil)
	performAction(t, f, flow.ActionConfirmSetup, nil, flow.Setup)
	fixture.AssertErrorContains(t, f.PerformAction(flow.ActionChoose, nil), "needs the parameter value")
	fixture.AssertErrorContains(t, f.PerformAction(flow.ActionChoose, flow.Params{"value": "blog"}), "shop, admin")
	fixture.AssertContains(t, performAction(t, f, flow.ActionChoose, flow.Params{"value": "admin"}, flow.Plan).Plan.Diff, "admin/src/main.tsx")
}
