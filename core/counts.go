package core

import (
	"github.com/puzpuzpuz/xsync/v3"

	"github.com/ringpool/ringpool/internal/shim"
)

// A tally is one worker's counts, so that no task writes to a shared counter. Both only
// rise, and only the slot's owner writes them.
type tally struct {
	completed shim.Uint64
	adopted   shim.Uint64 // accepted on this worker: lanes' tasks, and work never queued
}

// counts are the pool's rarer events. All only rise. The queue counts what enters it.
type counts struct {
	// direct counts items accepted past the queue, before anyone can run them.
	direct shim.Uint64
	// scheduled counts calls of runners, and driven those that have ended or never will.
	scheduled, driven shim.Uint64
	// Each of these is raised once its item's fate is sealed.
	panicked, discarded, removed, setupFailures shim.Uint64
	// largest is the highest worker count that ctl has had.
	largest shim.Int32
	// saturated is set once, when first needed.
	saturated shim.Pointer[saturation]
	helpers   tally
}

// saturation counts what overloaded submitters do, all at once, and so is striped.
type saturation struct {
	rejected, callerRan, dropped *xsync.Counter
}

func (c *counts) saturation() *saturation {
	if s := c.saturated.Load(); s != nil {
		return s
	}
	c.saturated.CompareAndSwap(nil, &saturation{xsync.NewCounter(), xsync.NewCounter(), xsync.NewCounter()})
	return c.saturated.Load()
}

func (c *counts) countDiscarded() { c.discarded.Add(1) }

func (c *counts) sawWorkers(n int) {
	for old := c.largest.Load(); int32(n) > old && !c.largest.CompareAndSwap(old, int32(n)); {
		old = c.largest.Load()
	}
}

func (p *PoolOf[T]) reject(err error) error {
	p.counts.saturation().rejected.Inc()
	return err
}

func (p *PoolOf[T]) completed() uint64 {
	n := p.counts.helpers.completed.Load()
	for parker := range p.lot.All() {
		n += parker.Value.completed.Load()
	}
	return n
}

// admitted counts the accepted tasks that no policy dealt with on the spot.
func (p *PoolOf[T]) admitted() uint64 {
	n := p.queue.Offered() + p.counts.direct.Load() + p.counts.helpers.adopted.Load()
	for parker := range p.lot.All() {
		n += parker.Value.adopted.Load()
	}
	return n
}
