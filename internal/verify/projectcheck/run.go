package projectcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/security/redact"
)

// Timeout applies to each run of a tool.
const Timeout = 3 * time.Minute

// Verdict is the outcome of a check.
type Verdict string

// The verdicts.
const (
	Passed       Verdict = "passed"
	Failed       Verdict = "failed"      // the install caused errors
	Unattributed Verdict = "undated"     // the SDK's importers have errors, and no baseline predates the imports
	Environment  Verdict = "environment" // the check could not run; this never counts against an install
)

// Result is what a check found.
type Result struct {
	Verdict     Verdict      `json:"verdict"`
	Tool        string       `json:"tool"`
	Diagnostics []Diagnostic `json:"diagnostics"`
	Detail      string       `json:"detail,omitempty"`

	kind            Kind
	attributedCount int // the leading Diagnostics that the install caused
}

// Run runs one kind of check on an app.
func Run(ctx context.Context, repo *project.Repo, app *framework.App, kind Kind, baseline Baseline) Result {
	tool := SelectTool(repo, app, kind)
	result := Result{Verdict: Environment, Tool: tool.Name, Diagnostics: []Diagnostic{}, Detail: tool.Unavailable, kind: kind}
	if name := app.GetSDK().Name(); result.Detail == "" && repo.FindDeclaringPackage(app.Dir, name) != nil && repo.FindInstalledPackage(app.Dir, name) == nil {
		result.Detail = name + " is not installed yet"
	}
	if result.Detail != "" {
		return result
	}
	ctx = repo.WithRedaction(ctx, app.Dir, app.Env.Dir)
	originals, unattributedFiles := baseline.resolveOriginals(app.GetSDK().Name(), trace.AnalyzeApp(repo, app).SDKImporters)
	attributed, unattributed, err := tool.attributeErrors(ctx, repo, app, originals, unattributedFiles)
	redactor := redact.FromContext(ctx)
	if err != nil {
		result.Detail = redactor.RedactProgramOutput(err.Error())
		return result
	}
	switch result.attributedCount = len(attributed); {
	case len(attributed) > 0:
		result.Verdict = Failed
	case len(unattributed) > 0:
		result.Verdict = Unattributed
	default:
		result.Verdict = Passed
	}
	for _, d := range slices.Concat(attributed, unattributed) {
		result.Diagnostics = append(result.Diagnostics, Diagnostic{repo.DisplayPath(path.Join(repo.Root, d.File)), d.Line, redactor.RedactProgramOutput(d.Message)})
	}
	return result
}

// attributeErrors returns the errors that are new since originals, and the other errors in unattributedFiles.
func (t Tool) attributeErrors(ctx context.Context, repo *project.Repo, app *framework.App, originals snapshot, unattributedFiles []string) (attributed, unattributed []Diagnostic, err error) {
	isIn := func(files []string, d Diagnostic) bool { return slices.Contains(files, path.Join(repo.Root, d.File)) }
	files := slices.AppendSeq(slices.Clone(unattributedFiles), maps.Keys(originals))
	diagnostics, err := t.collectDiagnostics(ctx, repo.Root, app.Dir, files)
	if err != nil || len(diagnostics) == 0 {
		return nil, nil, err
	}
	// Such as a generated config that a fresh clone lacks. This run may create it, so a second run could not attribute the error.
	if i := slices.IndexFunc(diagnostics, func(d Diagnostic) bool { return strings.HasPrefix(path.Base(d.File), "tsconfig") && !isIn(files, d) }); i >= 0 {
		return nil, nil, fmt.Errorf("%s could not use %s: %s", t.Name, diagnostics[i].File, strings.TrimSuffix(diagnostics[i].Message, "."))
	}
	if originals != nil {
		if attributed, err = t.subtractBaseline(ctx, repo, app, originals, files, slices.Clone(diagnostics)); err != nil {
			return nil, nil, err
		}
	}
	return attributed, slices.DeleteFunc(diagnostics, func(d Diagnostic) bool { return !isIn(unattributedFiles, d) || slices.Contains(attributed, d) }), nil
}

// collectDiagnostics runs the tool in dir. The diagnostics' files are relative to root.
func (t Tool) collectDiagnostics(ctx context.Context, root, dir string, lint []string) ([]Diagnostic, error) {
	tempDir, err := os.MkdirTemp("", "wizard-check-")
	if err != nil {
		return nil, err
	}
	defer process.RemoveOnExit(tempDir)()
	var files []string
	for _, file := range slices.Compact(slices.Sorted(slices.Values(lint))) {
		if _, err := os.Stat(file); err == nil && source.IsCode(file) && path.Ext(file) != ".html" && fspath.Contains(dir, file) {
			files = append(files, "./"+fspath.Rel(dir, file))
		}
	}
	var all []Diagnostic
	for _, args := range t.listInvocations(files, tempDir) {
		timeoutContext, cancel := context.WithTimeout(ctx, Timeout)
		output := process.NewOutput(ctx)
		cmd := process.NewCommand(timeoutContext, dir, append([]string{t.binary}, args...)...)
		cmd.Stdout, cmd.Stderr, cmd.Env = output, output, append(cmd.Env, "ASTRO_TELEMETRY_DISABLED=1")
		err, contextErr := process.Run(cmd), timeoutContext.Err()
		cancel()
		diagnostics := t.parse(output.GetLines())
		switch {
		case errors.Is(contextErr, context.DeadlineExceeded):
			return nil, fmt.Errorf("%s did not finish within %s", t.Name, Timeout)
		case err != nil && (len(diagnostics) == 0 || contextErr != nil):
			return nil, fmt.Errorf("%s could not run (%w):%s", t.Name, cmp.Or(contextErr, err), output.FormatTail(8))
		}
		for _, d := range diagnostics {
			d.File, d.Message = fspath.Rel(root, fspath.Join(dir, d.File)), strings.ReplaceAll(d.Message, root+"/", "")
			if !slices.Contains(all, d) {
				all = append(all, d)
			}
		}
	}
	return all, nil
}

// subtractBaseline runs the tool on a copy of the app as it was, and drops the errors that it has too.
func (t Tool) subtractBaseline(ctx context.Context, repo *project.Repo, app *framework.App, originals snapshot, files []string, current []Diagnostic) ([]Diagnostic, error) {
	tempDir, err := os.MkdirTemp("", "wizard-baseline-")
	if err != nil {
		return nil, err
	}
	defer process.RemoveOnExit(tempDir)()
	root, err := fspath.EvalSymlinks(fspath.Join("", tempDir))
	if err == nil {
		err = copyBaselineTree(repo.Root, root, app.Dir, originals)
	}
	if err != nil {
		return nil, fmt.Errorf("copying the app as it was: %w", err)
	}
	toCopyPath := func(name string) string { return path.Join(root, fspath.Rel(repo.Root, name)) }
	var lint []string
	for _, file := range files {
		lint = append(lint, toCopyPath(file))
	}
	before, err := t.collectDiagnostics(ctx, root, toCopyPath(app.Dir), lint)
	if err != nil {
		return nil, fmt.Errorf("the errors cannot be attributed, because before the install %w", err)
	}
	baselineCounts := map[Diagnostic]int{}
	for _, d := range before {
		// A file that was not copied is reported by its real path.
		if file := path.Join(root, d.File); !fspath.Contains(root, file) {
			d.File = fspath.Rel(repo.Root, file)
		}
		baselineCounts[Diagnostic{File: d.File, Message: strings.ReplaceAll(d.Message, repo.Root+"/", "")}]++
	}
	return slices.DeleteFunc(current, func(d Diagnostic) bool {
		d.Line = 0 // lines move
		baselineCounts[d]--
		return baselineCounts[d] >= 0
	}), nil
}

// ListFindings converts the diagnostics to findings.
func (r Result) ListFindings() []finding.Finding {
	if r.Verdict == Environment {
		return []finding.Finding{{Code: finding.ProjectCheckNote, Severity: finding.Note, Message: fmt.Sprintf("No %s ran: %s.", r.kind, r.Detail)}}
	}
	var findings []finding.Finding
	for i, d := range r.Diagnostics {
		found := finding.Finding{Code: finding.FailedProjectCheck, File: d.File, Line: d.Line, Message: r.Tool + ": " + d.Message, Fix: "Correct it; it was not there before the install."}
		if i >= r.attributedCount {
			found.Code, found.Fix = finding.ProjectCheckNote, "Pass --base REV to learn whether the install caused it."
		}
		found.Severity = found.Code.GetSeverity()
		findings = append(findings, found)
	}
	return findings
}
