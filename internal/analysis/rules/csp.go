package rules

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/example/hbwizard/internal/analysis/csp"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func checkPolicies(p *pass) {
	activeCalls := p.ListActiveInitCalls()
	if len(activeCalls) == 0 || !p.App.RunsInBrowser() {
		return
	}
	target, fixSuffix := p.ResolveIngestionTarget(activeCalls[0]), ""
	if value, _ := p.ResolveValue(activeCalls[0].IngestionURL.Origins); p.CI && value == "" { // a checkout has no env file
		for _, read := range activeCalls[0].IngestionURL.Reads {
			fixSuffix = " (If the app uses another ingestion URL, set " + read.Name + " for this check.)"
			if parsed, err := url.Parse(strings.TrimRight(p.Getenv(read.Name), "/")); err == nil && parsed.String() != "" {
				target, fixSuffix = parsed, ""
				break
			}
		}
	}
	for _, policy := range p.NewPolicyFinder().FindPolicies() {
		file, offset := policy.GetLocation(p.Repo.ReadText)
		location := position{file, offset}
		if target == nil {
			if policy.Evaluate(&url.URL{Scheme: "https", Host: "any.invalid"}) != csp.Allowed {
				p.report(finding.Undecided, location, "This policy limits connections, and the ingestion URL cannot be resolved statically.", proveHint)
			}
			continue
		}
		origin := cmp.Or(csp.GetOrigin(target), "'self'")
		switch policy.Evaluate(target) {
		case csp.Blocked:
			p.report(finding.CSPBlocksIngest, location, "This Content Security Policy blocks requests to "+origin+".", policy.FormatFix(origin)+fixSuffix)
		case csp.Undetermined:
			p.report(finding.Undecided, location, "Part of this Content Security Policy is computed, so it may block "+origin+".", policy.FormatFix(origin)+" "+proveHint)
		case csp.Allowed:
		}
	}
}
