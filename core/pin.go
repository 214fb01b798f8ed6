package core

import (
	"fmt"

	"github.com/ringpool/ringpool/internal/osthread"
	"github.com/ringpool/ringpool/internal/shim"
)

// cpuSeats spreads workers over a pool's CPUs.
type cpuSeats struct {
	// taken[i] is the number of workers that have the i-th CPU.
	taken []shim.Int32
}

func newCPUSeats(n int) *cpuSeats { return &cpuSeats{taken: make([]shim.Int32, n)} }

// spread returns the emptiest CPU and its count, and the count of the fullest.
func (s *cpuSeats) spread() (emptiest int, least, most int32) {
	for i := range s.taken {
		n := s.taken[i].Load()
		if i == 0 || n < least {
			emptiest, least = i, n
		}
		most = max(most, n)
	}
	return emptiest, least, most
}

func (s *cpuSeats) take() int {
	for {
		if i, n, _ := s.spread(); s.taken[i].CompareAndSwap(n, n+1) {
			return i
		}
	}
}

func (w *worker[T]) prepareThread() error {
	p := w.pool
	w.seat.Thread = osthread.ID()
	_ = osthread.SetName(p.name, w.parker.ID()) // a sandbox that forbids names is no reason not to work
	if p.seats == nil {
		return nil
	}
	return osthread.SetCPU(p.cpus[w.cpu])
}

// leaveSeat frees the worker's CPU, and asks the idle workers to even out what is left.
func (w *worker[T]) leaveSeat() {
	p := w.pool
	p.seats.taken[w.cpu].Add(-1)
	if _, least, most := p.seats.spread(); most-least > 1 && p.load().running() {
		p.nudgeAll()
	}
}

// evenSeats moves an idle worker to the emptiest CPU, if its own has two more.
func (w *worker[T]) evenSeats() {
	p := w.pool
	for {
		own := &p.seats.taken[w.cpu]
		n := own.Load()
		if _, least, _ := p.seats.spread(); n-least <= 1 {
			return
		}
		if !own.CompareAndSwap(n, n-1) {
			continue
		}
		w.cpu = p.seats.take()
		if err := osthread.SetCPU(p.cpus[w.cpu]); err != nil {
			// On another goroutine, because a parked worker must not run the user's code.
			shim.Go(func() { p.reportError(fmt.Errorf("ringpool: moving a worker: %w", err)) })
		}
	}
}
