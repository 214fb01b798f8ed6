//go:build !unix

package gate

import "os/exec"

// runGroup runs cmd. On Windows, Ctrl-C reaches every process of the console by itself.
func runGroup(cmd *exec.Cmd) error { return cmd.Run() }
