package core_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

// capacities cover hand-off, and queues whose waiters are woken singly and in batches.
var capacities = map[string]int{"hand-off": 0, "1": 1, "64": 64, "1024": 1024}

// saturated returns a pool of one worker that is busy and has a full queue.
func saturated(t *testing.T, capacity int, opts ...core.Option) (*core.Pool, *crowd) {
	t.Helper()
	p := newPool(t, append(opts, core.Single(), core.WithQueue(capacity))...)
	return p, occupy(t, p, 1+capacity)
}

func waitForRoom(ctx context.Context, p *core.Pool, task func()) pending {
	return inBackground(func() error { return p.ExecuteWait(ctx, task) })
}

func TestWaiterIsAdmittedWithinAMillisecondOfRoom(t *testing.T) {
	for _, waited := range []time.Duration{0, 300 * time.Microsecond, time.Hour} {
		inBubbles(t, capacities, func(t *testing.T, capacity int) {
			p, c := saturated(t, capacity)
			first, second := waitForRoom(t.Context(), p, c.task()), waitForRoom(t.Context(), p, c.task())
			time.Sleep(waited)
			first.expectBlocked(t)
			expect.Equal(t, "waiting", atRest(p).Waiting, 2)
			c.release(0) // and no other task finishes
			time.Sleep(time.Millisecond)
			first.expectResult(t, nil)
			second.expectBlocked(t)
			expectLoad(t, p, 1, 1, capacity)
		})
	}
}

func TestWaiterIsNotStarvedByOtherSubmitters(t *testing.T) {
	inBubbles(t, capacities, func(t *testing.T, capacity int) {
		p := newPool(t, core.Single(), core.WithQueue(capacity))
		const taskTime = 50 * time.Microsecond
		slow := func() { time.Sleep(taskTime) }
		refill := func() {
			for p.Execute(slow) == nil {
				synctest.Wait()
			}
		}
		refill()
		waiter := waitForRoom(t.Context(), p, slow)
		for range time.Millisecond/taskTime + 2 {
			time.Sleep(taskTime)
			refill()
		}
		waiter.expectResult(t, nil)
	})
}

func TestWaiterThatGivesUpCostsNoCapacityAndNeverRuns(t *testing.T) {
	inBubbles(t, capacities, func(t *testing.T, capacity int) {
		p, c := saturated(t, capacity)
		for range 3 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			expect.Is(t, p.ExecuteWait(ctx, func() { t.Error("a refused task ran") }), context.DeadlineExceeded)
			cancel()
		}
		c.releaseAll()
		occupy(t, p, 1+capacity)
		expect.Is(t, p.Execute(nothing), core.ErrSaturated)
	})
}

func TestWaiterBehindOneThatGivesUpIsStillAdmitted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, c := saturated(t, 64)
		ctx, cancel := context.WithCancel(t.Context())
		first, second := waitForRoom(ctx, p, nothing), waitForRoom(t.Context(), p, nothing)
		cancel()
		first.expectResult(t, context.Canceled)
		c.release(0)
		time.Sleep(time.Millisecond)
		second.expectResult(t, nil)
	})
}

func TestEndedContextSubmitsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t)
		expect.Is(t, p.ExecuteWait(endedContext(), nothing), context.Canceled)
		expect.Is(t, errorOf(p.ExecuteBatch(endedContext(), []func(){nothing})), context.Canceled)
		expect.Is(t, errorOf(core.Submit(endedContext(), p, returning(1, nil))), context.Canceled)
		expect.Equal(t, "accepted", atRest(p).Accepted, 0)
	})
}

func TestWaitingIgnoresThePolicy(t *testing.T) {
	inBubbles(t, builtInPolicies, func(t *testing.T, policy core.Policy) {
		p, c := saturated(t, 1, core.WithPolicy(policy))
		waiter := waitForRoom(t.Context(), p, c.task())
		waiter.expectBlocked(t)
		c.releaseAll()
		waiter.expectResult(t, nil)
		c.expectStarted(0, 1, 2)
	})
}

func TestBatchRunsInOrderThroughAnyQueue(t *testing.T) {
	inBubbles(t, capacities, func(t *testing.T, capacity int) {
		var seen expect.Log[int]
		p, err := core.NewOf(seen.Add, core.Single(), core.WithQueue(capacity))
		tasks := upTo(3000)
		n, err := closedAtEnd(t, p, err).ExecuteBatch(t.Context(), tasks)
		clear(tasks)
		expect.OK(t, errors.Join(err, p.Close()))
		expect.Equal(t, "accepted", n, 3000)
		expect.List(t, "order", seen.All(), upTo(3000)...)
	})
}

func TestInterruptedBatchAcceptsAPrefix(t *testing.T) {
	inBubbles(t, map[string]error{"cancelled": context.Canceled, "shut down": core.ErrShutdown}, func(t *testing.T, want error) {
		p, c := newPool(t, core.Single(), core.WithQueue(3)), newCrowd(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		tasks, accepted := []func(){c.task(), c.task(), c.task(), c.task(), c.task(), c.task()}, 0
		batch := inBackground(func() (err error) { accepted, err = p.ExecuteBatch(ctx, tasks); return err })
		if errors.Is(want, core.ErrShutdown) {
			p.Shutdown()
		} else {
			cancel()
		}
		batch.expectResult(t, want)
		expect.Equal(t, "accepted", accepted, 4)
		c.releaseAll()
		c.expectStarted(0, 1, 2, 3)
	})
}
