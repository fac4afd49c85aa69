// Package bundle defines, reads and writes the files that a run stores.
package bundle

import (
	"slices"
	"time"

	"github.com/example/hbwizard/internal/client/chat"
	"github.com/example/hbwizard/internal/lab/manifest"
)

// Version is the format version of new bundles. Every later release must still read it.
const Version = 1

// The files of a bundle, besides its screenshots.
const (
	RunFile        = "run.json"
	EventsFile     = "events.ndjson"
	ReviewFile     = "review.json"
	ReviewTextFile = "review.md"
	ObserverFile   = "observer/index.html"
	ChecksumsFile  = "checksums.json"
)

// Run is run.json.
type Run struct {
	Version     int           `json:"version"`
	ID          string        `json:"id"`
	Lab         string        `json:"lab"`
	Title       string        `json:"title"`
	Kind        manifest.Kind `json:"kind"`
	Synthetic   bool          `json:"synthetic"` // a dry run: nothing in it was observed
	Verdict     Verdict       `json:"verdict"`
	StartedAt   time.Time     `json:"startedAt"`
	FinishedAt  time.Time     `json:"finishedAt,omitzero"`
	Target      string        `json:"target,omitempty"`
	Shard       string        `json:"shard,omitempty"`
	Model       string        `json:"model,omitempty"`
	Cost        *Cost         `json:"cost,omitempty"` // absent when unknown, never zero
	Screenshots string        `json:"screenshots"`    // raw, blurred or none
	SDKSent     bool          `json:"sdkSent"`        // the SDK's requests were forwarded
	Warnings    []string      `json:"warnings"`
	Lanes       []Lane        `json:"lanes"`
}

// Verdict is a run's outcome.
type Verdict string

// The verdicts.
const (
	Unfinished Verdict = "running"
	DryRun     Verdict = "dry-run"
	Pass       Verdict = "pass"
	Fail       Verdict = "fail"
	Incomplete Verdict = "incomplete" // no lane failed, but one could not finish
)

// ComputeVerdict returns the verdict that the lanes support.
func (r Run) ComputeVerdict() Verdict {
	switch {
	case r.CountLanes(Queued)+r.CountLanes(Running) > 0:
		return Unfinished
	case r.CountLanes(Failed) > 0:
		return Fail
	case r.CountLanes(Simulated) == len(r.Lanes):
		return DryRun
	case r.CountLanes(Passed) == len(r.Lanes):
		return Pass
	}
	return Incomplete
}

// CountLanes returns the number of lanes that have status.
func (r Run) CountLanes(status Status) int {
	return len(slices.DeleteFunc(slices.Clone(r.Lanes), func(lane Lane) bool { return lane.Status != status }))
}

// ListScreenshots returns the screenshots that the steps reference.
func (r Run) ListScreenshots() []string {
	var names []string
	for _, lane := range r.Lanes {
		for _, step := range lane.Steps {
			if step.Screenshot != "" {
				names = append(names, step.Screenshot)
			}
		}
	}
	return names
}

// Cost is the cost of a model's tokens, at the price in the lab.
type Cost struct {
	USD   float64        `json:"usd"`
	Price manifest.Price `json:"price"`
}

// ComputeCost returns the cost of all lanes, in US dollars.
func (r Run) ComputeCost(price manifest.Price) (usd float64) {
	for _, lane := range r.Lanes {
		usd += lane.Usage.ComputeCost(price)
	}
	return usd
}

// Usage counts the model requests and tokens of one lane.
type Usage struct {
	Turns        int `json:"turns"`
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
}

// ComputeCost returns the cost of the tokens, in US dollars.
func (u Usage) ComputeCost(price manifest.Price) float64 {
	return chat.Price{Input: price.Input, Output: price.Output}.GetCost(chat.Usage{InputTokens: u.InputTokens, OutputTokens: u.OutputTokens})
}

// Status is the state of a lane or a step.
type Status string

// The statuses.
const (
	Queued      Status = "queued"
	Running     Status = "running"
	Passed      Status = "passed"
	Failed      Status = "failed"      // the app failed an action or expectation
	Errored     Status = "error"       // the lab, the browser or the model failed
	Interrupted Status = "interrupted" // by the user
	Simulated   Status = "simulated"   // by a dry run
	Skipped     Status = "skipped"     // a step that never ran
)

// Lane is one persona's journey on one device, or one repository.
type Lane struct {
	ID         string   `json:"id"`
	Title      string   `json:"title"`
	Persona    string   `json:"persona,omitempty"`
	Device     string   `json:"device,omitempty"`
	Goal       string   `json:"goal,omitempty"`
	Status     Status   `json:"status"`
	Reason     string   `json:"reason,omitempty"` // a stable code for a lane that did not pass
	Message    string   `json:"message,omitempty"`
	Millis     int64    `json:"ms"`
	Steps      []Step   `json:"steps"`
	Privacy    Privacy  `json:"privacy,omitzero"`
	PageErrors []string `json:"pageErrors,omitempty"`
	Usage      Usage    `json:"usage,omitzero"`
}

// SetOutcome sets the final status of a lane.
func (l *Lane) SetOutcome(status Status, reason, message string) {
	l.Status, l.Reason, l.Message = status, reason, message
}

// FinalizeSteps marks a running step as interrupted, and the queued steps as skipped.
func (l *Lane) FinalizeSteps() {
	for i, step := range l.Steps {
		switch step.Status {
		case Running:
			l.Steps[i].Status = Interrupted
		case Queued:
			l.Steps[i].Status = Skipped
		}
	}
}

// ListSDKEvents returns the events that the SDK sent during the lane.
func (l Lane) ListSDKEvents() []SDKEvent {
	var events []SDKEvent
	for _, step := range l.Steps {
		events = append(events, step.SDKEvents...)
	}
	return events
}

// Privacy is the result of leak detection for the private values that a lane typed.
type Privacy struct {
	Typed   int      `json:"typed"`
	Checked bool     `json:"checked"` // the SDK sent a recording after the last of them
	Leaks   []string `json:"leaks,omitempty"`
}

// SuccessAction is the action of the step that records a model lane's success rule.
const SuccessAction = "success"

// Step is one action and its evidence.
type Step struct {
	Label      string     `json:"label"`
	Action     string     `json:"action"`
	Status     Status     `json:"status"`
	Message    string     `json:"message,omitempty"`
	Remark     string     `json:"remark,omitempty"` // model output, which is not evidence
	URL        string     `json:"url,omitempty"`
	Millis     int64      `json:"ms"`
	Checks     []Check    `json:"checks,omitempty"`
	Screenshot string     `json:"screenshot,omitempty"`
	Pointer    *Pointer   `json:"pointer,omitempty"`
	SDKEvents  []SDKEvent `json:"sdkEvents,omitempty"`
}

// Check is one expectation, and whether it was met.
type Check struct {
	Kind     string `json:"kind"`
	Expected string `json:"want,omitempty"`
	OK       bool   `json:"ok"`
}

// AreAllMet reports whether every check was met.
func AreAllMet(checks []Check) bool {
	return !slices.ContainsFunc(checks, func(check Check) bool { return !check.OK })
}

// Pointer is the position of a click, as fractions of the screenshot size.
type Pointer struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// SDKEvent is an event that the SDK sent. Only its name and its request's size are stored.
type SDKEvent struct {
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
}

// Event is a line of events.ndjson. It contains no free text.
type Event struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
	Type    string    `json:"type"` // run, lane or step
	Lane    string    `json:"lane,omitempty"`
	Step    int       `json:"step,omitempty"` // 1-based
	Status  string    `json:"status"`
}

// Checksums is checksums.json: the SHA-256 of every other file.
type Checksums struct {
	Version int               `json:"version"`
	Files   map[string]string `json:"files"`
}
