package core

import (
	"context"
	"time"

	"github.com/ringpool/ringpool/internal/seam"
)

// An Executor runs functions: it is a [Pool], or a lane on one.
type Executor interface {
	// Execute submits a task, or returns an error if there is no room for it.
	Execute(task func()) error
	// ExecuteWait submits a task, waiting for room until ctx ends.
	ExecuteWait(ctx context.Context, task func()) error
	// Port is how futures, groups, lanes and timers reach the executor. Its result is of
	// no use outside this module. They do not call the other two methods, so a type that embeds
	// an Executor and overrides those does not see their tasks; hooks do.
	Port() seam.Port
}

// portOf names the mistake of a nil executor, which like a nil context is a bug in the caller.
func portOf(ex Executor) seam.Port {
	if pool, ok := ex.(*Pool); ex == nil || ok && pool == nil {
		panic("ringpool: the executor is nil")
	}
	return ex.Port()
}

// Port makes a [Pool] an [Executor].
func (p *PoolOf[T]) Port() seam.Port { return (*host[T])(p) }

// A host is a pool as a seam.Host, which keeps those methods off the public type.
type host[T any] PoolOf[T]

func (h *host[T]) pool() *PoolOf[T] { return (*PoolOf[T])(h) }

func (h *host[T]) Host() seam.Host { return h }

func (h *host[T]) Context() context.Context { return h.life.ctx }

func (h *host[T]) Interrupted() bool {
	return h.pool().State() >= Stopping && h.life.ctx.Err() != nil
}

func (h *host[T]) Now() time.Duration { return h.pool().now() }

func (h *host[T]) Running() bool { return h.pool().load().running() }

func (h *host[T]) Closing() <-chan struct{} { return h.life.closing }

func (h *host[T]) Polling() bool { return h.polling > 0 && h.procs > 1 }

func (h *host[T]) Report(err error) { h.pool().reportError(err) }

func (h *host[T]) Width() int {
	cfg := h.config.Load()
	if h.handOff {
		return cfg.most
	}
	return cfg.eager
}

func (h *host[T]) Submit(ctx context.Context, job *seam.Job, mode seam.Mode) error {
	return h.pool().submit(ctx, item[T]{job: job}, mode)
}

func (h *host[T]) Feed(job *seam.Job) bool {
	p, it := h.pool(), item[T]{job: job}
	if p.timing != nil && p.timing.samples(p.counts.direct.Load()) {
		it = it.stamped(p.now())
	}
	return p.feed(entry[T]{item: it})
}

func (h *host[T]) Schedule(r seam.Runner) bool { return h.pool().feed(entry[T]{runner: r}) }

func (h *host[T]) Help(seat seam.Seat, f func(seam.Worker)) bool {
	p := h.pool()
	if p.State() >= Stopping || !p.acquire() {
		return false
	}
	defer p.release()
	defer p.quieter.Fire()
	helper := &worker[T]{pool: p, tally: &p.counts.helpers, handle: p.handle, seat: seat}
	if p.setup != nil {
		helper.handle = func(task T) { asFunc(task)() } // a worker's own handler is for its goroutine alone
	}
	f(helper)
	return true
}
