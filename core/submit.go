package core

import (
	"context"
	"fmt"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/lfqueue"
)

// Execute submits a task. If the pool is saturated it applies the policy, and after
// shutdown it returns [ErrShutdown]. It may yield to an idle worker that has not woken
// yet, but waits for no task unless the policy says so.
func (p *PoolOf[T]) Execute(task T) error {
	if p.isNil(task) {
		return ErrNilTask
	}
	if p.enqueue(item[T]{task: task}) {
		return nil
	}
	return p.submitSlow(context.Background(), item[T]{task: task}, seam.Policy)
}

// ExecuteWait submits a task, and if the pool is saturated waits for room instead of
// applying the policy. It returns ctx's error if that ends first or has ended already,
// and [ErrShutdown] after shutdown. It is admitted within about a millisecond of there
// being room, and other submitters cannot starve it.
func (p *PoolOf[T]) ExecuteWait(ctx context.Context, task T) error {
	if p.isNil(task) {
		return ErrNilTask
	}
	if ctx.Err() != nil {
		return p.refuseEnded(ctx)
	}
	if p.enqueue(item[T]{task: task}) {
		return nil
	}
	return p.submitSlow(ctx, item[T]{task: task}, seam.Wait)
}

func (p *PoolOf[T]) refuseEnded(ctx context.Context) error {
	if !p.load().running() {
		return p.reject(ErrShutdown)
	}
	return ctx.Err()
}

// enqueue is the steady path of a submission. It reports false if more is needed.
func (p *PoolOf[T]) enqueue(it item[T]) bool {
	cfg := p.config.Load()
	if !p.queueing(cfg) || p.timing != nil && p.timing.samples(p.queue.Offered()) || p.queue.Offer(it) != lfqueue.OK {
		return false
	}
	if p.lot.NeedsWake() || ctl(p.ctl.Load()) < cfg.queueFrom || p.config.Load() != cfg {
		p.announce(cfg)
	}
	return true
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
	if !p.lot.Wake() && (p.load().count() < cfg.eager || p.config.Load() != cfg) {
		p.staff()
	}
}

func (p *PoolOf[T]) submitSlow(ctx context.Context, it item[T], mode seam.Mode) error {
	it = p.sample(it)
	if mode == seam.Policy && p.config.Load().policy == Block {
		mode = seam.Wait
	}
	if mode == seam.Wait {
		if p.line.mode.Load() == lineUrgent {
			return p.waitInLine(ctx, it)
		}
		switch p.admit(it, canWait) {
		case lfqueue.OK:
			return nil
		case lfqueue.Full:
			return p.waitInLine(ctx, it)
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

// batchChunk is how many tasks of a batch enter the queue in one step.
const batchChunk = 128

// ExecuteBatch submits tasks in order, waiting for room as [PoolOf.ExecuteWait] does, and
// returns how many it accepted: all of them, or those before the error. If any task is
// nil it accepts none. It keeps no reference to the slice.
func (p *PoolOf[T]) ExecuteBatch(ctx context.Context, tasks []T) (accepted int, err error) {
	for i := range tasks {
		if p.isNil(tasks[i]) {
			return 0, fmt.Errorf("%w at index %d", ErrNilTask, i)
		}
	}
	if len(tasks) == 0 && !p.load().running() {
		return 0, ErrShutdown
	}
	for accepted < len(tasks) {
		if ctx.Err() == nil {
			accepted += p.offerChunk(tasks[accepted:])
		}
		if accepted < len(tasks) {
			if err := p.ExecuteWait(ctx, tasks[accepted]); err != nil {
				return accepted, err
			}
			accepted++
		}
	}
	return accepted, nil
}

// offerChunk queues one chunk of tasks, or as much of it as fits, if nothing else is due.
func (p *PoolOf[T]) offerChunk(tasks []T) int {
	cfg := p.config.Load()
	if !p.queueing(cfg) {
		return 0
	}
	var buffer [batchChunk]item[T]
	chunk := buffer[:min(len(tasks), batchChunk, cfg.capacity)]
	for i := range chunk {
		chunk[i].task = tasks[i]
	}
	if p.timing != nil {
		for i, first := 0, p.queue.Offered(); i < len(chunk); i++ {
			if p.timing.samples(first + uint64(i)) {
				chunk[i] = chunk[i].stamped(p.now())
			}
		}
	}
	n, _ := p.queue.OfferBatch(chunk) // ExecuteWait deals with a full or closed queue
	if n > 0 {
		p.announce(cfg)
	}
	return n
}
