// Package schedule runs tasks on a pool after a delay, at a time, or periodically.
//
// A task never starts early, on the monotonic clock. One that is due takes its turn behind
// what the pool has queued, outside the queue's capacity, so no policy refuses or drops it
// and no goroutine waits for it. Tasks take their turns in order of due time, and then of
// scheduling.
//
// Shutdown settles every task that is not yet due with [core.ErrShutdown], and does not wait
// for it. The context that a task is given ends with the one it was scheduled under, with
// Cancel and with ShutdownNow, and serves for nested work as with [core.Submit].
package schedule

import (
	"context"
	"time"

	"github.com/ringpool/ringpool/core"
)

// A Handle is a scheduled task. All methods are safe for concurrent use.
type Handle[T any] struct{ timer timer[T] }

// After runs fn once, when delay has passed. A negative delay is zero.
func After[T any](ctx context.Context, pool *core.Pool, delay time.Duration, fn func(context.Context) (T, error)) (*Handle[T], error) {
	return start(ctx, pool, delay, nil, fn)
}

// At runs fn once, at when. The delay is worked out now, so a later change of the wall clock
// does not move it.
func At[T any](ctx context.Context, pool *core.Pool, when time.Time, fn func(context.Context) (T, error)) (*Handle[T], error) {
	return After(ctx, pool, time.Until(when), fn)
}

// Get waits for the task's outcome, as [core.Future.Get] does. A periodic task's is the error
// that ended it, and is never nil.
func (h *Handle[T]) Get(ctx context.Context) (T, error) { return h.timer.Get(ctx) }

// Cancel settles the handle with context.Canceled and frees its timer and task. It reports
// false if the handle had settled already. A run in progress sees its context end.
func (h *Handle[T]) Cancel() bool { return h.timer.Abort(context.Canceled) }

// Done returns a channel that is closed when the handle settles.
func (h *Handle[T]) Done() <-chan struct{} { return h.timer.Done() }

// Join waits until the handle has settled and no run is in progress. It returns an error only
// if ctx ends first.
func (h *Handle[T]) Join(ctx context.Context) error { return h.timer.Join(ctx) }
