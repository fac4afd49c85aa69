package install

import (
	"context"
	"slices"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/verify/audit"
	"github.com/example/hbwizard/internal/verify/harness"
	"github.com/example/hbwizard/internal/verify/prove"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// verifyInBrowser runs the proof and, if job asks for it, an audit in the same browser.
func (r *run) verifyInBrowser(ctx context.Context, repo *project.Repo, app *framework.App, job Job, outcome *AppOutcome) {
	options := *job.Prove
	options.Progress = r.OnProgress
	var proof prove.Result
	h, err := harness.Start(ctx, repo, app, options)
	if err != nil {
		proof, err = prove.ConvertStartError(err)
	} else {
		defer h.Close()
		proof, err = prove.RunIn(ctx, h)
	}
	switch r.endStep(StepProve, proof.Status == finding.Success); {
	case err != nil:
		outcome.Status = finding.NeedsAttention
		outcome.addNote("The install could not be proved: %v.", err)
	case proof.Cause == prove.ProductionOnly || proof.Cause == prove.ConsentRequired && !proof.ConsentGranted: // the install is as requested
		outcome.Status = finding.NeedsAttention
		outcome.addNote("The install is not proved yet, so run `wizard prove`: %s", proof.Message)
	case proof.Status != finding.Success:
		outcome.Status, outcome.Proof = finding.Failed, &proof
	default:
		outcome.Proof = &proof
		outcome.NextSteps = slices.DeleteFunc(outcome.NextSteps, func(step string) bool { return step == interactStep })
		if job.Audit {
			r.auditApp(ctx, h, outcome)
		}
	}
}

func (r *run) auditApp(ctx context.Context, h *harness.Harness, outcome *AppOutcome) {
	r.OnStep(StepAudit, StepRunning)
	result, err := audit.RunIn(ctx, h, audit.Options{})
	if r.endStep(StepAudit, result.Status == finding.Success); result.Status != finding.Success {
		outcome.Status = finding.NeedsAttention
	}
	if err != nil {
		outcome.addNote("The app could not be audited: %v.", err)
	} else {
		outcome.Audit = &result
	}
}
