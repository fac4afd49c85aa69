package flow

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/agent"
	"github.com/example/hbwizard/internal/agent/claude"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/security"
)

// pendingJob is what the run will do.
type pendingJob struct {
	install.Batch     // a job has no plan when an agent does it all
	agent             agent.Agent
	remainingFindings []finding.Finding // what the plan does not fix
	notes             []string
}

const alreadyInstalled = "Already installed: there is nothing to change."

// The errors of an unattended run.
var (
	ErrNoConsent = errors.New("there is no terminal to ask on; pass --yes to proceed")
	errNoKey     = errors.New("there is no project key; pass --api-key-file, set HB_WIZARD_LOCAL_API_KEY, " +
		"pass --no-open to print a sign-in link, or pass --local to try without an account")
)

// planInstall selects the recipe or an agent, and decides whether to sign in. An unsupported app is rejected before any sign-in.
func (f *Flow) planInstall() error {
	batch, err := install.PlanBatch(f.ctx, f.repo, f.selectedApps, f.getAppSettings)
	if err != nil {
		return err
	}
	batch.Notes = f.selectionNotes
	first := batch.Jobs[0]
	f.job = pendingJob{Batch: batch, remainingFindings: f.listRemainingFindings(first.Plan)}
	needsAgent := len(batch.Jobs) == 1 && first.App.UnsupportedReason == "" && !f.DryRun && !f.NoInstall &&
		(first.Unsupported != nil || len(f.job.remainingFindings) > 0 || f.needsAgentToIdentify() || f.Agents.isExplicit() && !first.Plan.IsEmpty())
	if needsAgent {
		if err := f.findAgent(); err != nil || f.GetState().Outcome != nil {
			return err
		}
	}
	switch needsKey, mayHelp := f.getSignInRequirement(needsAgent); {
	case needsKey && f.NoConsent && f.NoSignIn:
		return errors.Join(ErrNoConsent, errNoKey)
	case needsKey && f.NoConsent:
		return ErrNoConsent
	case needsKey && f.NoSignIn:
		return errNoKey
	case needsKey || mayHelp && !f.NoSignIn && !f.NoConsent:
		for _, plan := range batch.ListPlans() {
			if len(batch.Jobs) > 1 && f.Project == "" && !plan.NeedsKey && !plan.HasPlaceholderKey {
				f.dirsWithKey = append(f.dirsWithKey, plan.App.Dir)
			}
		}
		f.updateState(func(s *State) { s.NeedsSignIn = true })
		return nil
	}
	if len(batch.ListPlans()) == 0 && f.job.agent == nil && !f.NoInstall {
		outcome := Outcome{Outcome: batch.Preview()}
		outcome.Notes = append(outcome.Notes, f.job.notes...)
		f.session.ReportResult(f.ctx, outcome.Status, nil)
		f.updateState(func(s *State) { s.endWithRejection(outcome) })
		return nil
	}
	return f.proposePlan()
}

// listRemainingFindings lists the findings that an agent could fix after plan. A policy that blocks a loopback URL is correct,
// and what counts as consent or goes into a session is the user's decision. A workflow needs a variable that only the user can create.
func (f *Flow) listRemainingFindings(plan *recipe.Plan) []finding.Finding {
	if plan == nil {
		return nil
	}
	ingestionURL, _ := url.Parse(f.Settings.URL)
	return slices.DeleteFunc(plan.Expected.ErrorsAndWarnings(), func(found finding.Finding) bool {
		return found.Code == finding.ConsentNotGated || found.Code == finding.UserIDMissing || strings.Contains(found.File, ".github/workflows/") ||
			found.Code == finding.CSPBlocksIngest && security.IsLoopback(ingestionURL)
	})
}

func (f *Flow) needsAgentToIdentify() bool {
	plan := f.job.Jobs[0].Plan
	return f.Settings.Identify && len(f.job.Jobs) == 1 && (plan == nil || plan.IdentifyState != recipe.IdentifyDone)
}

// canIdentify reports whether the plan screen asks about identifying users: a recipe or an agent can do it, or the user has just chosen it.
func (f *Flow) canIdentify(plan *recipe.Plan) bool {
	switch {
	case f.NoInstall || plan.AuthDependency == "":
		return false
	case plan.IdentifyState == recipe.IdentifyNeedsAgent:
		selected, err := f.selectAgent()
		return selected != nil && err == nil && len(f.job.Jobs) == 1
	}
	return plan.IdentifyState == recipe.IdentifyAvailable || f.Settings.Identify
}

// findAgent fails only if the user selected the agent explicitly.
func (f *Flow) findAgent() error {
	selected, err := f.selectAgent()
	if selected != nil && err == nil {
		err = selected.CheckPrerequisites(f.ctx)
	}
	switch {
	case err == nil:
		f.job.agent = selected
	case !f.Agents.isExplicit():
		f.job.notes = append(f.job.notes, "No agent ran: "+err.Error()+".")
	case errors.Is(err, claude.ErrNotFound):
		summary := "To use another agent, run `wizard mcp add` and paste this:\n\n" + f.buildPrompt()
		f.updateState(func(s *State) { s.end(Outcome{Err: err, Summary: summary}) })
	default:
		return err
	}
	return nil
}

// getSignInRequirement reports whether the run requires a key, and whether a sign-in would be useful otherwise.
func (f *Flow) getSignInRequirement(needsAgent bool) (needsKey, mayHelp bool) {
	if f.Settings.Key != "" || f.DryRun || !slices.ContainsFunc(f.selectedApps, func(app *framework.App) bool { return app.UnsupportedReason == "" }) {
		return false, false
	}
	plans := f.job.ListPlans()
	needsKey = f.NoInstall || f.Project != "" || slices.ContainsFunc(plans, func(plan *recipe.Plan) bool { return plan.NeedsKey }) || len(plans) == 0 && f.job.agent != nil
	if needsAgent && f.job.agent == nil && f.Agents.Kind == "auto" { // a sign-in provides the model gateway
		_, err := claude.Find(f.Agents.ClaudePath)
		mayHelp = err == nil
	}
	return needsKey, mayHelp || slices.ContainsFunc(plans, func(plan *recipe.Plan) bool { return plan.HasPlaceholderKey })
}

func (f *Flow) proposePlan() error {
	proposal := &Proposal{Identify: f.Settings.Identify, CanIdentify: slices.ContainsFunc(f.job.ListPlans(), f.canIdentify), SignInOnly: f.NoInstall}
	if f.NoInstall || f.job.agent != nil && f.Agents.isExplicit() {
		for i := range f.job.Jobs {
			f.job.Jobs[i].Plan, f.job.Jobs[i].Unsupported = nil, nil
		}
	}
	plans, expected := f.job.ListPlans(), f.job.Preview()
	proposal.Commands, proposal.Diff, proposal.Notes = plans.FormatCommands(), expected.Diff, f.job.ListPlanNotes()
	if f.job.agent != nil {
		proposal.Agent = f.job.agent.Name()
	} else if f.needsAgentToIdentify() {
		f.job.notes = append(f.job.notes, "No agent was available to identify signed-in users.")
	}
	changes := f.job.agent != nil || !plans.IsEmpty()
	switch {
	case f.DryRun && len(plans) > 0:
		outcome := Outcome{Outcome: expected}
		if len(outcome.ErrorsAndWarnings()) == 0 {
			if outcome.Summary = "Dry run: nothing was written."; !changes {
				outcome.Summary = alreadyInstalled
			}
		}
		f.updateState(func(s *State) { s.Plan = proposal })
		f.updateState(func(s *State) { s.end(outcome) })
		return nil
	case changes && f.NoConsent:
		return ErrNoConsent
	}
	if err := install.CheckPrerequisites(plans...); err != nil {
		return err
	}
	if !changes && !f.NoInstall && len(expected.ErrorsAndWarnings()) == 0 {
		proposal.Notes = append(proposal.Notes, alreadyInstalled)
	}
	f.updateState(func(s *State) { s.Plan = proposal })
	f.updateState(func(s *State) { s.Approved = !changes && f.session == nil && !f.ManualStart })
	return nil
}
