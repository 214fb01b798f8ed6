package core_test

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"go.uber.org/goleak"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

var shutdowns = map[string]func(*core.Pool){
	"Shutdown":    (*core.Pool).Shutdown,
	"ShutdownNow": func(p *core.Pool) { p.ShutdownNow() },
}

func TestStatesOnlyMoveForward(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.WithTerminatedHook(func() { time.Sleep(time.Second) }))
		c := occupy(t, p, 1)
		var states []core.State
		stop := func() { p.ShutdownNow() }
		for _, step := range []func(){nothing, p.Shutdown, stop, p.Shutdown, c.releaseAll, stop, func() { time.Sleep(time.Second) }, p.Shutdown, stop} {
			step()
			states = append(states, atRest(p).State)
		}
		expect.List(t, "states", states, core.Running, core.ShuttingDown, core.Stopping, core.Stopping,
			core.Tidying, core.Tidying, core.Terminated, core.Terminated, core.Terminated)
		expect.True(t, slices.IsSorted(states), "states compare in order")
	})
}

func TestShutdownReturnsAtOnceAndLetsAcceptedTasksFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, c := saturated(t, 3)
		p.Shutdown()
		closer := inBackground(p.Close)
		c.release(0, 1, 2)
		closer.expectBlocked(t)
		c.release(3)
		closer.expectResult(t, nil)
		c.expectStarted(0, 1, 2, 3)
		expect.OK(t, p.Context().Err())
	})
}

func TestShutdownNowEndsTheContextAndReturnsQueuedTasksInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, ctx := newPool(t, core.Single()), t.Context()
		c := occupy(t, p, 1)
		var order []int
		var futures []*core.Future[int]
		for i := range 300 {
			expect.OK(t, p.Execute(func() { order = append(order, i) }))
			futures = append(futures, submit(ctx, t, p, returning(1, nil)))
		}
		unstarted := p.ShutdownNow()
		expect.Is(t, context.Cause(p.Context()), core.ErrShutdown)
		for _, f := range futures {
			expect.Is(t, errorOf(f.Get(ctx)), core.ErrShutdown)
		}
		expect.Equal(t, "state while a task runs", atRest(p).State, core.Stopping)
		c.releaseAll()
		expect.Equal(t, "state", p.State(), core.Terminated)
		expect.Equal(t, "removed", p.Stats().Removed, 600)
		for _, task := range unstarted {
			task()
		}
		expect.List(t, "order", order, upTo(300)...)
	})
}

func TestTaskThatAWorkerHoldsStillRunsAfterShutdownNow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ran expect.Log[int]
		p, err := core.NewPerWorker(func(int) (func(int), func(), error) {
			time.Sleep(time.Second)
			return ran.Add, nil, nil
		}, core.Fixed(2))
		expect.OK(t, errorOf(closedAtEnd(t, p, err).ExecuteBatch(t.Context(), upTo(3))))
		expect.List(t, "returned", p.ShutdownNow(), 2)
		expect.OK(t, p.Close())
		expect.List(t, "ran", slices.Sorted(slices.Values(ran.All())), 0, 1)
	})
}

func TestShutdownFromATask(t *testing.T) {
	inBubbles(t, shutdowns, func(t *testing.T, shutdown func(*core.Pool)) {
		p := newPool(t)
		expect.OK(t, p.Execute(func() { shutdown(p); shutdown(p) }))
		expect.OK(t, p.AwaitTermination(t.Context()))
	})
}

func TestConcurrentShutdownsReturnEachTaskOnce(t *testing.T) {
	for range 50 {
		synctest.Test(t, func(t *testing.T) {
			p, c := saturated(t, 20)
			var returned atomic.Int32
			stop := func() { returned.Add(int32(len(p.ShutdownNow()))) }
			together(stop, p.Shutdown, stop, p.Shutdown, stop)
			expect.Equal(t, "returned", returned.Load(), 20)
			c.releaseAll()
			c.expectStarted(0)
			expect.Equal(t, "state", p.State(), core.Terminated)
		})
	}
}

func TestAwaitTerminationPrefersTerminationToAnEndedContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t)
		expect.Is(t, p.AwaitTermination(endedContext()), context.Canceled)
		expect.Equal(t, "state", p.State(), core.Running)
		expect.OK(t, p.Close())
		for range 100 {
			expect.OK(t, p.AwaitTermination(endedContext()))
		}
	})
}

// A pending timer or a live goroutine would keep the pool reachable.
func TestTerminatedPoolLeavesNoGoroutineAndNoTimer(t *testing.T) {
	for name, shutdown := range shutdowns {
		p, err := core.New(core.WithWorkers(0, 4), core.WithQueue(16), core.WithKeepAlive(time.Hour), core.WithStallReport(time.Hour, func(core.Stall) {}))
		expect.OK(t, err)
		expect.OK(t, errorOf(p.ExecuteBatch(t.Context(), slices.Repeat([]func(){runtime.Gosched}, 500))))
		expect.OK(t, p.AwaitIdle(t.Context()))
		shutdown(p)
		expect.OK(t, p.AwaitTermination(t.Context()))
		goleak.VerifyNone(t)
		pool := weak.Make(p)
		expect.Eventually(t, "the pool is freed after "+name, func() bool { runtime.GC(); return pool.Value() == nil })
	}
}
