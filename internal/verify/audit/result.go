package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/diagnostic/sarif"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// Kind is the way in which a private value is sent.
type Kind string

// The kinds.
const (
	TypedValue    Kind = "typed-value"
	HiddenInput   Kind = "hidden-input"
	EditableText  Kind = "editable-text"
	PageText      Kind = "page-text"
	Attribute     Kind = "attribute"
	URL           Kind = "url"
	Console       Kind = "console"
	EventProperty Kind = "event-property"
	BeforeConsent Kind = "before-consent"
)

// Leak is one cause of private data in the SDK's requests.
type Leak struct {
	Kind Kind   `json:"kind"`
	Page string `json:"page"` // the first of Pages
	// Selector is empty if no element is involved.
	Selector    string   `json:"selector"`
	RequestPath string   `json:"requestPath"`
	Fix         string   `json:"fix"`
	IsFixable   bool     `json:"fixable"` // by --fix
	Details     []string `json:"details"`
	Pages       []string `json:"pages"`
}

func (l Leak) formatLocation() string {
	if l.Selector == "" {
		return "on " + formatList(l.Pages)
	}
	return "at " + l.Selector + " on " + formatList(l.Pages)
}

// SkippedPage is a page that was found and not audited.
type SkippedPage struct {
	Page   string `json:"page"`
	Reason string `json:"reason"`
}

// Result is the outcome of an audit. It contains no private value.
type Result struct {
	Status  finding.Status `json:"status"`
	Message string         `json:"message"`
	// Pages are those that the SDK recorded. It sent no recording from UnrecordedPages.
	Pages               []string      `json:"pages"`
	Leaks               []Leak        `json:"leaks"`
	UnrecordedPages     []string      `json:"unrecordedPages"`
	SkippedPages        []SkippedPage `json:"skippedPages"`
	UnvisitedPageCount  int           `json:"unvisitedPages"` // beyond MaxPages
	CanaryCount         int           `json:"canaries"`       // typed into fields
	ConsentChecks       []string      `json:"consentChecks"`  // those that ran
	BlockedRequestCount int           `json:"blockedRequests"`
	Milliseconds        int64         `json:"ms"` // after the app and the browser have started

	initCallLocation sarif.Result
}

// ListFixableSelectors returns the selectors that --fix adds.
func (r Result) ListFixableSelectors() []string {
	var selectors []string
	for _, leak := range r.Leaks {
		if leak.IsFixable {
			selectors = insertSorted(selectors, leak.Selector)
		}
	}
	return selectors
}

// FormatLeaks formats each leak for a terminal. Consecutive leaks with the same fix share one line for it.
func (r Result) FormatLeaks() string {
	var text strings.Builder
	for i, leak := range r.Leaks {
		fmt.Fprintf(&text, "%-14s  %s\n%16s%s\n", leak.Kind, leak.formatLocation(), "", "Found: "+strings.Join(leak.Details, "; "))
		if i+1 == len(r.Leaks) || r.Leaks[i+1].Fix != leak.Fix {
			fmt.Fprintf(&text, "%16sFix: %s\n\n", "", leak.Fix)
		}
	}
	return text.String()
}

// FormatSummary formats the status, and what the audit did not cover.
func (r Result) FormatSummary() string {
	lines := []string{string(r.Status) + ": " + r.Message}
	switch {
	case len(r.Pages) == 0:
	case len(r.ConsentChecks) == 0:
		lines = append(lines, "Consent was not checked, because no known banner appeared. If the app has one, pass --consent-selector.")
	case slices.ContainsFunc(r.Leaks, func(leak Leak) bool { return leak.Kind == BeforeConsent }):
	case slices.Contains(r.ConsentChecks, afterRefusal):
		lines = append(lines, "Nothing was sent or stored before consent or after a refusal.")
	default:
		lines = append(lines, "Nothing was sent or stored before consent. To check a refusal too, pass --reject-selector.")
	}
	if len(r.Pages) > 0 && len(r.UnrecordedPages) > 0 {
		lines = append(lines, "The SDK sent no recording on "+formatList(r.UnrecordedPages)+".")
	}
	var reasons []string
	pagesByReason := map[string][]string{}
	for _, skipped := range r.SkippedPages {
		reasons, pagesByReason[skipped.Reason] = insertSorted(reasons, skipped.Reason), append(pagesByReason[skipped.Reason], skipped.Page)
	}
	for _, reason := range reasons {
		lines = append(lines, "Skipped "+formatList(pagesByReason[reason])+": "+reason+".")
	}
	if r.UnvisitedPageCount > 0 {
		lines = append(lines, fmt.Sprintf("Not visited: %s. Increase --max-pages.", formatCount(r.UnvisitedPageCount, "more page")))
	}
	lines = append(lines, fmt.Sprintf("Beacons and mutating requests blocked: %d.", r.BlockedRequestCount))
	return strings.Join(lines, "\n  ") + "\n"
}

func formatList(items []string) string {
	const maxShownCount = 3
	if len(items) > maxShownCount {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxShownCount], ", "), len(items)-maxShownCount)
	}
	return strings.Join(items, ", ")
}

func formatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
