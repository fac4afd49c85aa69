package process

import "syscall"

// newGroupAttributes also has the kernel kill the child when the wizard exits, so that it cannot write during an undo.
func newGroupAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
