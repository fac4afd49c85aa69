package recipe

import (
	"net/url"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/csp"
	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/security"
)

// cspFeature is the ingestion origin in the app's Content Security Policies.
var cspFeature = feature{add: (*planner).addIngestionOrigin, remove: (*planner).removeIngestionOrigin}

// findRemoteIngestionURL returns nil if the URL is unknown, relative or on loopback.
func (p *planner) findRemoteIngestionURL() *url.URL {
	activeCalls := p.trace.ListActiveInitCalls()
	if len(activeCalls) == 0 || !p.App.RunsInBrowser() {
		return nil
	}
	if target := p.trace.ResolveIngestionTarget(activeCalls[0]); target != nil && target.Host != "" && !security.IsLoopback(target) {
		return target
	}
	return nil
}

// addIngestionOrigin adds the ingestion origin to each policy that may block it.
// The rules report a policy that cannot be edited.
func (p *planner) addIngestionOrigin() error {
	target := p.findRemoteIngestionURL()
	if target == nil {
		return nil
	}
	policies := p.trace.NewPolicyFinder().FindPolicies()
	for i := range policies {
		if policies[i].Evaluate(target) == csp.Allowed {
			continue
		}
		if file, text, ok := p.trace.NewPolicyFinder().AddOrigin(i, csp.GetOrigin(target)); ok && p.writeConfigFile(file, text) {
			p.addNote("The Content Security Policy in %s gains %s in connect-src.", p.Repo.DisplayPath(file), csp.GetOrigin(target))
			policies = p.trace.NewPolicyFinder().FindPolicies() // AddOrigin keeps their number
		}
	}
	p.Notes = slices.Compact(p.Notes)
	return nil
}

// removeIngestionOrigin keeps an origin that the app may use for more than ingestion, such as its own API.
func (p *planner) removeIngestionOrigin() error {
	origins := []string{manifests.GetEnv().IngestionURL, manifests.GetEnv().StagingIngestionURL}
	if target := p.findRemoteIngestionURL(); target != nil && (strings.Contains(target.Host, "ingest") || strings.Contains(target.Host, "humanbehavior")) {
		origins = append(origins, csp.GetOrigin(target))
	}
	if specified, err := url.Parse(p.URL); p.IsURLExplicit && err == nil {
		origins = append(origins, csp.GetOrigin(specified))
	}
	for i := range p.trace.NewPolicyFinder().FindPolicies() {
		for _, origin := range origins {
			if file, text, ok := p.trace.NewPolicyFinder().RemoveOrigin(i, origin); ok && !p.Repo.IsSharedWithDependent(file, p.App.Dir, p.App.GetSDK().Name()) {
				p.writeConfigFile(file, text)
			}
		}
	}
	return nil
}
