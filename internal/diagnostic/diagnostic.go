// Package diagnostic pairs a problem with the user's next step, as an error and as a line of a readiness report.
package diagnostic

import (
	"errors"
	"strings"
)

// HintError is an error with the next step for the user.
type HintError struct {
	Err  error
	Hint string
}

func (e *HintError) Error() string { return e.Err.Error() + "; " + e.Hint }

func (e *HintError) Unwrap() error { return e.Err }

// WithHint returns err with a hint.
func WithHint(err error, hint string) error { return &HintError{err, hint} }

// Status is the result of a Check.
type Status string

// The statuses. Only a Problem blocks a feature or leaks data.
const (
	OK      Status = "ok"
	Note    Status = "note"
	Problem Status = "problem"
)

// Check is one line of `wizard doctor` or `wizard lab preflight`.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// NewCheck returns a passed check with detail if err is nil. Otherwise the check has
// failureStatus and describes err, and its fix is the hint of err, if any.
func NewCheck(name, detail string, err error, failureStatus Status) Check {
	if err == nil {
		return Check{Name: name, Status: OK, Detail: detail}
	}
	check := Check{Name: name, Status: failureStatus, Detail: err.Error()}
	if hinted, ok := errors.AsType[*HintError](err); ok {
		check.Detail, check.Fix = strings.TrimSuffix(check.Detail, "; "+hinted.Hint), hinted.Hint
	}
	return check
}
