package journey

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/ingest"
)

const alwaysPrivateFields = `input[type=password], [autocomplete*=password], [autocomplete*=cc-number], [autocomplete*=cc-csc], [autocomplete*=one-time-code]`

// PrivateValue is a value that a step typed, and that the SDK must not send.
type PrivateValue struct {
	Text       string
	Selector   string
	StepNumber int
	TypedTime  time.Time
}

func (s *Session) fillField(field browser.Element, action Action) error {
	value := action.Value
	if action.ValueEnv != "" {
		value = s.Getenv(action.ValueEnv)
	}
	isPrivateField, err := field.IsInside(append([]string{alwaysPrivateFields}, s.PrivateFields...))
	if err != nil {
		return fmt.Errorf("the redaction policy's privateFields could not be evaluated: %w", err)
	}
	if value != "" && (isPrivateField || action.Private || action.ValueEnv != "") {
		if len(value) < ingest.MinValueLength {
			return fmt.Errorf("a private value needs at least %d characters to be recognized; use a longer one", ingest.MinValueLength)
		}
		s.Redactor.Add(value)
		s.privateValues = append(s.privateValues, PrivateValue{value, action.Selector, s.actionCount, time.Now()})
	}
	return field.Fill(value)
}

// ListPrivateValues returns the private values that were typed so far.
func (s *Session) ListPrivateValues() []PrivateValue { return s.privateValues }

// DrainSDK waits until the SDK has sent what it recorded, and reports whether it sent a recording after the last private value was typed.
func (s *Session) DrainSDK(ctx context.Context) bool {
	if len(s.privateValues) == 0 {
		return false
	}
	if !s.isSDKSilent && s.waitForSDKStart(ctx) {
		s.Page.DrainSDK(ctx)
	}
	return s.Page.GetObservations().HasSent(ingest.RecordingEvent, s.privateValues[len(s.privateValues)-1].TypedTime)
}

// waitForSDKStart reports whether the current document has the SDK, which may load lazily.
func (s *Session) waitForSDKStart(ctx context.Context) bool {
	const delayedStartTimeout, quietPeriod = time.Second, 200 * time.Millisecond
	isStarted := func() bool { return s.Page.GetSDKState().IsStarted }
	if !s.isSDKEager {
		return s.Page.WaitUntil(ctx, delayedStartTimeout, isStarted)
	}
	if !isStarted() { // this app starts it without a timer, so an idle page that lacks it has none
		s.Page.WaitUntilIdle(ctx, quietPeriod)
	}
	return isStarted()
}

// DescribeLeaks returns one sentence for each field of the requests that contains a private value typed before it was sent.
func DescribeLeaks(requests []ingest.Request, values []PrivateValue) []string {
	var texts, descriptions []string
	for _, value := range values {
		texts = append(texts, value.Text)
	}
	detector := ingest.NewDetector(texts...)
	for _, leak := range detector.FindLeaks(requests) {
		eventName := strings.Join(leak.Request.EventNames, " or ")
		if detector.IsPrivate(eventName) {
			eventName = "a custom event"
		}
		if value := values[leak.ValueIndex]; leak.Request.Time.After(value.TypedTime) {
			descriptions = append(descriptions, fmt.Sprintf("The private value typed at step %d was sent in %s, at %s.", value.StepNumber, eventName, leak.JSONPath))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(descriptions)))
}
