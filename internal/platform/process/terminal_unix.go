//go:build unix

package process

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// RunWithPrompts is Run for a program that may prompt on /dev/tty, which stops a background process group.
// If ctx has a terminal, the program then becomes its foreground group. Otherwise the error is ErrNeedsTerminal.
func RunWithPrompts(ctx context.Context, cmd *exec.Cmd) error {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return Run(cmd) // with no controlling terminal, the program's own open fails
	}
	defer tty.Close()
	if err := joinWatchdogGroup(cmd); err != nil {
		return err
	}
	stopped, err := watchForStop(cmd.SysProcAttr.Pgid)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		killRemainingChildren(cmd)
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- Wait(cmd) }()
	select {
	case err := <-exited:
		return err
	case <-stopped:
	}
	release, _ := ctx.Value(terminalKey{}).(ReleaseTerminal)
	if foreground, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP); release == nil || err != nil || foreground != syscall.Getpgrp() {
		killRemainingChildren(cmd)
		<-exited //nolint:errcheck // the error is that of the kill
		return ErrNeedsTerminal
	}
	defer release()()
	signal.Ignore(syscall.SIGTTOU) // it would stop the wizard when it takes the terminal back
	defer signal.Reset(syscall.SIGTTOU)
	setForeground := func(group int) { _ = unix.IoctlSetPointerInt(int(tty.Fd()), unix.TIOCSPGRP, group) } // fails only after a hangup
	setForeground(cmd.SysProcAttr.Pgid)
	defer setForeground(syscall.Getpgrp())
	_ = signalGroup(cmd, syscall.SIGCONT) // fails if the group has exited
	return <-exited
}

// watchForStop adds an idle process to a group, and closes stopped when a signal stops the group.
// Waiting on the program itself would take its exit status from exec.Cmd.
func watchForStop(group int) (stopped <-chan struct{}, err error) {
	sentinel := exec.Command("/bin/sh", "-c", "read -r line")
	sentinel.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	if _, err = sentinel.StdinPipe(); err == nil {
		err = sentinel.Start()
	}
	if err != nil {
		return nil, err
	}
	stop := make(chan struct{})
	go func() {
		var status syscall.WaitStatus
		if _, err := syscall.Wait4(sentinel.Process.Pid, &status, syscall.WUNTRACED, nil); err == nil && status.Stopped() {
			close(stop)
		}
		_ = sentinel.Wait() // it is killed with the group
	}()
	return stop, nil
}
