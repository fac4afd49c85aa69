package doctor_test

import (
	"fmt"
	"testing"

	"github.com/example/hbwizard/internal/cli/doctor"
	"github.com/example/hbwizard/internal/client/dashboard"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func createInstalledApp(t *testing.T) (dir string) {
	t.Helper()
	fixture.IsolateHome(t)
	fixture.UseFakePrograms(t, "echo v26.0.0", "node", "npm")
	return fixture.LoadApp("vite-react").With(".env.local", "VITE_HUMANBEHAVIOR_API_KEY="+fixture.Key,
		"src/main.tsx", "import { HumanBehaviorTracker } from 'humanbehavior-js';\nHumanBehaviorTracker.init(import.meta.env.VITE_HUMANBEHAVIOR_API_KEY);").WriteTempDir(t)
}

// runChecks returns one line for each check.
func runChecks(t *testing.T, dir string) (lines string) {
	t.Helper()
	repo, err := project.Open(dir)
	fixture.RequireNoError(t, err)
	for _, check := range doctor.Run(t.Context(), doctor.Options{Repo: repo, Dashboard: &dashboard.Client{URL: fixture.NewDashboard(t, nil).URL}}) {
		lines += fmt.Sprintf("%s %s: %s | %s\n", check.Status, check.Name, check.Detail, check.Fix)
	}
	return lines
}

func TestProjectChecks(t *testing.T) {
	dir := createInstalledApp(t)
	lines := runChecks(t, dir)
	fixture.AssertContains(t, lines, "ok app: Vite (react)", "Node: v26.0.0", "is set in .env.local", "git ignores the key's file", "answers", "wizard mcp add", "ok labs: none yet")
	fixture.AssertNotContains(t, lines, "problem")
	fixture.WriteFiles(t, dir, "pnpm-lock.yaml", "#")
	fixture.CommitAll(t, dir)
	fixture.AssertContains(t, runChecks(t, dir), "pnpm is not on PATH | install it", "problem ignore rules: git would commit .env.local", "| add it to .gitignore")
}

func TestLabChecks(t *testing.T) {
	dir := createInstalledApp(t)
	fixture.WriteFiles(t, dir, "humanbehavior/labs/dry.yaml", "version: 1\ndryRun: true", "humanbehavior/labs/env.yaml", "version: 1\nsubject: {env: [LAB_NEVER_SET]}")
	fixture.AssertContains(t, runChecks(t, dir), "ok lab dry: ready", "note lab env: LAB_NEVER_SET is not set", "ok lab runs")
	fixture.WriteFiles(t, dir, "humanbehavior/labs/broken.yaml", "version: 1\nwho: me", ".humanbehavior/runs/old/run.json", "{}")
	fixture.AssertContains(t, runChecks(t, dir), "problem lab broken", "broken.yaml:2", "git does not ignore .humanbehavior")
}
