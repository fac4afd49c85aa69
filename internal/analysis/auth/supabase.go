package auth

import (
	_ "embed" // for the template
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/syntax/source"
)

//go:embed supabase.tmpl
var supabaseTemplate string

var supabase = &Library{
	Name: "Supabase", UserSource: "the session in auth.onAuthStateChange",
	packages:      []string{"@supabase/", "@nuxtjs/supabase"},
	usageMarkers:  []string{".auth.", ".auth\n", ".auth\r", "@supabase/auth-", "useSupabaseUser", "{ auth }"},
	createAdapter: createSupabaseAdapter,
}

func createSupabaseAdapter(search adapter.Search) (*adapter.Adapter, error) {
	if search.App.Package.HasDependency("@nuxtjs/supabase") {
		return &adapter.Adapter{Template: adapter.SelectVariant(supabaseTemplate, "nuxt"), Mount: adapter.AsNuxtPlugin}, nil
	}
	// A client with a secret key is for the server. One with accessToken throws when its auth property is used.
	isUnusable := regexp.MustCompile(`(?i)service_?role|supabase\w*_secret|server-only|use server|persistSession: false|accessToken\s*[:(]`)
	calls := slices.DeleteFunc(
		search.FindUses([]string{"@supabase/"}, "createClient", "createBrowserClient", "createClientComponentClient", "createPagesBrowserClient"),
		func(call adapter.Use) bool { return isUnusable.MatchString(call.File.Text) })
	if file, factory := findSingletonFactory(search); factory != "" {
		return &adapter.Adapter{
			Template: adapter.SelectVariant(supabaseTemplate, "factory"), Export: startupExport,
			Values: map[string]string{"Factory": factory}, Imports: map[string]string{"FactoryFile": file},
		}, nil
	}
	return createClientAdapter(search, adapter.SelectVariant(supabaseTemplate, "client"), calls)
}

// findSingletonFactory returns an exported function without parameters that returns createBrowserClient(…), which is a singleton in the browser.
// The adapter calls it, because an app that signs users in on the server may never do so itself.
func findSingletonFactory(search adapter.Search) (file, name string) {
	for _, script := range search.ParseFiles("createBrowserClient") {
		for _, exported := range slices.Sorted(maps.Keys(script.Exports)) {
			function := adapter.ResolveConstant(script, &source.Node{Kind: source.Ident, Symbol: script.Exports[exported]})
			if function.Kind != source.Func || len(function.Children[0].Children) > 0 || script.Markup || strings.Contains(script.Text, "isSingleton") || strings.HasPrefix(exported, "use") {
				continue
			}
			source.Walk(function.Children[1:], func(node *source.Node) {
				if node.Kind == source.Return && node.Children[0] != nil && node.Children[0].Kind == source.Call && node.Children[0].Children[0].QualifiedName() == "createBrowserClient" {
					file, name = script.Path, exported
				}
			})
		}
	}
	return file, name
}
