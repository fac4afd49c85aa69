package dashboard

import (
	"context"
	"net/http"
	"time"

	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// Milestone is a step of the install. Every summary that is sent is one of these or a status.
type Milestone string

// The milestones.
const (
	TargetSelected       Milestone = "milestone:install-target-selected"
	SDKInstalled         Milestone = "milestone:sdk-installed"
	ConfigurationWritten Milestone = "milestone:configuration-written"
)

// Metrics is all the telemetry there is. No field contains text that comes from the project.
type Metrics struct {
	Framework           string         `json:"framework"`
	FrameworkVariant    string         `json:"frameworkVariant"`
	PackageManager      string         `json:"packageManager"`
	AcceptanceCodes     []finding.Code `json:"acceptanceCodes"`
	Turns               int            `json:"turns"`
	ElapsedMs           int64          `json:"elapsedMs"`
	InputTokens         int            `json:"inputTokens"`
	OutputTokens        int            `json:"outputTokens"`
	CacheReadTokens     int            `json:"cacheReadTokens"`
	CacheCreationTokens int            `json:"cacheCreationTokens"`
	Models              []string       `json:"models"`
	WizardVersion       string         `json:"wizardVersion"`
}

type statusUpdate struct {
	Status     string   `json:"status"`
	Summary    string   `json:"summary"`
	RunMetrics *Metrics `json:"runMetrics,omitempty"`
}

// ReportMilestone reports progress. Like ReportResult, it does nothing on a nil Session, and never fails an install.
func (s *Session) ReportMilestone(ctx context.Context, milestone Milestone) {
	if s != nil && !s.hasReportFailed {
		s.sendStatus(ctx, statusUpdate{Status: "running", Summary: string(milestone)})
	}
}

// ReportResult reports the verdict. Metrics is nil when the user opted out.
func (s *Session) ReportResult(ctx context.Context, verdict finding.Status, metrics *Metrics) {
	if s != nil {
		s.sendStatus(context.WithoutCancel(ctx), statusUpdate{string(verdict), "install:" + string(verdict), metrics})
	}
}

func (s *Session) sendStatus(ctx context.Context, body statusUpdate) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	s.hasReportFailed = s.client.sendRequest(ctx, http.MethodPatch, s.path, body, nil) != nil
}
