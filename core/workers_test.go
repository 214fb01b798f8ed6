package core_test

import (
	"context"
	"runtime/metrics"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func TestIdleWorkersExpireDownToTheFloor(t *testing.T) {
	inBubbles(t, map[string]int{"core stays": 2, "core timeout": 0}, func(t *testing.T, floor int) {
		p := newPool(t, core.WithWorkers(2, 6), core.WithQueue(0), core.WithKeepAlive(time.Second), core.WithCoreTimeout(floor == 0))
		occupy(t, p, 6).releaseAll()
		time.Sleep(time.Second - 1)
		expectLoad(t, p, 6, 0, 0)
		time.Sleep(time.Nanosecond)
		expectLoad(t, p, floor, 0, 0)
		time.Sleep(time.Hour)
		expectLoad(t, p, floor, 0, 0)
		expect.Equal(t, "largest", p.Stats().LargestWorkers, 6)
	})
}

func TestFirstWorkerExpiresLikeAnyOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.WithWorkers(1, 2), core.WithQueue(0))
		occupy(t, p, 2).release(0)
		time.Sleep(time.Minute)
		expectLoad(t, p, 1, 1, 0)
	})
}

func TestWorkerThatParkedAtCoreExpiresOnceThereIsASurplus(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Fixed(2))
		occupy(t, p, 2).releaseAll()
		expect.OK(t, p.Reconfigure(core.WithWorkers(1, 2)))
		time.Sleep(time.Minute)
		expectLoad(t, p, 1, 0, 0)
	})
}

func TestSurplusExpiresUnderLightLoad(t *testing.T) {
	inBubbles(t, map[string][]core.Option{
		"queue":      {core.WithQueue(1)},
		"hand-off":   {core.WithQueue(0)},
		"grow-first": {core.WithQueue(1), core.WithGrowFirst(true)},
	}, func(t *testing.T, opts []core.Option) {
		p := newPool(t, append(opts, core.WithWorkers(1, 8), core.WithKeepAlive(time.Second))...)
		occupy(t, p, 8+p.Stats().Capacity).releaseAll()
		for range 150 {
			expect.OK(t, p.Execute(nothing))
			time.Sleep(10 * time.Millisecond)
		}
		expectLoad(t, p, 1, 0, 0)
	})
}

func goroutinesCreated() uint64 {
	sample := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// The bubble's clock moves only while every goroutine is blocked, so a worker that spun would
// stop it, and each tick of a timer would start a goroutine.
func TestIdlePoolBlocksAndRunsNoTicker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, c := saturated(t, 64, core.WithPolling(time.Microsecond), core.WithStallReport(time.Second, func(core.Stall) {}))
		waiter := waitForRoom(t.Context(), p, nothing)
		c.releaseAll()
		time.Sleep(time.Hour)
		waiter.expectResult(t, nil)
		before := goroutinesCreated()
		time.Sleep(1000 * time.Hour)
		created := goroutinesCreated() - before
		expect.True(t, created < 50, "only the runtime started goroutines, not %d", created)
		expectLoad(t, p, 1, 0, 0)
	})
}

func TestCrashCostsNoWorkerAndNoOtherTask(t *testing.T) {
	for name, crash := range crashes {
		once := func() func() { // so that only one task or hook is struck
			var struck atomic.Bool
			return func() {
				if !struck.Swap(true) {
					crash.do()
				}
			}
		}
		before, after := once(), once()
		type site struct {
			hook core.Option
			task func()
		}
		inBubbles(t, map[string]site{
			name + " in a task":            {core.Single(), crash.do},
			name + " in a task with hooks": {core.WithBeforeHook(func(func()) {}), crash.do},
			name + " before a task":        {core.WithBeforeHook(func(func()) { before() }), nothing},
			name + " after a task":         {core.WithAfterHook(func(func(), error) { after() }), nothing},
		}, func(t *testing.T, s site) {
			var panics expect.Log[*core.PanicError]
			var ran expect.Log[int]
			p := newPool(t, core.Single(), s.hook, core.WithPanicHandler(panics.Add))
			expect.OK(t, p.Execute(func() { ran.Add(0); time.Sleep(time.Second); s.task() }))
			expect.OK(t, p.Execute(func() { ran.Add(1) }))
			time.Sleep(time.Second)
			expectLoad(t, p, 1, 0, 0)
			expect.List(t, "ran", ran.All(), 0, 1)
			expect.Equal(t, "completed", p.Stats().Completed, 2)
			expect.Equal(t, "reports", panics.Len(), 1)
			expect.Is(t, panics.All()[0], crash.value)
			expect.Contains(t, string(panics.All()[0].Stack), "workers_test.go")
		})
	}
}

func TestCrashInThePanicHandlerCostsNoWorker(t *testing.T) {
	captureLog(t)
	for _, inTask := range crashes {
		for name, inHandler := range crashes {
			t.Run(name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					p := newPool(t, core.Single(), core.WithPanicHandler(func(*core.PanicError) { inHandler.do() }))
					expect.OK(t, p.Execute(inTask.do))
					f := submit(t.Context(), t, p, func(context.Context) (int, error) { inTask.do(); return 0, nil })
					expect.Is(t, errorOf(f.Get(t.Context())), inTask.value)
					expectLoad(t, p, 1, 0, 0)
					expect.Equal(t, "panicked", p.Stats().Panicked, 2)
				})
			})
		}
	}
}

func TestDefaultPanicHandlerLogsValueAndStack(t *testing.T) {
	lines := captureLog(t)
	p := newPool(t, core.WithName("resize"))
	expect.OK(t, p.Execute(func() { panic("out of film") }))
	expect.OK(t, p.Close())
	expect.Equal(t, "lines", lines.Len(), 1)
	expect.Contains(t, lines.All()[0], "ERROR", "resize", "out of film", "TestDefaultPanicHandlerLogsValueAndStack")
}

func TestSurplusExpiresUnderLightLoadThoughTheOthersParkedAtCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = 32
		setProcs(t, 1)
		p := newPool(t, core.WithWorkers(size, size+1), core.WithQueue(8))
		p.Prestart()
		// The queue overflows before most workers have woken, so they sleep through the growth.
		for tries := 0; atRest(p).Workers == size; tries++ {
			expect.True(t, tries < 100, "a burst makes the pool grow")
			p.Pause()
			expect.OK(t, errorOf(p.ExecuteBatch(t.Context(), slices.Repeat([]func(){nothing}, 8))))
			waitForRoom(t.Context(), p, nothing)
			p.Resume()
		}
		for range 61 {
			occupy(t, p, size/2).releaseAll() // which keeps those that did wake from expiring
			time.Sleep(time.Second)
		}
		expectLoad(t, p, size, 0, 0)
	})
}
