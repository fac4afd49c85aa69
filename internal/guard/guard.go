// Package guard decides which of an agent's operations may run, and which results may reach its model.
package guard

import (
	"errors"
	"fmt"
	"os"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/mcpspec"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/redact"
)

// Decision is the result of a check. The zero value allows the operation, and Abort implies Deny.
type Decision struct {
	Deny, Abort bool
	Reason      string
}

// Guard checks the operations of one run. After an error, the operation must not run and its result must not be returned.
type Guard struct {
	// WorkingDir is the base of relative paths. It defaults to the project; a host's shell can change it with cd.
	WorkingDir string

	runConfig config.RunConfig
	project   *project.Repo      // reopened for each operation, because the files change
	journal   *changeset.Journal // nil without a parent process
}

// New returns the guard of the project in runConfig.Dir.
func New(runConfig config.RunConfig) (*Guard, error) {
	repo, err := project.Open(runConfig.Dir)
	if err != nil {
		return nil, err
	}
	guard := &Guard{WorkingDir: repo.Dir, runConfig: runConfig, project: repo}
	if runConfig.Journal != "" {
		if guard.journal, err = changeset.Join(repo.Root, runConfig.Journal); err != nil {
			return nil, err
		}
	}
	return guard, nil
}

// CheckOperation applies the policy, the scanner and the init contract. It adds the files of an allowed write to the journal.
func (g *Guard) CheckOperation(operation Operation) (Decision, error) {
	// A host can still run the other calls of the turn in which the run was aborted.
	if reason, _ := os.ReadFile(g.runConfig.AbortFile); len(reason) > 0 {
		return Decision{Deny: true, Abort: true, Reason: string(reason)}, nil
	}
	g.project = g.project.Reopen()
	return g.toDecision(operation.check(g))
}

// CheckResult records what an allowed operation wrote, and scans its output. Call it for a failed operation too.
// Every denial is an abort, because nothing else reliably withholds a result from Claude Code's model.
func (g *Guard) CheckResult(operation Operation, output string) (Decision, error) {
	g.project = g.project.Reopen()
	var err error
	switch operation := operation.(type) {
	case ReadFile: // the file was scanned before the read
	case WriteFile:
		err = g.endFileWrite(operation.Path)
	case EditFile:
		err = g.endFileWrite(operation.Path)
	case Search:
		err = g.scanSearchResult(operation, output)
	case RunShell:
		if err = g.endExternalWrite(); err == nil {
			err = scanResult("a command's output", output, false)
		}
	default: // a list of files, or a result that the wizard's server has redacted
		err = scanResult("a tool's result", output, true)
	}
	return g.toDecision(err)
}

// AbortRun returns a decision that ends the run. It applies even if reason cannot be written for the parent process.
func (g *Guard) AbortRun(reason string) Decision {
	decision := Decision{Deny: true, Abort: true, Reason: sanitizeReason(reason)}
	if g.runConfig.AbortFile != "" {
		_ = os.WriteFile(g.runConfig.AbortFile, []byte(decision.Reason), 0o600)
	}
	return decision
}

func (o CallMCP) check(*Guard) error {
	if o.Server != mcpspec.ServerName {
		return newDenial("Only the wizard's tools and the file tools are allowed.")
	}
	return nil
}

func (o Unsupported) check(*Guard) error { return newDenial("%s", o.Reason) }

// denialError is a decision. Any other error is a failure of the guard.
type denialError struct {
	reason  string
	isAbort bool
}

func (e denialError) Error() string { return e.reason }

func newDenial(format string, args ...any) error {
	return denialError{reason: fmt.Sprintf(format, args...)}
}

func newAbort(format string, args ...any) error {
	return denialError{reason: fmt.Sprintf(format, args...), isAbort: true}
}

func (g *Guard) toDecision(err error) (Decision, error) {
	denial, isDenial := errors.AsType[denialError](err)
	switch {
	case !isDenial:
		return Decision{Deny: err != nil}, err
	case denial.isAbort:
		return g.AbortRun(denial.reason), nil
	}
	return Decision{Deny: true, Reason: sanitizeReason(denial.reason)}, nil
}

func sanitizeReason(reason string) string { return security.SanitizeControlChars(redact.Text(reason)) }

func (g *Guard) beginExternalWrite(files ...string) error {
	if g.journal == nil {
		return nil
	}
	return g.journal.BeginExternalWrite(files...)
}

func (g *Guard) endExternalWrite(files ...string) error {
	if g.journal == nil {
		return nil
	}
	return g.journal.EndExternalWrite(files...)
}

func (g *Guard) endFileWrite(name string) error {
	file, err := g.resolvePath(g.WorkingDir, name)
	if err != nil {
		return err
	}
	return g.endExternalWrite(file)
}
