package core

import (
	"bytes"
	"runtime/pprof"
	"slices"
	"strconv"
	"time"

	"github.com/ringpool/ringpool/internal/osthread"
	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// A Stall is what [WithStallReport] hands its function.
type Stall struct {
	For    time.Duration // how long work has waited with no task finishing
	Stats  Stats
	Stacks string // of the workers, and of the goroutines that their tasks started
}

// stallChecks is how many times the watch looks in one stall time.
const stallChecks = 4

// A stallWatch runs a timer while any worker is awake or any work waits.
type stallWatch struct {
	// armed is true while timer is set or checking. It is written under mu.
	armed shim.Bool

	mu        shim.Mutex
	timer     *shim.Timer
	stopped   bool
	completed uint64        // at the last check
	stuck     bool          // work was waiting at the last check
	since     time.Duration // the check from which nothing has changed
	reported  bool
}

func (p *PoolOf[T]) watchForStall() {
	s := p.stall
	if s.armed.Load() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.armed.Load() {
		p.armStallWatch()
	}
}

func (p *PoolOf[T]) armStallWatch() {
	if s := p.stall; !s.stopped {
		s.armed.Store(true)
		s.timer = shim.AfterFunc(max(p.stallAfter/stallChecks, time.Microsecond), p.checkForStall)
	}
}

func (s *stallWatch) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped = true; s.timer != nil {
		s.timer.Stop()
	}
}

func (p *PoolOf[T]) checkForStall() {
	stats, now := p.Stats(), p.now()
	stuck := !stats.Paused && (stats.Queued > 0 || stats.Waiting > 0 || p.lanesHaveBacklog())

	s := p.stall
	s.mu.Lock()
	if !stuck || !s.stuck || stats.Completed != s.completed {
		s.since, s.reported = now, false
	}
	s.stuck, s.completed = stuck, stats.Completed
	stalled := now - s.since
	report := stalled >= p.stallAfter && !s.reported
	s.reported = s.reported || report
	// Disarm before looking, so that a worker which wakes now arms the watch or is seen.
	s.armed.Store(false)
	if stuck || p.load().count() > p.parked() {
		p.armStallWatch()
	}
	s.mu.Unlock()

	if report {
		p.shield(nil, func() { p.onStall(Stall{For: stalled, Stats: stats, Stacks: p.workerStacks()}) })
	}
}

func (p *PoolOf[T]) lanesHaveBacklog() bool {
	return slices.ContainsFunc(p.holders(), func(holder seam.Holder) bool {
		lane, ok := holder.(seam.Backlogger)
		return ok && lane.Backlog() > 0
	})
}

func (p *PoolOf[T]) workerStacks() string {
	var all bytes.Buffer
	_ = pprof.Lookup("goroutine").WriteTo(&all, 2) // a Buffer does not fail
	traces := map[int64][]byte{}
	started := map[int64][]int64{}
	for trace := range bytes.SplitSeq(bytes.TrimSpace(all.Bytes()), []byte("\n\n")) {
		id := osthread.TraceID(trace)
		traces[id] = trace
		_, rest, _ := bytes.Cut(trace, []byte(" in goroutine "))
		number, _, _ := bytes.Cut(rest, []byte("\n"))
		if creator, err := strconv.ParseInt(string(number), 10, 64); err == nil {
			started[creator] = append(started[creator], id)
		}
	}
	var ids []int64
	for parker := range p.lot.All() {
		ids = append(ids, parker.Value.goroutine.Load())
	}
	var chosen [][]byte
	for ; len(ids) > 0; ids = ids[1:] {
		if trace, ok := traces[ids[0]]; ok {
			delete(traces, ids[0])
			chosen = append(chosen, trace)
			ids = append(ids, started[ids[0]]...)
		}
	}
	return string(bytes.Join(chosen, []byte("\n\n")))
}
