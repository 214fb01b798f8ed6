package core

import (
	"context"

	"github.com/ringpool/ringpool/internal/seam"
)

// A Future is the outcome of one task. It settles exactly once: with the task's value and
// error, a *[PanicError], the error of a cancellation, [ErrDiscarded] or [ErrShutdown].
// All methods are safe for concurrent use.
type Future[T any] struct{ promise seam.Promise[T] }

// Submit runs fn on ex and returns its future. It applies the policy as Execute does, with
// [Block] waiting until ctx ends, and it returns ctx's error if that has ended already.
//
// The context that fn is given ends with ctx, with Cancel and with ShutdownNow, and once fn
// and all that was submitted under that context have finished. A task that passes it on to
// Submit, Get or a [Group] on its own pool runs the unstarted work itself rather than be
// refused or wait, also while the pool is shutting down.
func Submit[T any](ctx context.Context, ex Executor, fn func(context.Context) (T, error)) (*Future[T], error) {
	f := new(Future[T])
	if err := f.submit(ctx, portOf(ex), fn, seam.Policy); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Future[T]) submit(ctx context.Context, port seam.Port, fn func(context.Context) (T, error), mode seam.Mode) error {
	if fn == nil {
		return ErrNilTask
	}
	if err := ctx.Err(); err != nil && port.Host().Running() {
		return err
	}
	p := &f.promise
	p.Init(ctx, port, p, fn, true)
	err := p.Caller().Submit(ctx, port, &p.Job, mode)
	if err != nil {
		p.Abort(err)
	}
	return err
}

// Get waits for the outcome. If ctx ends first it returns ctx's error, which affects nobody
// else. Once the future has settled it returns the outcome, whatever ctx says.
//
// A task that waits here runs only this future's work, so to keep its worker busy it should get
// its futures in the reverse order of submission, or use [InvokeAll].
func (f *Future[T]) Get(ctx context.Context) (T, error) { return f.promise.Get(ctx) }

// Cancel settles the future with context.Canceled, and reports false if it had settled
// already. A queued task never runs, and its slot frees when a worker reaches it. A running
// task's context ends; [Future.Join] waits for it to return.
func (f *Future[T]) Cancel() bool { return f.promise.Abort(context.Canceled) }

// Done returns a channel that is closed when the future settles. Unlike Get, waiting on it
// does not run unstarted work.
func (f *Future[T]) Done() <-chan struct{} { return f.promise.Done() }

// Join waits until the future has settled and its task is not running, even if it was
// cancelled. It returns an error only if ctx ends first.
func (f *Future[T]) Join(ctx context.Context) error { return f.promise.Join(ctx) }
