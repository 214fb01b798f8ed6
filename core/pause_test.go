package core_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func TestPauseLetsRunningTasksFinishAndHoldsQueuedOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Fixed(2), core.WithQueue(3))
		c := occupy(t, p, 3)
		p.Pause()
		p.Pause()
		c.release(0, 1)
		c.add(p, 2)
		expect.Is(t, p.Execute(nothing), core.ErrSaturated)
		expect.OK(t, p.Reconfigure(core.Fixed(3)))
		time.Sleep(time.Hour)
		expectLoad(t, p, 2, 0, 3)
		expect.True(t, p.Stats().Paused, "Stats shows the pause")
		p.Resume()
		c.expectStarted(0, 1, 2, 3, 4)
		expect.True(t, !p.Stats().Paused, "Stats shows no pause")
	})
}

func TestResumeRunsAllThatWasSubmittedDuringAPause(t *testing.T) {
	inBubbles(t, shapes, func(t *testing.T, opts []core.Option) {
		p := newPool(t, opts...)
		for round := range uint64(3) { // cold, warm, and with the surplus expired
			p.Pause()
			batch := inBackground(func() error { return errorOf(p.ExecuteBatch(t.Context(), slices.Repeat([]func(){nothing}, 400))) })
			time.Sleep(time.Duration(round) * 40 * time.Second)
			batch.expectBlocked(t)
			expect.Equal(t, "completed during the pause", p.Stats().Completed, round*400)
			p.Resume()
			expect.OK(t, <-batch)
			expect.Equal(t, "completed", atRest(p).Completed, round*400+400)
		}
	})
}

func TestShutdownEndsAPausedPool(t *testing.T) {
	inBubbles(t, shutdowns, func(t *testing.T, shutdown func(*core.Pool)) {
		p := newPool(t)
		p.Pause()
		occupy(t, p, 3).releaseAll()
		shutdown(p)
		p.Pause()
		s := atRest(p)
		expect.Equal(t, "state", s.State, core.Terminated)
		expect.Equal(t, "completed or removed", max(s.Completed, s.Removed), 3)
	})
}

func TestNestedWorkFinishesOnAPausedPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Single())
		f := submit(t.Context(), t, p, func(ctx context.Context) ([]int, error) {
			p.Pause()
			return core.Map(ctx, p, upTo(3), double)
		})
		expect.OK(t, errorOf(f.Get(t.Context())))
	})
}

func TestAwaitIdleWaitsForRunningAndQueuedTasksAndLeavesThePoolOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Single())
		expect.OK(t, p.AwaitIdle(t.Context()))
		c := occupy(t, p, 2)
		submit(t.Context(), t, p, returning(1, nil)).Cancel()
		idle := inBackground(func() error { return p.AwaitIdle(t.Context()) })
		expect.Is(t, p.AwaitIdle(endedContext()), context.Canceled)
		p.Pause()
		c.releaseAll()
		idle.expectBlocked(t)
		p.Resume()
		idle.expectResult(t, nil)
		expect.OK(t, p.Execute(nothing))
	})
}

func TestAwaitIdleReturnsAfterShutdown(t *testing.T) {
	inBubbles(t, shutdowns, func(t *testing.T, shutdown func(*core.Pool)) {
		p := newPool(t)
		p.Pause()
		expect.OK(t, p.Execute(nothing))
		idle := inBackground(func() error { return p.AwaitIdle(t.Context()) })
		shutdown(p)
		idle.expectResult(t, nil)
	})
}

func TestAwaitIdleCoversTasksThatTasksSubmit(t *testing.T) {
	p := newPool(t, core.Fixed(3))
	for range 200 {
		left := 10
		var chain func()
		chain = func() {
			if left--; left > 0 {
				assertOK(t, p.Execute(chain))
			}
		}
		expect.OK(t, p.Execute(chain))
		expect.OK(t, p.AwaitIdle(t.Context()))
		expect.Equal(t, "links left", left, 0)
	}
}
