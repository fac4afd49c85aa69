package audit

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/harness"
)

const (
	maxTabCount = 4
	// laterInitTimeout replaces harness.SDKInitTimeout after the first page, when the SDK is compiled and cached.
	laterInitTimeout = 3 * time.Second
)

// crawler is used by one goroutine; only visitPage runs concurrently.
type crawler struct {
	harness  *harness.Harness
	report   *reportBuilder
	frontier frontier
	maxPages int
}

func newCrawler(h *harness.Harness, report *reportBuilder, maxPages int) *crawler {
	return &crawler{harness: h, report: report, maxPages: maxPages}
}

// crawl visits the start page alone, since it determines the origin and may grant consent, and then the others in parallel.
func (c *crawler) crawl(ctx context.Context, page *browser.Page, scenarioURL string) error {
	startURL, err := url.Parse(c.harness.URL)
	if err != nil {
		return err
	}
	c.reportProgress(1, startURL)
	first := visitPage(ctx, c.harness, page, startURL, harness.SDKInitTimeout)
	if browser.IsConnectionError(first.err) {
		return fmt.Errorf("%s could not be opened (%w); start the app and try again", c.report.formatURL(startURL), first.err)
	}
	if c.frontier.origin = startURL; first.err == nil {
		c.frontier.origin = first.finalURL
	}
	c.frontier.markSeen(startURL)
	c.frontier.add(link{URL: scenarioURL})
	c.addStaticRoutes(startURL)
	c.recordVisit(first)

	type completedVisit struct {
		visit
		tab *browser.Page
	}
	completed, idleTabs, activeCount := make(chan completedVisit, maxTabCount), []*browser.Page(nil), 0
	for visitCount := 1; ; {
		for ctx.Err() == nil && err == nil && activeCount < maxTabCount && visitCount < c.maxPages && len(c.frontier.pending) > 0 {
			var tab *browser.Page
			if len(idleTabs) > 0 {
				tab, idleTabs = idleTabs[0], idleTabs[1:]
			} else if tab, err = page.NewSibling(); err != nil {
				break
			}
			pageURL := c.frontier.takeNext()
			visitCount, activeCount = visitCount+1, activeCount+1
			c.reportProgress(visitCount, pageURL)
			go func() { completed <- completedVisit{visitPage(ctx, c.harness, tab, pageURL, laterInitTimeout), tab} }()
		}
		if activeCount == 0 {
			break
		}
		done := <-completed
		activeCount--
		if c.recordVisit(done.visit); done.err == nil { // a tab that failed may be unresponsive
			idleTabs = append(idleTabs, done.tab)
		} else {
			done.tab.Close()
		}
	}
	for _, tab := range idleTabs {
		tab.DisableRequests() // they close with page
	}
	c.report.unvisitedCount = len(c.frontier.pending)
	for _, skippedURL := range c.frontier.stateChanging {
		c.report.addSkippedPage(skippedURL, "its link may sign out or change data")
	}
	return err
}

func (c *crawler) reportProgress(visitCount int, pageURL *url.URL) {
	c.harness.Progress(fmt.Sprintf("Page %d of at most %d: %s", visitCount, c.maxPages, c.report.formatPage(pageURL)))
}

func (c *crawler) addStaticRoutes(startURL *url.URL) {
	if c.harness.App == nil {
		return
	}
	basePath := "/"
	if c.harness.AppURL == "" { // a dev server prints its base path
		basePath = cmp.Or(startURL.Path, basePath)
	}
	for _, route := range c.harness.App.ListStaticRoutes(c.harness.Repo) {
		c.frontier.add(link{URL: c.frontier.origin.ResolveReference(&url.URL{Path: path.Join(basePath, route)}).String()})
	}
}

func (c *crawler) recordVisit(v visit) {
	if v.err == nil {
		c.frontier.markSeen(v.finalURL)
	}
	for _, found := range v.links {
		c.frontier.add(found)
	}
	c.report.addVisit(v)
}

// link is an anchor of a page.
type link struct {
	URL   string `json:"url"`
	Label string `json:"label"`
	// HasMethod is set if a framework sends it with another method than GET.
	HasMethod bool `json:"hasMethod"`
}

// frontier is the queue of pages to visit.
type frontier struct {
	origin        *url.URL
	pending       []*url.URL
	stateChanging []*url.URL
	seenRoutes    map[string]bool
	visitsByGroup map[string]int
}

// getRoute identifies a page by its path and any client-side route in its fragment.
func getRoute(pageURL *url.URL) string {
	route := path.Clean("/" + strings.TrimSuffix(pageURL.Path, "/index.html"))
	if fragment, _, _ := strings.Cut(strings.TrimPrefix(pageURL.Fragment, "!"), "?"); strings.HasPrefix(fragment, "/") && fragment != "/" {
		route += "#" + fragment
	}
	return route
}

func (f *frontier) markSeen(pageURL *url.URL) (isNew bool) {
	if f.seenRoutes == nil {
		f.seenRoutes, f.visitsByGroup = map[string]bool{}, map[string]int{}
	}
	route := getRoute(pageURL)
	isNew, f.seenRoutes[route] = !f.seenRoutes[route], true
	return isNew
}

const nonPageExtensions = ".avif .css .csv .dmg .docx .exe .gif .gz .ics .jpeg .jpg .js .json .mp3 .mp4 .pdf .png .rss .svg .txt .webp .xlsx .xml .zip"

func (f *frontier) add(found link) {
	pageURL, err := url.Parse(found.URL)
	if err != nil || pageURL.Scheme != f.origin.Scheme || pageURL.Host != f.origin.Host || slices.Contains(strings.Fields(nonPageExtensions), strings.ToLower(path.Ext(pageURL.Path))) {
		return
	}
	const maxActionLabelLength = 24 // a longer label is a title, such as "How to cancel an order"
	isStateChanging := found.HasMethod || browser.IsStateChangingLink(pageURL.RequestURI()+"#"+pageURL.Fragment) ||
		len(found.Label) <= maxActionLabelLength && found.Label != "Cancel" && browser.IsStateChangingLink(found.Label)
	switch isNew := f.markSeen(pageURL); {
	case isNew && isStateChanging:
		f.stateChanging = append(f.stateChanging, pageURL)
	case isNew:
		f.pending = append(f.pending, pageURL)
	case isStateChanging: // it was first seen without its label, as a static route is
		if i := slices.IndexFunc(f.pending, func(other *url.URL) bool { return *other == *pageURL }); i >= 0 && !found.HasMethod {
			f.pending, f.stateChanging = slices.Delete(f.pending, i, i+1), append(f.stateChanging, pageURL)
		}
	}
}

// takeNext prefers the directory with the fewest visits, so that a list of 500 products does not use every visit.
func (f *frontier) takeNext() *url.URL {
	getGroup := func(pageURL *url.URL) string {
		route := getRoute(pageURL)
		return cmp.Or(strings.TrimSuffix(path.Dir(route), "/"), route+"/")
	}
	next := slices.MinFunc(f.pending, func(a, b *url.URL) int { return f.visitsByGroup[getGroup(a)] - f.visitsByGroup[getGroup(b)] })
	f.pending = slices.DeleteFunc(f.pending, func(pageURL *url.URL) bool { return pageURL == next })
	f.visitsByGroup[getGroup(next)]++
	return next
}
