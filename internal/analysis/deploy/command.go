package deploy

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
)

// maxScriptDepth bounds a chain of scripts that call scripts, which may be cyclic.
const maxScriptDepth = 6

// parseCommands returns the argv of each simple command in a shell script, without wrappers such as npx.
// An expansion keeps its source text.
func parseCommands(script string) [][]string {
	if source.CheckNesting(script) != nil {
		return nil
	}
	script = strings.ReplaceAll(script, "\r\n", "\n")
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	var commands [][]string
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			argv := mapItems(call.Args, func(word *syntax.Word) string {
				return strings.NewReplacer(`"`, "", "'", "").Replace(script[word.Pos().Offset():word.End().Offset()])
			})
			if argv = trimWrappers(argv); len(argv) > 0 {
				commands = append(commands, argv)
			}
		}
		return true
	})
	return commands
}

func trimWrappers(argv []string) []string {
	for len(argv) > 0 {
		switch program := argv[0]; {
		case slices.Contains([]string{"dotenv", "dotenvx", "doppler", "infisical", "op"}, program) && slices.Contains(argv, "--"):
			argv = argv[slices.Index(argv, "--")+1:]
		case slices.Contains([]string{"npx", "pnpx", "bunx", "corepack", "env", "cross-env", "exec", "time", "sudo", "bundle", "node"}, program),
			strings.HasPrefix(program, "-"), strings.Contains(program, "="):
			argv = argv[1:]
		default:
			return argv
		}
	}
	return nil
}

// getProgram returns the name of a command's program, without its directory and version.
func getProgram(argv []string) string {
	name, _, _ := strings.Cut(path.Base(argv[0]), "@")
	return name
}

// splitArguments separates the values of the named flags, written as "--flag value" or "--flag=value", from the positional arguments.
func splitArguments(args []string, flagGroups ...[]string) (positional []string, values [][]string) {
	values = make([][]string, len(flagGroups))
	for i := 0; i < len(args); i++ {
		flag, value, hasValue := strings.Cut(args[i], "=")
		group := slices.IndexFunc(flagGroups, func(flags []string) bool { return slices.Contains(flags, flag) })
		switch {
		case group >= 0 && hasValue:
			values[group] = append(values[group], value)
		case group >= 0 && i+1 < len(args):
			i++
			values[group] = append(values[group], args[i])
		case !strings.HasPrefix(flag, "-"):
			positional = append(positional, args[i])
		}
	}
	return positional, values
}

// runsBuild reports whether a shell script that starts in dir builds the app for production.
func (b *Build) runsBuild(script, dir string) bool { return b.scriptRunsBuild(script, dir, 0) }

func (b *Build) scriptRunsBuild(script, dir string, depth int) bool {
	if depth > maxScriptDepth {
		return false
	}
	startDir := dir
	for _, argv := range parseCommands(script) {
		if argv[0] == "cd" && len(argv) == 2 {
			// The list does not show subshells, so a path may be relative to either directory.
			if dir = fspath.Join(dir, argv[1]); !b.repo.IsDir(dir) {
				dir = b.resolveUnknownDir(startDir, argv[1])
			}
		} else if b.commandRunsBuild(argv, dir, depth) {
			return true
		}
	}
	return false
}

// resolveUnknownDir maps the argument of cd, which may be a path in a container or a variable, to the repository.
func (b *Build) resolveUnknownDir(startDir, argument string) string {
	switch dir := fspath.Join(startDir, argument); {
	case path.Base(argument) == path.Base(b.app.Dir):
		return b.app.Dir
	case b.repo.IsDir(dir) && fspath.Contains(b.repo.Root, dir):
		return dir
	}
	return startDir
}

func (b *Build) commandRunsBuild(argv []string, dir string, depth int) bool {
	switch program := getProgram(argv); {
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, program):
		return b.managerRunsBuild(argv, dir, depth)
	case slices.Contains([]string{"turbo", "nx", "lerna"}, program):
		return fspath.Contains(dir, b.app.Dir) && b.taskRunnerRunsBuild(argv)
	case slices.Contains([]string{"run-s", "run-p", "npm-run-all"}, program):
		return slices.ContainsFunc(argv[1:], func(name string) bool { return b.packageScriptRunsBuild(name, dir, depth) })
	case slices.Contains([]string{"sh", "bash"}, program) && len(argv) > 1:
		last := argv[len(argv)-1]
		return b.scriptRunsBuild(last, dir, depth+1) || b.scriptRunsBuild(b.readRepoFile(dir, last), dir, depth+1)
	case program == "make":
		targets, values := splitArguments(argv[1:], []string{"-C", "--directory"})
		dir = fspath.Join(dir, strings.Join(values[0], "/"))
		return b.scriptRunsBuild(readMakeRecipes(b.readRepoFile(dir, "Makefile"), targets), dir, depth+1)
	case slices.Contains([]string{"just", "task", "mise", "moon", "rush"}, program): // their configs are not parsed
		return slices.ContainsFunc(argv, func(arg string) bool { return arg == "build" || strings.HasSuffix(arg, ":build") }) &&
			(dir == b.app.Dir || dir == b.repo.FindWorkspaceRoot(b.app.Dir) || program == "rush")
	case path.Ext(program) == ".sh":
		return b.scriptRunsBuild(b.readRepoFile(dir, argv[0]), dir, depth+1)
	}
	return isBundlerCommand(argv) && (dir == b.app.Dir || dir == b.app.Package.Dir)
}

func (b *Build) readRepoFile(dir, name string) string {
	if file := fspath.Join(dir, name); fspath.Contains(b.repo.Root, file) {
		return b.repo.ReadText(file)
	}
	return ""
}

// readMakeRecipes returns the recipes of targets, or of the first rule, and of their prerequisites.
func readMakeRecipes(makefile string, targets []string) (script string) {
	prerequisites, recipes := map[string][]string{}, map[string]string{}
	var current string
	for line := range strings.Lines(makefile) {
		if name, rest, isRule := strings.Cut(line, ":"); line[0] == '\t' {
			recipes[current] += strings.TrimLeft(line, "\t@-")
		} else if isRule && !strings.HasPrefix(rest, "=") && !strings.ContainsAny(name, "#=") && line[0] != '.' {
			if current = strings.TrimSpace(name); len(targets) == 0 {
				targets = []string{current}
			}
			prerequisites[current] = strings.Fields(rest)
		}
	}
	for ; len(targets) > 0; targets = targets[1:] {
		script, targets = script+recipes[targets[0]], append(targets, prerequisites[targets[0]]...)
		delete(prerequisites, targets[0]) // they may be cyclic
		delete(recipes, targets[0])
	}
	return script
}

func isBundlerCommand(argv []string) bool {
	hasArgument := func(words ...string) bool {
		return slices.ContainsFunc(argv[1:], func(arg string) bool { return slices.Contains(words, arg) })
	}
	switch program, isKnown := framework.FindProgram(getProgram(argv)); {
	case program.BuildsByDefault:
		return !hasArgument("serve", "dev", "preview", "--serve", "--watch", "-w")
	case isKnown || getProgram(argv) == "rails" || getProgram(argv) == "rake":
		return hasArgument("build", "generate", "vite:build", "assets:precompile")
	}
	return source.IsCode(argv[0]) && strings.HasPrefix(getProgram(argv), "build.")
}

func (b *Build) managerRunsBuild(argv []string, dir string, depth int) bool {
	filterFlags := []string{"--filter", "-F", "--workspace"}
	if argv[0] == "npm" { // in pnpm, -w has no value
		filterFlags = append(filterFlags, "-w")
	}
	words, values := splitArguments(argv[1:], []string{"--prefix", "-C", "--dir", "--cwd"}, filterFlags)
	filters := values[1]
	for _, subdir := range values[0] {
		dir = fspath.Join(dir, subdir)
	}
	if len(words) > 2 && words[0] == "workspace" {
		filters, words = words[1:2], words[2:]
	}
	isRecursive := slices.ContainsFunc(argv, func(arg string) bool {
		return slices.Contains([]string{"-r", "--recursive", "--workspaces", "-ws", "workspaces"}, arg)
	})
	for len(words) > 0 && slices.Contains([]string{"workspaces", "foreach", "run", "run-script", "exec", "dlx", "x"}, words[0]) {
		words = words[1:]
	}
	if len(words) == 0 || slices.Contains([]string{"add", "install", "i"}, words[0]) {
		return false
	}
	if words[0] == "turbo" { // the filters are its own
		return b.commandRunsBuild(argv[slices.Index(argv, "turbo"):], dir, depth)
	}
	if len(filters) > 0 || isRecursive {
		if !b.matchesFilters(filters) || !fspath.Contains(b.repo.FindWorkspaceRoot(dir), b.app.Dir) {
			return false
		}
		dir = b.app.Package.Dir
	}
	return b.packageScriptRunsBuild(words[0], dir, depth) || b.commandRunsBuild(argv[slices.Index(argv[1:], words[0])+1:], dir, depth+1)
}

// packageScriptRunsBuild accepts a pattern, as npm-run-all does.
func (b *Build) packageScriptRunsBuild(pattern, dir string, depth int) bool {
	pkg := b.repo.FindEnclosingPackage(dir)
	if pkg == nil {
		return false
	}
	for name, script := range pkg.Scripts {
		if isMatch, _ := path.Match(pattern, name); isMatch || name == "pre"+pattern {
			if name == "build" && pkg.Dir == b.app.Dir || b.scriptRunsBuild(script, pkg.Dir, depth+1) {
				return true
			}
		}
	}
	return false
}

func (b *Build) taskRunnerRunsBuild(argv []string) bool {
	words, values := splitArguments(argv[1:], []string{"--filter", "-F", "--scope", "-p", "--projects", "--project"}, []string{"-t", "--target", "--targets"},
		[]string{"-c", "--configuration"})
	filters := values[0]
	for i, word := range slices.Concat(words, values[1]) {
		packageName, task, isQualified := strings.Cut(word, "#") // Turborepo's package#task
		if getProgram(argv) == "nx" && i == 1 && words[0] == "run" {
			packageName, task, isQualified = strings.Cut(word, ":")
		}
		switch {
		case isQualified:
			filters = append(filters, packageName)
		case getProgram(argv) == "nx" && i == 0 && len(words) > 1 && word == "build":
			task, filters = word, words[1:2]
		default:
			task = word
		}
		if slices.ContainsFunc(strings.Split(task, ","), isBuildTask) {
			return b.matchesFilters(filters)
		}
	}
	return false
}

func isBuildTask(name string) bool {
	return name == "build" || name == "generate" || name == "export" || strings.HasPrefix(name, "build:") && !strings.Contains(name, "storybook")
}

// matchesFilters reports whether workspace filters may select the app. No filter selects every package.
func (b *Build) matchesFilters(filters []string) bool {
	filters = slices.DeleteFunc(slices.Clone(filters), func(filter string) bool { return strings.HasPrefix(filter, "!") })
	return len(filters) == 0 || slices.ContainsFunc(filters, func(filter string) bool {
		name := path.Base(b.app.Package.Name)
		return strings.ContainsAny(filter, "*$[") || project.ContainsWord(filter, path.Base(b.app.Dir)) || name != "." && project.ContainsWord(filter, name)
	})
}

// loadsUnknownEnv reports whether a script gets variables from a source that is not in the repository, such as a secret manager.
func loadsUnknownEnv(script string) bool {
	for line := range strings.Lines(script) {
		content, destination, isRedirected := strings.Cut(line, ">")
		writesEnv := isRedirected && (strings.Contains(destination, ".env") || strings.Contains(destination, "GITHUB_ENV"))
		if writesEnv && !strings.Contains(content, "=") && !strings.Contains(line, "<<") {
			return true
		}
	}
	return slices.ContainsFunc([]string{"doppler", "infisical", "op run", "1password", "dotenvx", "dotenv-vault", "vault-action", "env pull", "sops", "secretsmanager", "secrets-to-env"},
		func(marker string) bool { return project.ContainsWord(strings.ToLower(script), marker) })
}
