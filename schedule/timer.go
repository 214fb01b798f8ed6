package schedule

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// A timer holds a promise until it is due. It is attached to its pool for as long as it may
// come due again.
type timer[T any] struct {
	seam.Promise[T]
	hold seam.Hold
	plan *plan // nil for a task that runs once

	mu    shim.Mutex
	alarm *shim.Timer
	due   time.Duration // on the pool's clock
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
	t.plan, t.due = p, later(now, max(delay, 0))
	t.Init(ctx, host, t, fn, false)
	if err := host.Attach(&t.hold, t); err != nil {
		t.Abort(err)
		return nil, err
	}
	t.arm(now)
	t.Watch()
	return h, nil
}

func (t *timer[T]) host() seam.Host { return t.Port().Host() }

func (t *timer[T]) arm(now time.Duration) {
	t.mu.Lock()
	wait := t.due - now
	switch {
	case t.Settled() || wait <= 0: // if it has settled, Withdrawn may have been already
	case t.alarm == nil:
		t.alarm = shim.AfterFunc(wait, t.fire)
	default:
		t.alarm.Reset(wait)
	}
	t.mu.Unlock()
	if wait <= 0 {
		t.fire()
	}
}

// fire hands the task to the pool, if it is due. A periodic task's alarm can ring late, for a
// run that Shutdown has fired already.
func (t *timer[T]) fire() {
	host := t.host()
	t.mu.Lock()
	due := host.Now() >= t.due && t.Due()
	t.mu.Unlock()
	switch {
	case !due:
	case !host.Feed(&t.Job):
		t.Abort(core.ErrShutdown)
	case t.plan == nil:
		t.Withdrawn()
	}
}

// Finish implements seam.Body.
func (t *timer[T]) Finish(err error) {
	if p := t.plan; p != nil && !t.Settled() {
		host, again := t.host(), p.ran && (err == nil || p.persist)
		if p.ran = false; again {
			if err = t.Cancelled(); err == nil && t.repeat(host) {
				return
			}
			err = cmp.Or(err, core.ErrShutdown)
		}
	}
	t.Promise.Finish(err)
	if t.plan != nil {
		t.Withdrawn()
	}
}

// repeat arms the next run, and reports false if there is to be none.
func (t *timer[T]) repeat(host seam.Host) bool {
	now := host.Now()
	t.mu.Lock()
	t.due = t.plan.next(t.due, now)
	t.mu.Unlock()
	if !host.Running() || !t.Repeat() {
		return false
	}
	if host.Running() {
		t.arm(now)
	} else {
		t.AbortIfNotDue(core.ErrShutdown) // Shutdown may have come while it still seemed to run
	}
	return true
}

// Withdrawn implements seam.Withdrawer.
func (t *timer[T]) Withdrawn() {
	t.mu.Lock()
	if t.alarm != nil {
		t.alarm.Stop()
	}
	t.mu.Unlock()
	t.host().Detach(&t.hold)
}

// Shutdown implements seam.Holder. A task that is due runs, even if its alarm has yet to ring.
func (t *timer[T]) Shutdown() {
	t.fire()
	t.AbortIfNotDue(core.ErrShutdown)
}

// Evict implements seam.Holder. What was due is with the pool already.
func (t *timer[T]) Evict() []seam.Task {
	t.AbortIfNotDue(core.ErrShutdown)
	return nil
}
