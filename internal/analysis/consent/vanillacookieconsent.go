package consent

import (
	_ "embed" // for the template
	"errors"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/syntax/source"
)

//go:embed vanillacookieconsent.tmpl
var vanillaCookieConsentTemplate string

var vanillaCookieConsent = &Manager{
	Name:           "vanilla-cookieconsent",
	AcceptSelector: `#cc-main .cm__btn[data-role="all"]`,
	RejectSelector: `#cc-main .cm__btn[data-role="necessary"]`,
	findMarker:     newMarkerFinder("vanilla-cookieconsent", "orestbida/cookieconsent", "cookieconsent.umd.js", "cookieconsent.esm.js"),
	createAdapter:  createVanillaCookieConsentAdapter,
}

func createVanillaCookieConsentAdapter(search adapter.Search) (*adapter.Adapter, error) {
	category := findAnalyticsCategory(search)
	if category == "" {
		return nil, errors.New("its categories include none for analytics, or are not an object literal")
	}
	variant := "global"
	for _, file := range search.ParseFiles("vanilla-cookieconsent") {
		if slices.ContainsFunc(file.Dependencies, func(dependency source.Dependency) bool {
			return dependency.Specifier == "vanilla-cookieconsent" && len(dependency.Bindings) > 0
		}) {
			variant = "package"
		}
	}
	return &adapter.Adapter{
		Template: adapter.SelectVariant(vanillaCookieConsentTemplate, variant), Values: map[string]string{"Category": category}, Export: startupExport,
		Note: `the category "` + category + `"`,
	}, nil
}

// findAnalyticsCategory returns the name of a category, which each app chooses for itself.
func findAnalyticsCategory(search adapter.Search) string {
	var names []string
	for _, categories := range search.FindProperties("categories", source.Object) {
		for _, property := range categories.Node.Children {
			if property.Kind == source.Property {
				name, _ := search.ResolveString(categories.File, property.Children[0])
				names = append(names, name)
			}
		}
	}
	for _, stem := range []string{"analy", "statisti", "measure", "performance", "tracking"} {
		if index := slices.IndexFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(name), stem) }); index >= 0 {
			return names[index]
		}
	}
	return ""
}
