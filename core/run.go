package core

import (
	"cmp"
	"log/slog"
	"runtime/debug"
	"time"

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

// run takes an item through its hooks. Each stage defers the next, so that a Goexit in
// one skips none of the others. adopt says that the item is not yet counted as accepted.
func (w *worker[T]) run(it item[T], adopt bool) {
	p := w.pool
	it, probe := it.unstamp()
	cause := it.start()
	if adopt && !taken(cause) {
		w.bump(&w.tally.adopted)
	}
	if cause != nil {
		w.rest.sinceSet = false
		p.dropStarted(it, cause, &p.counts.discarded)
		return
	}
	if p.before == nil {
		w.runTask(it, probe)
		return
	}
	defer w.runTask(it, probe)
	p.shield(nil, func() { p.before(it.shown()) })
}

func (w *worker[T]) runTask(it item[T], probe *probe) {
	p := w.pool
	var (
		out   outcome
		began time.Duration
	)
	if probe != nil {
		began = p.now()
	}
	defer func() {
		if probe != nil {
			p.timing.record(probe, began, p.now())
		}
		if p.after == nil {
			w.conclude(it, &out)
			return
		}
		defer w.conclude(it, &out)
		p.shield(nil, func() { p.after(it.shown(), out.error()) })
	}()
	p.call(it, w.handle, w.thread, &out)
}

// call runs the item itself.
func (p *PoolOf[T]) call(it item[T], handle func(T), thread int64, out *outcome) {
	p.shield(out, func() {
		if it.job != nil {
			out.err = it.job.Body.Run(thread)
		} else {
			handle(it.task)
		}
	})
}

// conclude counts a task before it tells the job, so that whoever waited for it sees it in Stats.
func (w *worker[T]) conclude(it item[T], out *outcome) {
	if it.job != nil && w.parker != nil && w.pool.handOff {
		// The waiter may submit again at once, and must find this worker idle.
		w.beginSearch()
	}
	w.countCompleted(out.panicked != nil)
	if it.job != nil {
		it.job.Body.Finish(out.error())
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
		shim.StoreRelease(count, count.Load()+1) // as in serve
	}
}

// drop discards an accepted item that has not started.
func (p *PoolOf[T]) drop(it item[T], cause error, count *crowdCount) {
	if it.job == nil && p.discard == nil {
		count.inc()
		p.quieter.Fire()
		return
	}
	it, _ = it.unstamp()
	p.dropStarted(it, cmp.Or(it.start(), cause), count)
}

func (p *PoolOf[T]) dropStarted(it item[T], cause error, count *crowdCount) {
	if taken(cause) {
		return // its helper has counted it
	}
	defer func() {
		count.inc()
		if it.job != nil {
			it.job.Body.Finish(cause)
		}
		p.quieter.Fire()
	}()
	if p.discard != nil {
		p.shield(nil, func() { p.discard(it.shown(), cause) })
	}
}

// shield calls the user's code and reports its panic or Goexit, noting it in out unless
// that is nil. It cannot stop a Goexit.
func (p *PoolOf[T]) shield(out *outcome, f func()) {
	returned := false
	defer func() {
		if !returned {
			failure := newPanicError(recover())
			if out != nil {
				out.panicked = failure
			}
			p.reportPanic(failure)
		}
	}()
	f()
	returned = true
}

func newPanicError(recovered any) *PanicError {
	if recovered == nil {
		recovered = ErrGoexit
	}
	return &PanicError{Value: recovered, Stack: debug.Stack()}
}

func (p *PoolOf[T]) reportPanic(failure *PanicError) {
	if p.onPanic == nil {
		p.logPanic("ringpool: panic in a task or hook", failure)
		return
	}
	defer func() {
		if recovered := recover(); recovered != nil {
			p.logPanic("ringpool: panic in the panic handler", newPanicError(recovered))
		}
	}()
	p.onPanic(failure)
}

func (p *PoolOf[T]) logPanic(message string, failure *PanicError) {
	slog.Error(message, "pool", p.name, "panic", failure.Value, "stack", string(failure.Stack))
}

func (p *PoolOf[T]) reportError(err error) {
	if p.onError == nil {
		slog.Error("ringpool: error", "pool", p.name, "error", err)
		return
	}
	p.shield(nil, func() { p.onError(err) })
}
