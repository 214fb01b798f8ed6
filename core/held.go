package core

import (
	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/lfqueue"
)

// This file is a worker as a seam.Worker, which runs held work.

// drive gives the worker to a runner for one call.
func (w *worker[T]) drive(r seam.Runner) {
	w.endSearch()
	w.rest.sinceSet = false
	defer w.pool.counts.driven.Add(1)
	r.Drive(w)
}

func (w *worker[T]) Run(t seam.Task) {
	w.endSearch()
	if p := w.pool; t.Job == nil && p.callsTasks && !p.hooked && p.timing == nil {
		w.bump(&w.tally.adopted)
		defer w.catch()
		w.bare = true
		t.Func()
		w.bare = false
		w.bump(&w.tally.completed)
		return
	}
	it := itemOf[T](t)
	if timing := w.pool.timing; timing != nil && timing.samples(w.tally.adopted.Load()) {
		it = it.stamped(-1)
	}
	w.run(it, true)
}

func (w *worker[T]) RunQueued(job *seam.Job) {
	// If a worker is first after all, run takes this back.
	w.pool.counts.spent.Add(1)
	defer w.sweep()
	w.run(item[T]{job: job}, false)
}

// sweep empties a queue that holds only jobs that helpers have run. They would take up its room,
// and keep their results alive, for as long as every worker was in a task that helps.
func (w *worker[T]) sweep() {
	p := w.pool
	defer p.checkDrained()
	for n := p.queue.Len(); n > 0 && int(p.counts.spent.Load()) >= n && p.load().running(); n = p.queue.Len() {
		it, status := p.queue.Poll()
		if status != lfqueue.OK {
			break
		}
		if plain, _ := it.unstamp(); plain.job != nil && plain.job.Body.Taken() {
			p.counts.spent.Add(-1)
			continue
		}
		if !p.giveBack(it) { // it was queued after the count
			w.run(it, false) // and ShutdownNow has been, but what a worker holds still runs
		}
		break
	}
	p.serveLine()
}

func (w *worker[T]) Interrupted() bool {
	c, cfg := w.pool.load(), w.pool.config.Load()
	return c.state() >= Stopping || c.count() > cfg.most || cfg.holdsBack(c)
}

func (w *worker[T]) Wanted() bool {
	return w.pool.backlog() > 0 || w.pool.line.mode.Load() != lineEmpty
}
