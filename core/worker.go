package core

import (
	"runtime/pprof"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/ringpool/ringpool/internal/osthread"
	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
	"github.com/ringpool/ringpool/lfqueue"
	"github.com/ringpool/ringpool/park"
)

// A slot is the part of a worker that others see. It outlives the worker, and passes to
// the next one with its tally.
type slot[T any] struct {
	mail item[T] // written by a claimer, before Hand
	// goroutine is the owner's number in stack traces, or 0. Only a stall report needs it.
	goroutine shim.Int64
	tally
	_ cpu.CacheLinePad
}

// A worker's fields belong to its goroutine. A helper is a worker with no parker.
type worker[T any] struct {
	pool     *PoolOf[T]
	parker   *park.Parker[slot[T]]
	tally    *tally
	handle   func(T)
	teardown func()
	seat     seam.Seat
	cpu      int // index into the pool's cpus

	first    item[T]
	hasFirst bool

	searching bool // it is counted in the lot's searchers
	bare      bool // a task is running with only catch between it and a crash
	tookSide  bool // its last look at the side found something
	lastTry   bool // its set-up began after Shutdown
	gone      bool // it is no longer counted in ctl

	rest restState
	_    cpu.CacheLinePad
}

// restState is what a worker remembers from one idle spell to the next.
type restState struct {
	completed     uint64        // the tally when it last found no task
	lingered      bool          // it lingered when it last found no task
	misses, skips uint8         // lingers in a row that found nothing; chances to pass up for that
	since         time.Duration // when it went idle
	sinceSet      bool          // false once it has run something since then
	expired       bool          // it was idle for the keep-alive
	alarm         *shim.Timer
	alarmAt       time.Duration
}

func (p *PoolOf[T]) newWorker(lastTry bool) *worker[T] {
	parker := p.lot.Join()
	w := &worker[T]{pool: p, parker: parker, tally: &parker.Value.tally, handle: p.handle, lastTry: lastTry}
	w.rest.completed = w.tally.completed.Load()
	if p.seats != nil {
		w.cpu = p.seats.take()
	}
	return w
}

// live is the body of a worker's goroutine. Its steps are deferred calls, so that they
// are all taken even if the user's code calls Goexit.
func (w *worker[T]) live() {
	p := w.pool
	defer w.end()
	pprof.SetGoroutineLabels(p.labels) // in place of those of whoever started it
	if p.stall != nil {
		w.parker.Value.goroutine.Store(osthread.Goroutine())
		p.watchForStall()
	}
	if p.setup != nil || p.pinned {
		if !w.setUp() {
			return
		}
		defer w.tearDown()
	}
	for !w.gone {
		w.serve()
	}
}

func (w *worker[T]) end() {
	if !w.gone {
		w.launch() // Goexit ended the goroutine, but not the worker
		return
	}
	if w.rest.alarm != nil {
		w.rest.alarm.Stop()
	}
	if w.pool.stall != nil {
		w.parker.Value.goroutine.Store(0)
	}
	w.parker.Leave()
	w.pool.release()
}

// serve runs tasks until the worker retires or a task panics. One recover for the whole
// loop keeps a deferred call off every plain task.
func (w *worker[T]) serve() {
	defer w.catch()
	for p := w.pool; !w.gone; {
		var (
			it     item[T]
			status lfqueue.Status
		)
		if ctl(p.ctl.Load()) < p.config.Load().takeBelow && p.side.due.Load() == 0 && !w.hasFirst {
			it, status = p.queue.Poll()
		} else {
			it, status = w.takeSlow()
		}
		for status == lfqueue.OK {
			it, status = w.stream(it)
		}
		if status != lfqueue.Full {
			w.idle()
		}
	}
}

// catch is deferred around bare tasks. It leaves any other panic alone: that is the engine's own.
func (w *worker[T]) catch() {
	if w.bare {
		w.bare = false
		defer w.countCompleted(true)
		w.pool.reportPanic(newPanicError(recover()))
	}
}

// stream runs an item, and then plain tasks from the queue for as long as nothing else needs
// attention. It returns as takeSlow does.
func (w *worker[T]) stream(it item[T]) (_ item[T], status lfqueue.Status) {
	p := w.pool
	cfg := p.config.Load()
	if ctl(p.ctl.Load()) >= cfg.takeBelow && !w.keep(it) {
		return it, lfqueue.Full
	}
	// A waiter admitted now would not refill the queue until this worker had emptied it.
	yield := !p.handOff && p.line.mode.Load() != lineEmpty && p.serveLine()
	if w.searching {
		w.passSearchOn()
	}
	takeBelow := cfg.takeBelow
	if yield {
		takeBelow = 0
	}
	for {
		if it.job != nil || p.hooked {
			w.run(it, false)
		} else {
			w.bare = true
			if p.callsTasks {
				asFunc(it.task)()
			} else {
				w.handle(it.task)
			}
			w.bare = false
			// Whoever needs this count before the worker's next load waits for its next fence.
			shim.StoreRelease(&w.tally.completed, w.tally.completed.Load()+1)
		}
		if ctl(p.ctl.Load()) >= takeBelow || p.side.due.Load() != 0 || p.config.Load() != cfg {
			break
		}
		if it, status = p.queue.Poll(); status != lfqueue.OK || p.config.Load() != cfg {
			return it, status
		}
		if mode := p.line.mode.Load(); mode != lineEmpty {
			if mode == lineUrgent || w.tally.completed.Load()&cfg.lazyMask == 0 {
				return it, status
			}
		}
	}
	if yield {
		p.giveWay()
	}
	return item[T]{}, lfqueue.Full
}

// keep reports whether the worker may run an item that it has just taken. The item may have been
// submitted after a Pause, or a lower max, that came between the worker's look and its poll.
func (w *worker[T]) keep(it item[T]) bool {
	p := w.pool
	if c, cfg := p.load(), p.config.Load(); !cfg.holdsBack(c) && c.count() <= cfg.most || !p.giveBack(it) {
		return true
	}
	p.serveLine()
	return false
}

func (w *worker[T]) beginSearch() {
	if !w.searching {
		w.searching = true
		w.pool.lot.BeginSearch()
	}
}

func (w *worker[T]) endSearch() {
	if w.searching {
		w.searching = false
		w.pool.endSearch()
	}
}
