package consent

import (
	_ "embed" // for the template
	"errors"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/syntax/source"
)

//go:embed klaro.tmpl
var klaroTemplate string

var klaro = &Manager{
	Name:           "Klaro",
	AcceptSelector: ".klaro .cookie-notice .cm-btn-success",
	RejectSelector: ".klaro .cookie-notice .cn-decline",
	findMarker: newMarkerFinder("from 'klaro", `from "klaro`, "import 'klaro", `import "klaro`, "import('klaro", `import("klaro`, "require('klaro", `require("klaro`,
		"/klaro.js", "/klaro.min.js", "/klaro-no-", "klaroConfig"),
	createAdapter: createKlaroAdapter,
}

// createKlaroAdapter adds a service, because Klaro asks for consent by service and not by category.
func createKlaroAdapter(search adapter.Search) (*adapter.Adapter, error) {
	lists := slices.DeleteFunc(search.FindProperties("services", source.Array), func(list source.Location) bool {
		return !slices.ContainsFunc(list.Node.Children, func(service *source.Node) bool {
			return service.Kind == source.Object && service.GetField("purposes") != nil
		})
	})
	if len(lists) != 1 {
		return nil, errors.New("the app does not have exactly one array literal of services")
	}
	result := &adapter.Adapter{Sites: lists, Note: `the service "humanbehavior", which is added to its config; visitors are asked again`}
	isImported := slices.ContainsFunc(search.ParseFiles("klaro"), func(file *source.File) bool {
		return slices.ContainsFunc(slices.Concat(file.Dependencies, file.ListDynamicDependencies()), func(dependency source.Dependency) bool {
			return adapter.MatchesPackage(dependency.Specifier, "klaro") && !strings.HasSuffix(dependency.Specifier, "css")
		})
	})
	switch config := lists[0].File; {
	case !isImported:
		result.Template, result.Export, result.ListItem = adapter.SelectVariant(klaroTemplate, "global"), startupExport, klaroService
	case !config.Unbundled && search.MayReachBrowser(config.Path):
		result.Template, result.Export, result.Mount = adapter.SelectVariant(klaroTemplate, "service"), "humanBehaviorService", adapter.InList
	default:
		return nil, errors.New("the app imports Klaro, but does not import its config")
	}
	return result, nil
}

// klaroService is for a config that is not bundled, and so cannot import the adapter.
const klaroService = "{ name: 'humanbehavior', title: 'Human Behavior', purposes: ['analytics'] }"
