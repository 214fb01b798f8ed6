package core

import (
	"time"

	"github.com/ringpool/ringpool/internal/shim"
)

// A yield that only tunes speed puts its goroutine behind everything that is runnable. In a process
// whose other goroutines keep every P busy, that costs whole time slices. So after a yield that took
// longer than slowYield, and a turn for each of its own workers, the pool makes none for
// restFactor times as long.
const (
	slowYield   = 2 * time.Millisecond
	workerTurn  = 4 * time.Microsecond
	restFactor  = 100
	longestRest = 10 * time.Second
)

// giveWay yields, unless that has lately been slow, and reports whether it did.
func (p *PoolOf[T]) giveWay() bool {
	began := p.now()
	if int64(began) < p.counts.yieldFrom.Load() {
		return false
	}
	shim.Defer()
	if took := p.now() - began; took > slowYield+time.Duration(p.load().count())*workerTurn {
		p.counts.yieldFrom.Store(int64(began + min(took, longestRest/restFactor)*restFactor))
	}
	return true
}

// crowd is a number of workers, for each P, of which some are nearly always ready to run.
const crowd = 128

// crowded follows finding no idle worker in a pool that grows rather than queue. If the pool is
// large and workers have been reused since the last call, others are probably just waiting for
// the submitter's P. More would cost memory and slow every switch, so they should run first.
func (p *PoolOf[T]) crowded() bool {
	if p.load().count() < crowd*p.procs {
		return false
	}
	direct := p.counts.direct.Load()
	return direct-p.counts.directSeen.Swap(direct) > 1
}
