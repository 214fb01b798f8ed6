package park

import (
	"time"

	"github.com/ringpool/ringpool/internal/shim"
)

const (
	// looksPerRound is a few microseconds of watching, between readings of the clock.
	looksPerRound = 4096
	// shortestRound is less than any processor needs for a round. It bounds a poll by
	// count, for clocks that stand still, such as that of testing/synctest.
	shortestRound = 500 * time.Nanosecond
)

// seats are the pollers of the whole process. Of the first GOMAXPROCS-1, each holds nil
// or the state of the one parker that may poll in it, so pollers never take every P.
var seats [64]shim.Pointer[shim.Uint64]

// Poll spins for up to d, so that a parked worker sees a wake-up without the scheduler's
// help. It returns as Sleep does, and Nudged when it gives up; the worker should then
// Sleep. It asks stay every few microseconds and gives up if that reports false.
//
// At most GOMAXPROCS-1 goroutines of a process poll at once. The newest takes the place
// of an older one, because it is the one that the next Wake will choose.
func (p *Parker[V]) Poll(d time.Duration, stay func() bool) Reason {
	// A goroutine that this one has just woken is next in line on this P, and would
	// wait there for the whole poll.
	shim.Defer()
	if reason := p.reason(); reason != Nudged {
		return reason
	}
	seat := p.sit()
	if seat == nil {
		return Nudged
	}
	defer seat.CompareAndSwap(&p.state, nil)
	start := shim.Now()
	for range d/shortestRound + 1 {
		for range looksPerRound {
			if p.state.Load() > vacant {
				if reason := p.reason(); reason != Nudged {
					return reason
				}
			}
		}
		if seat.Load() != &p.state || shim.Since(start) >= d || !stay() {
			break
		}
		shim.Defer() // to whatever else is runnable here: timers, the collector, a producer
	}
	return Nudged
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
