//go:build explore

package explore_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/explore"
)

func TestExploreSubmitAgainstParking(t *testing.T) {
	t.Run("one worker", func(t *testing.T) {
		eachQueue(t, 3, func(s *scene) {
			s.fill(1)
			s.race(s.open, func() { s.execute(nil); s.execute(nil) })
		}, core.Single())
	})
	t.Run("two workers and two submitters", func(t *testing.T) {
		eachQueue(t, 2, func(s *scene) {
			s.warm()
			s.race(func() { s.execute(nil); s.execute(s.block) }, func() { s.execute(s.block) })
		}, core.Fixed(2))
	})
	t.Run("workers that are starting", func(t *testing.T) {
		check(t, 1, func(s *scene) {
			s.race(func() { s.pool.Prestart() }, func() { s.execute(s.block); s.execute(s.block) })
		}, core.Fixed(2))
	})
}

func TestExploreTasksThatWaitForEachOtherAllStart(t *testing.T) {
	t.Run("one by one", func(t *testing.T) {
		eachQueue(t, 2, func(s *scene) {
			s.warm()
			s.race(func() { s.execute(s.block); s.execute(s.block); s.execute(s.block) })
		}, core.Fixed(3))
	})
	t.Run("as a batch", func(t *testing.T) {
		eachQueue(t, 3, func(s *scene) {
			s.warm()
			s.race(func() { s.batch(3, s.block) })
		}, core.Fixed(3))
	})
}

func (s *scene) batch(n int, body func(), allowed ...error) {
	tasks, fs := make([]*task, n), make([]func(), n)
	for i := range n {
		tasks[i], fs[i] = s.newTask(body)
	}
	accepted, err := s.pool.ExecuteBatch(background, fs)
	for i, t := range tasks {
		if i < accepted {
			t.submitted(nil, nil)
		} else {
			t.submitted(err, allowed)
		}
	}
}

func TestExploreExactlyMaxPlusCapacityAreAccepted(t *testing.T) {
	for _, c := range []struct {
		name  string
		bound int
		warm  bool
		opts  []core.Option
	}{
		{"cold", 2, false, []core.Option{core.WithWorkers(1, 2), core.WithQueue(1)}},
		{"warm", 2, true, []core.Option{core.Fixed(2), core.WithQueue(1)}},
		{"no core", 2, false, []core.Option{core.WithWorkers(0, 1), core.WithQueue(2)}},
		{"grow-first", 2, true, []core.Option{core.WithWorkers(1, 2), core.WithQueue(1), core.WithGrowFirst(true)}},
		{"hand-off", 1, true, []core.Option{core.WithWorkers(2, 3), core.WithQueue(0)}},
		{"longer queue", 1, true, []core.Option{core.Fixed(2), core.WithQueue(8)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			check(t, c.bound, func(s *scene) {
				if c.warm {
					s.warm()
				}
				submit := func() { s.execute(s.block, core.ErrSaturated); s.execute(s.block, core.ErrSaturated) }
				explore.Unexplored(func() { // without rest, so that no worker has woken yet
					for range s.limit + s.pool.Stats().Capacity - 3 {
						s.execute(s.block)
					}
				})
				stats := s.race(submit, submit)
				explore.Require(stats.Rejected == 1, "want all but one accepted: %v", stats)
			}, c.opts...)
		})
	}
}

func TestExploreHandOffAgainstParking(t *testing.T) {
	check(t, 1, func(s *scene) {
		s.fill(1)
		submit := func() { s.execute(nil, core.ErrSaturated) }
		s.race(s.open, submit, submit)
	}, core.WithWorkers(1, 2), core.WithQueue(0))
}

func TestExploreOneFuncValueRunsOnceForEachSubmission(t *testing.T) {
	check(t, 1, func(s *scene) {
		s.uncounted = true
		runs := 0
		task := func() { runs++ }
		submit := func() {
			for range 3 { // together, three laps of the ring
				explore.Require(s.pool.ExecuteWait(background, task) == nil, "refused")
			}
		}
		stats := s.race(submit, submit)
		explore.Require(runs == 6 && stats.Completed == 6, "ran %d times: %v", runs, stats)
	}, core.Single(), core.WithQueue(2))
}

func TestExploreOrderSurvivesPanicAndGoexit(t *testing.T) {
	check(t, 3, func(s *scene) {
		s.race(func() { s.execute(func() { panic(errPlanted) }); s.execute(runtime.Goexit); s.execute(nil) })
		explore.Require(slices.Equal(s.started, s.tasks), "tasks ran out of order")
	}, core.Single())
}

func TestExplorePoliciesAgainstATaker(t *testing.T) {
	for _, c := range []struct {
		name     string
		policy   core.Policy
		capacity int
	}{
		{"DiscardOldest", core.DiscardOldest, 1}, {"DiscardOldest with a longer queue", core.DiscardOldest, 8},
		{"Discard", core.Discard, 1}, {"CallerRuns", core.CallerRuns, 1}, {"Block", core.Block, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			check(t, 1, func(s *scene) {
				if s.fill(1 + c.capacity); c.policy == core.CallerRuns {
					s.limit++
				}
				s.race(s.open, func() { s.execute(nil, core.ErrShutdown) }, s.pool.Shutdown)
			}, core.Single(), core.WithQueue(c.capacity), core.WithPolicy(c.policy))
		})
	}
}

func TestExplorePollingWorkersMissNothing(t *testing.T) {
	t.Run("against submissions", func(t *testing.T) {
		check(t, 1, func(s *scene) {
			s.fill(2)
			s.race(s.open, func() { s.execute(nil); s.execute(nil) })
		}, core.Fixed(2), core.WithPolling(1))
	})
	t.Run("against hand-off and Shutdown", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.fill(1)
			s.race(s.open, func() { s.executeWait(background, nil); s.close() })
		}, core.Single(), core.WithQueue(0), core.WithPolling(1))
	})
}

// A pool with a main lock would fail this: the frozen goroutine would be holding it.
func TestExploreAFrozenSubmitterHoldsUpNoCall(t *testing.T) {
	const longest = 60 // operations in a submission
	eachQueue(t, 0, func(s *scene) {
		if explore.Choose(2) == 1 {
			s.warm()
		}
		limit := explore.Choose(longest + 1)
		returned, thaw := explore.RunFor(limit, func() { s.execute(nil, core.ErrShutdown) })
		explore.Require(returned || limit < longest, "a submission takes more steps than are tried")
		explore.Unexplored(func() {
			// A worker may be spinning for the frozen submitter's cell, so there is no rest to wait for.
			s.execute(nil)
			s.pool.Stats()
			s.pool.Shutdown()
			thaw()
		})
	}, core.Single())
}
