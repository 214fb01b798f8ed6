package seam

import (
	"context"

	"github.com/ringpool/ringpool/internal/shim"
)

// The phases of a promise's task.
const (
	ready     = iota // it may start
	notDue           // it may not start yet
	started          // Start has let it
	withdrawn        // it was cancelled first, and its holder has yet to find out
	over             // nothing more will happen to it
)

// A Promise is the working part of a future or a scheduled task's handle: a Body that
// runs a function and keeps its outcome.
type Promise[T any] struct {
	Job
	Scope
	permit Permit
	mu     shim.Mutex
	// settled is true once err and hasValue are final. It is written under mu.
	settled  shim.Bool
	phase    uint8
	hasValue bool
	lent     bool                             // to a user's policy, so it is not a helper's to run; set before anyone can wait
	fn       func(context.Context) (T, error) // nil once it cannot run again
	value    T
	err      error
	done     chan struct{} // made on demand
	unwatch  func() bool   // stops the watch on the parent context, if there is one
	changed  Event         // it has come due or been aborted, or its function has returned after that
}

// A Withdrawer is a Body that holds something for a promise until it is due.
type Withdrawer interface {
	// Withdrawn says that the promise has settled while it was not running.
	Withdrawn()
}

// Repeats reports whether a job may run more than once.
func Repeats(job *Job) bool {
	periodic, ok := job.Body.(interface{ Periodic() bool })
	return ok && periodic.Periodic()
}

// Init readies the promise. body is the promise, or what embeds it. A promise that is not
// due starts only after Due. One that is then not submitted after all needs Abort.
func (p *Promise[T]) Init(ctx context.Context, port Port, body Body, fn func(context.Context) (T, error), due bool) {
	p.Body, p.fn = body, fn
	if !due {
		p.phase = notDue
	}
	p.Open(ctx, port)
	p.permit.Init(&p.Scope)
}

// Start implements Body.
func (p *Promise[T]) Start() error {
	p.mu.Lock()
	phase := p.phase
	switch phase {
	case ready:
		p.phase = started
	case withdrawn:
		p.phase = over
	}
	p.mu.Unlock()
	switch phase {
	case ready:
		return p.Cancelled()
	case withdrawn:
		return p.err
	}
	return ErrTaken
}

// Run implements Body.
func (p *Promise[T]) Run(seat *Seat) (err error) {
	p.permit.Begin(seat)
	defer p.permit.End(seat)
	p.value, err = p.fn(&p.permit)
	return err
}

// Finish implements Body.
func (p *Promise[T]) Finish(err error) {
	p.mu.Lock()
	if p.phase != started {
		p.mu.Unlock()
		return
	}
	p.phase, p.fn = over, nil
	p.Release()
	aborted := p.Settled()
	p.settle(err, true)
	p.mu.Unlock()
	if aborted {
		p.changed.Fire()
	}
}

// Lend says that a user's policy has the job.
func (p *Promise[T]) Lend() { p.lent = true }

// Taken reports whether Start would return ErrTaken.
func (p *Promise[T]) Taken() bool {
	phase := p.phaseNow()
	return phase != ready && phase != withdrawn
}

// Repeat is Finish for a task that is to run again after the next Due. It reports false,
// and does nothing, if the promise has settled.
func (p *Promise[T]) Repeat() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Settled() {
		return false
	}
	p.phase = notDue
	return true
}

// Due lets the task start, and reports whether it was waiting for that.
func (p *Promise[T]) Due() bool {
	p.mu.Lock()
	waiting := p.phase == notDue
	if waiting {
		p.phase = ready
	}
	p.mu.Unlock()
	p.changed.Fire()
	return waiting
}

// Abort settles the promise with err and ends its context, unless it has settled.
func (p *Promise[T]) Abort(err error) bool { return p.abort(err, false) }

// AbortIfNotDue is Abort, only for a task that is waiting for Due.
func (p *Promise[T]) AbortIfNotDue(err error) { p.abort(err, true) }

func (p *Promise[T]) abort(err error, onlyNotDue bool) bool {
	p.mu.Lock()
	phase := p.phase
	if p.Settled() || onlyNotDue && phase != notDue {
		p.mu.Unlock()
		return false
	}
	if phase == started {
		p.Cancel(err)
	} else {
		if p.phase, p.fn = over, nil; phase == ready {
			p.phase = withdrawn
		}
		p.Release()
	}
	p.settle(err, false)
	p.mu.Unlock()
	p.changed.Fire()
	if holder, ok := p.Body.(Withdrawer); ok && phase != started {
		holder.Withdrawn()
	}
	return true
}

func (p *Promise[T]) settle(err error, hasValue bool) {
	if p.Settled() {
		return
	}
	p.err, p.hasValue = err, hasValue
	p.settled.Store(true)
	if p.done != nil {
		shim.Close(p.done)
	}
	if p.unwatch != nil {
		p.unwatch()
	}
}

// Settled reports whether the outcome is known.
func (p *Promise[T]) Settled() bool { return p.settled.Load() }

// This instance makes atomics inline in the user's; see package shim.
var _ = (*Promise[struct{}]).Start
