package browser

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/example/hbwizard/internal/verify/ingest"
	"github.com/example/hbwizard/pkg/security"
)

// listInterceptedPatterns omits scripts and style sheets, because a dev server has hundreds and a paused request is slow.
func (p *Page) listInterceptedPatterns() []*fetch.RequestPattern {
	if p.blocksRemoteHosts {
		return []*fetch.RequestPattern{{URLPattern: "*"}}
	}
	var patterns []*fetch.RequestPattern
	for _, resourceType := range []network.ResourceType{
		network.ResourceTypeDocument, network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypePing,
		network.ResourceTypeImage, network.ResourceTypeCSPViolationReport, network.ResourceTypeOther,
	} {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: "*", ResourceType: resourceType})
	}
	return patterns
}

// routeRequest fulfills, fails or continues a paused request. The caller holds stateMu.
func (p *Page) routeRequest(e *fetch.EventRequestPaused) {
	request := pageRequest{
		url: parseURL(e.Request.URL), method: e.Request.Method, resourceType: e.ResourceType, pageURL: parseURL(p.observed.URL),
		isNavigation: e.ResourceType == network.ResourceTypeDocument && p.isTopFrame(e.FrameID),
	}
	for _, entry := range e.Request.PostDataEntries {
		request.body = append(request.body, entry.Bytes...)
	}
	preflightMethod := getHeader(e.Request, "Access-Control-Request-Method")
	request.method = cmp.Or(preflightMethod, request.method)
	_, isSDKRequest := ingest.CutBaseURL(e.Request.URL)
	var blocked *BlockedRequest
	if !isSDKRequest {
		blocked = p.policy.evaluate(request)
	} else if e.Request.Method == http.MethodPost {
		decoded := ingest.Decode(e.Request.URL, getHeader(e.Request, "Authorization"), request.body)
		decoded.Time, decoded.PageURL, decoded.IsBeacon = time.Now(), p.observed.URL, e.ResourceType == network.ResourceTypePing
		p.observed.SDKRequests = append(p.observed.SDKRequests, decoded)
	}
	if blocked != nil && preflightMethod == "" {
		p.observed.BlockedRequests = append(p.observed.BlockedRequests, *blocked)
	}
	switch {
	case isSDKRequest && !p.options.SendSDKTraffic, blocked != nil && (blocked.IsBeacon || preflightMethod != ""):
		go p.fulfillRequest(e)
	case blocked != nil:
		go p.abortRequest(e)
	case !security.IsLoopback(request.url) && (p.blocksRemoteHosts || request.isNavigation && p.options.LoopbackOnly):
		if request.isNavigation {
			p.observed.DeniedHosts = append(p.observed.DeniedHosts, request.url.Host)
		}
		go p.abortRequest(e)
	default:
		go p.send(fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID}) //nolint:errcheck // the page may be closed
	}
}

// fulfillRequest responds as the ingestion service does, to a preflight too.
func (p *Page) fulfillRequest(e *fetch.EventRequestPaused) {
	_ = p.send(fetch.FulfillRequest, fetch.FulfillRequestParams{ // fails only if the page is closed
		RequestID: e.RequestID, ResponseCode: http.StatusOK, Body: []byte("{}"),
		ResponseHeaders: []*fetch.HeaderEntry{
			{Name: "Content-Type", Value: "application/json"},
			{Name: "Access-Control-Allow-Origin", Value: cmp.Or(getHeader(e.Request, "Origin"), "*")},
			{Name: "Access-Control-Allow-Credentials", Value: "true"},
			{Name: "Access-Control-Allow-Methods", Value: cmp.Or(getHeader(e.Request, "Access-Control-Request-Method"), http.MethodPost)},
			{Name: "Access-Control-Allow-Headers", Value: cmp.Or(getHeader(e.Request, "Access-Control-Request-Headers"), "authorization, content-type")},
		},
	})
}

// abortRequest uses the one error reason that keeps the current document when a navigation fails.
func (p *Page) abortRequest(e *fetch.EventRequestPaused) {
	_ = p.send(fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonAborted}) // fails only if the page is closed
}

func getHeader(request *network.Request, name string) string {
	for key, value := range request.Headers {
		if strings.EqualFold(key, name) {
			return fmt.Sprint(value)
		}
	}
	return ""
}

// SetReadOnly changes PageOptions.ReadOnly for later requests.
func (p *Page) SetReadOnly(isReadOnly bool) {
	p.stateMu.Lock()
	defer p.stateMu.Unlock()
	p.policy.isReadOnly = isReadOnly
}

// BlockNavigation keeps the current document until the next Open, so that a script cannot submit a form.
func (p *Page) BlockNavigation() {
	p.stateMu.Lock()
	defer p.stateMu.Unlock()
	p.policy.blocksNavigation = true
}

// BlockWebSocketMessages drops the messages that the current document sends from now on, which interception cannot do.
// Callers use it before an interaction, because the earlier messages subscribe to data. It does nothing unless the page is read-only.
func (p *Page) BlockWebSocketMessages() error {
	p.stateMu.Lock()
	isReadOnly := p.policy.isReadOnly
	p.stateMu.Unlock()
	if !isReadOnly {
		return nil
	}
	_, err := p.Evaluate[bool](pageScript.FormatCall("blockWebSocketMessages", blockedMessageBinding, p.options.AllowedURLs))
	return err
}
