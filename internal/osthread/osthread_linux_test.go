package osthread

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ringpool/ringpool/internal/expect"
)

// ownedFromMain is the thread that Own chose when it was called on the main thread, which is
// where packages are initialised.
var ownedFromMain = func() (ids [2]int64) {
	chosen := make(chan int64, 1)
	Own(func() { chosen <- ID() })
	return [2]int64{ID(), <-chosen}
}()

func TestOwnKeepsOffTheMainThread(t *testing.T) {
	expect.Equal(t, "thread that called", ownedFromMain[0], int64(os.Getpid()))
	expect.True(t, ownedFromMain[1] != ownedFromMain[0], "the function ran on another thread")
}

func TestOwnedThreadEndsWithItsGoroutine(t *testing.T) {
	var id int64
	owned(func() { id = ID() })
	expect.Eventually(t, "the thread ends", func() bool {
		_, err := os.Stat(fmt.Sprint("/proc/self/task/", id))
		return errors.Is(err, fs.ErrNotExist)
	})
}

func TestNameIsShortenedSoThatTheIDShows(t *testing.T) {
	for name, want := range map[string]string{
		"pool":                       "pool-123",
		"abcdefghijklmnopqrstuvwxyz": "abcdefghijk-123",
		"ééééééé":                    "ééééé-123",
		"a\x00b":                     "ab-123",
	} {
		var got []byte
		var setErr, readErr error
		owned(func() {
			setErr = SetName(name, 123)
			got, readErr = os.ReadFile("/proc/thread-self/comm")
		})
		expect.OK(t, errors.Join(setErr, readErr))
		expect.Equal(t, "name", string(got), want+"\n")
	}
}

func TestPinnedThreadRunsOnOneCPUAndStillSeesTheProcesssOthers(t *testing.T) {
	var allowed unix.CPUSet
	expect.OK(t, unix.SchedGetaffinity(os.Getpid(), &allowed))
	var cpus []int
	for cpu := range 1024 {
		if allowed.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	var status []byte
	var setErr, readErr error
	owned(func() {
		setErr = errors.Join(SetCPU(cpus[0]), CheckCPUs(cpus))
		status, readErr = os.ReadFile("/proc/thread-self/status")
	})
	expect.OK(t, errors.Join(setErr, readErr))
	expect.Contains(t, string(status), fmt.Sprintf("Cpus_allowed_list:\t%d\n", cpus[0]))
}

func TestAbsentCPUIsAnError(t *testing.T) {
	expect.Mentions(t, CheckCPUs([]int{60_000}), "CPU 60000")
	var err error
	owned(func() { err = SetCPU(60_000) })
	expect.Mentions(t, err, "CPU 60000")
}
