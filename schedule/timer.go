package schedule

import (
	"context"
	"errors"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/seam"
)

// A timer is a promise that waits in its pool's timetable.
type timer[T any] struct {
	seam.Promise[T]
	plan     *plan // nil for a task that runs once
	isListed bool
}

func start[T any](ctx context.Context, pool *core.Pool, delay time.Duration, p *plan, fn func(context.Context) (T, error)) (*Handle[T], error) {
	switch {
	case pool == nil:
		return nil, errors.New("schedule: the pool is nil")
	case fn == nil:
		return nil, core.ErrNilTask
	}
	host := pool.Port().Host()
	if err := ctx.Err(); err != nil && host.Running() {
		return nil, err
	}
	h := new(Handle[T])
	t, now := &h.timer, host.Now()
	due := later(now, max(delay, 0))
	if t.plan = p; p != nil {
		p.due = due
	}
	t.Init(ctx, host, t, fn, false)
	if err := timetableOf(host).add(t, due, now); err != nil {
		t.Abort(err)
		return nil, err
	}
	t.Watch()
	return h, nil
}

func (t *timer[T]) listed() *bool { return &t.isListed }

func (t *timer[T]) job() *seam.Job { return &t.Job }

// Finish implements seam.Body.
func (t *timer[T]) Finish(err error) {
	if p := t.plan; p != nil && p.ran && (err == nil || p.persist) {
		p.ran = false
		host := t.Port().Host()
		now := host.Now()
		p.due = p.next(p.due, now)
		due := p.due
		if err = t.Cancelled(); err == nil && t.Repeat() {
			if err := timetableOf(host).add(t, due, now); err != nil {
				t.Abort(err)
			}
			return
		}
	}
	t.Promise.Finish(err)
}

// Periodic answers seam.Repeats.
func (t *timer[T]) Periodic() bool { return t.plan != nil }

// Withdrawn implements seam.Withdrawer.
func (t *timer[T]) Withdrawn() { timetableOf(t.Port().Host()).remove(t) }
