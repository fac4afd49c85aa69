package flow

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/mcphost"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

const skillID = "install-sdk"

// listOffers returns the offers that follow a successful install in a project that uses a coding agent.
func (f *Flow) listOffers(outcome Outcome) (hosts []Host, skill bool) {
	if !f.Offers || outcome.Status != finding.Success || len(outcome.Changed) == 0 || f.ctx.Err() != nil {
		return nil, false
	}
	repo := f.repo.Reopen()
	inUse := mcphost.InUse(repo, mcphost.Project)
	for _, host := range inUse {
		registered, err := host.ListRegistrations(repo)
		if plan, planErr := f.planRegistration(host); err == nil && planErr == nil && len(registered) == 0 {
			hosts = append(hosts, Host{host.ID, host.Title, plan.File})
		}
	}
	changes, _ := install.PlanSkill(repo.Tree, skillID)
	return hosts, len(inUse) > 0 && len(changes) > 0
}

func (f *Flow) planRegistration(host mcphost.Host) (mcphost.Plan, error) {
	command, err := mcphost.ServerCommand(false)
	if err != nil {
		return mcphost.Plan{}, err
	}
	return host.PlanAdd(f.repo.Reopen(), mcphost.Project, command)
}

func (f *Flow) registerHost(id string) error {
	i := slices.IndexFunc(f.state.Hosts, func(host Host) bool { return host.ID == id })
	host, err := mcphost.Find(id)
	if err != nil || i < 0 {
		return fmt.Errorf("%q was not offered; the hosts are %v", id, f.state.Hosts)
	}
	plan, err := f.planRegistration(host)
	if err == nil {
		err = plan.Apply()
	}
	if err != nil {
		return err
	}
	f.state.Log = append(f.state.Log, "Registered in "+f.state.Hosts[i].File+"; `wizard mcp remove --client "+id+"` removes it.")
	f.state.Hosts = slices.Delete(slices.Clone(f.state.Hosts), i, i+1)
	return nil
}

func (f *Flow) keepSkill(answer string) error {
	kept, err := strconv.ParseBool(answer)
	if err != nil {
		return fmt.Errorf("kept must be true or false, not %q", answer)
	}
	if f.state.OfferSkill = false; !kept {
		return nil
	}
	file, err := install.AddSkill(f.repo.Reopen(), skillID)
	if err == nil {
		f.state.Log = append(f.state.Log, "The skill is in "+file+".")
	}
	return err
}
