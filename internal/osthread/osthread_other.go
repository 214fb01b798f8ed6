//go:build !linux

package osthread

import (
	"errors"
	"fmt"
	"runtime"
)

var errNoAffinity = fmt.Errorf("CPU affinity needs Linux, not %s: %w", runtime.GOOS, errors.ErrUnsupported)

// No thread is changed here, so the main one is as good as any.
func onMain() bool { return false }

// ID is the same, and not 0, for all calls by one locked goroutine, and differs for
// every other goroutine meanwhile.
func ID() int64 { return Goroutine() }

// Yield does nothing.
func Yield() {}

// SetName does nothing.
func SetName(string, int) error { return nil }

// CheckCPUs refuses any CPU.
func CheckCPUs(cpus []int) error {
	if len(cpus) > 0 {
		return errNoAffinity
	}
	return nil
}

// SetCPU fails.
func SetCPU(int) error { return errNoAffinity }
