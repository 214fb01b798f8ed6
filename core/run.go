package core

import (
	"time"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// An outcome is how a call of the user's code ended.
type outcome struct {
	err      error
	panicked *PanicError
}

func (o *outcome) error() error {
	if o.panicked != nil {
		return o.panicked
	}
	return o.err
}

// The stages of a run.
const (
	beforeHook = iota
	taskItself
	afterHook
	concluding
)

// A run is an item on its way through the hooks.
type run[T any] struct {
	item[T]
	outcome
	stage uint8
	probe *probe
	began time.Duration
}

// run runs an item that is not simply called. adopt says that it is not yet counted as accepted.
func (w *worker[T]) run(it item[T], adopt bool) {
	p := w.pool
	it, probe := it.unstamp()
	cause := it.start()
	if adopt {
		if taken(cause) {
			return // it waited in a lane, and its helper has counted it
		}
		w.bump(&w.tally.adopted)
	}
	if cause != nil {
		w.rest.sinceSet = false
		p.dropStarted(it, cause, &p.counts.discarded)
		return
	}
	w.proceed(&run[T]{item: it, probe: probe})
}

// proceed takes r through the stages that are left. After a panic or a Goexit in one, it goes on
// with the next from a deferred call, which is the only code that a Goexit lets run.
func (w *worker[T]) proceed(r *run[T]) {
	p := w.pool
	defer func() {
		if r.stage != concluding {
			failure := newPanicError(recover())
			if r.stage == taskItself {
				r.panicked = failure
			}
			r.stage++
			defer w.proceed(r)
			p.reportPanic(failure)
		}
	}()
	if r.stage == beforeHook {
		if p.before != nil {
			p.before(r.shown())
		}
		r.stage++
	}
	if r.stage == taskItself {
		if r.probe != nil {
			r.began = p.now()
		}
		r.err = r.call(w.handle, &w.seat)
		r.stage++
	}
	if r.stage == afterHook {
		if r.probe != nil {
			p.timing.record(r.probe, r.began, p.now())
		}
		if p.after != nil {
			p.after(r.shown(), r.error())
		}
		r.stage++
	}
	w.conclude(r.item, &r.outcome)
}

// conclude counts a task before it tells the job, so that whoever waited for it sees it in Stats.
func (w *worker[T]) conclude(it item[T], out *outcome) {
	if w.seat.Outlived != nil && seam.Repeats(it.job) {
		w.seat.Vacate() // before Finish lists the next run, which has the same permit
	}
	if it.job != nil && w.parker != nil && w.pool.handOff {
		// The waiter may submit again at once, and must find this worker idle.
		w.beginSearch()
	}
	w.countCompleted(out.panicked != nil)
	if it.job != nil {
		it.job.Body.Finish(out.error())
	}
	if w.seat.Outlived != nil {
		w.endSearch()
		w.seat.Vacate()
	}
}

func (w *worker[T]) countCompleted(panicked bool) {
	w.bump(&w.tally.completed)
	if panicked {
		w.pool.counts.panicked.Add(1)
	}
}

// bump adds one to a count in the worker's tally. Helpers share theirs.
func (w *worker[T]) bump(count *shim.Uint64) {
	if w.parker == nil {
		count.Add(1)
	} else {
		shim.StoreRelease(count, count.Load()+1) // as in stream
	}
}
