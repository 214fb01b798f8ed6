//go:build explore

package explore_test

import (
	"context"
	"errors"
	"testing"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/explore"
	"github.com/ringpool/ringpool/internal/shim"
)

const answer = 42

// A handle is a future or a scheduled task.
type handle interface {
	Get(context.Context) (int, error)
	Join(context.Context) error
	Cancel() bool
	Done() <-chan struct{}
}

// newJob is newTask for a function that takes a context and returns the answer.
func (s *scene) newJob(body func(context.Context)) (*task, func(context.Context) (int, error)) {
	var given context.Context
	t, run := s.newTask(func() {
		if body != nil {
			body(given)
		}
	})
	return t, func(ctx context.Context) (int, error) { given = ctx; run(); return answer, nil }
}

// submit returns a nil future if the submission failed with an allowed error.
func (s *scene) submit(ctx context.Context, body func(context.Context), allowed ...error) (*task, *core.Future[int]) {
	t, fn := s.newJob(body)
	f, err := core.Submit(ctx, s.ex, fn)
	if t.submitted(err, allowed).accepted {
		t.follow(f)
	}
	return t, f
}

// queued submits a future under one fixed schedule.
func (s *scene) queued(ctx context.Context, body func(context.Context)) (t *task, f *core.Future[int]) {
	s.given(func() { t, f = s.submit(ctx, body) })
	return t, f
}

func (t *task) follow(h handle) {
	t.outcome = func() error {
		select {
		case <-h.Done():
			return t.get(background, h, context.Canceled, core.ErrDiscarded, core.ErrShutdown)
		default:
			return errUnsettled
		}
	}
}

// get checks that the outcome is the task's value or an allowed error, and never changes.
func (t *task) get(ctx context.Context, h handle, allowed ...error) error {
	value, err := h.Get(ctx)
	explore.Require(err == nil && value == answer && t.ends == 1 || isAny(err, allowed...), "Get returned %d, %v for %+v", value, err, *t)
	explore.Require(t.got == nil || errors.Is(err, *t.got), "a future settled twice, the second time with %v", err)
	t.got = &err
	return err
}

// cancel checks that Cancel's answer agrees with the outcome.
func (t *task) cancel(h handle) {
	won := h.Cancel()
	err := t.get(background, h, context.Canceled, core.ErrDiscarded, core.ErrShutdown)
	explore.Require(won == errors.Is(err, context.Canceled), "Cancel reported %v, but the outcome is %v", won, err)
	explore.Require(h.Join(background) == nil && t.runs == t.ends, "Join returned while the task was running")
}

func awaitCancellation(ctx context.Context) { shim.Recv(ctx.Done()) }

func TestExploreSettleAgainstCancel(t *testing.T) {
	t.Run("a task that returns", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.fill(1)
			task, f := s.queued(background, nil)
			s.race(s.open, func() { task.cancel(f) }, func() { _ = task.get(background, f, context.Canceled) })
		}, core.Single())
	})
	t.Run("a task that waits for its context", func(t *testing.T) {
		check(t, 3, func(s *scene) {
			s.warm()
			s.race(func() { task, f := s.submit(background, awaitCancellation); task.cancel(f) })
		}, core.Single())
	})
	t.Run("the submitter's context", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.warm()
			ctx, cancel := explore.WithCancel()
			s.race(cancel, func() {
				if task, f := s.submit(ctx, awaitCancellation, context.Canceled); f != nil {
					shim.Recv(f.Done())
					_ = task.get(background, f, context.Canceled)
				}
			})
		}, core.Single())
	})
}

func TestExploreSettleAgainstDiscard(t *testing.T) {
	check(t, 1, func(s *scene) {
		s.fill(1)
		task, f := s.queued(background, nil)
		s.race(s.open, func() { s.execute(nil) }, func() { task.cancel(f) })
	}, core.Single(), core.WithQueue(1), core.WithPolicy(core.DiscardOldest))
}

func TestExploreSettleAgainstShutdownNow(t *testing.T) {
	t.Run("and Cancel", func(t *testing.T) {
		check(t, 1, func(s *scene) {
			s.fill(1)
			task, f := s.queued(background, nil)
			s.race(s.open, s.shutdownNow, func() { task.cancel(f) })
		}, core.Single())
	})
	t.Run("a task that waits for its context", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.warm()
			s.race(s.shutdownNow, func() {
				if task, f := s.submit(background, awaitCancellation, core.ErrShutdown); f != nil {
					_ = task.get(background, f, core.ErrShutdown)
				}
			})
		}, core.Single())
	})
}

func TestExploreSubmitGetSubmitIsNeverRefused(t *testing.T) {
	check(t, 2, func(s *scene) {
		s.race(func() {
			for range 3 {
				task, f := s.submit(background, nil)
				_ = task.get(background, f)
			}
		})
	}, core.Cached(1))
}

// parent leaves a task that, once the gate opens, submits a child and waits for it.
func (s *scene) parent(allowed ...error) {
	s.nested = true
	s.limit++
	s.queued(background, func(ctx context.Context) {
		s.block()
		if child, f := s.submit(ctx, nil, allowed...); f != nil {
			_ = child.get(context.WithoutCancel(ctx), f, allowed...)
		}
	})
}

func TestExploreHelpingWaiter(t *testing.T) {
	t.Run("against a worker", func(t *testing.T) {
		check(t, 3, func(s *scene) {
			s.warm()
			s.parent()
			s.race(s.open)
		}, core.Fixed(2))
	})
	t.Run("against a submitter who fills the queue, and Shutdown", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.parent()
			s.race(s.open, func() { s.execute(nil, core.ErrSaturated); s.close() })
		}, core.Single(), core.WithQueue(1))
	})
	t.Run("against ShutdownNow", func(t *testing.T) {
		check(t, 1, func(s *scene) {
			s.parent(core.ErrShutdown, context.Canceled)
			s.race(s.open, func() { s.shutdownNow(); s.close() })
		}, core.Single())
	})
	t.Run("against Cancel and discard", func(t *testing.T) {
		check(t, 1, func(s *scene) {
			var child *task
			var f *core.Future[int]
			s.nested, s.limit = true, 2
			s.queued(background, func(ctx context.Context) {
				child, f = s.submit(ctx, nil)
				s.block()
				_ = child.get(ctx, f, context.Canceled, core.ErrDiscarded)
			})
			s.race(s.open, func() { child.cancel(f) }, func() { s.execute(nil) })
		}, core.Single(), core.WithQueue(1), core.WithPolicy(core.DiscardOldest))
	})
	t.Run("against another with the same context", func(t *testing.T) {
		check(t, 2, func(s *scene) {
			s.nested, s.limit = true, 2 // one helper at a time
			s.queued(background, func(ctx context.Context) {
				first, f := s.submit(ctx, nil)
				second, g := s.submit(ctx, nil)
				s.block()
				done := make(chan struct{})
				explore.Go(func() { _ = second.get(ctx, g); shim.Close(done) })
				_ = first.get(ctx, f)
				shim.Recv(done)
			})
			s.race(s.open)
		}, core.Single())
	})
}

func TestExploreHelperThatOutlivesItsTask(t *testing.T) {
	check(t, 2, func(s *scene) {
		s.nested, s.limit = true, 2
		s.queued(background, func(ctx context.Context) {
			child, f := s.submit(ctx, nil)
			s.block()
			s.start(func() { _ = child.get(context.WithoutCancel(ctx), f) })
		})
		s.race(s.open, s.close)
	}, core.Single())
}

func TestExploreExecuteWaitFromATaskMakesProgress(t *testing.T) {
	check(t, 3, func(s *scene) {
		s.nested, s.limit = true, 2
		s.queued(background, func(ctx context.Context) { s.block(); s.executeWait(ctx, nil); s.executeWait(ctx, nil) })
		s.race(s.open, func() { s.executeWait(background, nil) })
	}, core.Single(), core.WithQueue(1))
}

func TestExploreTaskContextMadeByTwoAtOnceEnds(t *testing.T) {
	check(t, 2, func(s *scene) {
		task, f := s.queued(background, func(ctx context.Context) {
			s.block()
			s.start(func() { awaitCancellation(ctx) })
			awaitCancellation(ctx)
		})
		s.race(s.open, func() { task.cancel(f) })
	}, core.Single())
}
