package csp

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/syntax/source"
)

const nuxtSecurity = "nuxt-security"

// libraryOptions is the configuration of a library that merges the user's directives into a default policy.
type libraryOptions struct {
	library       string
	defaultPolicy string
	location      source.Location // of the call or the object that configures it
	options       eval.Value
	keys          []string // from options to the object of directives
	connectKey    string   // the library's spelling of connect-src
}

// findHelmetPolicy recognizes helmet(), helmet.contentSecurityPolicy() and Fastify's register(helmet).
func (f Finder) findHelmetPolicy(call eval.Call) []Policy {
	callee, args := call.Callee, call.Args
	if plugin, ok := eval.Get(&eval.List{Items: args}, "0").(*eval.External); ok && plugin.Module == "@fastify/helmet" && !strings.HasSuffix(plugin.Path, "()") {
		callee, args = plugin, args[1:]
	}
	if callee == nil || !slices.Contains([]string{"helmet", "koa-helmet", "@fastify/helmet"}, callee.Module) ||
		!slices.Contains([]string{"", "default", "fastifyHelmet", "contentSecurityPolicy"}, callee.GetName()) {
		return nil
	}
	config := libraryOptions{
		library: "helmet", defaultPolicy: "default-src 'self'", location: call.At, options: eval.Undefined{},
		keys: []string{"contentSecurityPolicy", "directives"}, connectKey: "connectSrc",
	}
	if len(args) > 0 {
		config.options = args[0]
	}
	if callee.GetName() == "contentSecurityPolicy" {
		config.keys = config.keys[1:]
	}
	repo, pkg := f.Resolver.Repo, f.Resolver.Repo.FindEnclosingPackage(path.Dir(call.At.File.Path))
	policyOptions := eval.Get(config.options, config.keys[:len(config.keys)-1]...)
	// The default policy of a server that has only an API does not apply to the pages.
	if pkg == nil || isReportOnly(policyOptions) || eval.Get(policyOptions, "useDefaults") == eval.Bool(false) || repo.IsVersionBelow(pkg.Dir, "helmet", "4.0.0") ||
		!servesPages(call.At.File.Text) && !f.scanServerPackage(pkg.Dir).servesPages {
		return nil
	}
	policies := f.mergeLibraryDefaults(config)
	if repo.IsVersionBelow(pkg.Dir, "helmet", "5.0.0") && len(policies) > 0 { // the directives replace the defaults
		if policies[0].listEdits = nil; policies[0].object != nil {
			return nil
		}
	}
	return policies
}

// findNuxtSecurityPolicy recognizes a Nuxt config that selects strict mode. The other default policy does not restrict connections.
func (f Finder) findNuxtSecurityPolicy(config *eval.Object) []Policy {
	security, ok := eval.Get(config, "security").(*eval.Object)
	if !ok || eval.Get(security, "strict") != eval.Bool(true) || isReportOnly(security) || eval.Get(security, "enabled") == eval.Bool(false) ||
		!slices.Contains(eval.ListStrings(eval.Get(config, "modules")), nuxtSecurity) {
		return nil
	}
	return f.mergeLibraryDefaults(libraryOptions{
		library: nuxtSecurity, defaultPolicy: "connect-src 'self'", location: security.At, options: security,
		keys: []string{"headers", "contentSecurityPolicy"}, connectKey: quoteString(security.At.File, connectSrc),
	})
}

func (f Finder) mergeLibraryDefaults(config libraryOptions) []Policy {
	var innermost *eval.Object // of the objects on the path of keys
	value, missingKeys := eval.Force(config.options), config.keys
	for depth := 0; ; depth++ {
		object, ok := value.(*eval.Object)
		if !ok || object.At.File == nil {
			break
		}
		if innermost, missingKeys = object, config.keys[depth:]; len(missingKeys) == 0 {
			break
		}
		value = eval.Get(object, missingKeys[0])
	}
	policy := Policy{file: config.location.File.Path, offset: config.location.Node.Pos}
	switch {
	case value == eval.Bool(false):
		return nil
	case len(missingKeys) == 0:
		policy = f.parseDirectivesObject(innermost)
		if innermost.Open && !strings.Contains(innermost.At.File.Text, "getDefaultDirectives") {
			config.defaultPolicy, policy.listEdits = unknownPlaceholder, nil
		}
	case value != eval.Undefined{} && value != eval.Bool(true):
		config.defaultPolicy = unknownPlaceholder
	default:
		policy.listEdits = func(effective directive, origin string) []candidate {
			return config.addDirective(innermost, missingKeys, append([]string{origin}, effective.listSources()...))
		}
	}
	policy.library = config.library
	policy.directives = append(policy.directives, parsePolicies("", 0, []fragment{{text: config.defaultPolicy}})[0].directives...)
	return []Policy{policy}
}

// addDirective creates connect-src and the objects around it. The origin is the first of
// sources, by which RemoveOrigin tells this directive from one that the user wrote.
func (o libraryOptions) addDirective(parent *eval.Object, missingKeys, sources []string) []candidate {
	location := o.location
	if parent != nil {
		location = parent.At
	}
	file := location.File
	style := file.DetectStyle()
	property := o.connectKey + ": " + formatArray(file, sources)
	wrap := func(property, lineBreak string) string {
		return "{" + strings.ReplaceAll(style.Newline+property, style.Newline, lineBreak+style.Indent) + "," + lineBreak + "}"
	}
	for _, key := range slices.Backward(missingKeys) {
		property = key + ": " + wrap(property, style.Newline)
	}
	if parent != nil {
		return []candidate{{file.Path, file.Prepend(location.Node, property)}}
	}
	argument := wrap(property, source.GetLineBreak(file.Text, location.Node.End))
	if len(location.Node.Children) > 1 {
		argument = ", " + argument
	}
	return []candidate{{file.Path, source.Insert(location.Node.End, argument)}}
}

// removeRedundantPolicies removes an object of directives that is also part of a library's policy,
// and a default policy whose header a later middleware in the same file replaces.
func removeRedundantPolicies(policies []Policy) []Policy {
	return slices.DeleteFunc(slices.Clone(policies), func(policy Policy) bool {
		return slices.ContainsFunc(policies, func(other Policy) bool {
			if policy.library == "" {
				return other.library != "" && other.object != nil && other.file == policy.file && other.offset == policy.offset
			}
			return policy.library == "helmet" && policy.object == nil && other.file == policy.file && other.offset > policy.offset
		})
	})
}
