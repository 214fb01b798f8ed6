package core_test

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
	"github.com/ringpool/ringpool/internal/osthread"
)

func TestHooksRunOnceAroundEachTaskOnItsWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var events expect.Log[string]
		var goroutines expect.Log[int64]
		note := func(event ...any) { events.Add(fmt.Sprint(event...)); goroutines.Add(osthread.Goroutine()) }
		p, err := core.NewOf(func(i int) {
			if note("task ", i); i == 1 {
				panic("boom")
			}
		}, core.Single(), quietly,
			core.WithBeforeHook(func(i int) { note("before ", i) }),
			core.WithAfterHook(func(i int, err error) { note("after ", i, " ", err) }))
		expect.OK(t, errorOf(closedAtEnd(t, p, err).ExecuteBatch(t.Context(), upTo(2))))
		expect.OK(t, p.Close())
		expect.List(t, "events", events.All(),
			"before 0", "task 0", "after 0 <nil>", "before 1", "task 1", "after 1 ringpool: panic: boom")
		expect.Equal(t, "goroutines", len(slices.Compact(goroutines.All())), 1)
	})
}

func TestAfterHookGetsTheErrorOfAFutureOrGroupTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var errs expect.Log[error]
		p := newPool(t, core.Single(), core.WithAfterHook(func(task func(), err error) { task(); errs.Add(err) }))
		ctx, runs := t.Context(), 0
		expect.Is(t, errorOf(submit(ctx, t, p, func(context.Context) (int, error) { runs++; return 0, errBoom }).Get(ctx)), errBoom)
		g := core.NewGroup(ctx, p)
		g.Go(ctx, func(context.Context) error { runs++; return io.EOF })
		expect.Is(t, g.Wait(), io.EOF)
		expect.List(t, "errors", errs.All(), errBoom, io.EOF)
		expect.Equal(t, "runs, though the hook called what it was given", runs, 2)
	})
}

// endings are the ways in which a hook can end.
var endings = map[string]func(){"return": nothing, "panic": crashes["panic"].do, "Goexit": runtime.Goexit}

func TestCrashingHooksStillRunOnceEach(t *testing.T) {
	inBubbles(t, endings, func(t *testing.T, end func()) {
		var events expect.Log[string]
		p := newPool(t, core.Single(), quietly,
			core.WithBeforeHook(func(func()) { events.Add("before"); end() }),
			core.WithAfterHook(func(_ func(), err error) { events.Add(fmt.Sprint("after ", err)); end() }))
		expect.OK(t, p.Execute(func() { events.Add("task") }))
		f := submit(t.Context(), t, p, func(context.Context) (int, error) { events.Add("future"); return 1, nil })
		expect.OK(t, errorOf(f.Get(t.Context())))
		expect.List(t, "events", events.All(), "before", "task", "after <nil>", "before", "future", "after <nil>")
		expect.Equal(t, "tasks that panicked", atRest(p).Panicked, 0)
	})
}

func TestCrashingDiscardHookCostsNoWorker(t *testing.T) {
	inBubbles(t, endings, func(t *testing.T, end func()) {
		var causes expect.Log[error]
		p := newPool(t, core.Single(), quietly, core.WithDiscardHook(func(_ func(), cause error) { causes.Add(cause); end() }))
		c := occupy(t, p, 1)
		submit(t.Context(), t, p, returning(1, nil)).Cancel()
		c.add(p, 1)
		c.release(0)
		c.expectStarted(0, 1)
		expect.List(t, "causes", causes.All(), context.Canceled)
		expect.Equal(t, "discarded", p.Stats().Discarded, 1)
	})
}

func TestTerminatedHookRunsOnceInTidyingBeforeWaitersAreReleased(t *testing.T) {
	for _, tasks := range []int{0, 3} {
		inBubbles(t, endings, func(t *testing.T, end func()) {
			var p *core.Pool
			var states expect.Log[core.State]
			p = newPool(t, quietly, core.WithTerminatedHook(func() { states.Add(p.State()); time.Sleep(time.Second); end() }))
			occupy(t, p, tasks).releaseAll()
			closer, waiter := inBackground(p.Close), inBackground(func() error { return p.AwaitTermination(t.Context()) })
			p.ShutdownNow()
			closer.expectBlocked(t)
			waiter.expectBlocked(t)
			time.Sleep(time.Second)
			closer.expectResult(t, nil)
			waiter.expectResult(t, nil)
			p.Shutdown()
			expect.List(t, "states", states.All(), core.Tidying)
		})
	}
}
