package browser

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/publicsuffix"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/pkg/security"
)

// BlockedRequest is a request that was not sent because of its possible side effects.
type BlockedRequest struct {
	Origin       string
	IsBeacon     bool
	IsThirdParty bool
}

// requestPolicy decides which requests have side effects that the user did not ask for.
type requestPolicy struct {
	isReadOnly  bool
	allowedURLs []string
	// blocksNavigation keeps the current document until the next Open.
	blocksNavigation bool

	appURL    *url.URL // the first URL passed to Open
	openedURL string   // the last, without its fragment
}

// pageRequest is a request that is not the SDK's.
type pageRequest struct {
	url          *url.URL
	method       string
	resourceType network.ResourceType
	body         []byte
	isNavigation bool     // of the top frame
	pageURL      *url.URL // of the top frame
}

func (p *requestPolicy) beginNavigation(pageURL string) {
	p.openedURL, _, _ = strings.Cut(pageURL, "#")
	if p.blocksNavigation = false; p.appURL == nil {
		p.appURL = parseURL(pageURL)
	}
}

// evaluate returns nil if the request may be sent.
func (p *requestPolicy) evaluate(r pageRequest) *BlockedRequest {
	if p.appURL == nil || p.isAllowed(r.url) {
		return nil
	}
	blocked := &BlockedRequest{Origin: getOrigin(r.url), IsThirdParty: getSite(r.url) != getSite(p.appURL) && getSite(r.url) != getSite(r.pageURL)}
	isCrossOrigin := blocked.Origin != getOrigin(p.appURL) && blocked.Origin != getOrigin(r.pageURL)
	blocked.IsBeacon = r.isBeacon(isCrossOrigin)
	var isBlocked bool
	switch {
	case blocked.IsBeacon:
		isBlocked = isCrossOrigin || p.isReadOnly
	case r.isNavigation && r.method == http.MethodGet && r.url.String() == p.openedURL:
	case r.isNavigation && p.blocksNavigation:
		isBlocked = true
	case p.isReadOnly:
		isBlocked = r.isMutation() || !blocked.IsThirdParty && r.resourceType != network.ResourceTypeImage && IsStateChangingLink(r.url.RequestURI())
	default: // a form that posts to an identity provider is a navigation, which StayLocal controls
		isBlocked = r.isMutation() && blocked.IsThirdParty && !r.isNavigation
	}
	if isBlocked {
		return blocked
	}
	return nil
}

func (p *requestPolicy) isAllowed(requestURL *url.URL) bool {
	return slices.ContainsFunc(p.allowedURLs, func(prefix string) bool {
		allowed, err := p.appURL.Parse(prefix)
		return err == nil && strings.EqualFold(getOrigin(allowed), getOrigin(requestURL)) && strings.HasPrefix(requestURL.Path, allowed.Path)
	})
}

// CheckAllowedURL returns an error if prefix is not valid in PageOptions.AllowedURLs.
func CheckAllowedURL(prefix string) error {
	if parsed := parseURL(prefix); parsed.Host != "" && strings.HasPrefix(parsed.Scheme, "http") || parsed.Host == "" && strings.HasPrefix(prefix, "/") {
		return nil
	}
	return fmt.Errorf("%q is neither an absolute URL nor a path that starts with /", prefix)
}

// Tracking pixels are GET requests, so only the path identifies them.
var compileBeaconPathPattern = textsearch.CompileLazily(`(?i)/(collect|tr|track|tracking|pixel|beacon|adsct|pagead|conversion|b/ss|action/0|(matomo|piwik)\.php)(/|\.|\?|$)|\.gif\?[^&]*=.*&`)

func (r pageRequest) isBeacon(isCrossOrigin bool) bool {
	isPossiblePixel := r.resourceType == network.ResourceTypeImage || r.resourceType != network.ResourceTypeDocument && !security.IsLoopback(r.url) && getSite(r.url) != getSite(r.pageURL)
	return r.resourceType == network.ResourceTypePing || r.resourceType == network.ResourceTypeCSPViolationReport ||
		isCrossOrigin && isPossiblePixel && compileBeaconPathPattern().MatchString(r.url.RequestURI())
}

func (r pageRequest) isMutation() bool {
	return !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, r.method) && !framework.IsToolingPath(r.url.Path) && !isGraphQLQuery(r.body)
}

var compileGraphQLQueryPattern = textsearch.CompileLazily(`^\s*(\{|(query|fragment)\b[^{]*\{)`)

// isGraphQLQuery recognizes the common read that uses POST. Without it many pages would render no data.
func isGraphQLQuery(body []byte) bool {
	var request struct {
		Query string `json:"query"`
	}
	return json.Unmarshal(body, &request) == nil && compileGraphQLQueryPattern().MatchString(request.Query) && !strings.Contains(request.Query, "mutation")
}

var compileStateChangePattern = textsearch.CompileLazily(`(?:^|[^A-Za-z])(?i:(?:log|sign)[ _-]?(?:out|off)|end[_-]?session|delete|destroy|remove|revoke|cancel|unsubscribe|deactivate|disconnect)(?:$|[^a-z])`)

// IsStateChangingLink reports whether a link's URL or label names an action such as signing out, which many apps perform on GET.
func IsStateChangingLink(urlOrLabel string) bool {
	return compileStateChangePattern().MatchString(urlOrLabel)
}

// parseURL returns an empty URL for invalid text.
func parseURL(text string) *url.URL {
	if parsed, err := url.Parse(text); err == nil {
		return parsed
	}
	return &url.URL{}
}

func getOrigin(u *url.URL) string { return u.Scheme + "://" + u.Host }

// getSite returns the registrable domain. Loopback is one site, since an app's API often runs on another port.
func getSite(u *url.URL) string {
	if security.IsLoopback(u) {
		return "localhost"
	}
	if site, err := publicsuffix.EffectiveTLDPlusOne(u.Hostname()); err == nil && net.ParseIP(u.Hostname()) == nil {
		return site
	}
	return u.Hostname()
}

// IsSameSite reports whether two URLs have the same registrable domain.
func IsSameSite(a, b *url.URL) bool { return getSite(a) == getSite(b) }
