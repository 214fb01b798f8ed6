package core

import "fmt"

// State is a stage in a pool's life. A pool only moves forward through them.
type State uint8

// The run states, in order.
const (
	Running      State = iota // accepts tasks
	ShuttingDown              // accepts none, and finishes those it has
	Stopping                  // accepts none, and starts none from the queue
	Tidying                   // no worker is left; the terminated hook is running
	Terminated                // done
)

var stateNames = [...]string{"Running", "ShuttingDown", "Stopping", "Tidying", "Terminated"}

// String returns the name of the state.
func (s State) String() string {
	if int(s) >= len(stateNames) {
		return fmt.Sprintf("State(%d)", s)
	}
	return stateNames[s]
}

// MarshalText returns the name of the state.
func (s State) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (s *State) UnmarshalText(text []byte) error {
	for state, name := range stateNames {
		if name == string(text) {
			*s = State(state)
			return nil
		}
	}
	return fmt.Errorf("ringpool: unknown state %q", text)
}

// A ctl is the run state, in the high 3 bits, and the worker count. Running is zero, so
// a running pool's ctl is its count, and every later state's is above any count.
type ctl uint32

const (
	countBits = 29
	// MaxWorkers is the largest maximum that a pool accepts.
	MaxWorkers = 1<<countBits - 1
)

func (c ctl) state() State { return State(c >> countBits) }

func (c ctl) count() int { return int(c & MaxWorkers) }

func (c ctl) running() bool { return c <= MaxWorkers }

func (c ctl) withState(s State) ctl { return c&MaxWorkers | ctl(s)<<countBits }

func (p *PoolOf[T]) load() ctl { return ctl(p.ctl.Load()) }

func (p *PoolOf[T]) swap(from, to ctl) bool { return p.ctl.CompareAndSwap(uint32(from), uint32(to)) }

// advance raises the state to s, and reports whether this call ended Running.
func (p *PoolOf[T]) advance(s State) (wasRunning bool) {
	for c := p.load(); c.state() < s; c = p.load() {
		if p.swap(c, c.withState(s)) {
			return c.running()
		}
	}
	return false
}

// State returns the pool's run state.
func (p *PoolOf[T]) State() State { return p.load().state() }
