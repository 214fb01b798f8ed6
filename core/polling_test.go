package core_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

// idleWorkers counts the process's workers that are polling and that are asleep, at one instant.
func idleWorkers() (polling, asleep int) {
	buf := make([]byte, 1<<20)
	for trace := range strings.SplitSeq(string(buf[:runtime.Stack(buf, true)]), "\n\n") {
		if strings.Contains(trace, "park.(*Parker[...]).Poll(") {
			polling++
		} else if strings.Contains(trace, "park.(*Parker[...]).Sleep(") && strings.Contains(trace, "[chan receive") {
			asleep++
		}
	}
	return polling, asleep
}

func awaitIdleWorkers(t *testing.T, polling, asleep int) {
	t.Helper()
	expect.Eventually(t, fmt.Sprintf("%d workers poll and %d sleep", polling, asleep), func() bool {
		p, a := idleWorkers()
		return p == polling && a == asleep
	})
}

func TestPollersOfAllPoolsLeaveOnePFree(t *testing.T) {
	for _, procs := range []int{1, 2, 3} {
		t.Run(fmt.Sprint("GOMAXPROCS ", procs), func(t *testing.T) {
			setProcs(t, procs)
			for _, pinned := range []core.Option{core.Fixed(3), core.WithPinnedThreads()} {
				// Not Prestart, whose workers search: a poller may give up beside a slow searcher.
				p := newPool(t, core.Fixed(3), pinned, core.WithPolling(time.Hour))
				expect.OK(t, errors.Join(p.Execute(nothing), p.Execute(nothing), p.Execute(nothing)))
			}
			awaitIdleWorkers(t, procs-1, 6-(procs-1))
			runtime.GC() // which returns only if the pollers let the collector run
		})
	}
}

func TestWorkersDoNotPollByDefault(t *testing.T) {
	setProcs(t, 2)
	newPool(t, core.Fixed(2)).Prestart()
	awaitIdleWorkers(t, 0, 2)
}

func TestPollingEndsInSleep(t *testing.T) {
	setProcs(t, 2)
	p := newPool(t, core.Fixed(2), core.WithPolling(time.Millisecond))
	expect.OK(t, errorOf(core.Map(t.Context(), p, upTo(100), double)))
	expect.Eventually(t, "every worker sleeps", func() bool { _, asleep := idleWorkers(); return asleep == p.Stats().Workers })
}

func TestPollingEndsWhileTheClockStandsStill(t *testing.T) {
	setProcs(t, 2)
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Cached(2), core.WithPolling(20*time.Microsecond))
		occupy(t, p, 2).releaseAll()
		expectLoad(t, p, 2, 0, 0)
		time.Sleep(time.Minute)
		expectLoad(t, p, 0, 0, 0)
	})
}

func TestPollerTakesWorkAndHeedsThePool(t *testing.T) {
	setProcs(t, 2)
	for name, opts := range shapes {
		t.Run(name, func(t *testing.T) {
			p := newPool(t, append(slices.Clip(opts), core.WithPolling(time.Hour))...)
			reply := make(chan int)
			for i := range 50 {
				expect.OK(t, p.ExecuteWait(t.Context(), func() { reply <- i }))
				expect.Equal(t, "reply", <-reply, i)
			}
			expect.OK(t, p.Reconfigure(core.WithWorkers(0, 1), core.WithKeepAlive(time.Millisecond)))
			expect.Eventually(t, "the workers expire", func() bool { return p.Stats().Workers == 0 })
		})
	}
}
