package auth

import (
	_ "embed" // for the template

	"github.com/example/hbwizard/internal/analysis/adapter"
)

//go:embed clerk.tmpl
var clerkTemplate string

var clerk = &Library{
	Name: "Clerk", UserSource: "useUser(), once isLoaded is true",
	packages:      []string{"@clerk/", "svelte-clerk", "vue-clerk", "ngx-clerk"},
	createAdapter: createClerkAdapter,
}

// createClerkAdapter relies on window.Clerk, which every framework SDK sets. An app that constructs Clerk itself has no such global.
func createClerkAdapter(search adapter.Search) (*adapter.Adapter, error) {
	if calls := search.FindUses([]string{"@clerk/clerk-js"}, "Clerk", "default"); len(calls) > 0 {
		return createClientAdapter(search, adapter.SelectVariant(clerkTemplate, "client"), calls)
	}
	return &adapter.Adapter{Template: adapter.SelectVariant(clerkTemplate, "global"), Export: startupExport}, nil
}
