//go:build explore

package explore_test

import (
	"slices"
	"testing"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/explore"
	"github.com/ringpool/ringpool/internal/shim"
)

func TestExploreSurplusExpiresTogetherAndCoreStays(t *testing.T) {
	expire := func(s *scene) {
		s.fill(s.limit)
		s.open()
		explore.Sleep(keepAlive)
		explore.Rest()
		explore.Unexplored(func() { explore.Sleep(2 * keepAlive) }) // for one that went idle late
		stats := s.rest()
		explore.Require(stats.Workers == stats.Core, "want the core to stay, and no more: %v", stats)
	}
	t.Run("core 1 of 2", func(t *testing.T) { check(t, 1, expire, core.WithWorkers(1, 2), core.WithQueue(0)) })
	t.Run("core 1 of 3", func(t *testing.T) { check(t, 0, expire, core.WithWorkers(1, 3), core.WithQueue(0)) })
	t.Run("core 4 of 8", func(t *testing.T) { check(t, explore.Sampled, expire, core.WithWorkers(4, 8), core.WithQueue(0)) })
}

func TestExploreTaskArrivesAsTheLastWorkerLeaves(t *testing.T) {
	for _, c := range []struct {
		name string
		opts []core.Option
	}{
		{"default queue", nil},
		{"tiny queue", []core.Option{core.WithQueue(2)}},
		{"grow-first", []core.Option{core.WithGrowFirst(true)}},
		{"hand-off", []core.Option{core.WithQueue(0), core.WithPolicy(core.Block)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			check(t, 2, func(s *scene) {
				s.given(func() { s.execute(nil) })
				explore.Sleep(time.Nanosecond)
				s.race(func() { s.execute(nil); s.execute(nil) })
				explore.Require(slices.Equal(s.started, s.tasks), "tasks ran out of order")
			}, append(c.opts, core.WithWorkers(0, 1), core.WithKeepAlive(time.Nanosecond))...)
		})
	}
	t.Run("hand-off never refuses", func(t *testing.T) {
		check(t, 3, func(s *scene) {
			s.given(func() { s.execute(nil) })
			explore.Sleep(keepAlive)
			s.race(func() { s.execute(nil) })
		}, core.Cached(1))
	})
}

func TestExploreSubmitAgainstExpiry(t *testing.T) {
	eachQueue(t, 1, func(s *scene) {
		s.warm()
		explore.Sleep(keepAlive)
		s.race(func() { s.execute(s.block); s.execute(s.block) })
	}, core.Fixed(2), core.WithCoreTimeout(true))
}

func TestExploreSubmitAgainstReconfigure(t *testing.T) {
	t.Run("more workers", func(t *testing.T) {
		eachQueue(t, 2, func(s *scene) {
			s.fill(1)
			s.limit = 3
			s.race(func() { s.execute(s.block); s.execute(s.block) }, func() { s.reconfigure(core.Fixed(3)) })
		}, core.Single())
	})
	t.Run("fewer workers", func(t *testing.T) {
		check(t, 1, func(s *scene) {
			s.warm()
			s.race(func() { s.execute(nil) }, func() { s.reconfigure(core.Single()) })
		}, core.Fixed(2))
	})
	t.Run("a lower max binds later tasks", func(t *testing.T) {
		eachQueue(t, 2, func(s *scene) {
			s.warm()
			s.limit = 1
			s.race(func() { s.reconfigure(core.Single()); s.execute(nil); s.execute(nil) })
		}, core.Fixed(2))
	})
	t.Run("a lower max as tasks end", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			finish := make(chan struct{})
			s.given(func() { s.execute(func() { shim.Recv(finish) }); s.execute(func() { shim.Recv(finish) }) })
			shim.Close(finish)
			stats := s.race(func() { s.reconfigure(core.Single()); s.execute(s.block); s.execute(s.block) })
			explore.Require(stats.Active == 1, "tasks submitted after Reconfigure are above max: %v", stats)
		}, core.Fixed(2))
	})
	t.Run("a lower max as a worker starts", func(t *testing.T) {
		check(t, 1, func(s *scene) {
			s.race(func() { s.execute(s.block) }, func() { s.reconfigure(core.Single()); s.execute(nil) })
		}, core.Fixed(2))
	})
	t.Run("more workers as one expires", func(t *testing.T) {
		check(t, 1, func(s *scene) {
			s.warm()
			s.limit = 2
			explore.Sleep(keepAlive)
			s.race(func() { s.execute(s.block); s.execute(s.block) }, func() { s.reconfigure(core.Fixed(2)) })
		}, core.Single(), core.WithQueue(2), core.WithCoreTimeout(true))
	})
	t.Run("more workers after one has left", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.warm()
			s.fill(1)
			s.pool.Pause()
			s.given(func() { s.execute(s.block); s.reconfigure(core.Single()) }) // the idle stack now has a vacant place
			s.race(s.pool.Resume, func() { s.reconfigure(core.Fixed(2)) })
		}, core.Fixed(2))
	})
	t.Run("a lower max with hand-off", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.warm()
			s.limit = 1
			s.race(func() { s.reconfigure(core.Single()); s.execute(nil); s.execute(nil, core.ErrSaturated) })
		}, core.Fixed(2), core.WithQueue(0))
	})
	t.Run("hand-off above a lower max still answers", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.warm()
			s.fill(2)
			s.race(func() { s.reconfigure(core.Single()); s.execute(nil, core.ErrSaturated) })
		}, core.Fixed(3), core.WithQueue(0))
	})
	t.Run("core timeout", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.warm()
			s.race(func() { s.execute(nil) }, func() { s.reconfigure(core.WithCoreTimeout(true)) })
			explore.Unexplored(func() { explore.Sleep(2 * keepAlive) })
			stats := s.rest()
			explore.Require(stats.Workers == 0, "the worker did not expire: %v", stats)
		}, core.Single())
	})
	t.Run("a smaller queue", func(t *testing.T) {
		check(t, 1, func(s *scene) {
			s.fill(2)
			s.race(s.open, func() { s.executeWait(background, nil) }, func() { s.reconfigure(core.WithQueue(1)) })
		}, core.Single(), core.WithQueue(2))
	})
}

func TestExploreEveryRunningTaskCallsReconfigure(t *testing.T) {
	check(t, 1, func(s *scene) {
		s.limit = 3
		for _, size := range []int{1, 3} {
			s.given(func() { s.execute(func() { s.block(); s.reconfigure(core.Fixed(size)) }) })
		}
		s.given(func() { s.execute(nil) })
		s.race(s.open)
	}, core.Fixed(2), core.WithQueue(2))
}

// failingAfter makes pools whose workers' set-up works n times and then fails for good.
func failingAfter(n int32) func() constructor {
	return func() constructor {
		var tries shim.Int32
		return func(opts ...core.Option) (*core.Pool, error) {
			return core.NewPerWorker(func(int) (func(func()), func(), error) {
				if tries.Add(1) > n {
					return nil, nil, errPlanted
				}
				return func(f func()) { f() }, nil, nil
			}, opts...)
		}
	}
}

func TestExploreSetUpThatFailsForGood(t *testing.T) {
	submit := func(s *scene, tasks int) {
		s.understaffed = true
		for range tasks {
			s.execute(nil)
		}
	}
	runAll := func(tasks int) func(*scene) {
		return func(s *scene) {
			s.race(func() { submit(s, tasks) })
			explore.Require(len(s.started) == tasks, "%d tasks ran, although a worker was set up", len(s.started))
		}
	}
	closing := func(s *scene) { s.race(func() { submit(s, 2); s.close() }) }
	two := []core.Option{core.Fixed(2), core.WithQueue(2)}
	t.Run("after four", func(t *testing.T) { checkOn(t, explore.Sampled, failingAfter(4), runAll(8), core.Fixed(6)) })
	t.Run("after one", func(t *testing.T) { checkOn(t, 2, failingAfter(1), runAll(2), two...) })
	t.Run("after one, against Close", func(t *testing.T) { checkOn(t, 1, failingAfter(1), closing, two...) })
	t.Run("from the start, against Close", func(t *testing.T) { checkOn(t, 1, failingAfter(0), closing, two...) })
	t.Run("against ShutdownNow", func(t *testing.T) {
		checkOn(t, 1, failingAfter(0), func(s *scene) {
			s.understaffed = true
			s.race(func() { s.execute(nil, core.ErrShutdown) }, s.shutdownNow)
		}, two...)
	})
}
