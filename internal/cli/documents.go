package cli

import (
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/lab/report"
	"github.com/example/hbwizard/internal/lab/verify"
	"github.com/example/hbwizard/internal/sourcemaps"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// These types are the public formats of --json that no other package defines.

type errorDocument struct {
	Status   finding.Status    `json:"status"`
	Findings []finding.Finding `json:"findings,omitzero"`
	Error    string            `json:"error"`
	Cause    string            `json:"cause,omitempty"`
}

type detectDocument struct {
	Apps   []framework.Summary `json:"apps"`
	Reason string              `json:"reason,omitempty"`
}

type doctorDocument struct {
	Status finding.Status     `json:"status"`
	Checks []diagnostic.Check `json:"checks"`
}

type mcpHostDocument struct {
	Status  finding.Status `json:"status"`
	File    string         `json:"file"`
	Diff    string         `json:"diff"`
	Changed []string       `json:"changed"`
}

type sourceMapsDocument struct {
	Status        finding.Status      `json:"status"`
	UploadedCount int                 `json:"uploaded"`
	Maps          []sourcemaps.Result `json:"maps"`
}

type labListDocument struct {
	Status finding.Status       `json:"status"`
	Labs   []manifest.ListEntry `json:"labs"`
}

type labPreflightDocument struct {
	Status   finding.Status   `json:"status"`
	Checks   []preflightCheck `json:"checks"`
	Warnings []string         `json:"warnings"`
}

type preflightCheck struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

type labInitPreviewDocument struct {
	Status  finding.Status `json:"status"`
	Planned []string       `json:"planned"`
	Changed []string       `json:"changed"`
	Diff    string         `json:"diff"`
}

type labInitDocument struct {
	Status  finding.Status `json:"status"`
	Changed []string       `json:"changed"`
	Verify  verify.Result  `json:"verify"`
}

type labRunDocument struct {
	Status    finding.Status   `json:"status"`
	Run       string           `json:"run"`
	Verdict   bundle.Verdict   `json:"verdict"`
	Synthetic bool             `json:"synthetic"`
	Summary   string           `json:"summary"`
	Findings  []report.Finding `json:"findings"`
	Gaps      []string         `json:"gaps"`
	Warnings  []string         `json:"warnings"`
	Lanes     []bundle.Lane    `json:"lanes"`
	Bundle    string           `json:"bundle"`
	Observer  string           `json:"observer"`
}

type labVerifyDocument struct {
	Status finding.Status `json:"status"`
	verify.Result
}

type labFeedbackDocument struct {
	Status finding.Status `json:"status"`
	Title  string         `json:"title"`
	Body   string         `json:"body"`
	URL    string         `json:"url,omitempty"`
}
