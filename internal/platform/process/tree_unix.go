//go:build unix

package process

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

func configureCommand(cmd *exec.Cmd) { cmd.SysProcAttr = newGroupAttributes() }

// startWatchdog starts a shell, as the leader of a new process group, that runs script once the wizard has exited.
// Only the wizard has the write end of the shell's stdin, and the kernel closes it on any exit.
func startWatchdog(script string, args ...string) (*os.Process, error) {
	const waitForExit = "trap '' HUP INT TERM TSTP TTIN TTOU; read -r line; "
	watchdog := exec.Command("/bin/sh", append([]string{"-c", waitForExit + script, "wizard-watchdog"}, args...)...)
	watchdog.Dir, watchdog.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := watchdog.StdinPipe()
	if err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("starting the cleanup process: %w", err)
	}
	go watchdog.Wait() //nolint:errcheck // it is always killed; Wait reaps it and keeps the pipe open until then
	return watchdog.Process, nil
}

// joinWatchdogGroup makes cmd start in the process group of a new watchdog, so that it never runs without one.
func joinWatchdogGroup(cmd *exec.Cmd) error {
	watchdog, err := startWatchdog("kill -s KILL 0")
	if err == nil {
		cmd.SysProcAttr.Pgid = watchdog.Pid
	}
	return err
}

func startTree(cmd *exec.Cmd) error {
	if err := joinWatchdogGroup(cmd); err != nil {
		return err
	}
	err := cmd.Start()
	if err != nil {
		killRemainingChildren(cmd)
	}
	return err
}

func signalGroup(cmd *exec.Cmd, signal syscall.Signal) error {
	group := cmd.SysProcAttr.Pgid
	if group == 0 { // started without Start, so it leads its own group
		group = cmd.Process.Pid
	}
	return syscall.Kill(-group, signal)
}

func terminateTree(cmd *exec.Cmd) error { return signalGroup(cmd, syscall.SIGTERM) }

func killRemainingChildren(cmd *exec.Cmd) { _ = signalGroup(cmd, syscall.SIGKILL) } // fails if the group is empty

func startRemovalWatchdog(absolutePath string) (cancel func()) {
	// The second removal covers files that a child writes while it is being killed.
	watchdog, err := startWatchdog(`rm -rf -- "$1"; sleep 1; rm -rf -- "$1"`, absolutePath)
	if err != nil {
		return func() {} // the caller still removes the path on a normal exit
	}
	return func() { _ = watchdog.Kill() }
}

// IsRunning reports whether the current user has a process with the given ID.
func IsRunning(pid int) bool { return pid > 0 && syscall.Kill(pid, 0) == nil }
