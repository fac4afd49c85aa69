// Package finding defines the codes, findings and reports that the checks return.
package finding

import (
	"slices"
)

// Severity is a finding's level.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Status is a report's verdict.
type Status string

// The statuses.
const (
	Success        Status = "success"
	NeedsAttention Status = "needs-attention"
	Failed         Status = "failed"
)

// Finding is one error, warning or note.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	File     string   `json:"file,omitempty"`
	Line     int      `json:"line,omitempty"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix,omitempty"`

	Source string `json:"-"` // the offending line
}

// Report is the verdict on one app.
type Report struct {
	Status   Status    `json:"status"`
	App      string    `json:"app"`
	Findings []Finding `json:"findings"`
}

// NewReport returns the report of an app with the given findings.
func NewReport(app string, findings ...Finding) Report {
	report := Report{App: app}
	report.Add(findings...)
	return report
}

// Add appends findings and updates the status.
func (r *Report) Add(findings ...Finding) {
	r.Findings = append(append([]Finding{}, r.Findings...), findings...)
	hasSeverity := func(severity Severity) bool {
		return slices.ContainsFunc(r.Findings, func(finding Finding) bool { return finding.Severity == severity })
	}
	switch {
	case hasSeverity(Error):
		r.Status = Failed
	case hasSeverity(Warning):
		r.Status = NeedsAttention
	default:
		r.Status = Success
	}
}

// ErrorsAndWarnings lists the errors and warnings.
func (r Report) ErrorsAndWarnings() []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(finding Finding) bool { return finding.Severity == Note })
}

// Combined is the verdict on several apps. Its own fields are the worst status, the first app and every finding.
type Combined struct {
	Report
	Apps []Report `json:"apps,omitempty"` // only when there are several
}

// Combine merges one or more reports.
func Combine(reports ...Report) Combined {
	combined := Combined{Report: Report{App: reports[0].App}}
	for _, report := range reports {
		combined.Add(report.Findings...)
	}
	if len(reports) > 1 {
		combined.Apps = reports
	}
	return combined
}
