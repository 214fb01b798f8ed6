package lane_test

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/lane"
)

func TestShutdownRunsTheBacklogAndRefusesTheRest(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		pool := newPool(t, core.Single())
		s, unused := open(pool, 2), open(pool, 2)
		release := block(t, s.at(0))
		var j journal
		wantErr(t, s.at(0).Execute(j.task(0)), nil)
		wantErr(t, s.at(0).Execute(j.task(1)), nil)
		waiter := waitInLine(background, s.at(0), j.task(2))

		pool.Shutdown()
		wantErr(t, <-waiter, core.ErrShutdown)
		wantErr(t, s.at(0).Execute(j.task(3)), core.ErrShutdown)
		wantErr(t, unused.at(0).ExecuteWait(background, j.task(4)), core.ErrShutdown)
		want(t, "state", pool.State(), core.ShuttingDown)
		release()
		j.want(t, 0, 1)
		want(t, "state", pool.State(), core.Terminated)
		wantErr(t, s.at(0).Execute(j.task(5)), core.ErrShutdown)
	})
}

func TestShutdownNowReturnsTheBacklogInOrder(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		pool := newPool(t, core.Single())
		s := open(pool, 4)
		release := block(t, s.at(0))
		var j journal
		for i := range 3 {
			wantErr(t, s.at(i/2).Execute(j.task(i)), nil)
		}
		future := must(core.Submit(background, s.at(0), one))
		waiter := waitInLine(background, s.at(0), j.task(9))

		unstarted := pool.ShutdownNow()
		wantErr(t, <-waiter, core.ErrShutdown)
		wantErr(t, errorOf(future.Get(background)), core.ErrShutdown)
		release()
		j.want(t)
		want(t, "state", pool.State(), core.Terminated)
		want(t, "stats", s.stats(), lane.Stats{Capacity: 4, Accepted: 5, Rejected: 1})
		for _, task := range unstarted {
			task()
		}
		j.want(t, 0, 1, 2)
	})
}

func TestPauseHoldsTheBacklogUntilResumeOrShutdown(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		pool := newPool(t, core.Single())
		ex := open(pool, 400).at(0)
		release := warmUp(t, pool, ex)
		var j journal
		wantErr(t, ex.Execute(j.task(0)), nil)
		wantErr(t, ex.Execute(pool.Pause), nil)
		wantErr(t, ex.Execute(j.task(1)), nil)
		release()
		j.want(t, 0)
		pool.Resume()
		j.want(t, 0, 1)
		pool.Pause()
		wantErr(t, ex.Execute(j.task(2)), nil)
		j.want(t, 0, 1)
		pool.Shutdown()
		j.want(t, 0, 1, 2)
	})
}

func TestPanicsAndGoexitCostNoSlotAndReachTheHooks(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		var panics, befores, afters atomic.Int32
		pool := newPool(t, core.Single(),
			core.WithPanicHandler(func(*core.PanicError) { panics.Add(1) }),
			core.WithBeforeHook(func(func()) { befores.Add(1) }),
			core.WithAfterHook(func(func(), error) { afters.Add(1) }))
		s := open(pool, 64)
		var j journal
		for i := range 2 * testLimit {
			for _, task := range []func(){runtime.Goexit, func() { panic("boom") }, j.task(i)} {
				wantErr(t, s.at(0).Execute(task), nil)
			}
		}
		j.want(t, 0, 1, 2, 3, 4, 5, 6, 7)
		want(t, "panics, before and after hooks", [3]int32{panics.Load(), befores.Load(), afters.Load()}, [3]int32{16, 24, 24})
		want(t, "running", s.stats().Running, 0)
	})
}

func TestTasksThatWaitForEachOtherAllStart(t *testing.T) {
	for name, size := range map[string]core.Option{"fixed": core.Fixed(testLimit), "cached": core.Cached(testLimit)} {
		t.Run(name, func(t *testing.T) {
			eachForm(t, func(t *testing.T, open form) {
				pool := newPool(t, size)
				s := open(pool, 1024)
				for _, emptyTasks := range []int{0, 0, 1000} { // on cold workers, parked ones, and mid-stream
					pool.Pause()
					for i := range emptyTasks {
						wantErr(t, s.at(i).Execute(func() {}), nil)
					}
					var all sync.WaitGroup
					all.Add(testLimit)
					for i := range testLimit {
						wantErr(t, s.at(i).Execute(func() { all.Done(); all.Wait() }), nil)
					}
					pool.Resume()
					wantErr(t, pool.AwaitIdle(background), nil)
				}
			})
		})
	}
}

// The pool's task may wait for two turns: the one under way, and one that was called before it.
func TestABusyLaneHandsItsWorkerBack(t *testing.T) {
	for took, most := range map[time.Duration]int{0: 2 * 64, time.Millisecond: 2} {
		t.Run(took.String(), func(t *testing.T) {
			eachForm(t, func(t *testing.T, open form) {
				pool := newPool(t, core.Single())
				ex, release := open(pool, 1000).at(0), block(t, pool)
				var j journal
				for i := range 1000 {
					wantErr(t, ex.Execute(func() {
						time.Sleep(took)
						if j.task(i)(); i == 500 && pool.Execute(j.task(-1)) != nil {
							t.Error("the pool refused a task")
						}
					}), nil)
				}
				release()
				wantErr(t, pool.AwaitIdle(background), nil)
				if at := slices.Index(j.read(), -1); at < 0 || at > 500+most {
					t.Errorf("the pool's own task ran after %d of the lane's, want at most %d", at, 500+most)
				}
			})
		})
	}
}

func TestAwaitIdleWaitsForTheBacklog(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		pool := newPool(t)
		pool.Pause()
		wantErr(t, open(pool, 1).at(0).Execute(func() {}), nil)
		ctx, cancel := context.WithTimeout(background, time.Hour)
		defer cancel()
		wantErr(t, pool.AwaitIdle(ctx), context.DeadlineExceeded)
		pool.Resume()
		wantErr(t, pool.AwaitIdle(background), nil)
	})
}

func TestAStuckLaneIsReportedAsAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stalls atomic.Int32
		pool := newPool(t, core.Fixed(2), core.WithStallReport(time.Second, func(core.Stall) { stalls.Add(1) }))
		l := must(lane.NewLimit(pool, 1))
		block(t, l)
		time.Sleep(time.Minute)
		want(t, "stalls with no backlog", stalls.Load(), 0)
		block(t, l)
		want(t, "queued in the pool", pool.Stats().Queued, 0)
		time.Sleep(time.Minute)
		want(t, "stalls", stalls.Load(), 1)
	})
}

func TestABusyLaneDoesNotStarveAWaiterOnAHandOffPool(t *testing.T) {
	eachForm(t, func(t *testing.T, open form) {
		pool := newPool(t, core.Single(), core.WithQueue(0))
		ex, start := open(pool, 100).at(0), time.Now()
		for range 100 {
			wantErr(t, ex.Execute(func() { time.Sleep(time.Second) }), nil)
		}
		synctest.Wait()
		wantErr(t, pool.ExecuteWait(background, func() {}), nil)
		want(t, "time waited", time.Since(start), time.Second)
	})
}
