package core_test

import (
	"path"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func TestReconfigureSetsEverythingInOneStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Fixed(8))
		// A core of 9 is above the old max, and a core timeout would be refused at a keep-alive of 0.
		expect.OK(t, p.Reconfigure(core.WithWorkers(9, 8), core.WithKeepAlive(0), core.WithCoreTimeout(true), core.WithWorkers(1, 2),
			core.WithKeepAlive(time.Second), core.WithQueue(1), core.WithGrowFirst(true), core.WithPolicy(core.Discard)))
		c := occupy(t, p, 2)
		expectLoad(t, p, 2, 2, 0)
		c.add(p, 2)
		c.releaseAll()
		c.expectStarted(0, 1, 2)
		time.Sleep(time.Second)
		expectLoad(t, p, 0, 0, 0)
	})
}

func TestRefusedReconfigureNamesTheCauseAndChangesNothing(t *testing.T) {
	inBubbles(t, map[string]core.Option{
		"max workers":        core.WithWorkers(3, 2),
		"capacity":           core.WithQueue(-1),
		"nil":                nil,
		"hand-off":           core.WithQueue(0),
		"unbounded":          core.WithQueue(core.Unbounded),
		"WithPolicy":         core.WithPolicy(core.PolicyFunc(func(int) error { return nil })),
		"WithName":           core.WithName("other"),
		"WithPinnedThreads":  core.WithPinnedThreads(),
		"WithPolling":        core.WithPolling(time.Second),
		"WithTiming":         core.WithTiming(1),
		"WithPanicHandler":   quietly,
		"WithTerminatedHook": core.WithTerminatedHook(nothing),
	}, func(t *testing.T, bad core.Option) {
		p, _ := saturated(t, 2)
		before := p.Stats()
		err := p.Reconfigure(core.Fixed(4), core.WithQueue(9), core.WithPolicy(core.Discard), bad)
		expect.Mentions(t, err, strings.Split(path.Base(t.Name()), "_")...)
		expect.Equal(t, "stats", atRest(p), before)
		expect.Is(t, p.Execute(nothing), core.ErrSaturated)
	})
}

func TestReconfigureKeepsTheRulesOfNew(t *testing.T) {
	expect.Mentions(t, newPool(t, core.Cached(1)).Reconfigure(core.WithQueue(1)), "hand-off", "bounded")
	expect.Mentions(t, newPool(t, core.Cached(1)).Reconfigure(core.WithPolicy(core.DiscardOldest)), "DiscardOldest")
	unbounded := newPool(t, core.WithQueue(core.Unbounded))
	expect.Mentions(t, unbounded.Reconfigure(core.WithQueue(1)), "unbounded")
	expect.Mentions(t, unbounded.Reconfigure(core.WithWorkers(1, 2)), "never be reached")
	expect.OK(t, unbounded.Reconfigure(core.Fixed(7), core.WithQueue(core.Unbounded)))
	pinned := newPool(t, core.WithPinnedThreads())
	expect.Mentions(t, pinned.Reconfigure(core.WithPolicy(core.CallerRuns)), "pinned")
	expect.Mentions(t, pinned.Reconfigure(core.Fixed(core.MaxPinnedWorkers+1)), "pinned")
}

func TestMoreWorkersStartQueuedWorkAtOnce(t *testing.T) {
	inBubbles(t, map[string][]core.Option{
		"higher core": {core.Fixed(4)},
		"grow-first":  {core.WithWorkers(1, 4), core.WithGrowFirst(true)},
	}, func(t *testing.T, opts []core.Option) {
		p, c := saturated(t, 5)
		expect.OK(t, p.Reconfigure(opts...))
		c.expectStarted(0, 1, 2, 3)
		expectLoad(t, p, 4, 4, 2)
	})
}

func TestMoreRoomAdmitsWaitersAtOnce(t *testing.T) {
	for _, grow := range []func(capacity int) core.Option{
		func(int) core.Option { return core.Fixed(3) },
		func(int) core.Option { return core.WithWorkers(1, 3) },
		func(capacity int) core.Option {
			if capacity == 0 {
				return core.Cached(3)
			}
			return core.WithQueue(capacity + 2)
		},
	} {
		inBubbles(t, capacities, func(t *testing.T, capacity int) {
			p, c := saturated(t, capacity)
			ctx := t.Context()
			waiters := []pending{waitForRoom(ctx, p, c.task()), waitForRoom(ctx, p, c.task()), waitForRoom(ctx, p, c.task())}
			expect.OK(t, p.Reconfigure(grow(capacity)))
			waiters[0].expectResult(t, nil)
			waiters[1].expectResult(t, nil)
			waiters[2].expectBlocked(t)
		})
	}
}

func TestLowerMaxRetiresIdleWorkersAtOnceAndBusyOnesAfterTheirTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Fixed(5))
		c := occupy(t, p, 5)
		c.release(3, 4)
		expect.OK(t, p.Reconfigure(core.Single()))
		expectLoad(t, p, 3, 3, 0)
		c.add(p, 2)
		c.release(0, 1)
		expectLoad(t, p, 1, 1, 2)
		c.release(2)
		expectLoad(t, p, 1, 1, 1)
	})
}

func TestCapacityBelowTheBacklogDropsNothingAndAdmitsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, c := saturated(t, 5)
		expect.OK(t, p.Reconfigure(core.WithQueue(2)))
		for id := range 4 {
			expect.Is(t, p.Execute(nothing), core.ErrSaturated)
			c.release(id)
		}
		c.add(p, 1)
		expect.Is(t, p.Execute(nothing), core.ErrSaturated)
		c.releaseAll()
		c.expectStarted(upTo(7)...)
	})
}

func TestIdlenessCountsFromTheLastTask(t *testing.T) {
	inBubbles(t, map[string]time.Duration{
		"already over": 5 * time.Second, "shorter": 30 * time.Second, "same": time.Minute, "longer": time.Hour,
	}, func(t *testing.T, keepAlive time.Duration) {
		p := newPool(t, core.Cached(1))
		occupy(t, p, 1).releaseAll()
		time.Sleep(50 * time.Second)
		occupy(t, p, 1).releaseAll()
		time.Sleep(10 * time.Second)
		expect.OK(t, p.Reconfigure(core.WithKeepAlive(keepAlive)))
		if left := keepAlive - 10*time.Second; left > 0 {
			time.Sleep(left - 1)
			expectLoad(t, p, 1, 0, 0)
			time.Sleep(time.Nanosecond)
		}
		expectLoad(t, p, 0, 0, 0)
	})
}
