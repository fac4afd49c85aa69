package view_test

import (
	"testing"

	"github.com/example/hbwizard/internal/flow"
	"github.com/example/hbwizard/internal/flow/view"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func newFinalState(report finding.Report, notes ...string) flow.State {
	return flow.State{Outcome: &flow.Outcome{Report: report, Notes: notes}}
}

func TestColorFollowsTheResultAndNotTheText(t *testing.T) {
	report := finding.NewReport(".", finding.Finding{Code: finding.CSPBlocksIngest, Severity: finding.Warning, Message: "Blocked."})
	frame := view.Style{Color: true}.RenderFrame(newFinalState(report, "success: this is only a note"))
	fixture.AssertContains(t, frame, "\x1b[33mwarning", "\x1b[33mneeds-attention:", "success: this is only a note\n")
	fixture.AssertNotContains(t, frame, "\x1b[32m")
}

func TestProjectTextCannotSendEscapeSequencesOrAKey(t *testing.T) {
	frame := view.Style{}.RenderFrame(newFinalState(finding.NewReport("web\x1b[2J"), "the key is "+fixture.Key))
	fixture.AssertNotContains(t, frame, "\x1b", fixture.Key)
}

func TestWrappingKeepsURLsAndCodeIntact(t *testing.T) {
	const link, code = "https://example.invalid/a/very/long/path", "const first = second + third + fourth;"
	frame := view.Style{Width: 20}.RenderFrame(newFinalState(finding.NewReport("."), "Open "+link+" and then come back here\n```js\n"+code+"\n```"))
	fixture.AssertContains(t, frame, "Open\n"+link+"\nand then come back\nhere\n", "\n"+code+"\n")
}
