package report_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/report"
)

func TestDraftEscapesAppText(t *testing.T) {
	lane := bundle.Lane{ID: "a", Steps: slices.Repeat([]bundle.Step{{Label: strings.Repeat("long ", 20)}}, 100)}
	lane.SetOutcome(bundle.Failed, "step-failed", "`` @everyone\n# <img> at staging.invalid`")
	draft := report.NewDraft(bundle.Run{Lab: "shop", Target: "https://staging.invalid/", Lanes: []bundle.Lane{lane}})
	const expected = "\n``` `` @everyone # <img> at [app]` ```\n"
	link, err := draft.BuildURL("acme/shop")
	parsed, _ := url.Parse(link)
	if body := parsed.Query().Get("body"); err != nil || len(link) > 8000 || !strings.Contains(body, expected) || !strings.Contains(body, "Truncated") {
		t.Errorf("%v: %d characters:\n%s", err, len(link), body)
	}
	if _, err := draft.BuildURL("acme/.."); err == nil {
		t.Error("expected an error for an invalid repository name")
	}
}

func TestCodeSpanFenceIsShort(t *testing.T) {
	if span := report.FormatCodeSpan(strings.Repeat("`", 200) + "@everyone"); len(span) > 80 || !strings.HasSuffix(span, "@everyone `````````") {
		t.Errorf("got %s", span)
	}
}
