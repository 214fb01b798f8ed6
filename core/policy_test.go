package core_test

import (
	"context"
	"maps"
	"path"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
	"github.com/ringpool/ringpool/internal/osthread"
)

func TestAbortIsTheDefaultAndNeverRunsTheTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, c := saturated(t, 1)
		expect.Is(t, p.Execute(c.task()), core.ErrSaturated)
		expect.Is(t, errorOf(core.Submit(t.Context(), p, returning(1, nil))), core.ErrSaturated)
		c.releaseAll()
		c.expectStarted(0, 1)
		expect.Equal(t, "rejected", p.Stats().Rejected, 2)
	})
}

func TestCallerRunsRunsTheTaskOnTheSubmitter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var panics expect.Log[*core.PanicError]
		p, _ := saturated(t, 1, core.WithPolicy(core.CallerRuns), core.WithPanicHandler(panics.Add))
		var ranOn int64
		expect.OK(t, p.Execute(func() { ranOn = osthread.Goroutine() }))
		expect.Equal(t, "goroutine", ranOn, osthread.Goroutine())
		expect.True(t, isClosed(submit(t.Context(), t, p, returning(1, nil)).Done()), "the future has settled")
		expect.OK(t, p.Execute(crashes["panic"].do))
		expect.Equal(t, "panics reported", panics.Len(), 1)
		expect.Equal(t, "run by the caller", p.Stats().CallerRan, 3)
	})
}

func TestDropsAreCountedAndReachTheHook(t *testing.T) {
	type fates struct {
		policy       core.Policy
		ran, dropped []int
	}
	inBubbles(t, map[string]fates{
		"Discard":       {core.Discard, []int{0, 1, 2}, []int{3, 4, 5}},
		"DiscardOldest": {core.DiscardOldest, []int{0, 4, 5}, []int{1, 2, 3}},
		"the user's":    {core.PolicyFunc(func(int) error { return core.ErrDiscarded }), []int{0, 1, 2}, []int{3, 4, 5}},
	}, func(t *testing.T, want fates) {
		var ran, dropped expect.Log[int]
		p, err := core.NewOf(func(i int) { ran.Add(i); time.Sleep(time.Second) },
			core.Single(), core.WithQueue(2), core.WithPolicy(want.policy),
			core.WithDiscardHook(func(i int, cause error) { expect.Is(t, cause, core.ErrDiscarded); dropped.Add(i) }))
		closedAtEnd(t, p, err)
		for i := range 6 {
			expect.OK(t, p.Execute(i))
			synctest.Wait()
		}
		expect.OK(t, p.Close())
		expect.List(t, "ran", ran.All(), want.ran...)
		expect.List(t, "dropped", dropped.All(), want.dropped...)
		expect.Equal(t, "discarded", p.Stats().Discarded, 3)
	})
}

func TestDiscardOldestDropsUntilTheTaskFits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, c := saturated(t, 5, core.WithPolicy(core.DiscardOldest))
		expect.OK(t, p.Reconfigure(core.WithQueue(2)))
		c.add(p, 1)
		c.releaseAll()
		c.expectStarted(0, 5, 6)
	})
}

func TestDroppedFutureSettlesAsDiscarded(t *testing.T) {
	inBubbles(t, map[string]int{"Discard": 1, "DiscardOldest": 0}, func(t *testing.T, victim int) {
		var causes expect.Log[error]
		p := newPool(t, core.Single(), core.WithQueue(1), core.WithPolicy(builtInPolicies[path.Base(t.Name())]),
			core.WithDiscardHook(func(_ func(), cause error) { causes.Add(cause) }))
		c, ctx := occupy(t, p, 1), t.Context()
		futures := []*core.Future[int]{submit(ctx, t, p, returning(1, nil)), submit(ctx, t, p, returning(1, nil))}
		expect.Is(t, errorOf(futures[victim].Get(ctx)), core.ErrDiscarded)
		expect.List(t, "causes", causes.All(), core.ErrDiscarded)
		c.releaseAll()
		expect.OK(t, errorOf(futures[1-victim].Get(ctx)))
	})
}

func TestBlockWaitsForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, c := saturated(t, 1, core.WithPolicy(core.Block))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		expect.Is(t, errorOf(core.Submit(ctx, p, returning(1, nil))), context.DeadlineExceeded)
		task := c.task()
		call := inBackground(func() error { return p.Execute(task) })
		call.expectBlocked(t)
		c.releaseAll()
		call.expectResult(t, nil)
		c.expectStarted(0, 1, 2)
	})
}

func TestUsersPolicyGetsTheTaskAndDecidesTheError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var kept func()
		verdict := errBoom
		p, _ := saturated(t, 0, core.WithPolicy(core.PolicyFunc(func(task func()) error { kept = task; return verdict })))
		runs := 0
		expect.Is(t, p.Execute(func() { runs++ }), errBoom)
		kept()
		expect.Equal(t, "runs of the task that the policy got", runs, 1)

		count := func(context.Context) (int, error) { runs++; return runs, nil }
		expect.Is(t, errorOf(core.Submit(t.Context(), p, count)), errBoom)
		kept()
		expect.Equal(t, "runs after a refused future", runs, 1)

		verdict = nil
		f := submit(t.Context(), t, p, count)
		kept()
		kept()
		value, err := f.Get(t.Context())
		expect.OK(t, err)
		expect.Equal(t, "value and runs of a future that the policy kept", [2]int{value, runs}, [2]int{2, 2})
	})
}

func TestFutureThatAPolicyForgetsStillSettles(t *testing.T) {
	p := newPool(t, core.Cached(1), core.WithPolicy(core.PolicyFunc(func(func()) error { return nil })))
	expect.OK(t, p.Execute(newCrowd(t).task()))
	f := submit(t.Context(), t, p, returning(1, nil))
	expect.Eventually(t, "the future settles", func() bool { runtime.GC(); return isClosed(f.Done()) })
	expect.Is(t, errorOf(f.Get(t.Context())), core.ErrDiscarded)
}

func TestAfterShutdownEverySubmissionIsRefusedWhateverThePolicy(t *testing.T) {
	policies := maps.Clone(builtInPolicies)
	policies["the user's"] = core.PolicyFunc(func(func()) error { return nil })
	for _, shutdown := range shutdowns {
		inBubbles(t, policies, func(t *testing.T, policy core.Policy) {
			p, _ := saturated(t, 16, core.WithPolicy(policy))
			ctx, never := t.Context(), func() { t.Error("a refused task ran") }
			waiters := []pending{waitForRoom(ctx, p, never), waitForRoom(ctx, p, never)}
			shutdown(p)
			for _, waiter := range waiters {
				waiter.expectResult(t, core.ErrShutdown)
			}
			g := core.NewGroup(ctx, p)
			g.Go(ctx, succeed)
			for _, err := range []error{
				p.Execute(never), p.ExecuteWait(ctx, never), p.ExecuteWait(endedContext(), never),
				errorOf(p.ExecuteBatch(ctx, []func(){never})), errorOf(core.Submit(ctx, p, returning(1, nil))),
				g.Wait(), core.InvokeAll(ctx, p, returning(1, nil))[0].Err, errorOf(core.InvokeAny(ctx, p, returning(1, nil))),
				errorOf(core.Map(ctx, p, upTo(3), double)), errorOf(collect(core.MapSeq(ctx, p, slices.Values(upTo(3)), 2, double))),
			} {
				expect.Is(t, err, core.ErrShutdown)
			}
			expect.Equal(t, "discarded", p.Stats().Discarded, 0)
		})
	}
}

func TestFutureThatAPolicyKeepsIsNotHelped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var kept func()
		p := newPool(t, core.Cached(1), core.WithPolicy(core.PolicyFunc(func(task func()) error { kept = task; return nil })))
		lent := make(chan *core.Future[int])
		waiter := submit(t.Context(), t, p, func(ctx context.Context) (int, error) { return (<-lent).Get(ctx) })
		lent <- submit(t.Context(), t, p, returning(1, nil))
		get := inBackground(func() error { return errorOf(waiter.Get(t.Context())) })
		get.expectBlocked(t)
		kept()
		get.expectResult(t, nil)
		s := atRest(p)
		expect.Equal(t, "accepted, completed, caller ran", [3]uint64{s.Accepted, s.Completed, s.CallerRan}, [3]uint64{2, 1, 1})
		inBackground(func() error { return p.AwaitIdle(t.Context()) }).expectResult(t, nil)
	})
}

func TestDiscardOldestDropsOneTaskThoughSubmittersWait(t *testing.T) {
	inBubbles(t, map[string]int{"short queue": 4, "long queue": 64}, func(t *testing.T, capacity int) {
		p, c := saturated(t, capacity, core.WithPolicy(core.DiscardOldest))
		var waiters []pending
		for range 10 {
			waiters = append(waiters, waitForRoom(t.Context(), p, c.task()))
		}
		time.Sleep(time.Second) // they are all overdue
		expect.OK(t, p.Execute(c.task()))
		s := atRest(p)
		expect.Equal(t, "discarded and waiting", [2]int{int(s.Discarded), s.Waiting}, [2]int{1, len(waiters)})
		c.releaseAll()
		for _, waiter := range waiters {
			waiter.expectResult(t, nil)
		}
		c.expectStarted(slices.Delete(upTo(len(c.gates)), 1, 2)...)
	})
}
