package trace

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/example/hbwizard/internal/analysis/csp"
	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/manifests"
)

// ResolveIngestionTarget returns a URL that the SDK will post to, or nil if it is not statically known.
func (t *Trace) ResolveIngestionTarget(initCall *InitCall) *url.URL {
	base, known := t.ResolveValue(initCall.IngestionURL.Origins)
	target, err := url.Parse(strings.TrimRight(cmp.Or(base, manifests.GetEnv().IngestionURL), "/") + manifests.GetEnv().IngestionPath + "events")
	if !known || err != nil {
		return nil
	}
	return target
}

// NewPolicyFinder returns the finder of the app's Content Security Policies.
func (t *Trace) NewPolicyFinder() csp.Finder {
	return csp.Finder{
		Resolver: t.Resolver, Scripts: t.PolicyFiles,
		ResolveValue: func(value eval.Value) (string, bool) { return t.ResolveValue(t.ResolveOrigins(value)) },
	}
}
