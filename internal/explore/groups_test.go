//go:build explore

package explore_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/explore"
)

// A group is a core.Group with a record of its tasks.
type group struct {
	s      *scene
	group  *core.Group
	tasks  []*task
	waited bool
}

func (s *scene) newGroup(ctx context.Context) *group {
	s.uncounted = true // Go does not say whether the pool accepted the task
	return &group{s: s, group: core.NewGroup(ctx, s.ex)}
}

func (g *group) add(ctx context.Context, result error, body func(context.Context)) {
	t, fn := g.s.newJob(body)
	t.outcome = func() error { return context.Canceled } // wait checks why it was skipped
	g.tasks = append(g.tasks, t)
	g.group.Go(ctx, func(ctx context.Context) error {
		explore.Require(!g.waited, "a task started after Wait had returned")
		_, _ = fn(ctx)
		return result
	})
}

func (g *group) wait(allowed ...error) error {
	err := g.group.Wait()
	g.s.running.Add(0) // orders this with the tasks
	g.waited = true
	explore.Require(err == nil || isAny(err, allowed...), "Wait: %v", err)
	for _, t := range g.tasks {
		explore.Require(t.runs == t.ends, "Wait returned while a task was running")
		explore.Require(t.runs == 1 || err != nil, "Wait returned nil although a task was skipped")
	}
	return err
}

func TestExploreGroupWaitsForAllThatStarted(t *testing.T) {
	t.Run("after an error", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.warm()
			s.race(func() {
				g := s.newGroup(background)
				g.add(background, errPlanted, nil)
				g.add(background, nil, awaitCancellation)
				explore.Require(g.wait(errPlanted) != nil, "Wait lost the error")
			})
		}, core.Fixed(2))
	})
	t.Run("while tasks add tasks", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.warm()
			s.nested, s.limit = true, 3
			s.race(func() {
				g := s.newGroup(background)
				g.add(background, nil, func(ctx context.Context) { g.add(ctx, nil, nil); g.add(ctx, nil, nil) })
				_ = g.wait()
			})
		}, core.Fixed(2), core.WithQueue(1))
	})
	two := func(ctx context.Context, s *scene, allowed ...error) func() {
		return func() {
			g := s.newGroup(ctx)
			g.add(ctx, nil, nil)
			g.add(ctx, nil, nil)
			_ = g.wait(allowed...)
		}
	}
	t.Run("against cancellation", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.warm()
			ctx, cancel := explore.WithCancel()
			s.race(two(ctx, s, context.Canceled), cancel)
		}, core.Single())
	})
	eachShutdown(t, 1, func(s *scene, shutdown func()) {
		s.warm()
		s.race(two(background, s, core.ErrShutdown), shutdown)
	}, core.Single())
	t.Run("when TryGo refuses", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.warm()
			s.race(func() {
				g, accepted, ran := s.newGroup(background), 0, 0
				for range 3 {
					if g.group.TryGo(background, func(context.Context) error { ran++; return nil }) {
						accepted++
					}
				}
				explore.Require(g.wait() == nil && ran == accepted && ran >= 2, "%d were accepted and %d ran", accepted, ran)
			})
		}, core.Single(), core.WithQueue(1))
	})
	t.Run("as a helper", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.warm()
			s.nested, s.limit = true, 3
			s.queued(background, func(ctx context.Context) { s.block(); two(ctx, s)() })
			s.race(s.open)
		}, core.Fixed(2), core.WithQueue(1))
	})
}

func TestExploreMapCallsEachInputOnce(t *testing.T) {
	check(t, 2, func(s *scene) {
		s.warm()
		s.uncounted = true
		s.race(func() {
			inputs, calls := []int{0, 1, 2, 3}, 0
			outputs, err := core.Map(background, s.pool, inputs, func(_ context.Context, n int) (int, error) { calls++; return n, nil })
			explore.Require(err == nil && calls == len(inputs) && slices.Equal(outputs, inputs), "%d calls gave %v, %v", calls, outputs, err)
		})
	}, core.Fixed(2))
}

func TestExploreInvokeAnyFindsTheSuccess(t *testing.T) {
	check(t, 2, func(s *scene) {
		s.warm()
		s.uncounted = true
		s.race(func() {
			value, err := core.InvokeAny(background, s.pool,
				func(context.Context) (int, error) { return 0, errors.New("no") },
				func(context.Context) (int, error) { return answer, nil })
			explore.Require(value == answer && err == nil, "InvokeAny returned %d, %v", value, err)
		})
	}, core.Fixed(2))
}
