package journey

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/ingest"
)

// Check is one condition of an Expect, and whether it is met.
type Check struct {
	Kind     string // the JSON key in Expect
	Expected string
	IsMet    bool
}

func areAllMet(checks []Check) bool {
	return !slices.ContainsFunc(checks, func(check Check) bool { return !check.IsMet })
}

// evaluateChecks tests each condition once. Only SDK events after startTime count.
func (s *Session) evaluateChecks(expect Expect, startTime time.Time) []Check {
	state, err := s.Page.ReadState()
	var checks []Check
	addCheck := func(kind, expected string, isMet func() bool) {
		if expected != "" {
			checks = append(checks, Check{kind, expected, isMet()})
		}
	}
	addCheck("text", expect.Text, func() bool { return strings.Contains(collapseWhitespace(state.Text), collapseWhitespace(expect.Text)) })
	addCheck("selectorVisible", expect.SelectorVisible, func() bool { _, err := s.Page.Find(expect.SelectorVisible); return err == nil })
	addCheck("urlIncludes", expect.URLIncludes, func() bool { return strings.Contains(state.URL, expect.URLIncludes) })
	addCheck("sdkEvent", expect.SDKEvent, func() bool {
		s.Page.FlushSDK()
		observed := s.Page.GetObservations()
		// Without a snapshot of the current document, the recording is of the previous one.
		return observed.HasSent(expect.SDKEvent, startTime) && (expect.SDKEvent != ingest.RecordingEvent || observed.FindSnapshot() != nil)
	})
	if expect.StateChanged {
		checks = append(checks, Check{Kind: "stateChanged", IsMet: err == nil && state != s.beforeAction.state})
	}
	return checks
}

func collapseWhitespace(text string) string { return strings.Join(strings.Fields(text), " ") }

// waitForExpectation waits for each condition. One that was met stays met, since a toast may disappear before the SDK sends.
func (s *Session) waitForExpectation(ctx context.Context, expect Expect) ([]Check, error) {
	if expect == (Expect{}) {
		return nil, nil
	}
	var checks []Check
	startTime := time.Now()
	s.Page.WaitUntil(ctx, browser.SDKSendTimeout, func() bool {
		current := s.evaluateChecks(expect, s.beforeAction.time)
		for i := range checks {
			current[i].IsMet = current[i].IsMet || checks[i].IsMet
		}
		if checks = current; areAllMet(checks) {
			return true
		}
		if expect.SDKEvent == ingest.RecordingEvent {
			s.Page.DispatchMouseMove() // the action may have produced nothing to record
		}
		return time.Since(startTime) > waitTimeout && (expect.SDKEvent == "" || !s.Page.GetSDKState().IsStarted || s.Page.FlushSDK())
	})
	var messages []string
	for _, check := range checks {
		if !check.IsMet {
			messages = append(messages, s.describeFailure(check))
		}
	}
	if len(messages) > 0 {
		return checks, errors.New(strings.Join(messages, "; "))
	}
	return checks, nil
}

// describeFailure does not escape the expected value, so that the redactor still matches it.
func (s *Session) describeFailure(check Check) string {
	expected := `"` + check.Expected + `"`
	switch check.Kind {
	case "text":
		return "the page does not show " + expected
	case "selectorVisible":
		if _, err := s.Page.Find(check.Expected); errors.Is(err, browser.ErrSelector) {
			return expected + " is not a valid CSS selector"
		}
		return "nothing visible matches " + expected
	case "urlIncludes":
		return "the URL does not include " + expected
	case "stateChanged":
		return "neither the URL nor the text changed"
	}
	if !s.Page.GetSDKState().IsStarted {
		return "the SDK never started, so it did not send " + expected + "; run `wizard check`"
	}
	if len(s.Page.GetObservations().BlockedByCSP) > 0 {
		return "the SDK did not send " + expected + ", and the page's Content Security Policy blocked a request; run `wizard prove`"
	}
	return "the SDK did not send " + expected
}

// FindMetRule returns the checks of the first rule that is met, or nil. With waits set, it retries until a timeout.
func (s *Session) FindMetRule(ctx context.Context, rules []Expect, waits bool) (metChecks []Check) {
	s.Page.WaitUntil(ctx, waitTimeout, func() bool {
		for _, rule := range rules {
			if checks := s.evaluateChecks(rule, time.Time{}); areAllMet(checks) {
				metChecks = checks
				return true
			}
		}
		return !waits
	})
	return metChecks
}
