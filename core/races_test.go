package core_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

// A ledger follows numbered tasks, to check that each meets exactly the fate it was promised.
type ledger struct {
	pool            *core.PoolOf[int]
	next            atomic.Int32
	accepted, ended [512]atomic.Int32
}

func newLedger(t *testing.T, opts ...core.Option) *ledger {
	l := new(ledger)
	p, err := core.NewOf(l.end, append(slices.Clip(opts), core.WithDiscardHook(func(id int, _ error) { l.end(id) }))...)
	l.pool = closedAtEnd(t, p, err)
	return l
}

func (l *ledger) end(id int) { l.ended[id].Add(1) }

// loop returns a function that submits n tasks.
func (l *ledger) loop(n int, send func(id int) error) func() {
	return func() {
		for range n {
			if id := int(l.next.Add(1)); send(id) == nil {
				l.accepted[id].Add(1)
			}
		}
	}
}

func (l *ledger) wait(id int) error { return l.pool.ExecuteWait(context.Background(), id) }

func (l *ledger) shutdownNow() {
	for _, id := range l.pool.ShutdownNow() {
		l.end(id)
	}
}

func (l *ledger) check(t *testing.T) {
	t.Helper()
	expect.OK(t, l.pool.Close())
	l.checkFates(t)
}

func (l *ledger) checkFates(t *testing.T) {
	t.Helper()
	var total uint64
	for id := range l.ended {
		expect.Equal(t, "endings of a task", l.ended[id].Load(), l.accepted[id].Load())
		total += uint64(l.accepted[id].Load())
	}
	expect.Equal(t, "accepted", l.pool.Stats().Accepted, total)
}

// stress repeats a race on every shape of pool. In a bubble, a hang is a failure at once.
func stress(t *testing.T, rounds int, race func(t *testing.T, round int, opts []core.Option)) {
	inBubbles(t, shapes, func(t *testing.T, opts []core.Option) {
		for round := range rounds {
			race(t, round, slices.Clip(opts))
		}
	})
}

// afterYields moves a step to a different point of the race in each round.
func afterYields(round int, step func()) func() {
	return func() {
		for range round % 5 {
			runtime.Gosched()
		}
		step()
	}
}

func TestShutdownNowWhileAWorkerIsStarting(t *testing.T) {
	stress(t, 200, func(t *testing.T, round int, opts []core.Option) {
		l := newLedger(t, opts...)
		together(l.loop(5, l.pool.Execute), func() { l.pool.Prestart() }, afterYields(round, l.shutdownNow))
		l.check(t)
	})
}

func TestManySubmitLoopsAgainstOneShutdown(t *testing.T) {
	policies := []core.Policy{core.Abort, core.Block, core.CallerRuns, core.Discard, core.DiscardOldest}
	stress(t, 100, func(t *testing.T, round int, opts []core.Option) {
		l := newLedger(t, opts...)
		if policy := policies[round/10%5]; policy != core.DiscardOldest || l.pool.Stats().Capacity > 0 {
			expect.OK(t, l.pool.Reconfigure(core.WithPolicy(policy)))
		}
		execute, wait := l.loop(80, l.pool.Execute), l.loop(80, l.wait)
		together(execute, wait, execute, afterYields(round, []func(){l.pool.Shutdown, l.shutdownNow}[round%2]), wait, execute)
		l.check(t)
	})
}

func TestSurplusThatExpiresTogetherLeavesExactlyCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.WithWorkers(4, 8), core.WithQueue(0))
		for range 300 {
			expect.OK(t, errorOf(p.ExecuteBatch(t.Context(), slices.Repeat([]func(){func() { time.Sleep(time.Second) }}, 8))))
			expectLoad(t, p, 8, 8, 0)
			time.Sleep(time.Second + time.Minute)
			expectLoad(t, p, 4, 0, 0)
		}
	})
}

func TestTaskArrivesAsTheLastWorkerLeaves(t *testing.T) {
	stress(t, 2, func(t *testing.T, round int, opts []core.Option) {
		keepAlive := time.Duration(round)
		p := newPool(t, append(opts, core.WithWorkers(0, 2), core.WithKeepAlive(keepAlive))...)
		ran := make(chan struct{})
		for range 1000 {
			expect.OK(t, p.ExecuteWait(t.Context(), func() { ran <- struct{}{} }))
			<-ran
			time.Sleep(keepAlive)
		}
	})
}

func TestSubmittersAreWaitingWhenThePoolGrows(t *testing.T) {
	stress(t, 50, func(t *testing.T, round int, opts []core.Option) {
		p := newPool(t, append(opts, core.Single())...)
		n := p.Stats().Capacity + 6
		expect.OK(t, p.Reconfigure(core.WithWorkers(round%2, 1)))
		gate := make(chan struct{})
		defer close(gate)
		send := func() { assertOK(t, p.ExecuteWait(t.Context(), func() { <-gate })) }
		together(append(slices.Repeat([]func(){send}, n), afterYields(round, func() { assertOK(t, p.Reconfigure(core.Fixed(6))) }))...)
		expectLoad(t, p, 6, 6, n-6)
	})
}

func TestSubmittersAreWaitingWhenThePoolShutsDown(t *testing.T) {
	stress(t, 100, func(t *testing.T, round int, opts []core.Option) {
		l := newLedger(t, opts...)
		l.pool.Pause()
		wait := l.loop(100, l.wait)
		together(wait, wait, wait, wait, afterYields(round, []func(){l.pool.Shutdown, l.shutdownNow}[round%2]))
		l.check(t)
	})
}

func TestEveryRunningTaskCallsReconfigure(t *testing.T) {
	stress(t, 1, func(t *testing.T, _ int, opts []core.Option) {
		p := newPool(t, opts...)
		queued := min(p.Stats().Capacity, 1)
		var ran atomic.Int32
		for i := range 2000 {
			expect.OK(t, p.ExecuteWait(t.Context(), func() {
				assertOK(t, p.Reconfigure(core.WithWorkers(i%2, 1+i%5), core.WithQueue(queued*(1+i%20)), core.WithGrowFirst(i%3 == 0)))
				ran.Add(1)
			}))
		}
		expect.OK(t, p.AwaitIdle(t.Context()))
		expect.Equal(t, "ran", ran.Load(), 2000)
	})
}

func TestSetupWorksFourTimesAndThenFailsForGood(t *testing.T) {
	stress(t, 100, func(t *testing.T, round int, opts []core.Option) {
		l := new(ledger)
		var setups, teardowns atomic.Int32
		p, err := core.NewPerWorker(func(int) (func(int), func(), error) {
			if setups.Add(1) > 4 {
				return nil, nil, errBoom
			}
			return l.end, func() { teardowns.Add(1) }, nil
		}, append(opts, core.WithWorkers(8*(round%2), 8), core.WithKeepAlive(0), core.WithErrorHandler(func(error) {}),
			core.WithDiscardHook(func(id int, _ error) { l.end(id) }))...)
		l.pool = closedAtEnd(t, p, err)
		for range 4 {
			together(l.loop(20, p.Execute), l.loop(20, p.Execute))
			time.Sleep(time.Duration(round%3) * time.Millisecond)
		}
		err = p.Close()
		expect.Equal(t, "Close returns the cause if tasks were discarded", errors.Is(err, errBoom), p.Stats().Discarded > 0)
		expect.Equal(t, "tear-downs", teardowns.Load(), min(setups.Load(), 4))
		l.checkFates(t)
	})
}

func TestOneFuncValueSubmittedManyTimes(t *testing.T) {
	stress(t, 20, func(t *testing.T, _ int, opts []core.Option) {
		p := newPool(t, opts...)
		var ran, accepted, returned atomic.Int32
		task := func() { ran.Add(1) }
		send := func() {
			for p.ExecuteWait(t.Context(), task) == nil {
				if accepted.Add(1) == 500 {
					returned.Store(int32(len(p.ShutdownNow())))
				}
			}
		}
		together(send, send, send)
		expect.OK(t, p.Close())
		expect.Equal(t, "ran or returned", ran.Load()+returned.Load(), accepted.Load())
	})
}
