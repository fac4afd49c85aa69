// Package process runs other programs: as argv, without the wizard's secrets,
// and in a process tree that terminates with the wizard, however the wizard exits.
package process

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/example/hbwizard/pkg/security"
)

// stopTimeout is the time between the request to terminate a tree and the forced kill.
const stopTimeout = 2 * time.Second

// NewCommand prepares argv to run in dir. Cancelling ctx stops it and its children.
// Run it with Run, or with Start and Wait; cmd.Output suits only a short query that has no children.
func NewCommand(ctx context.Context, dir string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = append(security.RemoveCredentials(os.Environ()), "PWD="+dir, "NO_COLOR=1", "FORCE_COLOR=0")
	cmd.Env = append(cmd.Env, listRegistryTokens(dir, argv[0])...)
	configureCommand(cmd)
	cmd.Cancel = func() error { return terminateTree(cmd) }
	cmd.WaitDelay = stopTimeout
	return cmd
}

// Start starts a Command so that its process tree is killed if the wizard exits first, even by SIGKILL.
func Start(cmd *exec.Cmd) error { return startTree(cmd) }

// Run is Start followed by Wait.
func Run(cmd *exec.Cmd) error {
	if err := Start(cmd); err != nil {
		return err
	}
	return Wait(cmd)
}

// Wait waits for the program to exit, then kills the children that it left running.
func Wait(cmd *exec.Cmd) error {
	err := cmd.Wait()
	killRemainingChildren(cmd)
	if cmd.ProcessState != nil && cmd.ProcessState.Success() {
		return nil // even if a child kept the output pipe open
	}
	return err
}

// RemoveOnExit returns a function that removes a file or directory tree.
// On Unix the path is also removed if the wizard exits before that call, even by SIGKILL.
func RemoveOnExit(path string) (remove func()) {
	absolutePath, err := filepath.Abs(path)
	if path == "" || err != nil { // Abs resolves "" to the working directory
		return func() {}
	}
	cancelWatchdog := startRemovalWatchdog(absolutePath)
	return sync.OnceFunc(func() {
		// A process that was just killed can still create a file, which fails the removal of its directory.
		for attempt := 0; os.RemoveAll(absolutePath) != nil && attempt < 20; attempt++ {
			time.Sleep(25 * time.Millisecond)
		}
		cancelWatchdog()
	})
}
