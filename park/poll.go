package park

import (
	"runtime/metrics"
	"time"

	"github.com/ringpool/ringpool/internal/osthread"
	"github.com/ringpool/ringpool/internal/shim"
)

const (
	// looksPerRound is a few microseconds of watching, between readings of the clock.
	looksPerRound = 4096
	// shortestRound is less than any processor needs for a round. It bounds a poll by
	// count, for clocks that stand still, such as that of testing/synctest.
	shortestRound = 500 * time.Nanosecond
	// lockedRounds is how often a locked poller looks for goroutines to yield to.
	lockedRounds = 16
	// threadRounds is how often a poller offers its CPU to other threads, which is a system call.
	threadRounds = 32
)

// seats are the pollers of the whole process. Of the first GOMAXPROCS-1, each holds nil
// or the state of the one parker that may poll in it, so pollers never take every P.
var seats [64]shim.Pointer[shim.Uint64]

// Poll spins for up to d, so that a parked worker sees a wake-up without the scheduler's
// help. It returns as Sleep does, and Nudged when it gives up; the worker should then
// Sleep. It asks stay every few microseconds and gives up if that reports false. locked
// says that the caller is locked to its thread.
//
// At most GOMAXPROCS-1 goroutines of a process poll at once. The newest takes the place
// of an older one, because it is the one that the next Wake will choose.
func (p *Parker[V]) Poll(d time.Duration, locked bool, stay func() bool) Reason {
	seat := p.sit()
	if seat == nil {
		return Nudged
	}
	defer seat.CompareAndSwap(&p.state, nil)
	var (
		start time.Time
		last  word
	)
	for round := range d/shortestRound + 1 {
		// A goroutine that this one has just woken is next in line on this P, and would wait
		// there for the whole poll. So would timers and the collector.
		if !locked || round%lockedRounds == 0 && p.othersRunnable() {
			shim.Defer()
		}
		// The kernel likes to wake a thread on its waker's CPU, where it too would wait.
		if round%threadRounds == 7 {
			osthread.Yield()
		}
		for range looksPerRound {
			if p.state.Load() > vacant {
				if reason := p.reason(); reason != Nudged {
					return reason
				}
			}
		}
		// A searcher that makes no progress is waiting behind a busy goroutine, for an idle P
		// to steal it, and no producer will wake anyone else meanwhile.
		w := p.lot.load()
		if w.searching() && w == last || seat.Load() != &p.state || !stay() {
			break
		}
		if last = w; round == 0 {
			start = shim.Now()
		} else if shim.Since(start) >= d {
			break
		}
	}
	return Nudged
}

// othersRunnable asks the runtime, which is far cheaper than a yield by a locked goroutine:
// that passes the P to another thread and back.
func (p *Parker[V]) othersRunnable() bool {
	if p.sample == nil {
		p.sample = []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	}
	metrics.Read(p.sample)
	return p.sample[0].Value.Uint64() > 0
}

// sit takes a free seat, or else somebody's. It returns nil if there are no seats.
func (p *Parker[V]) sit() *shim.Pointer[shim.Uint64] {
	n := min(shim.Procs()-1, len(seats))
	if n == 0 {
		return nil
	}
	for i := range n {
		if seats[i].CompareAndSwap(nil, &p.state) {
			return &seats[i]
		}
	}
	seat := &seats[p.ID()%n]
	seat.Store(&p.state)
	return seat
}
