package consent

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

// otherManagerPattern matches the package names and script hosts of consent managers that have no description.
var otherManagerPattern = textsearch.CompileLazily(`cookie-?(consent|banner|law|control|notice|manager|yes|first|hub|script|information|pro\b|though|bot)|` +
	`consent-?(manager|banner)|gdpr|usercentrics|iubenda|didomi|axeptio|osano|termly|tarteaucitron|trustarc|orejime|onetrust|klaro|c15t`)

// scriptHosts are searched for in HTML and templates.
var scriptHosts = []string{
	"cdn-cookieyes.com", "cdn.iubenda.com/cs/", "cs.iubenda.com", "embeds.iubenda.com", "usercentrics.eu", "sdk.privacy-center.org", "static.axept.io",
	"cmp.osano.com", "app.termly.io/resource-blocker", "app.termly.io/embed.min.js", "consent.trustarc.com", "cookiefirst.com", "cookiehub.", "cdn.cookie-script.com",
	"cookieinformation.com", "consentmanager.net", "cmp.inmobi.com", "cmp.quantcast.com", "cc.cdn.civiccomputing.com", "tarteaucitron.", "ketchcdn.com", "transcend-cdn.com",
}

// bannerPattern matches the identifiers, storage keys and labels of a hand-written banner.
// "consent" alone is not enough: OAuth screens and medical forms use that word too.
var bannerPattern = textsearch.CompileLazily(`(?i:(cookies?|gdpr|analytics|tracking)[-_.:]?(consent|banner|bar\b|popup|modal|dialog|accepted)|consent[-_]?(banner|manager)|` +
	`(accept|reject|decline)(ed)?[-_ ]?(all[-_ ]?)?cookies)|<Cookie(Notice|Law|Settings)|__tcfapi`)

// bannerKeywords are in lower case. Every match of bannerPattern contains one.
var bannerKeywords = textsearch.NewSet("cookie", "gdpr", "analytics", "tracking", "consent", "__tcfapi")

// findBanner runs bannerPattern only on the lines with a keyword, because it is far slower than a literal search.
func findBanner(text string) int {
	start := 0
	for line := range strings.Lines(text) {
		if bannerKeywords.OccursIn(textsearch.LowerASCII(line)) {
			if match := bannerPattern().FindStringIndex(line); match != nil {
				return start + match[0]
			}
		}
		start += len(line)
	}
	return -1
}

func detectUnknownBanner(search adapter.Search) *Detection {
	// A workspace library can export a banner that this app does not render, and a minified file is third-party code.
	files := slices.DeleteFunc(slices.Clone(search.Files), func(file string) bool {
		return !fspath.Contains(search.App.Dir, file) || strings.HasSuffix(file, ".min.js") || search.App.IsServerOnly(file) && !isPageShell(file)
	})
	if dependency := search.FindDependency(otherManagerPattern().MatchString); dependency != "" {
		return &Detection{Name: dependency, File: search.App.Package.GetManifestPath(), Offset: -1}
	}
	shells := slices.DeleteFunc(slices.Clone(search.ListAppFiles()), func(file string) bool { return !isPageShell(file) })
	if file, offset := findInFiles(search, shells, newMarkerFinder(scriptHosts...)); file != "" {
		return &Detection{Name: "a consent manager", File: file, Offset: offset}
	}
	if file, offset := findInFiles(search, files, findBanner); file != "" {
		return &Detection{Name: "a cookie banner", File: file, Offset: offset}
	}
	return nil
}

// isPageShell reports whether a file is likely to contain the script tags of every page.
func isPageShell(file string) bool {
	name := strings.ToLower(path.Base(file))
	return htmlpage.IsTemplate(name) || source.IsCode(name) &&
		newMarkerFinder("layout", "_document", "_app", "app.", "root.", "head", "script", ".config.", "gatsby-ssr")(name) >= 0
}

func newPatternFinder(getPattern func() *regexp.Regexp) func(text string) int {
	return func(text string) int {
		if match := getPattern().FindStringIndex(text); match != nil {
			return match[0]
		}
		return -1
	}
}
