package brief_test

import (
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/install/brief"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func buildBrief(t *testing.T, files fixture.Project, ingestionURL string) string {
	t.Helper()
	repo, err := project.Open(files.WriteTempDir(t))
	fixture.RequireNoError(t, err)
	app, err := framework.Select(repo, framework.Selector{})
	fixture.RequireNoError(t, err)
	return brief.Build(t.Context(), repo, app, ingestionURL)
}

func TestBriefForAnInstalledAppAddsNoInitAndNoKey(t *testing.T) {
	text := buildBrief(t, fixture.LoadApp("vite-react").With(".env.local", "VITE_KEY="+fixture.Key,
		"src/main.tsx", "import { HumanBehaviorTracker } from 'humanbehavior-js';\nHumanBehaviorTracker.init(import.meta.env.VITE_KEY);"), fixture.URL)
	fixture.AssertContains(t, text, "`src/main.tsx` initializes the SDK already")
	fixture.AssertNotContains(t, text, fixture.Key)
}

func TestBriefNamesTheFrameworksConstraints(t *testing.T) {
	fixture.AssertContains(t, buildBrief(t, fixture.LoadApp("next-app"), fixture.URL), "'use client'", "Never initialize it in")
}

func TestPromptQuotesFindingsAndEscapesFileMentions(t *testing.T) {
	prompt := brief.BuildPrompt("See @.env", []finding.Finding{{Code: finding.MissingInit, File: "a.js", Message: "one\ntwo"}}, false)
	fixture.AssertContains(t, prompt, `missing-init "a.js one\ntwo"`, `See \@.env`)
}
