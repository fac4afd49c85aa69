package framework

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/repo/project"
)

// commandList is the commands of package scripts, each split into words.
type commandList [][]string

func splitCommands(script, separators string) commandList {
	var commands commandList
	for command := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		commands = append(commands, strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n\"'", r) }))
	}
	return commands
}

// listScriptCommands returns the commands of the named scripts, and of the scripts that they run.
func listScriptCommands(pkg *project.Package, names ...string) commandList {
	var commands commandList
	for queue, i := slices.Clone(names), 0; i < len(queue); i++ {
		if slices.Index(queue, queue[i]) < i {
			continue
		}
		commands = append(commands, splitCommands(pkg.Scripts[queue[i]], `&|;"'`)...)
		for _, words := range splitCommands(pkg.Scripts[queue[i]], "&|;") {
			queue = append(queue, findScriptNames(words)...)
		}
	}
	return commands
}

// findScriptNames returns the arguments of a command that can be names of scripts that it runs.
func findScriptNames(words []string) []string {
	index := slices.IndexFunc(words, func(word string) bool {
		return slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"}, word)
	})
	if index < 0 {
		return nil
	}
	arguments := slices.DeleteFunc(slices.Clone(words[index+1:]), func(word string) bool { return word == "run" || strings.HasPrefix(word, "-") })
	if strings.Contains(words[index], "run") {
		return arguments
	}
	return arguments[:min(1, len(arguments))]
}

func listAllCommands(pkg *project.Package) commandList {
	return listScriptCommands(pkg, slices.Sorted(maps.Keys(pkg.Scripts))...)
}

func listBuildCommands(pkg *project.Package) commandList {
	if pkg.Scripts["build"] == "" {
		return listScriptCommands(pkg, "generate")
	}
	return listScriptCommands(pkg, "build")
}

func listDevCommands(pkg *project.Package) commandList {
	for _, name := range []string{"dev", "develop", "serve", "start"} {
		if pkg.Scripts[name] != "" {
			return listScriptCommands(pkg, name)
		}
	}
	return nil
}

// findArguments returns the arguments of each invocation of program. "--flag=value" is two arguments.
func (c commandList) findArguments(program string) commandList {
	var found commandList
	for _, words := range c {
		if i := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == program }); i >= 0 {
			found = append(found, strings.Fields(strings.ReplaceAll(strings.Join(words[i+1:], " "), "=", " ")))
		}
	}
	return found
}

// findFlagValues returns the values that the commands pass to program for any of flagNames.
func (c commandList) findFlagValues(program string, flagNames ...string) []string {
	var values []string
	for _, words := range c.findArguments(program) {
		for i := 1; i < len(words); i++ {
			if slices.Contains(flagNames, words[i-1]) {
				values = append(values, words[i])
			}
		}
	}
	return deduplicate(values)
}

// findAssignments returns the variables that the commands set with NAME=value.
func (c commandList) findAssignments() map[string]string {
	variables := map[string]string{}
	for _, word := range slices.Concat(c...) {
		if name, value, ok := strings.Cut(word, "="); ok && !strings.HasPrefix(name, "-") {
			variables[name] = value
		}
	}
	return variables
}

func (d *detector) findCommands(program string) commandList {
	return listAllCommands(d.pkg).findArguments(program)
}

func (d *detector) findFlagValues(program string, flagNames ...string) []string {
	return listAllCommands(d.pkg).findFlagValues(program, flagNames...)
}

// findBuildMode returns the first --mode that the build script passes to a build subcommand, or "".
func (d *detector) findBuildMode() string {
	commands := listBuildCommands(d.pkg)
	return slices.Concat(commands.findFlagValues("build", "--mode", "-m"), commands.findFlagValues("vite", "--mode"), []string{""})[0]
}
