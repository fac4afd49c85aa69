package rules

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

const (
	importSDK = "import { HumanBehaviorTracker } from 'humanbehavior-js';\n"
	initCall  = "HumanBehaviorTracker.init(import.meta.env.VITE_HUMANBEHAVIOR_API_KEY, { ingestionUrl: import.meta.env.VITE_HUMANBEHAVIOR_INGESTION_URL });\n"
)

// checkDir checks the app at appRoot, and fails the test if a rule reports a code that it does not declare.
func checkDir(t *testing.T, dir, appRoot string) finding.Report {
	t.Helper()
	repo, err := project.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	app, err := framework.Select(repo, framework.Selector{Root: appRoot, PreferInstalled: true})
	if unsupported, ok := errors.AsType[*framework.UnsupportedError](err); ok {
		return NewUnsupportedReport(appRoot, unsupported)
	} else if err != nil {
		t.Fatal(err)
	}
	if app.UnsupportedReason != "" {
		return Check(repo, app, Options{})
	}
	appTrace := trace.AnalyzeApp(repo, app)
	for index, rule := range allRules {
		p := &pass{Trace: appTrace}
		rule.run(p)
		for _, diagnostic := range p.diagnostics {
			if !slices.Contains(rule.codes, diagnostic.Code) {
				t.Errorf("allRules[%d] reported %s, expected one of %v", index, diagnostic.Code, rule.codes)
			}
		}
	}
	return CheckTrace(appTrace, Options{})
}

func checkProject(t *testing.T, files fixture.Project) finding.Report {
	t.Helper()
	return checkDir(t, files.WriteTempDir(t), "")
}

func formatReport(report finding.Report) string {
	var text strings.Builder
	for _, reported := range report.Findings {
		text.WriteString(reported.FormatText())
	}
	return text.String() + report.FormatVerdict()
}

func assertReport(t *testing.T, report finding.Report, expectedStatus finding.Status, expectedTexts ...string) {
	t.Helper()
	if report.Status != expectedStatus {
		t.Errorf("status is %s, expected %s:\n%s", report.Status, expectedStatus, formatReport(report))
	}
	fixture.AssertContains(t, formatReport(report), expectedTexts...)
}
