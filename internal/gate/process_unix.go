//go:build unix

package gate

import (
	"os/exec"
	"syscall"
)

// runGroup runs cmd in a process group of its own, and kills the whole group on cancellation:
// a compiler that outlived the go command would write into the directory being removed.
func runGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd.Run()
}
