package consent

import (
	_ "embed" // for the template
	"errors"
	"fmt"
	"slices"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/syntax/source"
)

//go:embed reactcookieconsent.tmpl
var reactCookieConsentTemplate string

var reactCookieConsent = &Manager{
	Name:           "react-cookie-consent",
	AcceptSelector: "#rcc-confirm-button",
	RejectSelector: "#rcc-decline-button",
	findMarker:     newMarkerFinder(listImportMarkers("react-cookie-consent")...),
	createAdapter:  createReactCookieConsentAdapter,
}

func createReactCookieConsentAdapter(search adapter.Search) (*adapter.Adapter, error) {
	banners := search.FindUses([]string{"react-cookie-consent"}, "default", "CookieConsent")
	if len(banners) != 1 || banners[0].Node.Kind != source.Element {
		return nil, fmt.Errorf("the app renders %d CookieConsent elements, not one", len(banners))
	}
	props := banners[0].Node.Children[1]
	if slices.ContainsFunc(props.Children, func(prop *source.Node) bool { return prop.Kind == source.Spread }) {
		return nil, errors.New("the banner has spread props")
	}
	values := map[string]string{"cookieName": "CookieConsent", "cookieValue": "true"}
	for _, name := range []string{"cookieName", "cookieValue"} {
		if prop := props.GetField(name); prop != nil {
			var isKnown bool
			if values[name], isKnown = search.ResolveString(banners[0].File, prop); !isKnown {
				return nil, fmt.Errorf("the banner's %s is computed", name)
			}
		}
	}
	return &adapter.Adapter{Template: reactCookieConsentTemplate, Values: values, Export: startupExport, Note: `the cookie "` + values["cookieName"] + `"`}, nil
}
