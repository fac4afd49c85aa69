package consent

import (
	_ "embed" // for the template

	"github.com/example/hbwizard/internal/analysis/adapter"
)

//go:embed cookiebot.tmpl
var cookiebotTemplate string

var cookiebot = &Manager{
	Name:           "Cookiebot",
	AcceptSelector: "#CybotCookiebotDialogBodyLevelButtonLevelOptinAllowAll, #CybotCookiebotDialogBodyButtonAccept",
	RejectSelector: "#CybotCookiebotDialogBodyButtonDecline",
	findMarker:     newMarkerFinder("consent.cookiebot.", "window.Cookiebot", "CookiebotOn", "react-cookiebot", "plugin-cookiebot", "vue-cookiebot"),
	createAdapter: func(adapter.Search) (*adapter.Adapter, error) {
		return &adapter.Adapter{Template: cookiebotTemplate, Export: startupExport, Note: `the category "statistics"`}, nil
	},
}
