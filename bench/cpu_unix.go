//go:build unix

package bench

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// processCPU returns the user and system time that the process has used.
func processCPU() (time.Duration, error) {
	var usage unix.Rusage
	err := unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), os.NewSyscallError("getrusage", err)
}
