package seam

import "github.com/ringpool/ringpool/internal/shim"

// An Event tells any number of listeners to look again, and costs one load to fire when
// there are none. Listen first, then look; change the state first, then Fire.
type Event struct {
	// signal, unless nil, is closed by whoever removes it.
	signal shim.Pointer[chan struct{}]
}

// Listen returns a channel that the next Fire closes.
func (e *Event) Listen() <-chan struct{} {
	for {
		if c := e.signal.Load(); c != nil {
			return *c
		}
		if c := make(chan struct{}); e.signal.CompareAndSwap(nil, &c) {
			return c
		}
	}
}

// Heard reports whether anyone may be listening.
func (e *Event) Heard() bool { return e.signal.Load() != nil }

// Fire releases the listeners.
func (e *Event) Fire() {
	if c := e.signal.Load(); c != nil && e.signal.CompareAndSwap(c, nil) {
		shim.Close(*c)
	}
}
