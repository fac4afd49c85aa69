package guard

import (
	"cmp"
	"slices"
	"strings"
)

var (
	installVerbs = []string{"install", "i", "add", "ci"}
	// managerSwitches change neither where packages come from nor where they go.
	managerSwitches = strings.Fields(`--save -S --save-dev -D --dev -d --save-prod -P --save-exact -E --exact --legacy-peer-deps --ignore-scripts
		--no-audit --no-fund --no-progress --frozen-lockfile --no-frozen-lockfile --immutable --prefer-offline --offline --silent -s --quiet
		--if-present --workspace-root --ignore-workspace --ignore-workspace-root-check -W --non-interactive --no-color
		--loglevel=error --loglevel=warn --loglevel=silent --reporter=silent --reporter=append-only`)
	// directoryOptions and memberOptions choose the package that a command acts on.
	directoryOptions = map[string][]string{"npm": {"--prefix", "-C"}, "pnpm": {"--dir", "-C", "--prefix"}, "yarn": {"--cwd"}, "bun": {"--cwd"}}
	memberOptions    = map[string][]string{"npm": {"--workspace", "-w"}, "pnpm": {"--filter", "-F"}, "yarn": {"workspace"}, "bun": {"--filter", "-F"}}

	checkScripts   = strings.Fields("lint format fmt typecheck type-check check-types types tsc check prettier eslint stylelint")
	scriptSuffixes = strings.Fields("fix check write ci all js ts css types type format lint")
)

// invocation is a package manager's command line.
type invocation struct {
	manager, dir  string
	unknownMember string // a workspace member that was not found
	recursive     bool
	ignoreScripts bool
}

func (s *shellChecker) checkManager(name string, args []string) error {
	call := &invocation{manager: name, dir: s.dir}
	args, err := s.consumeOptions(call, args)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		if name != "yarn" { // alone, it installs
			return errNotAllowed
		}
		args = []string{"install"}
	}
	verb, rest := args[0], args[1:]
	switch {
	case slices.Contains(installVerbs, verb):
		return s.checkInstall(call, rest)
	case verb == "exec" && name == "npm", verb == "x" && name == "bun":
		if name == "npm" && !slices.Contains(rest, "--") && slices.ContainsFunc(rest, isOption) {
			return newDenial("Put -- before the tool's name; otherwise npm consumes the options.")
		}
		return s.checkPackageRunner(call.dir, rest)
	case verb == "exec":
		return s.checkCheckerCommand(call.dir, rest)
	case verb == "run" || verb == "run-script":
		if args, err = s.consumeOptions(call, rest); err != nil {
			return err
		}
	case name == "npm":
		return errNotAllowed
	}
	return s.checkScript(call, args)
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }

// consumeOptions consumes the manager's own options from the front of args.
func (s *shellChecker) consumeOptions(call *invocation, args []string) ([]string, error) {
	for len(args) > 0 {
		option, value, hasValue := strings.Cut(args[0], "=")
		isDirectory, isMember := slices.Contains(directoryOptions[call.manager], option), slices.Contains(memberOptions[call.manager], option)
		var err error
		switch {
		case isDirectory || isMember:
			if !hasValue && len(args) > 1 {
				value, args = args[1], args[1:]
			}
			err = s.selectPackage(call, value, isMember)
		case call.manager == "pnpm" && (args[0] == "-r" || args[0] == "--recursive"):
			call.recursive = true
		case slices.Contains(managerSwitches, args[0]) || call.manager == "pnpm" && args[0] == "-w":
			call.ignoreScripts = call.ignoreScripts || args[0] == "--ignore-scripts"
		case isOption(option) && option != "--":
			err = newDenial("The option %s is not allowed.", option)
		default:
			return args, nil
		}
		if err != nil {
			return nil, err
		}
		args = args[1:]
	}
	return nil, nil
}

// selectPackage sets the directory of call from a path or a workspace member's name.
func (s *shellChecker) selectPackage(call *invocation, value string, isMember bool) error {
	if value == "" || isOption(value) || strings.ContainsAny(value, "*{[!^") || strings.Contains(value, "...") || call.dir != s.dir || call.unknownMember != "" {
		return newDenial("Specify one package, by name or by directory.")
	}
	if isMember {
		value = cmp.Or(s.project.FindLocalPackageDir(call.dir, value), value)
		if file, err := s.resolvePath(call.dir, value); err == nil && !s.project.IsDir(file) {
			call.unknownMember = value
			return nil
		}
	}
	dir, err := s.resolveDirectory(call.dir, value)
	call.dir = dir
	return err
}

func (s *shellChecker) checkInstall(call *invocation, args []string) error {
	for len(args) > 0 {
		var err error
		if args, err = s.consumeOptions(call, args); err != nil {
			return err
		} else if len(args) == 0 {
			break
		}
		name, version, hasVersion := strings.Cut(args[0], "@")
		if !hasVersion {
			version = "latest"
		}
		if !isSDKPackage(name, version) {
			return newDenial("Only the SDK may be installed, from the registry; %q is not one of its packages.", args[0])
		}
		args = args[1:]
	}
	if call.recursive || call.unknownMember != "" && s.journal != nil {
		return newDenial("Install in one package, specified by its directory, so that the change can be undone.")
	}
	manager := s.project.DetectManager(call.dir, call.manager)
	s.modifiedFiles = append(s.modifiedFiles, manager.ListModifiedFiles()...)
	if call.ignoreScripts || !s.hasInstallScripts(call.dir) {
		return nil
	}
	return s.denyIfRunsEditedCode(call.dir, "Add --ignore-scripts.")
}

// hasInstallScripts returns true for any workspace, where any member's scripts may run.
func (s *shellChecker) hasInstallScripts(dir string) bool {
	pkg := s.project.FindEnclosingPackage(dir)
	if pkg == nil || pkg.Workspaces != nil || s.project.FindWorkspaceRoot(pkg.Dir) != pkg.Dir || s.project.FindFirstFile(pkg.Dir, "pnpm-workspace.yaml") != "" {
		return true
	}
	return slices.ContainsFunc(strings.Fields("preinstall install postinstall prepublish preprepare prepare postprepare dependencies"),
		func(name string) bool { return pkg.Scripts[name] != "" })
}

// checkScript checks "run NAME ARGS". Except in npm, a name that is no script runs the installed tool.
func (s *shellChecker) checkScript(call *invocation, args []string) error {
	if len(args) == 0 {
		return errNotAllowed
	}
	pkg := s.project.FindEnclosingPackage(call.dir)
	if _, isChecker := findChecker(args[0]); isChecker && call.manager != "npm" && !call.recursive && call.unknownMember == "" && (pkg == nil || pkg.Scripts[args[0]] == "") {
		return s.checkCheckerCommand(call.dir, args)
	}
	parts := strings.Split(args[0], ":")
	if !slices.Contains(checkScripts, parts[0]) || slices.ContainsFunc(parts[1:], func(part string) bool { return !slices.Contains(scriptSuffixes, part) }) {
		return errNotAllowed
	}
	rest := args[1:]
	if call.manager == "npm" {
		var err error
		if rest, err = s.consumeOptions(call, rest); err != nil {
			return err
		}
	}
	if pkg = s.project.FindEnclosingPackage(call.dir); pkg != nil && slices.Contains(strings.Fields(pkg.Scripts[args[0]]), "build") {
		return newDenial("The script %s runs a build, which an install never does.", args[0])
	}
	// A script appends its arguments to a command line that the guard has not parsed, and tsc with a file ignores tsconfig.json and emits.
	if operand := findPathOperand(rest); operand != "" && !isOneOf(parts[0], "format fmt prettier") {
		return newDenial("The script %s may not be given a path (%s). Run it without one, or use run_project_check.", args[0], operand)
	}
	return cmp.Or(s.checkArguments(call.dir, rest), s.denyIfRunsEditedCode(call.dir, typeCheckHint))
}
