package core

import (
	"context"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/lfqueue"
)

// Execute submits a task. If the pool is saturated it applies the policy, and after
// shutdown it returns [ErrShutdown]. It may yield to an idle worker that has not woken
// yet, but waits for no task unless the policy says so.
func (p *PoolOf[T]) Execute(task T) error {
	return p.submit(nil, item[T]{task: task}, seam.Policy) //nolint:staticcheck // see submit
}

// ExecuteWait submits a task, and if the pool is saturated waits for room instead of
// applying the policy. It returns ctx's error if that ends first or has ended already,
// and [ErrShutdown] after shutdown. It is admitted within about a millisecond of there
// being room, and other submitters cannot starve it. If ctx was given to a task of this
// pool, which could otherwise wait for its own worker, that task runs this one instead.
func (p *PoolOf[T]) ExecuteWait(ctx context.Context, task T) error {
	return p.submit(ctx, item[T]{task: task}, seam.Wait)
}

func (p *PoolOf[T]) refuseEnded(ctx context.Context) error {
	if !p.load().running() {
		return p.reject(ErrShutdown)
	}
	return ctx.Err()
}

// untried is the status of an item that the steady path did not offer to the queue.
const untried = lfqueue.Empty

// submit is the steady path of every single submission. A nil ctx never ends, and saves a call.
func (p *PoolOf[T]) submit(ctx context.Context, it item[T], mode seam.Mode) error {
	if p.isNil(it.task) && it.job == nil {
		return ErrNilTask
	}
	if ctx != nil && ctx.Err() != nil {
		return p.refuseEnded(ctx)
	}
	cfg := p.config.Load()
	if !p.queueing(cfg) || p.timing != nil && p.timing.samples(p.queue.Offered()) {
		return p.submitSlow(ctx, it, mode, untried)
	}
	if status := p.queue.Offer(it); status != lfqueue.OK {
		// These are admit's last looks, in its order.
		if mode == seam.Policy && !cfg.blocks && !p.lot.Idle() && p.load() == ctl(cfg.most) && p.queue.Full() {
			return p.applyPolicy(ctx, it)
		}
		return p.submitSlow(ctx, it, mode, status)
	}
	if p.lot.NeedsWake() || ctl(p.ctl.Load()) < cfg.queueFrom || p.config.Load() != cfg {
		p.announce(cfg)
	}
	return nil
}

// queueing reports whether all that a submission has to do is offer itself to the queue.
func (p *PoolOf[T]) queueing(cfg *config) bool {
	c := ctl(p.ctl.Load())
	return c >= cfg.queueFrom && c <= MaxWorkers && p.line.mode.Load() != lineUrgent
}

// announce follows an offer. The second look at ctl closes the race with a worker that
// left after the first and looked at the queue before the offer; the second look at the
// config closes the same race with Reconfigure.
func (p *PoolOf[T]) announce(cfg *config) {
	timed := p.kicker.mode.Load() != kickerOff && p.lot.NeedsWake()
	if p.lot.Wake() {
		if timed {
			p.wokeWorker()
		}
	} else if p.load().count() < cfg.eager || p.config.Load() != cfg {
		p.staff()
	}
}

// submitSlow takes over from the steady path, which ended in tried.
func (p *PoolOf[T]) submitSlow(ctx context.Context, it item[T], mode seam.Mode, tried lfqueue.Status) error {
	if ctx == nil {
		ctx = context.Background()
	}
	if p.timing != nil {
		it = p.sample(it)
	}
	cfg := p.config.Load()
	if mode == seam.Wait || mode == seam.Policy && cfg.blocks {
		// A second try might win the one cell just freed, and so follow the workers round
		// the ring, cell by cell, fighting them for every cache line.
		if p.line.mode.Load() == lineUrgent || tried == lfqueue.Full && p.load().count() >= cfg.most && !p.outwait(cfg) {
			return p.helpOrWait(ctx, it)
		}
		switch p.admit(it, canWait) {
		case lfqueue.OK:
			return nil
		case lfqueue.Full:
			return p.helpOrWait(ctx, it)
		}
		return p.reject(ErrShutdown)
	}
	err := ErrShutdown
	switch p.admit(it, lastChance) {
	case lfqueue.OK:
		return nil
	case lfqueue.Full:
		if err = ErrSaturated; mode == seam.Policy {
			return p.applyPolicy(ctx, it)
		}
	}
	if mode == seam.Probe {
		return err
	}
	return p.reject(err)
}

// helpOrWait follows finding no room. A job's submitter has tried to help already.
func (p *PoolOf[T]) helpOrWait(ctx context.Context, it item[T]) error {
	if plain, _ := it.unstamp(); plain.job == nil {
		if helper := seam.PermitOn(ctx, p.Port()); helper != nil && p.load().running() && helper.Run(p.Port(), asFunc(plain.task)) {
			return nil
		}
	}
	return p.waitInLine(ctx, it)
}
