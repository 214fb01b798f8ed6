package osthread

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	mostCPUs = 1 << 16 // eight times the most that a kernel can be built for
	nameSize = 15      // the kernel cuts thread names here
)

func onMain() bool { return unix.Gettid() == os.Getpid() }

// ID is the same, and not 0, for all calls by one locked goroutine, and differs for
// every other goroutine meanwhile.
func ID() int64 { return int64(unix.Gettid()) }

// Yield lets the kernel run another thread that is waiting for this one's CPU.
func Yield() { unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// SetName names the calling thread "name-id", shortening name so that id shows.
func SetName(name string, id int) error {
	suffix := "-" + strconv.Itoa(id)
	name = strings.ReplaceAll(name, "\x00", "")
	name = strings.ToValidUTF8(name[:min(len(name), nameSize-len(suffix))], "")
	text := []byte(name + suffix + "\x00")
	var pin runtime.Pinner // Prctl takes a uintptr, which would not follow a moving stack
	pin.Pin(&text[0])
	defer pin.Unpin()
	return os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_NAME, uintptr(unsafe.Pointer(&text[0])), 0, 0, 0))
}

// CheckCPUs returns an error unless the process may run on each of cpus.
func CheckCPUs(cpus []int) error {
	allowed := unix.NewCPUSet(mostCPUs)
	// The main thread speaks for the process; the caller's may be pinned.
	if err := unix.SchedGetaffinityDynamic(os.Getpid(), allowed); err != nil {
		return os.NewSyscallError("sched_getaffinity", err)
	}
	for _, cpu := range cpus {
		if cpu < 0 || !allowed.IsSet(cpu) {
			return fmt.Errorf("CPU %d is not among the %d that this process may use", cpu, allowed.Count())
		}
	}
	return nil
}

// SetCPU confines the calling thread to one CPU.
func SetCPU(cpu int) error {
	set := unix.NewCPUSet(cpu + 1)
	set.Set(cpu)
	if err := unix.SchedSetaffinityDynamic(0, set); err != nil {
		return fmt.Errorf("pinning to CPU %d: %w", cpu, err)
	}
	return nil
}
