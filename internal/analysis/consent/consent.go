// Package consent detects an app's consent manager, and creates the adapter that passes the visitor's choice to the generated module.
// Each manager is one description, one template and one fixture in testdata/consent.
package consent

import (
	"errors"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/syntax/source"
)

// Manager is the description of one consent manager.
type Manager struct {
	Name string
	// AcceptSelector and RejectSelector match the buttons of its default banner. They are empty if it has no banner.
	AcceptSelector, RejectSelector string

	// findMarker returns the offset of text that only this manager's users have, or -1. That text must satisfy trace.MayMentionConsent.
	findMarker    func(text string) int
	createAdapter func(adapter.Search) (*adapter.Adapter, error)
}

// ListManagers returns the managers in detection order. Google Consent Mode is last, because the others also drive it.
func ListManagers() []*Manager {
	return []*Manager{vanillaCookieConsent, reactCookieConsent, klaro, c15t, cookiebot, oneTrust, googleConsentMode}
}

const (
	// ModuleFunction is the generated module's export that receives the choice.
	ModuleFunction = "setRecordingConsent"
	// IgnoreComment declares, in any file, that recording does not depend on the detected banner.
	IgnoreComment = "humanbehavior-ignore consent"

	startupExport = "watchConsent"
)

// Detection is the evidence that an app asks its visitors for consent.
type Detection struct {
	Manager *Manager // nil if the banner is not one of ListManagers
	Name    string
	File    string
	Offset  int // -1 if the evidence is a dependency in package.json

	search adapter.Search
}

// Detect returns nil if the app has no consent manager or banner.
func Detect(t *trace.Trace) *Detection {
	if !t.App.RunsInBrowser() {
		return nil
	}
	search := adapter.Search{Trace: t, Files: listSourceFiles(t, t.ListConsentFiles())}
	if slices.ContainsFunc(search.Files, func(file string) bool { return strings.Contains(t.Repo.ReadText(file), IgnoreComment) }) {
		return nil
	}
	for _, manager := range ListManagers() {
		if file, offset := findInFiles(search, search.Files, manager.findMarker); file != "" {
			return &Detection{manager, manager.Name, file, offset, search}
		}
	}
	return detectUnknownBanner(search)
}

// CreateAdapter returns the adapter for this app, or an error that completes "The wizard cannot gate on it, because".
func (d *Detection) CreateAdapter() (*adapter.Adapter, error) {
	if d.Manager == nil {
		return nil, errors.New("it does not know where the choice is stored")
	}
	return d.Manager.createAdapter(adapter.Search{Trace: d.search.Trace, Files: listSourceFiles(d.search.Trace, d.search.ListCodeFiles())})
}

// listSourceFiles returns those of codeFiles that are not generated, and the app's server templates.
func listSourceFiles(t *trace.Trace, codeFiles []string) []string {
	files := slices.DeleteFunc(slices.Clone(codeFiles), adapter.IsGenerated)
	for _, file := range t.ListAppFiles() {
		if htmlpage.IsTemplate(file) && !source.IsCode(file) && !isPHPData(file[len(t.App.Dir):]) {
			files = append(files, file)
		}
	}
	return files
}

// isPHPData reports whether a PHP file has translations or database rows, such as the text of a privacy policy.
func isPHPData(relative string) bool {
	return strings.HasSuffix(relative, ".php") && (strings.Contains(relative, "/database/") || strings.Contains(relative, "/lang/"))
}

func findInFiles(search adapter.Search, files []string, find func(text string) int) (file string, offset int) {
	for _, file := range files {
		text := search.Repo.Memoize("text", file, func() string { return search.Repo.ReadText(file) }) // each manager searches the same files
		if offset := adapter.IndexOutsideComments(text, find); offset >= 0 {
			return file, offset
		}
	}
	return "", -1
}

// newMarkerFinder returns a findMarker function for the earliest of some strings.
func newMarkerFinder(markers ...string) func(text string) int {
	return func(text string) int {
		first := -1
		for _, marker := range markers {
			if index := strings.Index(text, marker); index >= 0 && (first < 0 || index < first) {
				first = index
			}
		}
		return first
	}
}

// listImportMarkers returns the strings that begin an import specifier of a package.
func listImportMarkers(name string) []string {
	return []string{`'` + name + `'`, `"` + name + `"`, `'` + name + `/`, `"` + name + `/`}
}
