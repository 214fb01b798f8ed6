package seam

import "github.com/ringpool/ringpool/internal/shim"

// A Seat is where a job runs.
type Seat struct {
	// Thread is the osthread.ID of a pinned worker, or 0.
	Thread int64
	// Outlived is set by a job that returns while its helper is at work. The seat is not free
	// until that helper has finished, or limits and orders would not hold.
	Outlived *Permit
	// Waiting, unless nil, is told that nothing but such a helper keeps the seat from being free.
	Waiting func()
}

// Vacate waits for a helper that has outlived the seat's job.
func (s *Seat) Vacate() {
	p := s.Outlived
	if s.Outlived = nil; s.Waiting != nil {
		s.Waiting()
	}
	for p.state.Load() == outlived {
		if freed := p.freed.Listen(); p.state.Load() == outlived { // it may have finished before Listen
			shim.Recv(freed)
		}
	}
}
