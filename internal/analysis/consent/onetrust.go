package consent

import (
	_ "embed" // for the template

	"github.com/example/hbwizard/internal/analysis/adapter"
)

//go:embed onetrust.tmpl
var oneTrustTemplate string

var oneTrust = &Manager{
	Name:           "OneTrust",
	AcceptSelector: "#onetrust-accept-btn-handler",
	RejectSelector: "#onetrust-reject-all-handler",
	findMarker:     newMarkerFinder("otSDKStub", "cdn.cookielaw.org", "OptanonWrapper", "OnetrustActiveGroups"),
	createAdapter: func(adapter.Search) (*adapter.Adapter, error) {
		return &adapter.Adapter{Template: oneTrustTemplate, Export: startupExport, Note: `the group "C0002" (Performance), whose ID your account can change`}, nil
	},
}
