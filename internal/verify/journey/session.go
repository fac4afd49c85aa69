// Package journey runs scenario steps in a browser tab, and checks their expectations and the privacy of what they type.
package journey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/pkg/security/redact"
)

const (
	waitTimeout = 8 * time.Second // for an element or an expectation
	loadTimeout = time.Minute     // a dev server compiles a page on its first request
)

// Session is a journey in progress.
type Session struct {
	Page *browser.Page
	// App is the base URL of goto steps.
	App *url.URL
	// PrivateFields are selectors of fields whose values are private, in addition to passwords, cards and one-time codes.
	PrivateFields []string
	Getenv        func(string) string
	// Redactor receives each private value before it is typed.
	Redactor *redact.Redactor

	actionCount   int
	beforeAction  checkpoint
	privateValues []PrivateValue
	isSDKSilent   bool // it started and sent nothing, so it is not waited for again
	isSDKEager    bool // it had started when a goto step's page became idle
}

// checkpoint is the state before the last action other than a wait. Later changes are attributed to that action.
type checkpoint struct {
	time     time.Time
	state    browser.State
	observed browser.Observations
}

// Action is a step to run. It identifies its element by Selector, or by a Reference in the page's outline.
type Action struct {
	Step
	Reference int64
	Remark    string
}

// Result is the outcome of an Action.
type Result struct {
	Err      error // nil if the step passed
	Checks   []Check
	Duration time.Duration
	// ClickPoint is nil if the action had no element, or if the URL changed.
	ClickPoint *browser.ClickPoint
}

// RunAction performs an action, waits for its expectations, and makes the SDK send the events that it caused.
func (s *Session) RunAction(ctx context.Context, action Action) Result {
	startTime := time.Now()
	s.actionCount++
	if action.Action != "wait" {
		state, _ := s.Page.ReadState() // an unreadable page fails the action
		s.beforeAction = checkpoint{startTime, state, s.Page.GetObservations()}
	}
	var result Result
	if result.ClickPoint, result.Err = s.performAction(ctx, action); result.Err == nil {
		s.Page.WaitUntilIdle(ctx, getQuietPeriod(action))
		if action.Action == "goto" && !s.isSDKEager {
			s.isSDKEager = s.Page.GetSDKState().IsStarted
		}
		result.Checks, result.Err = s.waitForExpectation(ctx, action.Expect)
	}
	result.Err, result.Duration = s.explainBlocking(result.Err), time.Since(startTime)
	if s.Page.GetObservations().URL != s.beforeAction.observed.URL {
		result.ClickPoint = nil
	}
	if result.Err == nil {
		s.flushSDK(ctx)
	}
	return result
}

// getQuietPeriod returns how long the page gets to react, so that the next step does not find the previous page's elements.
func getQuietPeriod(action Action) time.Duration {
	if (action.Action == "click" || action.Action == "press") && action.Expect == (Expect{}) {
		return 200 * time.Millisecond
	}
	return 20 * time.Millisecond
}

// explainBlocking adds the requests that were blocked during the action to its error.
func (s *Session) explainBlocking(err error) error {
	observed := s.Page.GetObservations()
	if hosts := observed.DeniedHosts[len(s.beforeAction.observed.DeniedHosts):]; len(hosts) > 0 {
		return fmt.Errorf("it navigates to %s, which is not a loopback host; if you may test it, set policies.allowPublicTargets: true", hosts[0])
	}
	for _, request := range observed.BlockedRequests[len(s.beforeAction.observed.BlockedRequests):] {
		if err != nil && request.IsThirdParty && !request.IsBeacon {
			return fmt.Errorf("%w; a mutating request to %s was blocked, so if the step needs it, add that URL to policies.allowedUrls in a lab, or pass it as --allow-url to an audit", err, request.Origin)
		}
	}
	return err
}

// flushSDK also waits for the first recording of an SDK that cannot be flushed, which discards its events if the page unloads before then.
func (s *Session) flushSDK(ctx context.Context) {
	if s.Page.GetSDKState().IsStarted && !s.Page.FlushSDK() && !s.isSDKSilent && s.Page.GetObservations().FindSnapshot() == nil {
		s.isSDKSilent = !s.Page.DrainSDK(ctx)
	}
}

func (s *Session) performAction(ctx context.Context, action Action) (*browser.ClickPoint, error) {
	const scrollFraction = 0.8
	if action.Action == "click" || action.Action == "fill" || action.Action == "press" {
		if err := s.Page.BlockWebSocketMessages(); err != nil {
			return nil, err
		}
	}
	switch action.Action {
	case "goto":
		return nil, s.openPath(action.Path)
	case "press":
		return nil, s.Page.Press(action.Key)
	case "scroll":
		if action.Toward == "up" {
			return nil, s.Page.Scroll(-scrollFraction)
		}
		return nil, s.Page.Scroll(scrollFraction)
	case "wait":
		return nil, nil
	}
	element, point, err := s.waitUntilClickable(ctx, action)
	if err == nil && action.Action == "click" {
		return &point, s.Page.Click(point)
	} else if err == nil {
		err = s.fillField(element, action)
	}
	if err != nil && action.Selector == FirstControl {
		return nil, fmt.Errorf("no button or link could be clicked (%w); write a scenario for this app", err)
	} else if err != nil {
		return nil, fmt.Errorf("could not %s %s: %w", action.Action, cmp.Or(action.Selector, "the element"), err)
	}
	return &point, nil
}

func (s *Session) openPath(path string) error {
	pageURL := s.App
	if path != "" {
		var err error
		if pageURL, err = s.App.Parse(path); err != nil {
			return err
		}
	}
	status, err := s.Page.Open(pageURL.String(), loadTimeout)
	if err != nil {
		return fmt.Errorf("the page could not be opened: %w", err)
	} else if status >= http.StatusBadRequest {
		return fmt.Errorf("the page responded with HTTP %d", status)
	}
	return nil
}

func (s *Session) waitUntilClickable(ctx context.Context, action Action) (element browser.Element, point browser.ClickPoint, err error) {
	timeout, findElement := waitTimeout, func() (browser.Element, error) { return s.Page.Find(action.Selector) }
	if action.Selector == "" { // the outline has just listed it
		timeout, findElement = time.Second, func() (browser.Element, error) { return s.Page.Resolve(action.Reference) }
	}
	s.Page.WaitUntil(ctx, timeout, func() bool {
		if element, err = findElement(); err == nil {
			point, err = element.GetClickPoint()
		}
		return err == nil || errors.Is(err, browser.ErrSelector)
	})
	return element, point, err
}
