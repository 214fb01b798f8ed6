package core

import (
	"context"
	"fmt"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/lfqueue"
)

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
		if ctx.Err() != nil {
			return accepted, p.refuseEnded(ctx)
		}
		n, status := p.enqueueChunk(tasks[accepted:])
		if accepted += n; status != lfqueue.OK {
			if err := p.submitSlow(ctx, item[T]{task: tasks[accepted]}, seam.Wait, status); err != nil {
				return accepted, err
			}
			accepted++
		}
	}
	return accepted, nil
}

// enqueueChunk is the steady path for the first chunk of tasks. Unless the status is OK, it is that of
// the task after the n that were queued.
func (p *PoolOf[T]) enqueueChunk(tasks []T) (n int, status lfqueue.Status) {
	cfg := p.config.Load()
	if !p.queueing(cfg) {
		return 0, untried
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
	n, status = p.queue.OfferBatch(chunk)
	if n > 0 {
		p.announce(cfg)
	}
	if status == lfqueue.OK && n < len(chunk) {
		status = lfqueue.Full
	}
	return n, status
}
