package auth

import (
	_ "embed" // for the template

	"github.com/example/hbwizard/internal/analysis/adapter"
)

//go:embed betterauth.tmpl
var betterAuthTemplate string

var betterAuthPackages = []string{"better-auth"}

var betterAuth = &Library{
	Name: "Better Auth", UserSource: "the auth client's useSession()",
	packages: betterAuthPackages, createAdapter: createBetterAuthAdapter,
}

func createBetterAuthAdapter(search adapter.Search) (*adapter.Adapter, error) {
	calls := search.FindUses(betterAuthPackages, "createAuthClient")
	if len(calls) == 0 && len(search.ParseFiles("betterAuth(")) > 0 { // the app signs users in on its own server only
		return createEndpointAdapter(findBasePath(search, betterAuthPackages, "/api/auth")+"/get-session", "{ user?: { id?: string } }", "user?.id"), nil
	}
	return createClientAdapter(search, betterAuthTemplate, calls)
}
