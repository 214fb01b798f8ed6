package core

import (
	"errors"
	"fmt"
	"time"

	"github.com/ringpool/ringpool/internal/shim"
)

// The back-off between failed set-ups doubles from one to the other.
const (
	firstRetry = time.Millisecond
	lastRetry  = time.Second
)

type setupRetry struct {
	// pending is true, and no worker starts, from a failed set-up until timer fires.
	// It is written under mu.
	pending shim.Bool
	// coming counts workers in the user's set-up that have no first task. Each will look for work,
	// or call staff, after it leaves the count, so that much waiting work needs no other.
	coming shim.Int32
	// delay is the last back-off, as a Duration, or 0 if the last set-up worked.
	delay shim.Int64
	mu    shim.Mutex
	timer *shim.Timer
}

// setUp prepares the worker's thread and state. If that fails, the worker is gone.
func (w *worker[T]) setUp() (ok bool) {
	p := w.pool
	var out outcome
	defer func() {
		if err := out.error(); err != nil {
			w.setupFailed(fmt.Errorf("ringpool: setting up worker %d: %w", w.parker.ID(), err), out.panicked != nil)
		}
	}()
	if p.pinned {
		if out.err = w.prepareThread(); out.err != nil {
			return false
		}
	}
	if p.setup != nil {
		w.callSetup(&out)
		if out.error() != nil {
			return false
		}
		if w.handle == nil {
			out.err = errors.New("the handler is nil")
			w.tearDown()
			return false
		}
	}
	p.retry.delay.Store(0)
	return true
}

func (w *worker[T]) callSetup(out *outcome) {
	p := w.pool
	if !w.hasFirst {
		p.retry.coming.Add(1)
		defer p.retry.coming.Add(-1)
	}
	// The user's code may take any time, and nobody may wait for it as for a searcher.
	w.endSearch()
	w.lastTry = !p.load().running()
	p.shield(out, func() { w.handle, w.teardown, out.err = p.setup(w.parker.ID()) })
	w.beginSearch() // before it stops counting as coming
}

func (w *worker[T]) tearDown() {
	if w.teardown != nil {
		w.endSearch() // as in callSetup
		w.pool.shield(nil, w.teardown)
	}
}

func (w *worker[T]) setupFailed(cause error, reported bool) {
	p := w.pool
	p.counts.setupFailures.Add(1)
	defer w.giveUp(cause) // even if the handler calls Goexit
	if !reported {
		w.endSearch()
		p.reportError(cause)
	}
}

// giveUp gives back the first task and the place of a worker that could not be set up.
func (w *worker[T]) giveUp(cause error) {
	p := w.pool
	p.backOff()
	var lost []evicted[T]
	if w.hasFirst && !p.giveBack(w.first) {
		lost = appendEvicted(lost, w.first) // ShutdownNow has been, so nobody is left to run it
	}
	for {
		c := p.load()
		if w.lastTry && c.count() == 1 && c.state() == ShuttingDown {
			lost = append(lost, p.evict()...)
		}
		if w.retire(c) {
			break
		}
	}
	if len(lost) > 0 {
		p.life.cause.CompareAndSwap(nil, &cause)
		p.dropEvicted(lost, fmt.Errorf("%w: %w", ErrDiscarded, cause))
	}
}

func (p *PoolOf[T]) backOff() {
	r := &p.retry
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending.Load() {
		return
	}
	r.pending.Store(true)
	delay := min(max(2*time.Duration(r.delay.Load()), firstRetry), lastRetry)
	r.delay.Store(int64(delay))
	r.timer = shim.AfterFunc(delay, func() {
		r.mu.Lock()
		r.pending.Store(false)
		r.mu.Unlock()
		p.staff()
		p.hurryLine()
	})
}

func (r *setupRetry) stop() {
	if r.pending.Load() {
		r.mu.Lock()
		r.timer.Stop()
		r.mu.Unlock()
	}
}
