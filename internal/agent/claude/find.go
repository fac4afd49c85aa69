package claude

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/example/hbwizard/internal/diagnostic"
	"github.com/example/hbwizard/internal/platform/process"
)

// MinimumVersion is the first in which a failed hook can block a tool call.
const MinimumVersion = "2.1.295"

// installCommand allows the install script, which npm 12 otherwise skips, leaving a stub in place of the binary.
const installCommand = "npm install -g @anthropic-ai/claude-code --allow-scripts=@anthropic-ai/claude-code"

// ErrNotFound means that Claude Code is not in any searched directory.
var ErrNotFound = diagnostic.WithHint(errors.New("cannot find Claude Code"), "install it with `"+installCommand+"`, or pass --claude-path")

// Find returns the path of Claude Code: configuredPath, else the one on PATH or in an installer's directory.
func Find(configuredPath string) (string, error) {
	candidates := []string{configuredPath}
	if home, _ := os.UserHomeDir(); configuredPath == "" {
		candidates = []string{"claude"}
		for _, dir := range []string{".local/bin", ".claude/local", ".npm-global/bin", ".volta/bin", ".bun/bin"} {
			candidates = append(candidates, filepath.Join(home, dir, "claude"))
		}
		candidates = append(candidates, "/opt/homebrew/bin/claude")
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", ErrNotFound
}

// GetVersion asks a binary for its version. It is an error if that is too old.
func GetVersion(ctx context.Context, binary string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := process.NewCommand(ctx, os.TempDir(), binary, "--version")
	cmd.Env = buildBaseEnvironment()
	output, err := cmd.Output()
	versionText, _, _ := strings.Cut(strings.TrimSpace(string(output)), " ")
	version, parseErr := semver.NewVersion(versionText)
	switch {
	case err != nil || parseErr != nil:
		return "", diagnostic.WithHint(fmt.Errorf("%s does not report a Claude Code version", binary), "reinstall it with `"+installCommand+"`, or pass --claude-path")
	case version.LessThan(semver.MustParse(MinimumVersion)):
		return versionText, diagnostic.WithHint(fmt.Errorf("version %s of Claude Code lets tools run when a hook fails", versionText), "run `claude update` to get "+MinimumVersion+" or later")
	}
	return versionText, nil
}

// checkSandbox checks what Claude Code's sandbox needs. Claude Code checks again, and does not start without it.
func checkSandbox() error {
	if runtime.GOOS == "darwin" {
		return nil
	}
	for _, program := range []string{"bwrap", "socat"} {
		if _, err := exec.LookPath(program); err != nil {
			return errors.New("--allow-shell requires Claude Code's sandbox, which requires macOS, or Linux with bubblewrap and socat; install those, or omit the flag")
		}
	}
	return nil
}
