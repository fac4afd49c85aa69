package consent

import (
	_ "embed" // for the template
	"errors"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
)

//go:embed c15t.tmpl
var c15tTemplate string

const c15tNote = `the category "measurement"`

var c15t = &Manager{
	Name:           "c15t",
	AcceptSelector: `[data-testid="consent-banner-accept-button"], [data-testid="cookie-banner-accept-button"]`,
	RejectSelector: `[data-testid="consent-banner-reject-button"], [data-testid="cookie-banner-reject-button"]`,
	findMarker:     newMarkerFinder(append(listImportMarkers("c15t"), "@c15t/")...),
	createAdapter:  createC15tAdapter,
}

func createC15tAdapter(search adapter.Search) (*adapter.Adapter, error) {
	providers := search.FindProviders([]string{"c15t", "@c15t/"}, "ConsentProvider", "ConsentRoot", "ConsentManagerProvider")
	if len(providers) == 0 {
		return createC15tRuntimeAdapter(search)
	}
	variant := "current"
	if providers[0].Name == "ConsentManagerProvider" { // before version 3
		variant = "legacy"
	}
	return &adapter.Adapter{
		Template: adapter.SelectVariant(c15tTemplate, variant), Values: map[string]string{"Package": strings.TrimSuffix(providers[0].Specifier, "/provider")},
		Export: "HumanBehaviorConsent", Mount: adapter.InProvider, Sites: adapter.ListLocations(providers), Note: c15tNote,
	}, nil
}

// createC15tRuntimeAdapter is for the form that needs no UI framework.
func createC15tRuntimeAdapter(search adapter.Search) (*adapter.Adapter, error) {
	calls := search.FindUses([]string{"c15t", "@c15t/core"}, "createConsentRuntime", "getOrCreateConsentRuntime")
	if len(calls) == 0 {
		return nil, errors.New("the app neither renders its React provider nor calls createConsentRuntime")
	}
	variant := "runtime"
	if calls[0].Name == "getOrCreateConsentRuntime" { // before version 3
		variant = "store"
	}
	return &adapter.Adapter{
		Template: adapter.SelectVariant(c15tTemplate, variant), Export: "connectRecording", Mount: adapter.OnClient, Sites: adapter.ListLocations(calls), Note: c15tNote,
	}, nil
}
