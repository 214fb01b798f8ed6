package core

import (
	"context"
	"errors"
	"runtime"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
	"github.com/ringpool/ringpool/lfqueue"
)

// A Policy says what Execute and Submit do with a task when the pool is saturated. No
// policy applies after shutdown.
type Policy interface {
	// function returns the user's function, if there is one, for New to check its type.
	function() any
}

type builtInPolicy uint8

// The built-in policies.
const (
	// Abort returns ErrSaturated.
	Abort builtInPolicy = iota
	// CallerRuns runs the task on the submitter, without hooks. A panic goes to the handler.
	CallerRuns
	// Discard drops the task and returns nil.
	Discard
	// DiscardOldest drops the head of the queue and tries again.
	DiscardOldest
	// Block waits for room, as ExecuteWait does.
	Block
)

func (builtInPolicy) function() any { return nil }

type policyFunc[T any] func(T) error

func (f policyFunc[T]) function() any { return (func(T) error)(f) }

// PolicyFunc makes a policy that calls decide on the submitter. T is the pool's task type.
//
//   - nil says that decide has run the task or seen to it that it will run, which counts
//     as run by the caller.
//   - [ErrDiscarded] drops the task as [Discard] does.
//   - Any other error is what the submission returns.
//
// A future whose task decide neither runs nor keeps settles with ErrDiscarded once the
// garbage collector has noticed, though it counts as run by the caller.
func PolicyFunc[T any](decide func(task T) error) Policy { return policyFunc[T](decide) }

func (p *PoolOf[T]) applyPolicy(ctx context.Context, it item[T]) error {
	policy := p.config.Load().policy
	builtIn, ok := policy.(builtInPolicy)
	if !ok {
		return p.askPolicy(policy.(policyFunc[T]), it)
	}
	switch builtIn {
	case Abort:
		return p.reject(ErrSaturated)
	case Block:
		return p.submitSlow(ctx, it, seam.Wait, untried) // Reconfigure has just chosen it
	case DiscardOldest:
		return p.displaceOldest(it)
	case Discard:
		p.drop(it, ErrDiscarded, &p.counts.dropped)
	case CallerRuns:
		p.counts.callerRan.inc()
		p.runHere(it)
	}
	return nil
}

func (p *PoolOf[T]) displaceOldest(it item[T]) error {
	for {
		if oldest, status := p.queue.Poll(); status == lfqueue.OK {
			// The cell is the newcomer's, not a waiting submitter's, who would be the next to be dropped.
			if status = p.queue.Offer(it); status == lfqueue.OK && (p.lot.NeedsWake() || !p.queueing(p.config.Load())) {
				p.staff()
			}
			p.checkDrained() // after Shutdown, this may have been the last task
			p.drop(oldest, ErrDiscarded, &p.counts.discarded)
			if status == lfqueue.OK {
				return nil
			}
		}
		switch p.admit(it, lastChance) {
		case lfqueue.OK:
			return nil
		case lfqueue.Closed:
			return p.reject(ErrShutdown)
		}
	}
}

// runHere runs an item on a goroutine that is not a worker.
func (p *PoolOf[T]) runHere(it item[T]) {
	it, _ = it.unstamp()
	var out outcome
	var seat *seam.Seat
	if it.job != nil {
		seat = new(seam.Seat)
		if out.err = it.job.Body.Start(); out.err != nil {
			it.job.Body.Finish(out.err)
			return
		}
		defer func() { it.job.Body.Finish(out.error()) }()
	}
	p.shield(&out, func() { out.err = it.call(p.handle, seat) })
}

func (p *PoolOf[T]) askPolicy(decide policyFunc[T], it item[T]) error {
	task, lent := it.task, (*loan)(nil)
	if it, _ = it.unstamp(); it.job != nil {
		task, lent = p.lend(it)
	}
	err := decide(task)
	switch {
	case err != nil && errors.Is(err, ErrDiscarded) && lent.claim():
		p.drop(it, err, &p.counts.dropped)
	case err != nil && lent.claim():
		return p.reject(err)
	default:
		p.counts.callerRan.inc()
		if lent != nil && !lent.claimed.Load() {
			runtime.AddCleanup(lent, loan.forfeit(*lent, it.job), struct{}{})
		}
	}
	return nil
}

// lend returns a function for the policy that runs a job at most once, now or later.
func (p *PoolOf[T]) lend(it item[T]) (T, *loan) {
	if future, ok := it.job.Body.(interface{ Lend() }); ok {
		future.Lend()
	}
	lent := &loan{new(shim.Bool)}
	return itemOf[T](seam.Task{Func: func() {
		if lent.claim() {
			p.runHere(it)
		}
	}}).task, lent
}

// A loan is a job in the hands of a user's policy. It is reachable only through the
// function that the policy was given.
type loan struct {
	// claimed is set by the one party that runs, drops or refuses the job.
	claimed *shim.Bool
}

// claim reports whether the caller decides the task's fate. A plain task has no loan.
func (l *loan) claim() bool { return l == nil || l.claimed.CompareAndSwap(false, true) }

// forfeit returns what to do when the function has been collected.
func (l loan) forfeit(job *seam.Job) func(struct{}) {
	return func(struct{}) {
		if l.claim() && !taken(job.Body.Start()) {
			job.Body.Finish(ErrDiscarded)
		}
	}
}
