// Package auth detects an app's authentication library, and creates the adapter that passes the user's ID to the generated module.
// Each library is one description, one template and one fixture in testdata/auth.
package auth

import (
	"errors"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/syntax/source"
)

// Library is the description of one authentication library.
type Library struct {
	Name string
	// UserSource tells an agent where browser code gets the user.
	UserSource string

	packages []string
	// usageMarkers, if any, are strings of which the app's code must contain one. A database SDK may not be used for sign-in.
	usageMarkers []string
	// createAdapter is nil for a library that only an agent integrates.
	createAdapter func(adapter.Search) (*adapter.Adapter, error)
	// findMissingID is nil for a library whose session always has the ID.
	findMissingID func(search adapter.Search, adapterCode string) *MissingID
}

// ListLibraries returns the libraries in detection order. Supabase and Firebase follow those that are often used beside them.
func ListLibraries() []*Library {
	return []*Library{clerk, auth0, authJS, betterAuth, nuxtAuthUtils, workOS, supabase, firebase, otherLibrary}
}

var (
	workOS       = &Library{Name: "WorkOS AuthKit", UserSource: "useAuth()", packages: []string{"@workos-inc/"}}
	otherLibrary = &Library{
		UserSource: "the code that provides the session to the browser",
		packages: []string{
			"@kinde-oss/", "@stytch/", "@logto/", "@okta/", "@descope/", "@propelauth/", "@stackframe/", "@sidebase/nuxt-auth", "@convex-dev/auth",
			"@azure/msal-browser", "aws-amplify", "keycloak-js", "oidc-client-ts", "supertokens-web-js", "supertokens-auth-react", "lucia", "remix-auth", "iron-session",
		},
	}
)

const (
	startupExport   = "watchUser"
	clientExport    = "connectHumanBehavior"
	componentExport = "HumanBehaviorUser"
)

// Detection is an app's authentication library.
type Detection struct {
	*Library
	Dependency string // the package in package.json

	search adapter.Search
}

// Detect returns nil if the app depends on no known authentication library.
func Detect(t *trace.Trace) *Detection {
	search := adapter.Search{Trace: t, Files: slices.DeleteFunc(slices.Clone(t.ListCodeFiles()), adapter.IsGenerated)}
	for _, library := range ListLibraries() {
		dependency := search.FindDependency(func(name string) bool { return adapter.MatchesPackage(name, library.packages...) })
		if dependency != "" && (library.usageMarkers == nil || len(search.ParseFiles(library.usageMarkers...)) > 0) {
			return &Detection{library, dependency, search}
		}
	}
	return nil
}

// CreateAdapter returns the adapter for this app, or the reason why there is none.
func (d *Detection) CreateAdapter() (*adapter.Adapter, error) {
	if d.createAdapter == nil || !d.search.App.RunsInBrowser() {
		return nil, errors.New("the wizard has no recipe for " + d.Dependency + " in this app")
	}
	return d.createAdapter(d.search)
}

// createClientAdapter passes the app's own client to the adapter, so that no second client is created.
// One module-level client is sufficient; otherwise any call may be the one that runs.
func createClientAdapter(search adapter.Search, template string, calls []adapter.Use) (*adapter.Adapter, error) {
	calls = slices.DeleteFunc(calls, func(call adapter.Use) bool {
		return call.Node.Kind == source.Element || strings.HasSuffix(call.File.Path, ".astro")
	})
	if len(calls) == 0 {
		return nil, errors.New("no browser code creates the authentication client")
	}
	moduleLevelCalls := slices.DeleteFunc(slices.Clone(calls), func(call adapter.Use) bool { return findEnclosingFunction(call.Location) != nil })
	if len(moduleLevelCalls) > 0 {
		calls = []adapter.Use{slices.MaxFunc(moduleLevelCalls, func(a, b adapter.Use) int {
			return countImporters(search, a.File.Path) - countImporters(search, b.File.Path)
		})}
	}
	return &adapter.Adapter{Template: template, Export: clientExport, Mount: adapter.OnClient, Sites: adapter.ListLocations(calls)}, nil
}

// countImporters ranks an entry first, because every page loads it.
func countImporters(search adapter.Search, file string) int {
	if slices.Contains(search.App.ListEntryFiles(), file) {
		return len(search.Files)
	}
	return len(search.ListImporters(file))
}

// findEnclosingFunction returns the outermost function or class that contains location, or nil.
func findEnclosingFunction(location source.Location) (enclosing *source.Node) {
	source.Walk(location.File.Body, func(node *source.Node) {
		if enclosing == nil && (node.Kind == source.Func || node.Kind == source.Class) && adapter.HasNode(node, func(inner *source.Node) bool { return inner == location.Node }) {
			enclosing = node
		}
	})
	return enclosing
}

// createEndpointAdapter reads the user from a same-origin URL, for a library that keeps no session state in the browser.
// sessionType is the response's TypeScript type, and property leads from it to the ID.
func createEndpointAdapter(url, sessionType, property string) *adapter.Adapter {
	return &adapter.Adapter{
		Template: `{{template "sessionEndpoint" .}}`, Export: startupExport, Values: map[string]string{"URL": url, "Type": sessionType, "Property": property},
		Note: "The browser requests " + url + " on each navigation to get the user's ID.",
	}
}

// findBasePath returns the basePath option in a file that imports one of packages, or defaultPath.
func findBasePath(search adapter.Search, packages []string, defaultPath string) string {
	for _, value := range search.FindProperties("basePath", source.String) {
		if slices.ContainsFunc(value.File.Dependencies, func(dependency source.Dependency) bool {
			return adapter.MatchesPackage(dependency.Specifier, packages...)
		}) {
			return strings.TrimSuffix(value.Node.Text, "/")
		}
	}
	return defaultPath
}
