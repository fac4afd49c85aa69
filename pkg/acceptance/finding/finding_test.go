package finding_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func TestStatusFollowsTheHighestSeverity(t *testing.T) {
	report := finding.NewReport("web")
	for _, step := range []struct {
		code     finding.Code
		expected finding.Status
	}{
		{finding.Undecided, finding.Success}, {finding.ConsentNotGated, finding.NeedsAttention},
		{finding.MissingInit, finding.Failed}, {finding.EnvReminder, finding.Failed},
	} {
		report.Add(finding.Finding{Code: step.code, Severity: step.code.GetSeverity()})
		if report.Status != step.expected || !strings.HasPrefix(report.FormatVerdict(), string(step.expected)+": web ") {
			t.Errorf("after %s the verdict is %q, expected %s", step.code, report.FormatVerdict(), step.expected)
		}
	}
	if count := len(report.ErrorsAndWarnings()); count != 2 {
		t.Errorf("ErrorsAndWarnings returned %d findings, expected 2", count)
	}
	if combined := finding.Combine(finding.NewReport("docs"), report); combined.Status != finding.Failed || combined.App != "docs" || len(combined.Apps) != 2 {
		t.Errorf("Combine returned %+v, expected the worst status and the first app", combined)
	}
}

func TestFormatTextTruncatesTheSourceLine(t *testing.T) {
	text := finding.Finding{Code: finding.HardcodedKey, Severity: finding.Error, File: "a.ts", Line: 3, Message: "Message.", Fix: "Edit.", Source: strings.Repeat("é", 200)}.FormatText()
	if expected := "error  a.ts:3  [hardcoded-key]\n  Message.\n  3 | " + strings.Repeat("é", 160) + "\n  Fix: Edit.\n\n"; text != expected {
		t.Errorf("text is %q, expected %q", text, expected)
	}
}
