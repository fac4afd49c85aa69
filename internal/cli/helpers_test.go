package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/cli"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/security"
)

// TestMain lets the test binary act as the wizard, for tests that kill it.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_WIZARD") != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	state, err := os.MkdirTemp("", "wizard-state-")
	if err != nil {
		panic(err)
	}
	environment := append(security.RemoveCredentials(os.Environ()),
		"HTTPS_PROXY=http://127.0.0.1:1", // a request to a hosted service fails here
		"HOME="+state, "XDG_STATE_HOME="+state, "XDG_CONFIG_HOME="+state, "GIT_CONFIG_GLOBAL="+os.DevNull,
		"HB_WIZARD_LOCAL_API_KEY="+fixture.Key, "HB_INGESTION_URL="+fixture.URL, "HB_DASHBOARD_URL=http://127.0.0.1:1")
	os.Clearenv()
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value)
	}
	status := m.Run()
	_ = os.RemoveAll(state)
	os.Exit(status)
}

type commandResult struct {
	t              testing.TB
	status         int
	stdout, stderr string
}

// runCommand runs a command with no terminal.
func runCommand(t testing.TB, dir string, args ...string) commandResult {
	t.Helper()
	return runWithSystem(t, &cli.System{In: strings.NewReader("")}, dir, args...)
}

// runInteractively runs a command as if the user typed the given lines.
func runInteractively(t testing.TB, typed, dir string, args ...string) commandResult {
	t.Helper()
	return runWithSystem(t, &cli.System{In: strings.NewReader(typed), Interactive: true}, dir, args...)
}

func runWithSystem(t testing.TB, sys *cli.System, dir string, args ...string) commandResult {
	t.Helper()
	var stdout, stderr bytes.Buffer
	sys.Out, sys.Err, sys.Getenv = &stdout, &stderr, os.Getenv
	status := cli.Run(t.Context(), sys, append(args, "--install-dir", dir))
	if strings.Contains(stdout.String()+stderr.String(), fixture.Key) {
		t.Errorf("the key is in the output:\n%s%s", &stdout, &stderr)
	}
	return commandResult{t, status, stdout.String(), stderr.String()}
}

func runInstall(t testing.TB, dir string, args ...string) commandResult {
	t.Helper()
	return runCommand(t, dir, append([]string{"--yes", "--skip-deps"}, args...)...)
}

// expectStatus checks the exit status, and that each text was printed.
func (o commandResult) expectStatus(status int, texts ...string) commandResult {
	o.t.Helper()
	if o.status != status {
		o.t.Fatalf("exit status %d, expected %d\n%s%s", o.status, status, o.stdout, o.stderr)
	}
	assertContains(o.t, o.stdout+o.stderr, texts...)
	return o
}

func (o commandResult) decodeJSON() fixture.Output {
	o.t.Helper()
	var output fixture.Output
	if err := json.Unmarshal([]byte(o.stdout), &output); err != nil {
		o.t.Fatalf("stdout is not one JSON document: %v\n%s", err, o.stdout)
	}
	return output
}

func (o commandResult) codes() []string {
	o.t.Helper()
	var codes []string
	for _, finding := range o.decodeJSON().Findings {
		codes = append(codes, finding.Code)
	}
	return codes
}

func (o commandResult) wantCode(code string) {
	o.t.Helper()
	if !slices.Contains(o.codes(), code) {
		o.t.Errorf("no finding %s in\n%s", code, o.stdout)
	}
}

var assertContains, assertNotContains = fixture.AssertContains, fixture.AssertNotContains

const (
	importSDK = "import { HumanBehaviorTracker } from 'humanbehavior-js';\n"
	initCall  = "HumanBehaviorTracker.init(import.meta.env.VITE_HUMANBEHAVIOR_API_KEY, { ingestionUrl: import.meta.env.VITE_HUMANBEHAVIOR_INGESTION_URL });\n"
)
