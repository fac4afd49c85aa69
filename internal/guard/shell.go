package guard

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/example/hbwizard/internal/config"
)

// maxCommandLength also bounds the parser's recursion.
const maxCommandLength = 4 << 10

var (
	errNotAllowed = newDenial("The shell may only install the SDK, or run a type check, a linter or a formatter. Use the file tools and the wizard's tools for the rest.")
	errNotLiteral = newDenial("Use literal arguments only: no variables, substitutions, unquoted wildcards, background jobs or redirections to files.")
)

// shellChecker checks one command line.
type shellChecker struct {
	*Guard
	dir           string
	hasRunCommand bool     // a command other than cd came earlier, so a later cd might not run
	modifiedFiles []string // files that the line may write
}

func (o RunShell) check(g *Guard) error {
	if len(o.Command) > maxCommandLength || strings.ContainsAny(o.Command, "\r\x00") {
		return errNotLiteral
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(o.Command), "")
	if err != nil || len(script.Stmts) == 0 {
		return errNotLiteral
	}
	s := &shellChecker{Guard: g}
	if s.dir, err = g.resolvePath(g.WorkingDir, "."); err != nil {
		return err
	}
	for _, statement := range script.Stmts {
		if err := s.checkStatement(statement, s.checkCommand); err != nil {
			return err
		}
	}
	return g.beginExternalWrite(s.modifiedFiles...)
}

// checkStatement passes each simple command to checkCommand.
func (s *shellChecker) checkStatement(statement *syntax.Stmt, checkCommand func(argv []string) error) error {
	if statement.Background || statement.Coprocess || statement.Negated || slices.ContainsFunc(statement.Redirs, redirectsToFile) {
		return errNotLiteral
	}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		right := checkCommand
		if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
			right = checkPipeFilter
		}
		s.hasRunCommand = s.hasRunCommand || command.Op != syntax.AndStmt && isCall(command.X)
		if err := s.checkStatement(command.X, checkCommand); err != nil {
			return err
		}
		s.hasRunCommand = s.hasRunCommand || command.Op != syntax.AndStmt
		return s.checkStatement(command.Y, right)
	case *syntax.CallExpr:
		argv := make([]string, len(command.Args))
		for i, word := range command.Args {
			var isLiteral bool
			if argv[i], isLiteral = getLiteral(word); !isLiteral {
				return errNotLiteral
			}
		}
		if len(command.Assigns) > 0 {
			return errNotLiteral
		}
		return checkCommand(argv)
	}
	return errNotLiteral
}

func isCall(statement *syntax.Stmt) bool {
	_, ok := statement.Cmd.(*syntax.CallExpr)
	return ok
}

func redirectsToFile(redirect *syntax.Redirect) bool {
	target, _ := getLiteral(redirect.Word)
	switch redirect.Op {
	case syntax.DplOut:
		return target != "1" && target != "2"
	case syntax.RdrOut, syntax.AppOut, syntax.RdrAll:
		return target != "/dev/null"
	}
	return true
}

// getLiteral returns a word's value, if the shell would expand nothing in it.
func getLiteral(word *syntax.Word) (string, bool) {
	var text strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if strings.ContainsAny(part.Value, `*?[{\$`) || strings.HasPrefix(part.Value, "~") || strings.HasPrefix(part.Value, "=") {
				return "", false
			}
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			if part.Dollar {
				return "", false
			}
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				lit, ok := inner.(*syntax.Lit)
				if !ok || part.Dollar || strings.Contains(lit.Value, `\`) {
					return "", false
				}
				text.WriteString(lit.Value)
			}
		default:
			return "", false
		}
	}
	return text.String(), true
}

func (s *shellChecker) checkCommand(argv []string) error {
	if argv[0] == "cd" {
		return s.checkChangeDir(argv[1:])
	}
	s.hasRunCommand = true
	switch {
	case argv[0] == "true":
		return nil
	case argv[0] == "npx" || argv[0] == "bunx":
		return s.checkPackageRunner(s.dir, argv[1:])
	case slices.Contains(config.PackageManagers, argv[0]):
		return s.checkManager(argv[0], argv[1:])
	}
	return s.checkCheckerCommand(s.dir, argv)
}

func (s *shellChecker) checkChangeDir(args []string) error {
	if s.hasRunCommand || len(args) != 1 || args[0] == "" || args[0][0] == '-' {
		return newDenial("Use cd only at the start, as in `cd apps/web && …`.")
	}
	dir, err := s.resolveDirectory(s.dir, args[0])
	if err == nil {
		s.dir = dir
	}
	return err
}

// resolveDirectory resolves a directory in which a command may run.
func (s *shellChecker) resolveDirectory(dir, name string) (string, error) {
	directory, err := s.resolveWritablePath(dir, name)
	if err == nil && directory != s.project.Dir && !s.project.IsDir(directory) {
		err = newDenial("%s is not a directory.", name)
	}
	return directory, err
}

// checkPipeFilter allows only commands that truncate or filter a pipe's output. None of these forms can name a file.
func checkPipeFilter(argv []string) error {
	isCount := func(arg string) bool { return arg != "" && strings.Trim(arg, "0123456789+") == "" }
	var operands []string
	for i, arg := range argv[1:] {
		allowedFlags := map[string]string{"head": "nc", "tail": "nc", "wc": "lwc", "grep": "ivEFnc"}[argv[0]]
		switch option, isOption := strings.CutPrefix(arg, "-"); {
		case isOption && option != "" && strings.Trim(option, allowedFlags+"0123456789") == "":
		case isOption:
			return errNotAllowed
		case argv[0] != "grep" && isCount(arg) && (argv[i] == "-n" || argv[i] == "-c") && argv[0] != "wc":
		default:
			operands = append(operands, arg)
		}
	}
	if expectedOperandCount, isKnown := map[string]int{"head": 0, "tail": 0, "wc": 0, "grep": 1}[argv[0]]; !isKnown || len(operands) != expectedOperandCount {
		return newDenial("A pipe may lead only to head, tail, wc or grep, with no file.")
	}
	return nil
}
