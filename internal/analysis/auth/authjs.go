package auth

import (
	_ "embed" // for the template
	"slices"

	"github.com/example/hbwizard/internal/analysis/adapter"
)

//go:embed authjs.tmpl
var authJSTemplate string

var authJSPackages = []string{"next-auth", "@auth/sveltekit", "@auth/qwik", "@auth/solid-start", "auth-astro"}

var authJS = &Library{
	Name: "Auth.js", UserSource: "the session's user.id, which the session callback must set",
	packages: authJSPackages, createAdapter: createAuthJSAdapter, findMissingID: findMissingAuthJSID,
}

func createAuthJSAdapter(search adapter.Search) (*adapter.Adapter, error) {
	basePath := "/api/auth"
	if search.App.Package.HasDependency("@auth/sveltekit") || search.App.Package.HasDependency("@auth/qwik") {
		basePath = "/auth"
	}
	result := createEndpointAdapter(findBasePath(search, authJSPackages, basePath)+"/session", "{ user?: { id?: string | number } }", "user?.id")
	// A provider on one route would miss a sign-out on any other.
	providers := search.FindProviders([]string{"next-auth/react"}, "SessionProvider")
	if slices.ContainsFunc(providers, func(provider adapter.Use) bool { return search.IsImportedByEveryPage(provider.File.Path) }) {
		result = &adapter.Adapter{Template: authJSTemplate, Export: componentExport, Mount: adapter.InProvider, Sites: adapter.ListLocations(providers)}
	}
	return result, nil
}
