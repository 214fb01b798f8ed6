package core_test

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func expectOneIn(t *testing.T, h core.Histogram, d time.Duration) {
	t.Helper()
	i := slices.IndexFunc(h.Buckets, func(b core.Bucket) bool { return b.UpTo >= d })
	expect.Equal(t, fmt.Sprint("count in the bucket of ", d), h.Buckets[i].Count, 1)
}

func TestTimingMeasuresQueueWaitAndRunTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const edge = 1 << 20 // the upper end of a bucket
		p := newPool(t, core.Single(), core.WithTiming(1))
		expect.OK(t, p.Execute(func() { time.Sleep(edge) }))
		submit(t.Context(), t, p, slowly(edge+1, 0, nil))
		expect.OK(t, errorOf(p.ExecuteBatch(t.Context(), []func(){func() { time.Sleep(time.Hour) }})))
		expect.OK(t, p.Close())
		wait, run := p.Timings().QueueWait, p.Timings().RunTime
		expect.Equal(t, "counts", [2]uint64{wait.Count, run.Count}, [2]uint64{3, 3})
		expect.Equal(t, "sums", [2]time.Duration{wait.Sum, run.Sum}, [2]time.Duration{3*edge + 1, 2*edge + 1 + time.Hour})
		expectOneIn(t, wait, 0)
		expectOneIn(t, wait, edge)
		expectOneIn(t, run, edge)
		expectOneIn(t, run, edge+1)
		expect.Equal(t, "sampling when timing is off", newPool(t).Timings().Every, 0)
	})
}

func TestTimingSamplesAboutOneTaskInEvery(t *testing.T) {
	inBubbles(t, shapes, func(t *testing.T, opts []core.Option) {
		p := newPool(t, append(slices.Clip(opts), core.WithTiming(16))...)
		for range 4000 {
			expect.OK(t, p.ExecuteWait(t.Context(), nothing))
		}
		expect.OK(t, errorOf(p.ExecuteBatch(t.Context(), slices.Repeat([]func(){nothing}, 4000))))
		expect.OK(t, p.Close())
		n := p.Timings().RunTime.Count
		expect.True(t, 350 < n && n < 700, "about 500 of 8000 tasks were sampled, not %d", n)
	})
}

func TestSampledTasksAreDroppedAndReturnedLikeOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var dropped expect.Log[int]
		p, err := core.NewOf(func(int) {}, core.WithQueue(2), core.WithPolicy(core.DiscardOldest), core.WithTiming(1),
			core.WithDiscardHook(func(i int, _ error) { dropped.Add(i) }))
		closedAtEnd(t, p, err).Pause()
		expect.OK(t, errors.Join(p.Execute(1), p.Execute(2), p.Execute(3)))
		expect.List(t, "dropped", dropped.All(), 1)
		expect.List(t, "returned", p.ShutdownNow(), 2, 3)
	})
}

func stuckOnPurpose(gate chan struct{}) { <-gate }

func TestStallIsReportedOnceWithStatsAndStacks(t *testing.T) {
	inBubbles(t, map[string]int{"queued work": 1, "waiting submitter": 0}, func(t *testing.T, capacity int) {
		var stalls expect.Log[core.Stall]
		p := newPool(t, core.Single(), core.WithQueue(capacity), core.WithStallReport(time.Minute, stalls.Add))
		for round := range 2 {
			gate := make(chan struct{})
			expect.OK(t, p.Execute(func() { stuckOnPurpose(gate) }))
			time.Sleep(time.Hour + time.Second) // nothing is waiting, so this is no stall
			waitForRoom(t.Context(), p, nothing)
			time.Sleep(time.Minute - 1)
			early := stalls.Len()
			time.Sleep(time.Minute/4 + 1)
			synctest.Wait()
			onTime := stalls.Len()
			time.Sleep(time.Hour)
			close(gate)
			time.Sleep(time.Hour)
			expect.Equal(t, "reports early, on time and later", [3]int{early, onTime, stalls.Len()}, [3]int{round, round + 1, round + 1})
			stall := stalls.All()[round]
			expect.True(t, stall.For >= time.Minute && stall.Stats.Queued+stall.Stats.Waiting == 1, "the report is right: %v, %v", stall.For, stall.Stats)
			expect.Contains(t, stall.Stacks, "stuckOnPurpose")
			expect.True(t, !strings.Contains(stall.Stacks, "testing.tRunner"), "only workers are in: %s", stall.Stacks)
		}
	})
}

func TestSlowProgressAndAPauseAreNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Single(), core.WithStallReport(time.Minute, func(s core.Stall) { t.Error("reported:", s.Stats) }))
		expect.OK(t, errorOf(p.ExecuteBatch(t.Context(), slices.Repeat([]func(){func() { time.Sleep(59 * time.Second) }}, 50))))
		time.Sleep(10 * time.Minute)
		p.Pause()
		time.Sleep(time.Hour)
		p.Resume()
	})
}

func TestWorkersCarryThePoolsLabelAndNotTheSubmitters(t *testing.T) {
	p := newPool(t, core.WithName("thumbs"), core.Single())
	var profile strings.Builder
	pprof.Do(t.Context(), pprof.Labels("request", "42"), func(context.Context) {
		expect.OK(t, p.Execute(func() { assertOK(t, pprof.Lookup("goroutine").WriteTo(&profile, 1)) }))
	})
	expect.OK(t, p.Close())
	expect.Contains(t, profile.String(), `# labels: {"pool":"thumbs"}`)
}
