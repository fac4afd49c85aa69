package mcphost

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const serverBinary = "wizard-mcp"

// Command is how a host starts the server.
type Command struct {
	Program string
	Args    []string
}

// ServerCommand finds a command that will still work after this process has ended. With local, the server uses no account.
func ServerCommand(local bool) (Command, error) {
	executable, err := os.Executable()
	if err != nil {
		return Command{}, fmt.Errorf("finding the wizard's own path: %w", err)
	}
	command, err := resolveStableCommand(filepath.SplitList(os.Getenv("PATH")), executable)
	if local {
		command.Args = append(command.Args, "--local")
	}
	return command, err
}

func resolveStableCommand(searchPath []string, executable string) (Command, error) {
	switch {
	case slices.ContainsFunc(searchPath, hasStableServer):
		return Command{Program: serverBinary}, nil
	case isInRunnerCache(executable):
		return Command{}, fmt.Errorf("this wizard runs from a temporary directory (%s), which a host could not start later; "+
			"install it permanently, as with `go install ./cmd/...` in its checkout, and run that copy", filepath.Dir(executable))
	case strings.TrimSuffix(filepath.Base(executable), ".exe") == serverBinary:
		return Command{Program: executable}, nil
	}
	return Command{executable, []string{"mcp", "serve"}}, nil
}

// hasStableServer excludes node_modules/.bin, which is on PATH only while a package runner runs.
func hasStableServer(dir string) bool {
	program, err := exec.LookPath(filepath.Join(dir, serverBinary))
	return err == nil && filepath.IsAbs(dir) && !isInRunnerCache(program) && filepath.Base(filepath.Dir(filepath.Clean(dir))) != "node_modules"
}

// isInRunnerCache recognises the caches of go run, npx, pnpm dlx, yarn dlx and bunx.
func isInRunnerCache(program string) bool {
	caches := regexp.MustCompile(`/(go-build\d*|[0-9a-f]{64}-d|_npx|pnpm(-cache)?/dlx|dlx-\d+|bunx-[^/]+)/`)
	return caches.MatchString(filepath.ToSlash(program))
}
