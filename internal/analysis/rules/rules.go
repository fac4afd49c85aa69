// Package rules checks statically whether an app will send events.
package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/security/redact"
)

// Options configure the rules.
type Options struct {
	// CI counts a name in .env.example or one for which Getenv returns a value as defined.
	CI     bool
	Getenv func(string) string // required with CI
}

// Diagnostic is a finding and, if a correct edit is known, that edit.
type Diagnostic struct {
	finding.Finding
	SuggestedFix *SuggestedFix
}

// SuggestedFix is a fix in one file.
type SuggestedFix struct {
	File  string
	Edits []source.Edit
}

// pass is one run of the checks over one app.
type pass struct {
	*trace.Trace
	Options
	diagnostics []Diagnostic
}

// rule is one check. It must not read the diagnostics of another rule.
type rule struct {
	run func(*pass)
	// codes lists every code that run can report.
	codes []finding.Code
	// isFileScoped is set if run needs only the trace of one file, so that CheckFile can use it.
	isFileScoped bool
}

// allRules is in the order of a report's findings.
var allRules = []rule{
	{run: checkDependency, codes: []finding.Code{finding.MissingDependency, finding.NotInstalled}},
	{run: checkSite, codes: []finding.Code{finding.NotInstalled, finding.UnresolvedSDKImport, finding.InitOnOnePage, finding.CSPBlocksIngest, finding.Undecided}},
	{run: checkSyntax, codes: []finding.Code{finding.SyntaxError, finding.Undecided}},
	{run: checkTSConfigs, codes: []finding.Code{finding.Undecided}},
	{run: checkImports, codes: []finding.Code{finding.UnresolvedSDKImport}, isFileScoped: true},
	{run: checkModuleFiles, codes: []finding.Code{finding.UnresolvedSDKImport}},
	{run: checkClientDirective, codes: []finding.Code{finding.MissingClientDirective}},
	{run: checkInit, codes: []finding.Code{finding.MissingInit, finding.Undecided}},
	{run: checkServerSide, codes: []finding.Code{finding.ServerSideInit, finding.UnusedInit}},
	{run: checkReachability, codes: []finding.Code{finding.InitNotReachable, finding.InitOnOnePage, finding.InitDuplicated, finding.Undecided}},
	{run: checkConditions, codes: []finding.Code{finding.InitNotReachable, finding.Undecided}},
	{run: checkSignature, codes: []finding.Code{finding.BadInitSignature, finding.UnusedInit}, isFileScoped: true},
	{run: checkForbiddenPatterns, codes: []finding.Code{finding.ManifestViolation, finding.UnusedInit}, isFileScoped: true},
	{run: checkCalls, codes: []finding.Code{finding.InvalidSDKCall}, isFileScoped: true},
	{run: checkRedactionMode, codes: []finding.Code{finding.VisibilityFirst}},
	{run: checkConsent, codes: []finding.Code{finding.ConsentNotGated}},
	{run: checkIdentify, codes: []finding.Code{finding.UserIDMissing}},
	{run: checkPrivacy, codes: []finding.Code{finding.PrivacyUnprotected}},
	{run: checkHardcodedKey, codes: []finding.Code{finding.HardcodedKey, finding.CommittedKey}, isFileScoped: true},
	{run: checkKey, codes: []finding.Code{finding.MissingEnv, finding.DeployEnvMissing, finding.EnvNotExposed, finding.EnvReminder, finding.Undecided}},
	{run: checkValues, codes: []finding.Code{finding.InvalidEnvValue, finding.IngestionNotServed, finding.Undecided}},
	{run: checkURL, codes: []finding.Code{finding.MissingEnv, finding.EnvNotExposed, finding.EnvReminder, finding.Undecided}},
	{run: checkPolicies, codes: []finding.Code{finding.CSPBlocksIngest, finding.Undecided}},
	{run: checkDeployments, codes: []finding.Code{finding.DeployEnvMissing, finding.EnvReminder}},
}

// Check checks one app.
func Check(repo *project.Repo, app *framework.App, options Options) finding.Report {
	if app.UnsupportedReason != "" {
		return NewUnsupportedReport(repo.DisplayPath(app.Dir), &framework.UnsupportedError{
			File: repo.DisplayPath(app.Package.GetManifestPath()), Problem: "This app is not supported: " + app.UnsupportedReason + ".",
			Fix: "Initialize the SDK manually with " + app.GetSDK().Usage + ", then run `wizard prove`.",
		})
	}
	return CheckTrace(trace.AnalyzeApp(repo, app), options)
}

// CheckTrace is Check for an app that has been traced already.
func CheckTrace(t *trace.Trace, options Options) finding.Report {
	return newReport(t, Diagnose(t, options))
}

// Diagnose returns the findings of CheckTrace with their suggested fixes.
func Diagnose(t *trace.Trace, options Options) []Diagnostic {
	p := &pass{Trace: t, Options: options}
	if len(t.ScriptTagPages) > 0 && len(t.SDKImporters) == 0 {
		p.report(finding.Undecided, position{t.ScriptTagPages[0], -1}, "This page loads the SDK with a script tag, which the wizard does not follow.", proveHint)
		return p.diagnostics
	}
	for _, rule := range allRules {
		rule.run(p)
	}
	return p.diagnostics
}

func newReport(t *trace.Trace, diagnostics []Diagnostic) finding.Report {
	findings := make([]finding.Finding, len(diagnostics))
	for i, diagnostic := range diagnostics {
		findings[i] = diagnostic.Finding
	}
	return finding.NewReport(t.Repo.DisplayPath(t.App.Dir), slices.Compact(findings)...)
}

// NewUnsupportedReport returns the report for a directory that contains no supported app.
func NewUnsupportedReport(app string, reason *framework.UnsupportedError) finding.Report {
	return finding.NewReport(app, finding.Finding{Code: finding.UnsupportedProject, Severity: finding.Error, File: reason.File, Message: reason.Problem, Fix: reason.Fix})
}

// position is a byte offset in a file; a negative offset means the whole file.
type position struct {
	file   string
	offset int
}

func getPosition(location source.Location) position {
	return position{location.File.Path, location.Node.Pos}
}

func (p *pass) formatPosition(location position) string {
	diagnostic := p.newDiagnostic("", location, "", "")
	return fmt.Sprintf("%s:%d", diagnostic.File, diagnostic.Line)
}

func (p *pass) newDiagnostic(code finding.Code, location position, message, fix string) Diagnostic {
	file, _, injected := strings.Cut(location.file, "#")
	if !p.Repo.IsFile(file) {
		file, injected = location.file, false
	}
	diagnostic := finding.Finding{Code: code, Severity: code.GetSeverity(), File: p.Repo.DisplayPath(file), Message: redact.Text(message), Fix: redact.Text(fix)}
	if text := p.Repo.ReadText(file); location.offset >= 0 && !injected {
		diagnostic.Line = source.GetLineNumber(text, location.offset)
		diagnostic.Source = redact.Text(strings.TrimSpace(strings.SplitN(text, "\n", diagnostic.Line+1)[diagnostic.Line-1]))
	}
	return Diagnostic{Finding: diagnostic}
}

// report adds a finding and returns it, for the caller to modify before the next report.
func (p *pass) report(code finding.Code, location position, message, fix string) *Diagnostic {
	p.diagnostics = append(p.diagnostics, p.newDiagnostic(code, location, message, fix))
	return &p.diagnostics[len(p.diagnostics)-1]
}

const proveHint = "Run `wizard prove` to see what the browser does."

// isRelevant reports whether an error in call affects the status: it is active, or no call is.
func (p *pass) isRelevant(call *trace.InitCall) bool {
	return call.IsActive() || len(p.ListActiveInitCalls()) == 0
}
