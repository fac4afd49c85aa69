package trace

import (
	"slices"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/textsearch"
)

// ListCodeFiles returns the app's code, and the code of the workspace packages that it imports. It excludes tests.
func (t *Trace) ListCodeFiles() []string { return t.graph.files }

// ListConsentFiles returns the code files for which MayMentionConsent is true.
func (t *Trace) ListConsentFiles() []string { return t.graph.consentFiles }

// MayMentionConsent is the filter that spares consent detection a second read of every file.
func MayMentionConsent(text string) bool { return consentKeywords.OccursIn(text) }

var consentKeywords = textsearch.NewSet("onsent", "ookie", "klaro", "c15t", "SDKStub", "Optanon", "Onetrust", "__tcfapi")

// ListAppFiles returns the files of every type in the app's package. It excludes tests.
func (t *Trace) ListAppFiles() []string { return t.appFiles }

// ListImporters returns the files that import file directly.
func (t *Trace) ListImporters(file string) []string { return t.graph.importers[file] }

// MayReachBrowser reports whether an entry that is not server-only imports file, directly or indirectly.
// It uses only the import graph, so unlike Loaded it also covers files that do not depend on the SDK.
func (t *Trace) MayReachBrowser(file string) bool {
	if t.App.IsServerOnly(file) {
		return false
	}
	for importer := range t.graph.findTransitiveImporters([]string{file}) {
		isEntry := slices.ContainsFunc(t.App.Entries, func(entry framework.Entry) bool { return entry.Runtime != eval.Server && entry.Matches(importer) })
		if !t.App.IsServerOnly(importer) && (isEntry || t.App.IsAutoImported(importer) || len(t.App.ListComponentNames(importer)) > 0) {
			return true
		}
	}
	return false
}

// IsImportedByEveryPage reports whether an entry of the whole app, not of one route, imports file directly or indirectly.
func (t *Trace) IsImportedByEveryPage(file string) bool {
	for importer := range t.graph.findTransitiveImporters([]string{file}) {
		if slices.ContainsFunc(t.App.Entries, func(entry framework.Entry) bool {
			return !entry.Page && entry.Runtime != eval.Server && entry.Matches(importer)
		}) {
			return true
		}
	}
	return false
}
