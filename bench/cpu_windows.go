package bench

import (
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// processCPU returns the user and system time that the process has used.
func processCPU() (time.Duration, error) {
	var created, exited, kernel, user windows.Filetime
	err := windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user)
	// These are spans in units of 100 ns. Filetime.Nanoseconds would take them for dates.
	span := func(f windows.Filetime) time.Duration {
		return 100 * (time.Duration(f.HighDateTime)<<32 | time.Duration(f.LowDateTime))
	}
	return span(kernel) + span(user), os.NewSyscallError("GetProcessTimes", err)
}
