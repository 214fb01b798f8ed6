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

// counts are the pool's rarer events. All but the hints and spent only rise. The queue
// counts what enters it.
type counts struct {
	// direct counts items accepted past the queue, before anyone can run them.
	direct shim.Uint64
	// scheduled counts calls of runners, and driven those that have ended or never will.
	scheduled, driven shim.Uint64
	// Each of these is raised once its item's fate is sealed.
	panicked, removed, setupFailures shim.Uint64
	discarded                        crowdCount
	// directSeen is direct as crowded last saw it. It is only a hint.
	directSeen shim.Uint64
	// yieldFrom is the time, as a Duration, until which giveWay does not. It too is a hint.
	yieldFrom shim.Int64
	// spent is about how many entries of the queue and the side are jobs that helpers have run.
	spent shim.Int64
	// largest is the highest worker count that ctl has had.
	largest shim.Int32
	// What overloaded submitters do. The last two are accepted as well.
	rejected, callerRan, dropped crowdCount
	helpers                      tally
}

// A crowdCount is a count that many goroutines may raise at once. Like Java's LongAdder, it is
// one word, which is several times cheaper, until two of them collide.
type crowdCount struct {
	// The count is alone plus striped. Both only rise, and striped is set once.
	alone   shim.Uint64
	striped shim.Pointer[xsync.Counter]
}

func (c *crowdCount) inc() {
	if c.striped.Load() == nil {
		if n := c.alone.Load(); c.alone.CompareAndSwap(n, n+1) {
			return
		}
		c.striped.CompareAndSwap(nil, xsync.NewCounter())
	}
	c.striped.Load().Inc()
}

func (c *crowdCount) value() uint64 {
	if striped := c.striped.Load(); striped != nil {
		return c.alone.Load() + uint64(striped.Value())
	}
	return c.alone.Load()
}

func (c *counts) sawWorkers(n int) {
	for old := c.largest.Load(); int32(n) > old && !c.largest.CompareAndSwap(old, int32(n)); {
		old = c.largest.Load()
	}
}

func (p *PoolOf[T]) reject(err error) error {
	p.counts.rejected.inc()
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
