//go:build explore

package explore_test

import (
	"context"
	"slices"
	"testing"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/explore"
	"github.com/ringpool/ringpool/lane"
)

// onLimit sends the scene's tasks through a new limit.
func (s *scene) onLimit(n, backlog int) *lane.Limit {
	l, err := lane.NewLimit(s.pool, n, lane.WithBacklog(backlog))
	explore.Require(err == nil, "NewLimit: %v", err)
	s.ex, s.limit, s.uncounted = l, n, true // the pool counts a task once it leaves the lane
	s.warm()
	return l
}

// requireBusy checks that a lane at rest uses all its slots if it has a backlog, and all its
// backlog if a submitter waits.
func requireBusy(read func() lane.Stats, slots int) {
	explore.Unexplored(func() {
		stats := read()
		explore.Require(stats.Backlog == 0 || stats.Running >= slots, "a task waits beside a free slot: %+v", stats)
		explore.Require(stats.Waiting == 0 || stats.Backlog == stats.Capacity, "a submitter waits beside room: %+v", stats)
	})
}

func TestExploreLimit(t *testing.T) {
	t.Run("keeps order as its runner leaves", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.onLimit(1, 4)
			s.fill(1)
			s.race(s.open, func() { s.execute(nil); s.execute(nil) })
			explore.Require(slices.Equal(s.started, s.tasks), "tasks are stranded or out of order")
		}, core.Fixed(2))
	})
	t.Run("uses every slot and no more", func(t *testing.T) {
		check(t, 3, func(s *scene) {
			l := s.onLimit(2, 4)
			s.race(func() { s.execute(s.block); s.execute(s.block); s.execute(s.block) })
			requireBusy(l.Stats, 2)
		}, core.Fixed(3))
	})
	t.Run("also after short tasks", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			l := s.onLimit(2, 8)
			s.quicken()
			s.race(func() { s.execute(nil); s.execute(s.block); s.execute(s.block); s.execute(s.block) })
			requireBusy(l.Stats, 2)
		}, core.Fixed(3))
	})
	t.Run("against SetLimit", func(t *testing.T) {
		check(t, 3, func(s *scene) {
			l := s.onLimit(1, 4)
			s.limit = 2
			s.race(func() { s.execute(s.block); s.execute(s.block) }, func() { explore.Require(l.SetLimit(2) == nil, "SetLimit failed") })
			requireBusy(l.Stats, 2)
		}, core.Fixed(2))
	})
	t.Run("a waiting submitter against a runner and its cancellation", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			l := s.onLimit(1, 1)
			s.fill(2)
			ctx, cancel := explore.WithCancel()
			s.given(func() {
				s.start(func() { s.executeWait(ctx, nil, context.Canceled) }, func() { s.executeWait(background, nil) })
			})
			s.race(s.open, cancel)
			requireBusy(l.Stats, 1)
		}, core.Single())
	})
	t.Run("against Pause and AwaitIdle", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.onLimit(1, 4)
			s.fill(1)
			s.race(s.open, func() {
				s.pool.Pause()
				task := s.execute(nil)
				explore.Require(s.running.Load() >= 0 && task.runs == 0, "a task started during a pause")
				s.pool.Resume()
				explore.Require(s.pool.AwaitIdle(background) == nil && task.ends == 1, "AwaitIdle returned early")
			})
			explore.Require(s.actors == 0, "AwaitIdle missed the pool going idle")
		}, core.Single())
	})
	eachShutdown(t, 1, func(s *scene, shutdown func()) {
		s.onLimit(1, 1)
		submit := func() { s.executeWait(background, nil, core.ErrShutdown) }
		s.race(func() { submit(); submit() }, shutdown)
	}, core.Single())
}

func TestExploreLaneWithAHelpingWaiter(t *testing.T) {
	t.Run("of its own", func(t *testing.T) {
		eachShutdown(t, 1, func(s *scene, shutdown func()) {
			s.onLimit(1, 1)
			s.parent(core.ErrShutdown, context.Canceled)
			s.race(s.open, shutdown)
		}, core.Single())
	})
	t.Run("of another lane, which an older task is about to wait for", func(t *testing.T) {
		check(t, 1, func(s *scene) {
			limit := s.onLimit(1, 4)
			levels, err := lane.NewPriority(s.pool, 1)
			explore.Require(err == nil, "NewPriority: %v", err)
			s.nested, s.limit = true, 3
			waitFor := func(ctx context.Context, ex core.Executor) {
				s.ex = ex
				task, f := s.submit(ctx, nil)
				_ = task.get(ctx, f)
			}
			s.queued(background, func(ctx context.Context) { s.block(); waitFor(ctx, levels.Level(0)) })
			s.ex = levels.Level(0)
			s.queued(background, func(ctx context.Context) { waitFor(ctx, limit) })
			s.race(s.open)
		}, core.Single())
	})
	t.Run("of the pool's", func(t *testing.T) {
		check(t, 1, func(s *scene) {
			s.warm()
			s.parent(core.ErrSaturated)
			s.onLimit(1, 2)
			s.limit++ // the parent
			s.race(s.open, func() { s.execute(nil) })
		}, core.Fixed(2))
	})
}

func TestExplorePriorityStartsTheUrgentTaskFirst(t *testing.T) {
	check(t, 3, func(s *scene) {
		levels, err := lane.NewPriority(s.pool, 2)
		explore.Require(err == nil, "NewPriority: %v", err)
		s.uncounted, s.ex = true, levels.Level(0)
		s.fill(1)
		s.race(s.open, func() {
			s.execute(nil)
			s.ex = levels.Level(1)
			s.execute(nil)
		})
		explore.Require(slices.Equal(s.started, s.tasks), "tasks are stranded or out of order")
	}, core.Single())
}

// quicken runs tasks through the scene's lane. The clock stands still meanwhile, so the lane takes
// its tasks to be very short, and uses its short paths from then on.
func (s *scene) quicken() {
	s.given(func() {
		for range 100 {
			explore.Require(s.ex.ExecuteWait(background, func() {}) == nil, "a task was refused")
		}
	})
}

func (s *scene) keyed(opts ...lane.Option) *lane.Keyed[string] {
	keyed, err := lane.NewKeyed[string](s.pool, opts...)
	explore.Require(err == nil, "NewKeyed: %v", err)
	s.uncounted, s.ex = true, keyed.Key("a")
	s.warm()
	return keyed
}

func TestExploreKeyed(t *testing.T) {
	twoKeys := func(s *scene, keyed *lane.Keyed[string]) {
		s.race(func() {
			first := s.execute(nil)
			s.execute(func() { explore.Require(first.ends == 1, "a key's tasks overlapped"); s.block() })
			s.ex = keyed.Key("b")
			s.execute(s.block)
		})
		requireBusy(keyed.Stats, 2)
	}
	t.Run("runs a key in order and keys in parallel", func(t *testing.T) {
		check(t, 3, func(s *scene) { twoKeys(s, s.keyed()) }, core.Fixed(2))
	})
	t.Run("also after short tasks", func(t *testing.T) {
		check(t, 2, func(s *scene) { keyed := s.keyed(); s.quicken(); twoKeys(s, keyed) }, core.Fixed(2))
	})
	eachShutdown(t, 1, func(s *scene, shutdown func()) {
		s.keyed(lane.WithShare(1))
		s.limit = 1
		s.fill(2)
		s.race(s.open, func() { s.executeWait(background, nil, core.ErrShutdown) }, shutdown)
	}, core.Single())
}
