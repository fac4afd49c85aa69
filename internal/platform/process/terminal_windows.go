package process

import (
	"context"
	"os/exec"
)

// RunWithPrompts is Run on Windows, where every process of a console can read from it.
func RunWithPrompts(_ context.Context, cmd *exec.Cmd) error { return Run(cmd) }
