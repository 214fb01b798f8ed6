package core

import (
	"context"

	"github.com/ringpool/ringpool/internal/shim"
)

type lifecycle struct {
	// refs counts the reasons not to terminate: the queue until it is closed and drained,
	// the side and the holds unless empty, each worker to the end of its tear-down, each
	// helper and each running ShutdownNow. It never rises from 0.
	refs shim.Int32
	// drained is set by whoever gives up the queue's reference.
	drained shim.Bool
	// cause is set at most once, before termination, to why tasks were discarded.
	cause shim.Pointer[error]

	closing, terminated chan struct{}
	ctx                 context.Context
	interrupt           context.CancelCauseFunc
}

func (l *lifecycle) init() {
	l.refs.Store(1)
	l.closing, l.terminated = make(chan struct{}), make(chan struct{})
	l.ctx, l.interrupt = context.WithCancelCause(context.Background())
}

// Context returns a context that ends at [PoolOf.ShutdownNow], with [ErrShutdown] as its
// cause. Long tasks should watch it.
func (p *PoolOf[T]) Context() context.Context { return p.life.ctx }

// Shutdown makes the pool refuse new tasks, and returns at once. Running and queued tasks
// finish, also on a paused pool, with the nested work that [Submit] describes. It may
// be called repeatedly, and from a task.
func (p *PoolOf[T]) Shutdown() {
	p.shut(ShuttingDown)
	p.staff()
	p.checkDrained()
}

// ShutdownNow is Shutdown, but also ends the pool's context and removes the tasks that
// have not started. It returns the plain ones: those of the queue in order, then those of
// lanes. Futures and groups get [ErrShutdown] instead. A task that a worker holds still runs.
func (p *PoolOf[T]) ShutdownNow() (unstarted []T) {
	if !p.acquire() {
		p.life.interrupt(ErrShutdown)
		return nil
	}
	defer p.release()
	p.shut(Stopping)
	var cancelled []evicted[T]
	for _, e := range p.evict() {
		switch {
		case e.cancelled != nil:
			cancelled = append(cancelled, e)
		case e.job != nil:
			p.counts.removed.Add(1)
			e.job.Body.Finish(ErrShutdown)
		default:
			p.counts.removed.Add(1)
			unstarted = append(unstarted, e.task)
		}
	}
	// Only now, or a queued child of a running task would seem cancelled by its parent.
	p.life.interrupt(ErrShutdown)
	p.staff()
	p.quieter.Fire()
	p.dropEvicted(cancelled, nil)
	return unstarted
}

// shut ends admission. Every caller takes every step, so none returns before they are done.
func (p *PoolOf[T]) shut(to State) {
	if p.advance(to) {
		shim.Close(p.life.closing)
	}
	p.queue.Close()
	p.hurryLine()
	for _, holder := range p.holders() {
		holder.Shutdown()
	}
}

// AwaitTermination waits until the pool has terminated, when no task is running and none
// will, or until ctx ends. It returns nil if the pool has terminated, whatever ctx says.
func (p *PoolOf[T]) AwaitTermination(ctx context.Context) error {
	if !shim.Recv2(p.life.terminated, ctx.Done()) && p.State() != Terminated {
		return ctx.Err()
	}
	return nil
}

// Close shuts the pool down and waits for it to terminate, so a task must not call it.
// It returns an error only if tasks were discarded because no worker could be set up.
func (p *PoolOf[T]) Close() error {
	p.Shutdown()
	shim.Recv(p.life.terminated)
	if cause := p.life.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}

// finished reports whether no more work can come to a worker. An empty queue is not
// enough, since a submitter that saw the pool running may offer until it is closed.
// Holds are read before the side, because a holder feeds it and then detaches.
func (p *PoolOf[T]) finished() bool {
	return !p.load().running() && !p.holds.any.Load() && p.side.size.Load() == 0 && p.queue.Drained()
}

func (p *PoolOf[T]) checkDrained() {
	if !p.load().running() && p.queue.Drained() && p.life.drained.CompareAndSwap(false, true) {
		p.staff()
		p.release()
	}
}

// acquire takes a reference, unless the pool is past needing them.
func (p *PoolOf[T]) acquire() bool {
	for n := p.life.refs.Load(); n > 0; n = p.life.refs.Load() {
		if p.life.refs.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (p *PoolOf[T]) release() {
	if p.life.refs.Add(-1) > 0 {
		return
	}
	p.advance(Tidying)
	if p.onTerminated == nil {
		p.terminate()
		return
	}
	// The caller may be Shutdown, which returns at once, or may hold a lock.
	shim.Go(func() {
		defer p.terminate()
		p.shield(nil, p.onTerminated)
	})
}

func (p *PoolOf[T]) terminate() {
	p.retry.stop()
	if p.stall != nil {
		p.stall.stop()
	}
	p.advance(Terminated)
	shim.Close(p.life.terminated)
}
