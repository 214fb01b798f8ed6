package park

import (
	"runtime/metrics"

	"github.com/ringpool/ringpool/internal/shim"
)

// The states of a parker. Only waiting and vacant parkers are on the stack.
const (
	unlinked = iota // new, or popped while vacant
	waiting         // parked
	vacant          // withdrawn, but still linked
	woken           // popped by Wake
	claimed         // popped by Claim, and not yet handed anything
	handed          // released by Hand
)

// Reason says why Sleep returned.
type Reason uint8

// The reasons for Sleep to return.
const (
	Nudged Reason = iota // the worker is still parked; it may sleep again or withdraw
	Woken                // the worker is searching
	Handed               // the worker is busy, with whatever its claimer left in Value
)

// A Parker is one worker's place in a [Lot]. Hand belongs to its claimer, ID, Nudge and
// Parked to anyone, and the other methods to its owner.
type Parker[V any] struct {
	// Value is for the lot's user.
	Value V

	lot  *Lot[V]
	link link
	// sema holds a token when the state may have changed. A stale token is only a nudge.
	sema chan struct{}
	// state is changed by CAS while it is waiting or vacant, since the owner and a
	// popper then race. A claimed state is the claimer's, and any other the owner's.
	state shim.Uint64
	// below is the link under this one on the idle stack. The push publishes it.
	below shim.Uint64
	// nextSpare is the same for the spare stack, on which a vacant parker may be too.
	nextSpare shim.Uint32
	sample    []metrics.Sample // for Poll
}

// ID returns a small number, from 0, that no other parker of the lot has.
func (p *Parker[V]) ID() int { return int(p.link - 1) }

// Prepare makes the worker parked, and ends its search if it was searching. It must
// then look for work once more, before Sleep.
func (p *Parker[V]) Prepare(searching bool) {
	l := p.lot
	if p.state.Load() == vacant && p.state.CompareAndSwap(vacant, waiting) {
		if searching {
			l.EndSearch() // the caller looks for work whether or not it was the last
		}
		return
	}
	// Release stores are enough here: the CAS that pushes is the fence.
	shim.StoreRelease(&p.state, waiting)
	for {
		w := l.load()
		shim.StoreRelease(&p.below, uint64(w.top()))
		next := w.withTop(p.link)
		if searching {
			next -= oneSearcher
		}
		if l.swap(w, next) {
			return
		}
	}
}

// Sleep blocks a parked worker until it is woken, handed something or nudged. It may
// also return Nudged for no reason.
func (p *Parker[V]) Sleep() Reason {
	shim.Recv(p.sema)
	return p.reason()
}

func (p *Parker[V]) reason() Reason {
	switch p.state.Load() {
	case woken:
		return Woken
	case handed:
		return Handed
	}
	return Nudged
}

// Withdraw turns a parked worker into a searching one. It reports false if the worker
// has been woken or claimed first; Sleep then tells which.
func (p *Parker[V]) Withdraw() bool {
	// Counting the search first leaves no instant at which the worker seems busy.
	p.lot.BeginSearch()
	if p.state.CompareAndSwap(waiting, vacant) {
		return true
	}
	// A producer may have relied on that count, and a claimed worker will not look
	// for its work. Without knowing the work, the safe thing is to pass the search on.
	if p.lot.EndSearch() {
		p.lot.Wake()
	}
	return false
}

// take moves a parker that the caller has popped to the given state, or reports that
// it was vacant.
func (p *Parker[V]) take(state uint64) bool {
	for {
		if p.state.CompareAndSwap(waiting, state) {
			return true
		}
		if p.state.CompareAndSwap(vacant, unlinked) {
			return false
		}
	}
}

// Hand releases a worker that [Lot.Claim] returned.
func (p *Parker[V]) Hand() {
	p.state.Store(handed)
	shim.Signal(p.sema)
}

// Nudge makes the worker's current or next Sleep return.
func (p *Parker[V]) Nudge() { shim.Signal(p.sema) }

// Parked reports whether the worker is parked.
func (p *Parker[V]) Parked() bool { return p.state.Load() == waiting }
