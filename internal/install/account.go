package install

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/agent"
	"github.com/example/hbwizard/internal/client/dashboard"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// Account is the dashboard's side of an install. With the zero value, nothing is sent.
type Account struct {
	Session       *dashboard.Session // nil unless the user signed in during this run
	VerifyURL     string             // the page on which the first events appear
	NoTelemetry   bool
	WizardVersion string
}

func (a Account) reportOutcome(ctx context.Context, job Job, outcome Outcome, elapsed time.Duration) {
	var metrics *dashboard.Metrics
	if a.Session != nil && !a.NoTelemetry {
		metrics = buildMetrics(job, outcome, elapsed, a.WizardVersion)
	}
	a.Session.ReportResult(ctx, outcome.Status, metrics)
}

func buildMetrics(job Job, outcome Outcome, elapsed time.Duration, version string) *dashboard.Metrics {
	manager, usage := job.Repo.DetectManager(job.App.Package.Dir, ""), cmp.Or(outcome.Agent, &agent.Usage{})
	if job.Plan != nil {
		manager = job.Plan.Manager
	}
	metrics := &dashboard.Metrics{
		Framework: job.App.Integration, FrameworkVariant: job.App.Variant, PackageManager: manager.Name, AcceptanceCodes: []finding.Code{},
		Turns: usage.Turns, ElapsedMs: elapsed.Milliseconds(), InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens,
		CacheReadTokens: usage.CacheReadTokens, CacheCreationTokens: usage.CacheCreationTokens, Models: []string{}, WizardVersion: version,
	}
	for _, model := range usage.Models { // a local model may be named by its path
		metrics.Models = append(metrics.Models, model[strings.LastIndexAny(model, `/\`)+1:])
	}
	for _, found := range outcome.ErrorsAndWarnings() {
		metrics.AcceptanceCodes = append(metrics.AcceptanceCodes, found.Code)
	}
	return metrics
}
