package guard

import (
	"maps"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/pkg/security"
)

// checker is a type checker, a linter or a formatter.
type checker struct {
	name              string
	pkg               string   // the package that provides it, if its name differs
	subcommands       []string // one of which must come first
	runsNoProjectCode bool
}

// checkers are independent of a framework, whose description lists its own.
var checkers = []checker{
	{name: "tsc", pkg: "typescript", runsNoProjectCode: true},
	{name: "vue-tsc"}, {name: "svelte-check"}, {name: "eslint"}, {name: "oxlint"}, {name: "prettier"}, {name: "stylelint"},
	{name: "biome", pkg: "@biomejs/biome", subcommands: []string{"check", "lint", "format"}, runsNoProjectCode: true},
}

// None of these options loads code or names a file to write.
var (
	checkSwitches = strings.Fields(`-- --noEmit --skipLibCheck --pretty --strict -b --build --fix --quiet --write -w --check -l --list-different
		--ignore-unknown --no-color --no-error-on-unmatched-pattern --no-warn-ignored --cache --no-cache`)
	checkOptions = strings.Fields("-p --project --tsconfig --ext --max-warnings --log-level --threshold --file --dir")
	// Any other format name is a module that the linter loads.
	builtInFormats = strings.Fields("stylish json")
)

const typeCheckHint = "`tsc --noEmit` is still allowed."

func findChecker(name string) (checker, bool) {
	i := slices.IndexFunc(checkers, func(t checker) bool { return t.name == name })
	if i < 0 {
		program, _ := framework.FindProgram(name)
		return checker{name: name, pkg: program.Package, subcommands: []string{program.CheckSubcommand}}, program.CheckSubcommand != ""
	}
	return checkers[i], true
}

// checkPackageRunner checks npx and its equivalents, which download a package of the given name when no such tool is installed.
func (s *shellChecker) checkPackageRunner(dir string, argv []string) error {
	for len(argv) > 0 && slices.Contains([]string{"--no", "--no-install", "--yes", "-y", "--"}, argv[0]) {
		argv = argv[1:]
	}
	if len(argv) > 2 && framework.IsInstaller(argv[0]) && argv[1] == "install" {
		if err := s.checkInstall(&invocation{dir: dir}, argv[2:]); err != nil {
			return err
		}
		return s.denyIfRunsEditedCode(dir, "Use add_sdk_package.")
	}
	if len(argv) > 0 && argv[0] == "@biomejs/biome" {
		return s.checkCheckerCommand(dir, append([]string{"biome"}, argv[1:]...))
	}
	if len(argv) > 0 {
		if t, _ := findChecker(argv[0]); t.pkg != "" && s.project.FindDeclaringPackage(dir, t.pkg) == nil && s.project.FindBinary(dir, t.name) == "" {
			return newDenial("This project does not have %s, so another package named %s would be downloaded.", t.pkg, t.name)
		}
	}
	return s.checkCheckerCommand(dir, argv)
}

func (s *shellChecker) checkCheckerCommand(dir string, argv []string) error {
	if len(argv) == 0 {
		return errNotAllowed
	}
	t, isKnown := findChecker(strings.TrimPrefix(strings.TrimPrefix(argv[0], "./"), "node_modules/.bin/"))
	args := argv[1:]
	if !isKnown || strings.HasPrefix(argv[0], "./") && !strings.HasPrefix(argv[0], "./node_modules/") {
		return errNotAllowed
	}
	if t.subcommands != nil {
		if len(args) == 0 || !slices.Contains(t.subcommands, args[0]) {
			return errNotAllowed
		}
		args = args[1:]
	}
	if t.name != "prettier" && slices.Contains(args, "-w") { // elsewhere it means watch, and never ends
		return newDenial("The option -w is not allowed.")
	}
	if err := s.checkArguments(dir, args); err != nil || t.runsNoProjectCode {
		return err
	}
	return s.denyIfRunsEditedCode(dir, typeCheckHint)
}

// checkArguments treats every argument that is not a known option as a path, which the tool may print or rewrite.
func (s *shellChecker) checkArguments(dir string, args []string) error {
	for i, arg := range args {
		option, value, hasValue := strings.Cut(arg, "=")
		if (option == "--format" || option == "-f") && (slices.Contains(builtInFormats, value) || !hasValue && i+1 < len(args) && slices.Contains(builtInFormats, args[i+1])) {
			continue
		}
		if slices.Contains(checkSwitches, option) || slices.Contains(checkOptions, option) {
			arg = value
		} else if isOption(arg) {
			return newDenial("The option %s is not allowed.", option)
		}
		if strings.HasPrefix(arg, "@") || matchesSensitivePath(arg) { // tsc reads more arguments from @file
			return newDenial("%s may not be given to a check.", arg)
		}
		if err := s.checkGlobPattern(dir, arg); err != nil {
			return err
		}
		file, err := s.resolveWritablePath(dir, arg)
		if err != nil {
			return err
		}
		if s.project.IsFile(file) {
			s.modifiedFiles = append(s.modifiedFiles, file)
		}
	}
	return nil
}

// findPathOperand returns the first argument that is a path, as opposed to an option or a setting, or "".
func findPathOperand(args []string) string {
	for i, arg := range args {
		option, value, _ := strings.Cut(arg, "=")
		if isOneOf(option, "--file --dir") && value != "" {
			return value
		}
		if !isOption(arg) && (i == 0 || !isOneOf(args[i-1], "--ext --max-warnings --log-level --threshold --format -f --pretty")) {
			return arg
		}
	}
	return ""
}

// denyIfRunsEditedCode denies a command that could execute code written in this run: a config, or a file that a package script names.
func (s *shellChecker) denyIfRunsEditedCode(dir, hint string) error {
	if s.journal == nil {
		return nil
	}
	originals, err := s.journal.ReadOriginals()
	if err != nil {
		return err
	}
	for _, file := range slices.Sorted(maps.Keys(originals)) {
		// The package manager's own files are in the journal too, and no agent can write them.
		if name := fspath.Rel(s.project.Root, file); security.GetWriteRestriction(name) == "" && (security.IsExecutedByTooling(name) || s.isRunByScript(dir, file)) {
			return newDenial("This could run %s, which was edited in this run. %s", s.project.DisplayPath(file), hint)
		}
	}
	return nil
}

func (s *shellChecker) isRunByScript(dir, file string) bool {
	for _, ancestorDir := range slices.Concat(s.project.ListAncestorDirs(dir), s.project.ListAncestorDirs(file)[1:]) {
		pkg, _ := s.project.ReadPackage(ancestorDir)
		if pkg == nil {
			continue
		}
		for _, script := range pkg.Scripts {
			words := strings.FieldsFunc(script, func(r rune) bool { return strings.ContainsRune(" =;&|\"'", r) })
			if slices.ContainsFunc(words, func(word string) bool { return fspath.Join(ancestorDir, word) == file }) {
				return true
			}
		}
	}
	return false
}
