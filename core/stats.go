package core

import (
	"fmt"
	"log/slog"
	"reflect"
)

// Stats is a reading of a pool. Counters never fall and gauges are never negative. The
// figures are not taken at one instant, but they are exact when the pool is at rest, and
// then, once nothing is queued or running,
//
//	Accepted = Completed + Discarded + CallerRan + Removed.
//
// A lane's tasks and scheduled runs count from when they reach the pool. Stats prints on
// one line, marshals to JSON and logs through log/slog as a group.
type Stats struct {
	Name   string `json:"name"`
	State  State  `json:"state"`
	Paused bool   `json:"paused"`

	Core     int `json:"core"`
	Max      int `json:"max"`
	Capacity int `json:"capacity"` // of the queue; may be Unbounded

	Workers        int `json:"workers"`
	Active         int `json:"active"` // workers that are neither parked nor searching
	LargestWorkers int `json:"largest_workers"`
	Queued         int `json:"queued"`  // tasks, and lanes' turns, waiting for a worker
	Waiting        int `json:"waiting"` // submitters waiting for room

	Accepted      uint64 `json:"accepted"`   // submissions that returned nil
	Completed     uint64 `json:"completed"`  // includes Panicked
	Panicked      uint64 `json:"panicked"`   // includes Goexit
	Rejected      uint64 `json:"rejected"`   // refused for saturation or shutdown
	Discarded     uint64 `json:"discarded"`  // accepted, then dropped or cancelled
	CallerRan     uint64 `json:"caller_ran"` // by CallerRuns or the user's own policy
	Removed       uint64 `json:"removed"`    // by ShutdownNow
	SetupFailures uint64 `json:"setup_failures"`
}

// Stats reads the pool's figures, without a lock and in time proportional to LargestWorkers.
func (p *PoolOf[T]) Stats() Stats {
	c, cfg, n := p.load(), p.config.Load(), &p.counts
	s := Stats{
		Name: p.name, State: c.state(), Paused: cfg.holdsBack(c),
		Core: cfg.core, Max: cfg.max, Capacity: cfg.capacity,
		Workers:        c.count(),
		Active:         max(c.count()-p.parked()-p.lot.Searchers(), 0),
		LargestWorkers: max(int(n.largest.Load()), c.count()),
		Queued:         p.backlog(),
		Waiting:        int(p.line.size.Load()),
		// A part is read before its whole, so that it never seems the larger.
		Panicked:      n.panicked.Load(),
		Completed:     p.completed(),
		Discarded:     n.discarded.value(),
		Removed:       n.removed.Load(),
		Accepted:      p.admitted(),
		SetupFailures: n.setupFailures.Load(),
	}
	dropped := n.dropped.value()
	s.Rejected, s.CallerRan = n.rejected.value(), n.callerRan.value()
	s.Discarded += dropped
	s.Accepted += dropped + s.CallerRan
	return s
}

func (p *PoolOf[T]) parked() (n int) {
	for parker := range p.lot.All() {
		if parker.Parked() {
			n++
		}
	}
	return n
}

// String returns the figures on one line.
func (s Stats) String() string {
	state, capacity := s.State.String(), fmt.Sprint(s.Capacity)
	if s.Paused {
		state += " (paused)"
	}
	if s.Capacity == Unbounded {
		capacity = "unbounded"
	}
	return fmt.Sprintf("pool %q %s: workers %d (active %d, core %d, max %d, largest %d), queued %d/%s, waiting %d; "+
		"accepted %d, completed %d, panicked %d, rejected %d, discarded %d, caller ran %d, removed %d, set-up failures %d",
		s.Name, state, s.Workers, s.Active, s.Core, s.Max, s.LargestWorkers, s.Queued, capacity, s.Waiting,
		s.Accepted, s.Completed, s.Panicked, s.Rejected, s.Discarded, s.CallerRan, s.Removed, s.SetupFailures)
}

// LogValue returns the figures as a group with the keys of the JSON form.
func (s Stats) LogValue() slog.Value {
	var attrs []slog.Attr
	for field, value := range reflect.ValueOf(s).Fields() {
		attrs = append(attrs, slog.Any(field.Tag.Get("json"), value.Interface()))
	}
	return slog.GroupValue(attrs...)
}
