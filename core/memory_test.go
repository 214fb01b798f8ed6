package core_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func TestFinishedTaskIsCollectable(t *testing.T) {
	inBubbles(t, shapes, func(t *testing.T, opts []core.Option) {
		p := newPool(t, append(slices.Clip(opts), core.WithTiming(2), quietly)...)
		for i := range 6 { // as first tasks, queued or handed over, and some in a panic
			use, payload := expect.Tracked()
			expect.OK(t, p.Execute(func() {
				if use(); i%3 == 2 {
					panic(errBoom)
				}
			}))
			synctest.Wait()
			expect.Collected(t, "a finished task", payload)
		}
	})
}

func TestTaskThatWillNotRunIsCollectable(t *testing.T) {
	// Each case starts with a busy worker and room for one task, and returns what the user keeps.
	inBubbles(t, map[string]func(*testing.T, *core.Pool, func()) any{
		"displaced": func(t *testing.T, p *core.Pool, use func()) any {
			expect.OK(t, errors.Join(p.Execute(use), p.Execute(nothing)))
			return nil
		},
		"given up on": func(t *testing.T, p *core.Pool, use func()) any {
			expect.OK(t, p.Execute(nothing))
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			expect.Is(t, p.ExecuteWait(ctx, use), context.DeadlineExceeded)
			return nil
		},
		"cancelled in the queue": func(t *testing.T, p *core.Pool, use func()) any {
			f := submit(t.Context(), t, p, func(context.Context) (int, error) { use(); return 0, nil })
			f.Cancel()
			return f
		},
		"displaced future": func(t *testing.T, p *core.Pool, use func()) any {
			f := submit(t.Context(), t, p, func(context.Context) (int, error) { use(); return 0, nil })
			expect.OK(t, p.Execute(nothing))
			return f
		},
	}, func(t *testing.T, lose func(*testing.T, *core.Pool, func()) any) {
		p := newPool(t, core.Single(), core.WithQueue(1), core.WithPolicy(core.DiscardOldest))
		occupy(t, p, 1)
		use, payload := expect.Tracked()
		kept := lose(t, p, use)
		expect.Collected(t, "the task", payload)
		runtime.KeepAlive(kept)
	})
}

func TestSettledFutureIsCollectableUnderALongLivedContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t)
		f := submit(t.Context(), t, p, func(ctx context.Context) (int, error) { return len(ctx.Done()), nil })
		<-f.Done()
		future := weak.Make(f)
		synctest.Wait()
		expect.Collected(t, "the future", future)
	})
}

func TestFinishedGroupTaskIsCollectableWhileItsGroupLives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := core.NewGroup(t.Context(), newPool(t))
		use, payload := expect.Tracked()
		g.Go(t.Context(), func(context.Context) error { use(); return nil })
		synctest.Wait()
		expect.Collected(t, "the task", payload)
		expect.OK(t, g.Wait())
	})
}

func TestSteadySubmissionsDoNotAllocate(t *testing.T) {
	const burst = 500
	funcs := newPool(t, core.Fixed(2))
	values, err := core.NewOf(func([4]int) {}, core.Fixed(2))
	closedAtEnd(t, values, err)
	ctx, batch := t.Context(), slices.Repeat([]func(){nothing}, 2)
	for name, send := range map[string]func() error{
		"Execute":                func() error { return funcs.Execute(nothing) },
		"ExecuteWait":            func() error { return funcs.ExecuteWait(ctx, nothing) },
		"ExecuteBatch":           func() error { return errorOf(funcs.ExecuteBatch(ctx, batch)) },
		"Execute of a value":     func() error { return values.Execute([4]int{1}) },
		"ExecuteWait of a value": func() error { return values.ExecuteWait(ctx, [4]int{1}) },
	} {
		// The figure is for a whole burst, with its waking and parking, so it is not rounded away.
		allocs := testing.AllocsPerRun(50, func() {
			for range burst {
				if err := send(); err != nil {
					t.Fatal(err)
				}
			}
			for funcs.Stats().Queued+values.Stats().Queued > 0 {
				runtime.Gosched()
			}
		})
		expect.Equal(t, name+": allocations in a burst", allocs, 0)
	}
}

func TestFutureCostsAtMostTwoAllocations(t *testing.T) {
	p, fn := newPool(t, core.Fixed(2)), returning(1, nil)
	for name, ctx := range map[string]context.Context{"background": context.Background(), "cancellable": t.Context()} {
		allocs := testing.AllocsPerRun(1000, func() {
			f, err := core.Submit(ctx, p, fn)
			if err != nil || errorOf(f.Get(ctx)) != nil {
				t.Fatal("the future failed")
			}
		})
		expect.True(t, allocs <= 2, "a future under a %s context costs at most 2 allocations, not %v", name, allocs)
	}
}
