package auth

import (
	_ "embed" // for the template
	"errors"
	"slices"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/syntax/source"
)

//go:embed auth0.tmpl
var auth0Template string

var auth0 = &Library{
	Name: "Auth0", UserSource: "the sub of the user in useAuth0() or useUser(), once it has loaded",
	packages:      []string{"@auth0/auth0-react", "@auth0/auth0-vue", "@auth0/auth0-angular", "@auth0/auth0-spa-js", "@auth0/nextjs-auth0", "@auth0/auth0-nuxt", "auth0-js"},
	createAdapter: createAuth0Adapter,
}

func createAuth0Adapter(search adapter.Search) (*adapter.Adapter, error) {
	if search.App.Package.HasDependency("@auth0/nextjs-auth0") {
		url := "/auth/profile"
		if search.Repo.IsVersionBelow(search.App.Dir, "@auth0/nextjs-auth0", "4.0.0") {
			url = "/api/auth/me"
		}
		for _, routes := range search.FindProperties("routes", source.Object) {
			if profile := routes.Node.GetField("profile"); profile != nil && profile.Kind == source.String && slices.Contains(source.ScanSpecifiers(routes.File.Path, routes.File.Text), "@auth0/nextjs-auth0/server") {
				url = profile.Text
			}
		}
		return createEndpointAdapter(url, "{ sub?: string }", "sub"), nil
	}
	if providers := search.FindProviders([]string{"@auth0/auth0-react"}, "Auth0Provider"); len(providers) > 0 {
		return &adapter.Adapter{Template: adapter.SelectVariant(auth0Template, "react"), Export: componentExport, Mount: adapter.InProvider, Sites: adapter.ListLocations(providers)}, nil
	}
	if calls := search.FindUses([]string{"@auth0/auth0-vue"}, "createAuth0"); len(calls) > 0 {
		return createClientAdapter(search, adapter.SelectVariant(auth0Template, "vue"), calls)
	}
	if calls := search.FindUses([]string{"@auth0/auth0-angular"}, "provideAuth0"); len(calls) > 0 {
		return createAuth0AngularAdapter(search, calls[0].Location)
	}
	return createClientAdapter(search, adapter.SelectVariant(auth0Template, "spa"), search.FindUses([]string{"@auth0/auth0-spa-js"}, "createAuth0Client", "default"))
}

func createAuth0AngularAdapter(search adapter.Search, provider source.Location) (*adapter.Adapter, error) {
	result := &adapter.Adapter{Template: adapter.SelectVariant(auth0Template, "angular"), Export: "humanBehaviorUser", Mount: adapter.InList}
	source.Walk(provider.File.Body, func(node *source.Node) {
		if node.Kind == source.Array && slices.Contains(node.Children, provider.Node) {
			result.Sites = []source.Location{{File: provider.File, Node: node}}
		}
	})
	if len(result.Sites) == 0 || search.Repo.IsVersionBelow(search.App.Dir, "@angular/core", "19.0.0") {
		return nil, errors.New("the recipe requires Angular 19 or later, and provideAuth0 in an array of providers")
	}
	return result, nil
}
