package core

import (
	"time"

	"github.com/ringpool/ringpool/internal/shim"
)

// The runtime puts a woken goroutine in its waker's runnext slot. That is the quickest place if
// the waker blocks at once. If it keeps running, an idle P steals from that slot only after a
// sleep, which lasts over 50 µs on Linux, though it steals from the rest of the run queue at once.
// Starting an empty goroutine moves the woken one there.
func kick() { go func() {}() }

const (
	// sparse is a time between tasks at which threads go to sleep, and reading the clock is free.
	sparse = 20 * time.Microsecond
	// A delay between these two is that sleep. A longer one means that no P is idle, and then a
	// kick would only send the worker to the back of a queue.
	stolenFrom, stolenUntil = 40 * time.Microsecond, 200 * time.Microsecond
	// prompt is too soon for another thread to have woken, so the waker must have blocked.
	prompt = 1500 * time.Nanosecond
)

// The modes of a kicker.
const (
	kickerOff    = iota // tasks come too often to matter
	kickerTiming        // submitters note when they woke a worker
	kickerOn            // and kick it too
)

// A kicker learns whether a pool's submitters keep running. Both fields are only hints.
type kicker struct {
	mode shim.Uint32
	// wokeAt is when a submitter last woke a worker, as a Duration, or 0 once a worker has read it.
	wokeAt shim.Int64
}

func (k *kicker) set(mode uint32) {
	if k.mode.Load() != mode {
		k.mode.Store(mode)
	}
}

// parking follows a worker's going idle, the given time after it last did.
func (k *kicker) parking(interval time.Duration) {
	if on := k.mode.Load(); on == kickerOff && interval >= sparse {
		k.mode.Store(kickerTiming)
	} else if on == kickerTiming && interval < sparse {
		k.mode.Store(kickerOff)
	}
}

// wokeWorker follows a submitter's wake-up, unless the kicker is off.
func (p *PoolOf[T]) wokeWorker() {
	if p.kicker.mode.Load() == kickerOn {
		kick()
	}
	p.kicker.wokeAt.Store(int64(p.now()))
}

// woken is the worker's half of wokeWorker.
func (p *PoolOf[T]) woken() {
	k := &p.kicker
	at := k.wokeAt.Load()
	if at == 0 {
		return
	}
	k.wokeAt.Store(0)
	switch delay := p.now() - time.Duration(at); {
	case delay < prompt || delay > stolenUntil:
		k.set(kickerTiming)
	case delay > stolenFrom:
		k.set(kickerOn)
	}
}

// passSearchOn is endSearch for a worker that is about to run a task, and so keeps running.
func (w *worker[T]) passSearchOn() {
	p := w.pool
	w.searching = false
	if !p.lot.EndSearch() {
		return
	}
	wakes := p.lot.NeedsWake() && !p.queue.Idle()
	p.staff()
	if wakes && p.kicker.mode.Load() != kickerOff {
		kick()
	}
}
