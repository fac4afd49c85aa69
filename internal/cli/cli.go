// Package cli implements the commands: it parses flags, prompts the user and formats output.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/flow"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/redact"
)

// System is the process's streams and environment, which tests replace.
type System struct {
	In          io.Reader
	Out, Err    io.Writer
	Interactive bool // the user can answer
	Terminal    bool // and the screen can be redrawn

	Getenv func(string) string

	env      config.Environment
	redactor redact.Redactor
	json     bool // stdout contains one JSON document and nothing else
	answers  *bufio.Reader
}

// Main runs the wizard as a process, and returns its exit status.
func Main(args []string) int {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300) // most of the heap is caches that live as long as the command
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	interactive := term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
	redraws := interactive && term.IsTerminal(int(os.Stdout.Fd()))
	return Run(ctx, &System{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Interactive: interactive, Terminal: redraws, Getenv: os.Getenv}, args)
}

// errUnsuccessful ends a command that has already printed the problem.
var errUnsuccessful = errors.New("unsuccessful")

// Run runs a command line. The status is 0 for success, 1 for a failure, and 2 if the command could not run.
func Run(ctx context.Context, sys *System, args []string) int {
	sys.env = config.Load(sys.Getenv)
	sys.redactor.AddSecrets(sys.env.ListSecrets()...)
	ctx = redact.NewContext(ctx, &sys.redactor)
	if sys.Interactive {
		ctx = process.WithTerminal(ctx, func() func() { return func() {} }) // plain output needs no release
	}
	root := newInstallCommand(sys)
	root.AddCommand(newDemoCommand(sys), newDetectCommand(sys), newCheckCommand(sys), newProveCommand(sys), newAuditCommand(sys),
		newAddModuleCommand(sys), newUndoCommand(sys), newUninstallCommand(sys), newDoctorCommand(sys), newMCPCommand(sys), newLabCommand(sys), newSourceMapsCommand(sys), newHookCommand(sys))
	root.Version, root.SilenceErrors, root.SilenceUsage = getVersion(), true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), "FlagUsages |", "FlagUsages | omitBooleanValues |"))
	registerTemplateFunctions()
	root.SetArgs(args)
	root.SetOut(sys.Out)
	root.SetErr(sys.Err)
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errUnsuccessful):
		return 1
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	if ambiguous, ok := errors.AsType[*framework.AmbiguousAppError](err); ok {
		err = fmt.Errorf("%w; select one with --app, as in --app %s", err, ambiguous.Roots[0])
		if cmd, _, _ := root.Find(args); cmd != nil && cmd.Flags().Lookup("all-apps") != nil {
			err = fmt.Errorf("%w, or pass --all-apps", err)
		}
	}
	message := sys.redactor.Clean(err.Error())
	fmt.Fprintf(sys.Err, "wizard: %s\n", message)
	// A flag that follows an invalid one has not been parsed.
	if sys.json || slices.Contains(args, "--json") {
		document := errorDocument{Status: finding.Failed, Findings: []finding.Finding{}, Error: message}
		if _, ok := errors.AsType[install.EnvironmentError](err); ok {
			document.Cause = "environment"
		}
		_ = sys.writeJSON(document) // stderr has it too
	}
	return 2
}

// releaseVersion is set by the release build.
var releaseVersion string

func getVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && releaseVersion == "" {
		return info.Main.Version
	}
	return releaseVersion
}

// readAnswer reads one line. The end of input is an error, so that it never counts as approval.
func (s *System) readAnswer(ctx context.Context, question string) (string, error) {
	if s.answers == nil {
		s.answers = bufio.NewReader(s.In)
	}
	fmt.Fprint(s.Err, security.SanitizeControlChars(question))
	answer := make(chan string, 1)
	go func() {
		defer close(answer)
		if line, err := s.answers.ReadString('\n'); err == nil {
			answer <- strings.TrimSpace(line)
		}
	}()
	select {
	case line, ok := <-answer:
		if ok {
			return line, nil
		}
	case <-ctx.Done():
	}
	fmt.Fprintln(s.Err)
	return "", flow.ErrCancelled
}

func (s *System) confirm(ctx context.Context, question string) error {
	if !s.Interactive {
		return flow.ErrNoConsent
	}
	answer, err := s.readAnswer(ctx, question+" [Y/n] ")
	if err == nil && !slices.Contains([]string{"", "y", "yes"}, strings.ToLower(answer)) {
		return flow.ErrCancelled
	}
	return err
}
