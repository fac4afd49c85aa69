package auth

import (
	_ "embed" // for the template
	"regexp"
	"slices"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/syntax/source"
)

//go:embed nuxtauthutils.tmpl
var nuxtAuthUtilsTemplate string

var nuxtAuthUtils = &Library{
	Name: "nuxt-auth-utils", UserSource: "useUserSession(), once ready is true",
	packages: []string{"nuxt-auth-utils"}, createAdapter: createNuxtAuthUtilsAdapter, findMissingID: findMissingNuxtID,
}

func createNuxtAuthUtilsAdapter(search adapter.Search) (*adapter.Adapter, error) {
	result := &adapter.Adapter{Template: nuxtAuthUtilsTemplate, Mount: adapter.AsNuxtPlugin, Values: map[string]string{"Property": "id"}}
	names := listProperties(findSessionUsers(search))
	if index := slices.IndexFunc(names, regexp.MustCompile(`^(_id|uid|uuid|sub|(user|github|google|discord)_?[iI][dD])$`).MatchString); index >= 0 && !slices.Contains(names, "id") {
		result.Values["Property"] = names[index]
	}
	return result, nil
}

func findMissingNuxtID(search adapter.Search, adapterCode string) *MissingID {
	users := findSessionUsers(search)
	if len(users) == 0 || slices.ContainsFunc(listProperties(users), func(name string) bool {
		return regexp.MustCompile(`[?)]\.` + regexp.QuoteMeta(name) + `\b`).MatchString(adapterCode)
	}) {
		return nil
	}
	return &MissingID{
		At: users[0], Problem: "The user in this session lacks the property that the identify adapter reads, so nobody is identified.",
		Fix: "Add the user's opaque ID as `id`, or make the adapter read the property that has it.",
	}
}

// findSessionUsers returns the user objects that the app stores, whose shape is its own choice.
func findSessionUsers(search adapter.Search) (users []source.Location) {
	for _, file := range search.ParseFiles("UserSession(") {
		source.Walk(file.Body, func(node *source.Node) {
			if node.Kind != source.Call || len(node.Children) < 3 || node.Children[2].Kind != source.Object ||
				!slices.Contains([]string{"setUserSession", "replaceUserSession"}, node.Children[0].QualifiedName()) {
				return
			}
			if user := node.Children[2].GetField("user"); user != nil && user.Kind == source.Object {
				users = append(users, source.Location{File: file, Node: user})
			}
		})
	}
	return users
}

func listProperties(objects []source.Location) (names []string) {
	for _, object := range objects {
		for _, property := range object.Node.Children {
			if property.Kind == source.Property {
				names = append(names, property.Children[0].Text)
			} else {
				names = append(names, "id") // a spread may supply it
			}
		}
	}
	return names
}
