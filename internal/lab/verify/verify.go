// Package verify checks a bundle's integrity. Anything that it cannot confirm is a violation.
package verify

import (
	"fmt"
	"strings"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/pkg/security/redact"
)

// Result has three independent properties: a failed run can be valid, and a passed run may not be shareable.
type Result struct {
	Run        string         `json:"run"`
	Valid      bool           `json:"valid"`
	Passed     bool           `json:"passed"`
	Shareable  bool           `json:"shareable"`
	Verdict    bundle.Verdict `json:"verdict,omitempty"` // only of a valid run
	Violations []Violation    `json:"faults"`
}

// Violation is one reason that a bundle is invalid.
type Violation struct {
	Code    string `json:"code"`
	File    string `json:"file"`
	Message string `json:"message"`
}

type verifier struct {
	run        bundle.Run
	files      map[string][]byte
	violations []Violation
}

func (v *verifier) addViolation(code, file, format string, args ...any) {
	clean := redact.NewForStorage().Clean // a violation can quote the bundle
	v.violations = append(v.violations, Violation{code, clean(file), clean(fmt.Sprintf(format, args...))})
}

// CheckBundle verifies a bundle, and returns its run if it is valid.
func CheckBundle(b *bundle.Bundle) (Result, bundle.Run) {
	v := &verifier{files: map[string][]byte{}, violations: []Violation{}}
	v.readFiles(b)
	v.checkSecrets()
	v.checkChecksums()
	if v.decode(bundle.RunFile, v.files[bundle.RunFile], &v.run) {
		v.checkRun(b.ID)
		v.checkInventory()
		v.checkReview()
		v.checkEvents()
	}
	if len(v.violations) > 0 {
		return Result{Run: b.ID, Violations: v.violations}, bundle.Run{}
	}
	return Result{
		Run: b.ID, Valid: true, Verdict: v.run.Verdict, Violations: v.violations,
		Passed:    v.run.Verdict == bundle.Pass,
		Shareable: IsShareable(v.run),
	}, v.run
}

// NotShareableReason explains why IsShareable returned false.
const NotShareableReason = "it contains raw screenshots; set `screenshots: blurred` in the redaction policy and run it again"

// IsShareable reports whether a valid run can be shared.
func IsShareable(run bundle.Run) bool {
	return run.Screenshots != "raw" || len(run.ListScreenshots()) == 0
}

// decode adds no violation for a missing file, because readFiles reports it.
func (v *verifier) decode(file string, data []byte, document any) bool {
	if len(data) == 0 {
		return false
	}
	err := bundle.Decode(data, document)
	if err != nil {
		v.addViolation("schema", file, "%v", err)
	}
	return err == nil
}

// FormatText returns the result as terminal output.
func (r Result) FormatText() string {
	passed, shareable := "yes", "yes"
	if !r.Passed {
		passed = "no, its verdict is " + string(r.Verdict)
	}
	if !r.Shareable {
		shareable = "no, " + NotShareableReason
	}
	if r.Valid {
		return fmt.Sprintf("Run %s\n  valid      yes\n  passed     %s\n  shareable  %s\n", r.Run, passed, shareable)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Run %s\n  valid      no\n  passed     no\n  shareable  no\n\n", r.Run)
	for _, violation := range r.Violations {
		fmt.Fprintf(&text, "  %s: %s: %s\n", violation.Code, violation.File, violation.Message)
	}
	return text.String() + "\nDo not rely on this run or share it. If it has ended, run the lab again.\n"
}
