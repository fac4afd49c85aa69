package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/syntax/yamlnode"
)

// compose lists each variable in the build args of the services that build the app. An arg has no value,
// so Compose takes it from its environment and omits it if it is unset.
var compose = target{findProblems: (*Build).findComposeProblems, remove: (*Build).removeFromComposeFiles, listSteps: (*Build).listComposeSteps}

// service is a Compose service that has a build section.
type service struct {
	file, name string
	definition *yaml.Node
	key, build *yaml.Node // of the build section
	image      *image
}

// listComposeFiles lists the base files before those that may override them.
func (b *Build) listComposeFiles() []string {
	files := b.findOwnFiles("Compose files", func(name string) bool {
		return strings.Contains(name, "compose") && (path.Ext(name) == ".yml" || path.Ext(name) == ".yaml") && !isNonProductionFile(name)
	})
	return slices.Concat(slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isBaseComposeFile(file) }), slices.DeleteFunc(files, isBaseComposeFile))
}

func isBaseComposeFile(file string) bool {
	return strings.TrimPrefix(strings.TrimSuffix(path.Base(file), path.Ext(file)), "docker-") == "compose"
}

func parseServices(file, text string) (services []service) {
	for name, definition := range yamlnode.ListEntries(yamlnode.Get(yamlnode.Parse(text), "services")) {
		for key, value := range yamlnode.ListEntries(definition) {
			if key.Value == "build" {
				services = append(services, service{file: file, name: name.Value, definition: definition, key: key, build: value})
				break
			}
		}
	}
	return services
}

// listServices lists the services that build the app.
func (b *Build) listServices() (services []service) {
	if len(b.listImages()) == 0 {
		return nil
	}
	for _, file := range b.listComposeFiles() {
		for _, s := range parseServices(file, b.repo.ReadText(file)) {
			context := fspath.Join(path.Dir(file), cmp.Or(s.build.Value, yamlnode.GetString(s.build, "context"), "."))
			dockerfile := fspath.Join(context, cmp.Or(yamlnode.GetString(s.build, "dockerfile"), "Dockerfile"))
			if s.image = b.findImage(dockerfile, yamlnode.GetString(s.build, "target")); s.image != nil && fspath.Contains(context, b.app.Dir) {
				services = append(services, s)
			}
		}
	}
	return services
}

// listArguments returns the node that names each build arg.
func (s service) listArguments() (nodes []*yaml.Node) {
	args := yamlnode.Get(s.build, "args")
	for key := range yamlnode.ListEntries(args) {
		nodes = append(nodes, key)
	}
	return append(nodes, yamlnode.ListItems(args)...)
}

func getArgumentName(node *yaml.Node) string {
	name, _, _ := strings.Cut(node.Value, "=")
	return name
}

func (b *Build) findComposeProblems() (problems []Problem) {
	services := b.listServices()
	for _, s := range services {
		missing, impact := b.listMissingArguments(s.image, func(name string) bool {
			return slices.ContainsFunc(services, func(other service) bool { // Compose merges an override file into the base file
				isBase := path.Dir(other.file) == path.Dir(s.file) && isBaseComposeFile(other.file)
				return other.name == s.name && (other.file == s.file || isBase) &&
					slices.ContainsFunc(other.listArguments(), func(node *yaml.Node) bool { return getArgumentName(node) == name })
			})
		})
		text := b.repo.ReadText(s.file)
		if s.image.run.isStartup() {
			problems = append(problems, b.findStartupProblems(s, text)...)
		}
		if len(missing) == 0 {
			continue
		}
		problem := Problem{
			Impact: impact, File: s.file, Offset: yamlnode.GetOffset(text, s.key),
			Message:    "The Compose service " + s.name + " does not pass " + joinNames(missing) + " to its build.",
			Fix:        "List each name under build.args; environment and env_file apply only at run time.",
			FixSummary: "passes " + joinNames(missing) + " to the build of " + s.name,
		}
		if fixed := source.Apply(text, s.addArguments(text, listNames(missing))); fixed != text && yamlnode.Parse(fixed) != nil {
			problem.FixedText = fixed
		}
		problems = append(problems, problem)
	}
	return problems
}

// findStartupProblems checks a service that builds the app when its container starts.
func (b *Build) findStartupProblems(s service, text string) []Problem {
	missing := slices.DeleteFunc(slices.Clone(b.variables), func(v variable) bool { return strings.Contains(text+b.repo.ReadText(s.image.file), v.name) })
	if len(missing) == 0 {
		return nil
	}
	hasEnvFile := yamlnode.Get(s.definition, "env_file") != nil || yamlnode.Get(s.definition, "volumes") != nil
	return []Problem{{
		Impact: b.getImpact(missing, func(v variable) bool { return hasEnvFile || b.hasOtherSource(s.image, v) }), File: s.file, Offset: yamlnode.GetOffset(text, s.key),
		Message: "The Compose service " + s.name + " builds the app when it starts, and does not name " + joinNames(missing) + ".",
		Fix:     "List each name under environment, or set it in the service's env_file.",
	}}
}

func (s service) addArguments(text string, names []string) source.Edit {
	indent, args := yamlnode.DetectIndent(text), yamlnode.Get(s.build, "args")
	items := mapItems(names, func(name string) string { return "- " + name })
	section := append([]string{"args:"}, mapItems(items, func(item string) string { return indent + item })...)
	switch {
	case s.build.Kind == yaml.ScalarNode:
		if s.build.Line != s.key.Line || s.build.Anchor != "" {
			return source.Edit{}
		}
		// The context goes last, by which removeArgument recognizes the short form.
		start := yamlnode.GetOffset(text, s.build)
		lineBreak := source.GetLineBreak(text, start) + indent
		return source.Edit{Start: len(strings.TrimRight(text[:start], " ")), End: start, Text: lineBreak + strings.Join(section, lineBreak) + lineBreak + "context: "}
	case args == nil:
		return yamlnode.AddEntries(text, s.build, section, "args: ["+strings.Join(names, ", ")+"]")
	case args.Kind == yaml.SequenceNode:
		return yamlnode.AddEntries(text, args, items, strings.Join(names, ", "))
	case args.Kind == yaml.MappingNode:
		return yamlnode.AddEntries(text, args, mapItems(names, func(name string) string { return name + ":" }), strings.Join(names, ": null, ")+": null")
	}
	return source.Edit{}
}

func (b *Build) removeFromComposeFiles() map[string]string {
	texts := map[string]string{}
	for _, file := range b.listComposeFiles() {
		texts[file] = repeatEdit(b.repo.ReadText(file), func(text string) string {
			for _, s := range parseServices(file, text) {
				for _, node := range s.listArguments() {
					if !b.isRemovableVariable(file, getArgumentName(node)) {
						continue
					}
					if edited := s.removeArgument(text, node); yamlnode.Parse(edited) != nil {
						return edited
					}
				}
			}
			return text
		})
	}
	return texts
}

func (s service) removeArgument(text string, node *yaml.Node) string {
	entries := s.build.Content
	i := slices.IndexFunc(entries, func(key *yaml.Node) bool { return key.Value == "args" })
	switch {
	case len(s.listArguments()) > 1 || i < 0 || entries[i+1].Anchor != "" || entries[i+1].Kind == yaml.AliasNode:
		return source.Apply(text, yamlnode.RemoveEntry(text, yamlnode.Get(s.build, "args"), node, node))
	case i == 0 && len(entries) == 4 && entries[2].Value == "context" && s.build.Style != yaml.FlowStyle && s.build.Anchor == "":
		keyEnd := yamlnode.GetOffset(text, s.key) + len("build:")
		return source.Apply(text, source.Edit{Start: keyEnd, End: yamlnode.GetOffset(text, entries[3]), Text: " "})
	}
	return source.Apply(text, yamlnode.RemoveEntry(text, s.build, entries[i], node))
}

// repeatEdit applies edit until it no longer shortens the text.
func repeatEdit(text string, edit func(string) string) string {
	for {
		edited := edit(text)
		if len(edited) >= len(text) {
			return text
		}
		text = edited
	}
}

// listComposeSteps shows the command for one file; the flags are the same for the others.
func (b *Build) listComposeSteps() []string {
	for _, s := range b.listServices() {
		dir, command := path.Dir(s.file), "docker compose"
		if b.formatBuildArgumentFlags(s.image, dir) == "" {
			continue
		}
		if !isBaseComposeFile(s.file) && !strings.Contains(s.file, ".override.") {
			command += " -f " + quoteArgument(path.Base(s.file))
		}
		// --env-file replaces the default .env, so that file is listed too.
		for _, file := range slices.Compact([]string{b.repo.FindFirstFile(dir, ".env"), b.variables[0].envFile}) {
			if file != "" {
				command += " --env-file " + quoteArgument(fspath.Rel(dir, file))
			}
		}
		return []string{b.formatCommands("Docker Compose: the values are needed at build time, in its environment or an env file.", dir, command+" build")}
	}
	return nil
}
