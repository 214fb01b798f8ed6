//go:build explore

package explore_test

import (
	"context"
	"testing"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/explore"
	"github.com/ringpool/ringpool/internal/shim"
	"github.com/ringpool/ringpool/schedule"
)

// after schedules a task for a second from now. The handle is nil if the pool has shut down.
func (s *scene) after(ctx context.Context) (*task, *schedule.Handle[int]) {
	s.uncounted = true // it counts only once it is due
	start := shim.Now()
	t, fn := s.newJob(func(context.Context) { explore.Require(shim.Since(start) >= time.Second, "a task started early") })
	h, err := schedule.After(ctx, s.pool, time.Second, fn)
	if t.submitted(err, []error{core.ErrShutdown}).accepted {
		t.follow(h)
	}
	return t, h
}

// comingDue returns a scheduled task just as its second has passed.
func (s *scene) comingDue() (t *task, h *schedule.Handle[int]) {
	s.given(func() { s.pool.Prestart(); t, h = s.after(background) })
	explore.Sleep(time.Second)
	return t, h
}

func TestExploreTimerAgainstCancel(t *testing.T) {
	check(t, 2, func(s *scene) {
		task, h := s.comingDue()
		s.race(func() { task.cancel(h) })
	}, core.Single())
}

func TestExploreTimerAgainstShutdown(t *testing.T) {
	t.Run("a due task still runs", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			task, h := s.comingDue()
			s.race(func() { s.close(); _ = task.get(background, h) })
		}, core.Single())
	})
	t.Run("as it comes due", func(t *testing.T) {
		eachShutdown(t, 1, func(s *scene, shutdown func()) {
			task, h := s.comingDue()
			s.race(shutdown, func() { task.cancel(h) })
		}, core.Single())
	})
	t.Run("as it is set", func(t *testing.T) {
		eachShutdown(t, 2, func(s *scene, shutdown func()) {
			s.race(shutdown, func() { s.after(background) })
		}, core.Single())
	})
}

func TestExploreTimerAgainstAHelpingWaiter(t *testing.T) {
	check(t, 2, func(s *scene) {
		s.nested, s.limit = true, 2
		s.queued(background, func(ctx context.Context) {
			s.block()
			task, h := s.after(ctx)
			_ = task.get(ctx, h)
		})
		s.open()
		explore.Sleep(time.Second)
		explore.Rest()
		explore.Unexplored(func() { explore.Sleep(time.Second) }) // in case it was set late
	}, core.Single())
}

// periodic returns a task that repeats every second, just as it first comes due.
func (s *scene) periodic() (h *schedule.Handle[struct{}]) {
	s.uncounted = true
	s.given(func() {
		s.pool.Prestart()
		var err error
		h, err = schedule.FixedRate(background, s.pool, time.Second, time.Second, func(context.Context) error {
			t, run := s.newTask(nil)
			t.accepted = true
			run()
			return nil
		})
		explore.Require(err == nil, "FixedRate: %v", err)
	})
	s.limit = 1 // runs never overlap
	explore.Sleep(time.Second)
	return h
}

func TestExplorePeriodicTaskEnds(t *testing.T) {
	t.Run("Cancel", func(t *testing.T) {
		check(t, 1, func(s *scene) {
			h := s.periodic()
			s.race(func() {
				explore.Require(h.Cancel() && h.Join(background) == nil && s.running.Load() == 0, "Cancel and Join did not end it")
				s.atClose = len(s.started)
			})
			explore.Require(explore.Others() == 2, "something other than the two workers is left")
		}, core.Fixed(2))
	})
	eachShutdown(t, 2, func(s *scene, shutdown func()) {
		h := s.periodic()
		s.race(func() {
			shutdown()
			_, err := h.Get(background)
			explore.Require(isAny(err, core.ErrShutdown), "it ended with %v", err)
		})
	}, core.Single())
}

func TestExploreTimersThatShareAnAlarmAllRun(t *testing.T) {
	check(t, 1, func(s *scene) {
		first, h := s.comingDue()
		var second *task
		s.race(func() { second, _ = s.after(background) }, func() { first.cancel(h) })
		explore.Unexplored(func() { explore.Sleep(time.Second) })
		s.rest()
		explore.Require(second.ends == 1, "the second task is overdue")
	}, core.Single())
}
