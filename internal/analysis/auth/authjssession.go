package auth

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/syntax/source"
)

// SessionCallbackMarker is the comment in the session callback that an install adds.
const SessionCallbackMarker = "// Human Behavior identifies users by this ID."

// FormatSessionCallback returns the session callback that copies id, which is token.sub or user.id.
func FormatSessionCallback(id string) string {
	parameter, _, _ := strings.Cut(id, ".")
	return "session: ({ session, " + parameter + " }) => ({\n  ...session,\n  " + SessionCallbackMarker + "\n  user: { ...session.user, id: " + id + " },\n})"
}

func findMissingAuthJSID(search adapter.Search, _ string) *MissingID {
	if hasSessionID(search) {
		return nil
	}
	missing := &MissingID{
		Problem: "Auth.js omits the user's ID from the session, so nobody is identified.",
		Fix:     "In callbacks.session, set session.user.id to an ID that is the same at every sign-in, such as user.id from your database.",
	}
	configs := findAuthJSConfigs(search)
	if len(configs) == 0 {
		return missing
	}
	missing.At = configs[0]
	id := findStableID(search, configs[0])
	callbacks := configs[0].Node.GetField("callbacks")
	switch {
	case len(configs) > 1 || id == "":
	case callbacks == nil:
		missing.Property = "callbacks: {\n  " + strings.ReplaceAll(FormatSessionCallback(id), "\n", "\n  ") + ",\n}"
	// A jwt callback may replace token.sub.
	case isPlainObject(callbacks) && len(callbacks.Children) > 0 && callbacks.GetField("session") == nil && callbacks.GetField("jwt") == nil:
		missing.At.Node, missing.Property = callbacks, FormatSessionCallback(id)
	}
	return missing
}

// findAuthJSConfigs returns the object literals that have providers, in the files that import Auth.js.
func findAuthJSConfigs(search adapter.Search) (configs []source.Location) {
	for _, file := range search.ParseFiles(slices.Concat(authJSPackages, []string{"@auth/core"})...) {
		source.Walk(file.Body, func(node *source.Node) {
			if node.Kind == source.Object && node.GetField("providers") != nil {
				configs = append(configs, source.Location{File: file, Node: node})
			}
		})
	}
	// Another object may spread this one and add an adapter or callbacks, as the documented split for edge runtimes does.
	for _, file := range search.ParseFiles(authJSPackages...) {
		source.Walk(file.Body, func(node *source.Node) {
			if node.Kind == source.Call && len(node.Children) == 2 && node.Children[1].Kind == source.Object && strings.HasSuffix(node.Children[0].QualifiedName(), "Auth") &&
				node.Children[1].GetField("providers") == nil {
				configs = append(configs, source.Location{File: file, Node: node.Children[1]})
			}
		})
	}
	return configs
}

func isPlainObject(node *source.Node) bool {
	return node.Kind == source.Object && !slices.ContainsFunc(node.Children, func(property *source.Node) bool {
		return property.Kind != source.Property || property.Children[0].Kind != source.String
	})
}

// findStableID returns the expression that a new session callback can copy without changing anything else, or "".
func findStableID(search adapter.Search, config source.Location) string {
	if !isPlainObject(config.Node) {
		return ""
	}
	hasDatabase := config.Node.GetField("adapter") != nil
	usesJWT := !hasDatabase
	if session := config.Node.GetField("session"); session != nil {
		if !isPlainObject(session) {
			return ""
		}
		if strategy := session.GetField("strategy"); strategy != nil {
			name, isKnown := search.ResolveString(config.File, strategy)
			if usesJWT = name == "jwt"; !isKnown {
				return ""
			}
		}
	}
	// After version 4, the callback receives the database session with its token, and an OAuth sign-in without a database gets a random ID.
	isVersion4 := search.Repo.IsVersionBelow(search.App.Dir, "next-auth", "5.0.0")
	switch {
	case usesJWT && (isVersion4 || hasDatabase || hasOnlyCredentials(config)):
		return "token.sub"
	case !usesJWT && isVersion4:
		return "user.id"
	}
	return ""
}

// hasOnlyCredentials reports whether every provider is a credentials provider whose code mentions an ID.
func hasOnlyCredentials(config source.Location) bool {
	providers := config.Node.GetField("providers")
	return providers != nil && providers.Kind == source.Array && len(providers.Children) > 0 && !slices.ContainsFunc(providers.Children, func(provider *source.Node) bool {
		return provider.Kind != source.Call || !strings.HasPrefix(provider.Children[0].QualifiedName(), "Credentials") || !adapter.HasNode(provider, setsID)
	})
}

func setsID(node *source.Node) bool {
	return node.Kind == source.Object && node.GetField("id") != nil || node.Kind == source.Assign && strings.HasSuffix(node.Children[0].QualifiedName(), ".id")
}

// hasSessionID reports whether a session callback appears to copy an ID, or a whole user.
func hasSessionID(search adapter.Search) bool {
	isUser := func(node *source.Node) bool {
		name := "." + node.QualifiedName()
		return name != ".session.user" && (strings.HasSuffix(name, ".user") || name == ".token")
	}
	copiesID := func(node *source.Node) bool {
		return setsID(node) || node.Kind == source.Spread && isUser(node.Children[0]) ||
			node.Kind == source.Assign && strings.HasSuffix(node.Children[0].QualifiedName(), ".user") && node.Children[1].Kind != source.Object ||
			node.Kind == source.Object && node.GetField("user") != nil && isUser(node.GetField("user"))
	}
	return slices.ContainsFunc(search.FindProperties("callbacks", source.Object), func(callbacks source.Location) bool {
		callback := adapter.ResolveConstant(callbacks.File, callbacks.Node.GetField("session"))
		return callback != nil && callback.Kind == source.Func && adapter.HasNode(callback.Children[1], copiesID)
	}) || slices.ContainsFunc(search.Files, func(file string) bool { // the callback may be imported
		return strings.Contains(search.Repo.ReadText(file), "session.user.id = ")
	})
}
