package core

import (
	"context"
	"fmt"

	"github.com/ringpool/ringpool/internal/shim"
)

// Reconfigure changes the worker counts, queue capacity, keep-alive, core timeout, growth
// order and policy in one step. If it returns an error nothing has changed. Other options
// cannot change, nor can the queue's kind: hand-off, bounded or unbounded.
//
// More room starts queued work and admits waiting submitters at once. A lower max retires
// idle workers at once and busy ones after their task. A capacity below the backlog drops
// nothing, and admits nothing until the backlog is under it.
func (p *PoolOf[T]) Reconfigure(opts ...Option) error {
	if err := p.reconfigure(opts); err != nil {
		return fmt.Errorf("ringpool: %w", err)
	}
	p.nudgeAll()
	p.restaff()
	return nil
}

func (p *PoolOf[T]) reconfigure(opts []Option) error {
	p.reconfiguring.Lock()
	defer p.reconfiguring.Unlock()
	old := p.config.Load()
	s := old.settings
	if err := s.apply(opts); err != nil {
		return err
	}
	if s.capacity >= 0 && s.queueKind() != old.queueKind() {
		return fmt.Errorf("WithQueue cannot change the queue from %s to %s", old.queueKind(), s.queueKind())
	}
	if err := p.check(&s); err != nil {
		return err
	}
	if s.capacity != old.capacity {
		if err := p.queue.SetCapacity(s.capacity); err != nil {
			return err
		}
	}
	p.config.Store(newConfig(s, old.paused))
	return nil
}

// restaff puts new room to use, without waiting for each worker to start the next. Workers
// with a set-up do that before it, and would only start too many together with this loop.
func (p *PoolOf[T]) restaff() {
	if cfg := p.config.Load(); !cfg.holdsBack(p.load()) && !p.lot.Idle() && p.setup == nil {
		for n := p.backlog(); n > 0 && p.startIdle(cfg.eager); {
			n--
		}
	}
	p.staff()
	p.hurryLine()
}

// Pause stops tasks from starting until [PoolOf.Resume] or shutdown. Tasks that workers
// already hold finish, with any nested work that they wait for. Submissions fill the queue
// and then find the pool saturated.
func (p *PoolOf[T]) Pause() { p.setPaused(true) }

// Resume ends a pause. It does nothing to a pool that is not paused.
func (p *PoolOf[T]) Resume() {
	p.setPaused(false)
	p.restaff()
}

func (p *PoolOf[T]) setPaused(paused bool) {
	p.reconfiguring.Lock()
	defer p.reconfiguring.Unlock()
	p.config.Store(newConfig(p.config.Load().settings, paused))
}

// AwaitIdle waits until no task is running or waiting, in the queue or in a lane, or until
// ctx ends. Scheduled tasks that are not yet due do not count. The pool stays open, so it
// may be busy again by the time the call returns. A task must not call it.
func (p *PoolOf[T]) AwaitIdle(ctx context.Context) error {
	for !p.idle() {
		// The last worker may have parked before Listen.
		if quieter := p.quieter.Listen(); !p.idle() && !shim.Recv2(quieter, ctx.Done()) {
			return ctx.Err()
		}
	}
	return nil
}

// idle compares counts that only rise. The ended are read first, so if they equal the
// begun, then at some instant between the two readings all that had begun had ended.
func (p *PoolOf[T]) idle() bool {
	c := &p.counts
	ended := c.driven.Load() + c.discarded.value() + c.removed.Load() + p.completed()
	return ended == c.scheduled.Load()+p.admitted()
}
