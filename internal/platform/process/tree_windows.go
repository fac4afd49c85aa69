package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// configureCommand gives the program its own process group, and runs a .cmd shim through cmd.exe.
func configureCommand(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	program, err := exec.LookPath(cmd.Path)
	if extension := strings.ToLower(filepath.Ext(program)); err == nil && (extension == ".cmd" || extension == ".bat") {
		cmd.Path = filepath.Join(os.Getenv("SystemRoot"), "System32", "cmd.exe")
		cmd.SysProcAttr.CmdLine, cmd.Err = buildBatchCommandLine(append([]string{filepath.Clean(program)}, cmd.Args[1:]...))
	}
}

// getJob returns a job object whose processes Windows kills when the wizard's handle closes, as it does on any exit.
var getJob = sync.OnceValues(func() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err == nil {
		var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
		limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
		_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	}
	return job, err
})

func startTree(cmd *exec.Cmd) error {
	job, err := getJob()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil { // the assignment fails if the program has already exited
		_ = cmd.Process.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	}
	return err
}

func terminateTree(cmd *exec.Cmd) error {
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
}

// killRemainingChildren leaves them to the job object, because the ID of an exited process may have been reused.
func killRemainingChildren(*exec.Cmd) {}

func startRemovalWatchdog(string) (cancel func()) { return func() {} }

// IsRunning reports whether a process with the given ID exists.
func IsRunning(pid int) bool {
	found, err := os.FindProcess(pid)
	return err == nil && found.Release() == nil
}
