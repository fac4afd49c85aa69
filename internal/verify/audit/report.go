package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/internal/verify/harness"
	"github.com/example/hbwizard/internal/verify/ingest"
	"github.com/example/hbwizard/internal/verify/journey"
	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/security/redact"
)

// reportBuilder turns visits into a Result that contains no private value. It is not safe for concurrent use.
type reportBuilder struct {
	harness *harness.Harness
	// values are searched for on every page; detector matches them and the patterns.
	values   []searchedValue
	detector *ingest.Detector

	result            Result
	leaksByCause      map[leakKey]*Leak
	unvisitedCount    int
	hasGrantedConsent bool
}

// leakKey groups occurrences, so that one cause is one row.
type leakKey struct {
	kind            Kind
	selector, cause string
}

func newReportBuilder(h *harness.Harness, privateValues []string, typedValues []journey.PrivateValue) *reportBuilder {
	b := &reportBuilder{harness: h, leaksByCause: map[leakKey]*Leak{}}
	b.result = Result{Pages: []string{}, Leaks: []Leak{}, UnrecordedPages: []string{}, SkippedPages: []SkippedPage{}, ConsentChecks: []string{}}
	texts := slices.Clone(privateValues)
	for i, text := range privateValues {
		b.values = append(b.values, searchedValue{text: text, description: fmt.Sprintf("private value %d", i+1)})
	}
	for _, typed := range typedValues {
		texts = append(texts, typed.Text)
		b.values = append(b.values, searchedValue{typed.Text, fmt.Sprintf("the value typed at step %d", typed.StepNumber), sourceTyped, typed.Selector})
	}
	b.detector = ingest.NewDetector(texts...)
	b.detector.MatchesPatterns = true
	return b
}

func (b *reportBuilder) addVisit(v visit) {
	b.hasGrantedConsent = b.hasGrantedConsent || v.hasGrantedConsent
	b.result.BlockedRequestCount += v.blockedRequestCount
	switch {
	case v.requestedURL == nil:
	case v.err != nil:
		b.addSkippedPage(v.requestedURL, b.describeError(v.err))
	default:
		page := b.formatPage(v.finalURL)
		if getRoute(v.finalURL) != getRoute(v.requestedURL) {
			b.addSkippedPage(v.requestedURL, "it redirects to "+page)
		}
		if v.isRecorded {
			b.result.Pages = append(b.result.Pages, page)
		} else {
			b.result.UnrecordedPages = append(b.result.UnrecordedPages, page)
		}
	}
	values := append(slices.Clip(b.values), searchedValue{text: v.urlCanary, description: "a value in the page's query or fragment", source: sourceURL})
	for _, canary := range v.Canaries {
		value := searchedValue{canary.Value, "typed text", sourceTyped, buildSelector(canary.Element, b.detector.IsPrivate)}
		if canary.IsEditable {
			value.source = sourceEditable
		}
		values = append(values, value)
	}
	for _, token := range v.HiddenTokens {
		values = append(values, searchedValue{text: token, description: "the value of a hidden input", source: sourceHiddenInput})
	}
	b.result.CanaryCount += len(v.Canaries)
	for _, found := range findOccurrences(v.requests, values) {
		b.addOccurrence(found)
	}
}

func (b *reportBuilder) describeError(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return "it did not respond within the timeout"
	} else if b.detector.IsPrivate(err.Error()) {
		return "it threw an error"
	}
	return err.Error()
}

func (b *reportBuilder) addSkippedPage(pageURL *url.URL, reason string) {
	b.result.SkippedPages = append(b.result.SkippedPages, SkippedPage{b.formatPage(pageURL), reason})
}

func (b *reportBuilder) addOccurrence(found occurrence) {
	if found.selector == "html" || found.selector == "body" { // masking either would blank every replay
		found.isMaskable = false
	}
	key := leakKey{found.kind, found.selector, found.cause}
	leak := b.leaksByCause[key]
	if leak == nil {
		leak = &Leak{Kind: found.kind, Selector: found.selector, RequestPath: found.request.GetPath(), IsFixable: found.isMaskable && b.harness.Module != nil}
		leak.Fix = describeFix(found, b.harness.Module != nil)
		b.leaksByCause[key] = leak
	}
	if pageURL, err := url.Parse(found.request.PageURL); err == nil {
		leak.Pages = insertSorted(leak.Pages, b.formatPage(pageURL))
	}
	leak.Details = insertSorted(leak.Details, found.detail)
}

func insertSorted(list []string, item string) []string {
	if index, isPresent := slices.BinarySearch(list, item); !isPresent {
		return slices.Insert(list, index, item)
	}
	return list
}

var compileTokenSegmentPattern = textsearch.CompileLazily(`[A-Za-z\d]{20}|(?:[A-Za-z]+\d+[_-]?){4}`)

// formatPage returns a page's route, with each segment that may be private replaced.
func (b *reportBuilder) formatPage(pageURL *url.URL) string {
	segments := strings.Split(getRoute(pageURL), "/")
	for i, segment := range segments {
		if b.detector.IsPrivate(segment) || compileTokenSegmentPattern().MatchString(segment) {
			segments[i] = redact.Placeholder
		}
	}
	if page := strings.Join(segments, "/"); !b.detector.IsPrivate(page) { // a value may span segments
		return page
	}
	return "/" + redact.Placeholder
}

func (b *reportBuilder) formatURL(pageURL *url.URL) string {
	return pageURL.Scheme + "://" + pageURL.Host + b.formatPage(pageURL)
}

func (b *reportBuilder) addConsentResult(consent consentResult) {
	b.result.ConsentChecks = append(b.result.ConsentChecks, consent.checks...)
	b.result.BlockedRequestCount += len(consent.observed.BlockedRequests)
	if consent.failedCheck == "" {
		return
	}
	found := occurrence{kind: BeforeConsent, request: &ingest.Request{PageURL: consent.observed.URL}, detail: "the SDK stores an identifier"}
	if len(consent.observed.SDKRequests) > 0 {
		found.request, found.detail = &consent.observed.SDKRequests[0], "the SDK sends requests"
	}
	found.detail += map[string]string{beforeChoice: " before the visitor has made a choice", afterRefusal: " after the visitor has refused"}[consent.failedCheck]
	b.addOccurrence(found)
}

func (b *reportBuilder) buildResult(consent consentResult) Result {
	b.addConsentResult(consent)
	r := b.result
	for _, leak := range b.leaksByCause {
		leak.Page = cmp.Or(leak.Pages...)
		r.Leaks = append(r.Leaks, *leak)
	}
	slices.SortFunc(r.Leaks, func(a, b Leak) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Page, b.Page), cmp.Compare(a.Selector, b.Selector), slices.Compare(a.Details, b.Details))
	})
	slices.SortFunc(r.SkippedPages, func(a, b SkippedPage) int { return cmp.Compare(a.Page, b.Page) })
	r.Pages, r.UnrecordedPages = slices.Compact(slices.Sorted(slices.Values(r.Pages))), slices.Compact(slices.Sorted(slices.Values(r.UnrecordedPages)))
	r.UnvisitedPageCount, r.Status = b.unvisitedCount, finding.Failed
	r.initCallLocation = locateInitCall(b.harness.Project)
	switch _, noInitMessage := b.harness.ExplainNoInit(b.hasGrantedConsent); {
	case len(r.Leaks) > 0:
		r.Message = formatCount(len(r.Leaks), "leak") + " on " + formatCount(len(r.Pages), "audited page") + "."
	case len(r.Pages) == 0:
		r.Message = "nothing was audited: " + cmp.Or(noInitMessage, "the SDK sent no recording on any page. Run `wizard prove` to find the cause.")
	default:
		r.Status = finding.Success
		r.Message = fmt.Sprintf("no private data was sent from %s, with a canary in each URL and in %s.", formatCount(len(r.Pages), "page"), formatCount(r.CanaryCount, "field"))
	}
	return r
}
