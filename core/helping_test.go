package core_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
	"github.com/ringpool/ringpool/lane"
)

type half = func(context.Context) (int, error)

// forks are the ways for a task to run two halves of its work and wait for both.
var forks = map[string]func(context.Context, *core.Pool, half) error{
	"group": func(ctx context.Context, p *core.Pool, fn half) error {
		g := core.NewGroup(ctx, p)
		for range 2 {
			g.Go(ctx, func(ctx context.Context) error { return errorOf(fn(ctx)) })
		}
		return g.Wait()
	},
	"InvokeAll": func(ctx context.Context, p *core.Pool, fn half) error {
		results := core.InvokeAll(ctx, p, fn, fn)
		return errors.Join(results[0].Err, results[1].Err)
	},
	"Map": func(ctx context.Context, p *core.Pool, fn half) error {
		return errorOf(core.Map(ctx, p, upTo(2), func(ctx context.Context, _ int) (int, error) { return fn(ctx) }))
	},
	"one future": func(ctx context.Context, p *core.Pool, fn half) error {
		f, err := core.Submit(ctx, p, fn)
		if err != nil {
			return err
		}
		return errors.Join(errorOf(fn(ctx)), errorOf(f.Get(ctx)))
	},
	"two futures, the newer awaited first": func(ctx context.Context, p *core.Pool, fn half) error {
		older, err := core.Submit(ctx, p, fn)
		if err != nil {
			return err
		}
		return errors.Join(core.InvokeAll(ctx, p, fn)[0].Err, errorOf(older.Get(ctx)))
	},
}

func TestRecursionKeepsBothWorkersBusy(t *testing.T) {
	inBubbles(t, forks, func(t *testing.T, fork func(context.Context, *core.Pool, half) error) {
		for round := range 60 {
			p, start := newPool(t, core.Fixed(2), core.WithQueue([]int{0, 1, 1024}[round%3])), time.Now()
			var level func(depth int) half
			level = func(depth int) half {
				return func(ctx context.Context) (int, error) {
					if depth == 0 {
						return slowly(time.Second, 0, nil)(ctx)
					}
					return 0, fork(ctx, p, level(depth-1))
				}
			}
			inTask(t, p, func(ctx context.Context) error { return errorOf(level(4)(ctx)) })
			expect.True(t, time.Since(start) < 16*time.Second, "16 leaves of a second did not run one by one")
		}
	})
}

func TestPlainSubmissionsFromATaskDoNotWaitForItsOwnWorker(t *testing.T) {
	inBubbles(t, tight, func(t *testing.T, opts []core.Option) {
		p := newPool(t, opts...)
		var ran atomic.Int32
		task := func() { ran.Add(1) }
		inTask(t, p, func(ctx context.Context) error {
			n, err := p.ExecuteBatch(ctx, slices.Repeat([]func(){task}, 2000))
			if n != 2000 {
				return fmt.Errorf("%d accepted: %w", n, err)
			}
			return errors.Join(p.ExecuteWait(ctx, task), p.ExecuteWait(ctx, task))
		})
		expect.Equal(t, "completed", atRest(p).Completed, 2003)
		expect.Equal(t, "ran", ran.Load(), 2002)
	})
}

func TestPlainSubmissionFromATaskIsRefusedAfterShutdown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Cached(1))
		var inner error
		inTask(t, p, func(ctx context.Context) error { p.Shutdown(); inner = p.ExecuteWait(ctx, nothing); return nil })
		expect.Is(t, inner, core.ErrShutdown)
	})
}

// Only a pool of functions can be helped, so a task's context is an ordinary one to any other.
func TestTaskWaitsForRoomInAnotherPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		other, err := core.NewOf(time.Sleep, core.Cached(1))
		closedAtEnd(t, other, err)
		inTask(t, newPool(t), func(ctx context.Context) error {
			return errorOf(other.ExecuteBatch(ctx, []time.Duration{time.Second, time.Hour}))
		})
		expect.Equal(t, "time waited", time.Since(start), time.Second)
	})
}

func TestHelperOnAPerWorkerPoolRunsALanesPlainTasks(t *testing.T) {
	inBubbles(t, map[string]core.Option{"unpinned": core.Single(), "pinned": core.WithPinnedThreads()}, func(t *testing.T, opt core.Option) {
		p, err := core.NewPerWorker(func(int) (func(func()), func(), error) { return func(task func()) { task() }, nil, nil }, core.Single(), opt)
		keyed, err := lane.NewKeyed[int](closedAtEnd(t, p, err))
		expect.OK(t, err)
		key, ran := keyed.Key(0), false // a key's order makes the helper run the plain task first
		inTask(t, p, func(ctx context.Context) error {
			return errors.Join(key.Execute(func() { ran = true }), core.InvokeAll(ctx, key, returning(1, nil))[0].Err)
		})
		expect.True(t, ran, "the plain task ran")
	})
}

// A dawdlingContext lets the rest of the bubble run before it answers.
type dawdlingContext struct{ context.Context }

func (c dawdlingContext) Err() error {
	time.Sleep(time.Nanosecond)
	return c.Context.Err()
}

func TestInvokeAllRunsQueuedWorkRatherThanWaitForAnotherWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := newPool(t, core.Fixed(2)), time.Now()
		inTask(t, p, func(ctx context.Context) error {
			return forks["InvokeAll"](dawdlingContext{ctx}, p, slowly(time.Second, 0, nil))
		})
		expect.Equal(t, "time for two tasks of a second", time.Since(start).Round(time.Second), time.Second)
	})
}

func TestHelpedFuturesLeaveTheQueueWithTheirResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, c := newPool(t, core.Single(), core.WithQueue(4)), newCrowd(t)
		use, payload := expect.Tracked()
		results, block := make(chan func(), 1), c.task()
		results <- use
		close(results)
		submit(t.Context(), t, p, func(ctx context.Context) (int, error) {
			for range 20 {
				assertOK(t, core.InvokeAll(ctx, p, func(context.Context) (func(), error) { return <-results, nil })[0].Err)
			}
			block()
			return 0, nil
		})
		c.expectStarted(0)
		expectLoad(t, p, 1, 1, 0)
		expect.Collected(t, "the result of a helped future", payload)
		c.add(p, 4)
		expect.Is(t, p.Execute(nothing), core.ErrSaturated)
	})
}

func TestHelpingLeavesOtherTasksQueuedAndInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Single())
		var ran expect.Log[int]
		inTask(t, p, func(ctx context.Context) (err error) {
			for i := range 10 {
				err = errors.Join(err, core.InvokeAll(ctx, p, returning(1, nil))[0].Err, p.Execute(func() { ran.Add(i) }))
			}
			ran.Add(-1)
			return err
		})
		expect.Equal(t, "completed", atRest(p).Completed, 21)
		expect.List(t, "order", ran.All(), append([]int{-1}, upTo(10)...)...)
	})
}
