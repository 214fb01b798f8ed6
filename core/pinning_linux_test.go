package core_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

// A thread is what the kernel reports of one.
type thread struct{ name, cpus string }

func threads(t *testing.T) map[int]thread {
	entries, err := os.ReadDir("/proc/self/task")
	expect.OK(t, err)
	all := map[int]thread{}
	for _, entry := range entries {
		status, err := os.ReadFile("/proc/self/task/" + entry.Name() + "/status")
		if err != nil {
			continue // it has just ended
		}
		field := func(key string) string {
			_, rest, _ := strings.Cut(string(status), key+":\t")
			value, _, _ := strings.Cut(rest, "\n")
			return value
		}
		id, err := strconv.Atoi(entry.Name())
		expect.OK(t, err)
		all[id] = thread{field("Name"), field("Cpus_allowed_list")}
	}
	return all
}

// twoCPUs returns two CPUs that the process may use.
func twoCPUs(t *testing.T) []int {
	var allowed unix.CPUSet
	expect.OK(t, unix.SchedGetaffinity(os.Getpid(), &allowed))
	cpus := slices.DeleteFunc(upTo(1024), func(cpu int) bool { return !allowed.IsSet(cpu) })
	if len(cpus) < 2 {
		t.Skip("needs two CPUs")
	}
	return cpus[:2]
}

// awaitSpread waits until the threads named for the pool are on the two CPUs in these numbers.
func awaitSpread(t *testing.T, pool string, cpus []int, fewer, more int) {
	t.Helper()
	expect.Eventually(t, fmt.Sprintf("%d and %d threads on the two CPUs", fewer, more), func() bool {
		on, total := map[string]int{}, 0
		for _, th := range threads(t) {
			if strings.HasPrefix(th.name, pool+"-") {
				on[th.cpus]++
				total++
			}
		}
		a, b := on[strconv.Itoa(cpus[0])], on[strconv.Itoa(cpus[1])]
		return min(a, b) == fewer && max(a, b) == more && total == fewer+more
	})
}

func TestPinnedWorkersAreNamedAndConfinedToOneCPU(t *testing.T) {
	cpu := twoCPUs(t)[1]
	for name, want := range map[string]string{"codec": "codec-0", "a-very-long-pool-name": "a-very-long-p-0"} {
		p := newPool(t, core.WithName(name), core.Single(), core.WithPinnedThreads(cpu))
		id, err := submit(t.Context(), t, p, func(context.Context) (int, error) { return unix.Gettid(), nil }).Get(t.Context())
		expect.OK(t, err)
		expect.Equal(t, "thread", threads(t)[id], thread{want, strconv.Itoa(cpu)})
	}
}

func TestPinnedWorkersStayEvenlySpreadAsTheyLeaveAndAreReplaced(t *testing.T) {
	cpus := twoCPUs(t)
	p := newPool(t, core.WithName("even"), core.Cached(6), core.WithPinnedThreads(cpus...), quietly)
	c := newCrowd(t)
	for range 6 {
		expect.OK(t, p.Execute(c.task()))
	}
	awaitSpread(t, "even", cpus, 3, 3)

	// Workers took the CPUs in turn, so those that expire here all leave the same one.
	expect.OK(t, p.Reconfigure(core.WithWorkers(3, 6), core.WithKeepAlive(0)))
	for _, id := range []int{0, 2, 4} {
		c.gates[id]()
	}
	awaitSpread(t, "even", cpus, 0, 3)
	for _, open := range c.gates {
		open()
	}
	awaitSpread(t, "even", cpus, 1, 2)

	expect.OK(t, p.Reconfigure(core.Fixed(8)))
	p.Prestart()
	expect.OK(t, errorOf(p.ExecuteBatch(t.Context(), slices.Repeat([]func(){runtime.Goexit}, 20))))
	expect.OK(t, p.AwaitIdle(t.Context()))
	awaitSpread(t, "even", cpus, 4, 4)
}

func TestNoChangedThreadOutlivesThePoolAndTheMainOneIsNeverChanged(t *testing.T) {
	const workers = 40
	cpus, before := twoCPUs(t), threads(t)
	main := before[os.Getpid()]
	for range 5 {
		p := newPool(t, core.WithName("brief"), core.Fixed(workers), core.WithPinnedThreads(cpus...))
		p.Prestart()
		awaitSpread(t, "brief", cpus, workers/2, workers/2)
		expect.Equal(t, "main thread", threads(t)[os.Getpid()], main)
		expect.OK(t, p.Close())
		expect.Eventually(t, "only unchanged threads are left", func() bool {
			return !slices.ContainsFunc(slices.Collect(maps.Values(threads(t))), func(th thread) bool { return th != main })
		})
	}
	// The runtime may have made some threads for its own use meanwhile.
	grown := len(threads(t)) - len(before)
	expect.True(t, grown < workers/2+runtime.GOMAXPROCS(0), "the thread count came back down, and is not %d higher", grown)
}

func TestCPUThatTheProcessMayNotUseIsRefused(t *testing.T) {
	for _, cpu := range []int{-1, 1023, 5000, math.MaxInt32} {
		expect.Mentions(t, errorOf(core.New(core.WithPinnedThreads(twoCPUs(t)[0], cpu))), "WithPinnedThreads", fmt.Sprint("CPU ", cpu))
	}
}

func threadState(t *testing.T, thread int) string {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/self/task/%d/stat", thread))
	expect.OK(t, err)
	return strings.Fields(string(stat))[2]
}

func TestPinnedPollerEndsAsleepInTheKernel(t *testing.T) {
	setProcs(t, 2)
	p := newPool(t, core.Single(), core.WithPinnedThreads(), core.WithPolling(time.Millisecond))
	id, err := submit(t.Context(), t, p, func(context.Context) (int, error) { return unix.Gettid(), nil }).Get(t.Context())
	expect.OK(t, err)
	awaitIdleWorkers(t, 0, 1)
	expect.Eventually(t, "the thread sleeps", func() bool { return threadState(t, id) == "S" })
}
