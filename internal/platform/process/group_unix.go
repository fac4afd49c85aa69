//go:build unix && !linux

package process

import "syscall"

func newGroupAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
