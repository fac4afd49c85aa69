package consent

import (
	_ "embed" // for the template
	"errors"
	"regexp"
	"sync"

	"github.com/example/hbwizard/internal/analysis/adapter"
)

//go:embed googleconsentmode.tmpl
var googleConsentModeTemplate string

var googleConsentMode = &Manager{
	Name:          "Google Consent Mode",
	findMarker:    newConsentCommandFinder(`(default|update)`),
	createAdapter: createGoogleConsentModeAdapter,
}

// newConsentCommandFinder finds gtag('consent', …) with a command that matches pattern.
func newConsentCommandFinder(pattern string) func(text string) int {
	return newPatternFinder(sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`consent\\?["'],\s*\\?["']` + pattern) }))
}

func createGoogleConsentModeAdapter(search adapter.Search) (*adapter.Adapter, error) {
	hasMatch := func(find func(string) int) bool {
		file, _ := findInFiles(search, search.Files, find)
		return file != ""
	}
	if !hasMatch(newConsentCommandFinder(`update`)) || !hasMatch(newMarkerFinder("analytics_storage")) {
		return nil, errors.New("no code updates analytics_storage; a banner in Tag Manager does not use the data layer")
	}
	// A computed default restores the visitor's stored choice. A literal grant is not a choice.
	values := map[string]string{"ReadsDefault": "true"}
	if hasMatch(newConsentCommandFinder(`default[^}]*analytics_storage\W*granted`)) {
		values = nil
	}
	return &adapter.Adapter{Template: googleConsentModeTemplate, Values: values, Export: startupExport, Note: `"analytics_storage"`}, nil
}
