package core_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func TestBelowCoreASubmissionStartsAWorkerBesideIdleOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Fixed(3))
		for _, want := range []int{1, 2, 3, 3} {
			expect.OK(t, p.Execute(nothing))
			expect.Equal(t, "workers as the call returns", p.Stats().Workers, want)
			expectLoad(t, p, want, 0, 0)
		}
	})
}

func TestAdmissionIsCoreThenQueueThenMaxThenPolicy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.WithWorkers(2, 4), core.WithQueue(2))
		c := occupy(t, p, 4)
		expectLoad(t, p, 2, 2, 2)
		for _, want := range []int{3, 4} {
			expect.OK(t, p.Execute(c.task()))
			expect.Equal(t, "workers as the call returns", p.Stats().Workers, want)
		}
		c.expectStarted(0, 1, 4, 5)
		expect.Is(t, p.Execute(c.task()), core.ErrSaturated)
		c.releaseAll()
		c.expectStarted(0, 1, 2, 3, 4, 5)
	})
}

func TestGrowFirstIsIdleThenMaxThenQueueThenPolicy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.WithWorkers(2, 3), core.WithQueue(1), core.WithGrowFirst(true))
		c := occupy(t, p, 1)
		c.release(0)
		c.add(p, 1)
		expectLoad(t, p, 1, 1, 0)
		c.add(p, 2)
		expectLoad(t, p, 3, 3, 0)
		c.add(p, 1)
		expectLoad(t, p, 3, 3, 1)
		expect.Is(t, p.Execute(nothing), core.ErrSaturated)
	})
}

func TestHandOffUsesAnIdleWorkerThenGrowsThenRefuses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Cached(2))
		c := occupy(t, p, 1)
		c.release(0)
		c.add(p, 1)
		expectLoad(t, p, 1, 1, 0)
		c.add(p, 1)
		expect.Is(t, p.Execute(nothing), core.ErrSaturated)
		expectLoad(t, p, 2, 2, 0)
	})
}

// shapes are pools that differ in how a task reaches a worker.
var shapes = map[string][]core.Option{
	"fixed":        {core.Fixed(4), core.WithQueue(3)},
	"queue of one": {core.Fixed(4), core.WithQueue(1)},
	"long queue":   {core.Fixed(4), core.WithQueue(300)},
	"growing":      {core.WithWorkers(1, 4), core.WithQueue(2)},
	"no core":      {core.WithWorkers(0, 4), core.WithQueue(2)},
	"grow-first":   {core.WithWorkers(1, 4), core.WithQueue(2), core.WithGrowFirst(true)},
	"hand-off":     {core.Cached(4)},
}

func TestBlockingTasksFillExactlyMaxPlusCapacity(t *testing.T) {
	inBubbles(t, shapes, func(t *testing.T, opts []core.Option) {
		p := newPool(t, opts...)
		for round := range 40 { // the first is cold, and the others find every worker parked
			var accepted atomic.Int32
			gate := make(chan struct{})
			fill := func() {
				for p.Execute(func() { <-gate }) == nil {
					accepted.Add(1)
				}
			}
			together(slices.Repeat([]func(){fill}, 1+round%3)...)
			s := atRest(p)
			close(gate)
			expect.Equal(t, fmt.Sprint("accepted in round ", round), int(accepted.Load()), s.Max+s.Capacity)
			expectLoad(t, p, s.Max, 0, 0)
		}
	})
}

func TestTasksThatWaitForEachOtherAllStart(t *testing.T) {
	const n = 8
	inBubbles(t, map[string]func(*core.Pool, []func()) error{
		"one by one": func(p *core.Pool, tasks []func()) (err error) {
			for _, task := range tasks {
				err = errors.Join(err, p.Execute(task))
			}
			return err
		},
		"as a batch": func(p *core.Pool, tasks []func()) error { return errorOf(p.ExecuteBatch(context.Background(), tasks)) },
	}, func(t *testing.T, send func(*core.Pool, []func()) error) {
		p := newPool(t, core.Fixed(n), core.WithCoreTimeout(true))
		for round := range 60 {
			var met sync.WaitGroup
			met.Add(n)
			expect.OK(t, send(p, slices.Repeat([]func(){func() { met.Done(); met.Wait() }}, n)))
			met.Wait()
			time.Sleep(time.Duration(round%3) * time.Minute) // still awake, just expiring, or long gone
		}
	})
}

func TestQueuedTaskGetsAWorkerWhenCoreIsZero(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		occupy(t, newPool(t, core.WithWorkers(0, 4)), 1).expectStarted(0)
	})
}

func TestNoMoreThanMaxTasksRunAtOnce(t *testing.T) {
	inBubbles(t, shapes, func(t *testing.T, opts []core.Option) {
		p := newPool(t, append(slices.Clip(opts), core.WithKeepAlive(time.Microsecond))...)
		var running, ran atomic.Int32
		task := func() {
			if n := running.Add(1); n > 4 {
				t.Errorf("%d tasks at once", n)
			}
			time.Sleep(time.Microsecond)
			running.Add(-1)
			ran.Add(1)
		}
		together(slices.Repeat([]func(){func() {
			for range 200 {
				assertOK(t, p.ExecuteWait(t.Context(), task))
			}
		}}, 6)...)
		expect.OK(t, p.Close())
		expect.Equal(t, "ran", ran.Load(), 1200)
	})
}

// assertOK is for goroutines other than the test's own.
func assertOK(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func TestQueueIsFirstInFirstOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Fixed(3))
		c := occupy(t, p, 50)
		for id := range 47 {
			c.release(id)
		}
		expect.List(t, "order", c.starts.All(), upTo(50)...)
	})
}

func TestOneWorkerKeepsOrderAcrossCrashesAndExpiry(t *testing.T) {
	inBubbles(t, map[string][]core.Option{
		"bounded":    {core.WithQueue(3)},
		"hand-off":   {core.WithQueue(0)},
		"unbounded":  {core.WithQueue(core.Unbounded)},
		"grow-first": {core.WithQueue(3), core.WithGrowFirst(true)},
	}, func(t *testing.T, opts []core.Option) {
		var order []int // unguarded, so that the race detector sees any overlap
		p, err := core.NewOf(func(i int) {
			order = append(order, i)
			switch i % 17 {
			case 3:
				panic(errBoom)
			case 9:
				runtime.Goexit()
			}
		}, append(opts, core.WithWorkers(0, 1), core.WithKeepAlive(0), quietly)...)
		closedAtEnd(t, p, err)
		for i := range 2000 {
			expect.OK(t, p.ExecuteWait(t.Context(), i))
			if i%5 == 0 {
				runtime.Gosched()
			}
		}
		expect.OK(t, p.Close())
		expect.List(t, "order", order, upTo(2000)...)
	})
}

// The race detector is what gives this test its teeth.
func TestWritesAreVisibleAcrossEveryHandOver(t *testing.T) {
	for name, opts := range shapes {
		t.Run(name, func(t *testing.T) {
			p, ctx, shared := newPool(t, opts...), t.Context(), 0
			bump := func() { shared++ }
			for range 100 {
				bump()
				expect.OK(t, errorOf(submit(ctx, t, p, func(context.Context) (int, error) { bump(); return 0, nil }).Get(ctx)))
				g := core.NewGroup(ctx, p)
				g.Go(ctx, func(context.Context) error { bump(); return nil })
				expect.OK(t, g.Wait())
				expect.OK(t, p.ExecuteWait(ctx, bump))
				expect.OK(t, p.AwaitIdle(ctx))
			}
			expect.OK(t, p.ExecuteWait(ctx, bump))
			expect.OK(t, p.Close())
			expect.Equal(t, "writes", shared, 401)
		})
	}
}

func TestUnboundedQueueNeverSaturates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Single(), core.WithQueue(core.Unbounded))
		c := occupy(t, p, 1)
		for range 100_000 {
			expect.OK(t, p.Execute(nothing))
		}
		expectLoad(t, p, 1, 1, 100_000)
		c.releaseAll()
		expect.Equal(t, "completed", atRest(p).Completed, 100_001)
	})
}
