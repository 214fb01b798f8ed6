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

// sweep empties a backlog that holds only jobs that helpers have run. They would take up room, and
// keep their results alive, for as long as every worker was in a task that helps.
func (w *worker[T]) sweep() {
	p := w.pool
	defer p.checkDrained()
	for n := p.backlog(); n > 0 && int(p.counts.spent.Load()) >= n && p.load().running(); n = p.backlog() {
		e, ok := p.takeSide()
		if !ok {
			var status lfqueue.Status
			if e.item, status = p.queue.Poll(); status != lfqueue.OK {
				break
			}
		}
		if plain, _ := e.item.unstamp(); plain.job != nil && plain.job.Body.Taken() {
			p.counts.spent.Add(-1)
			continue
		}
		// This one came after the count.
		if e.runner != nil {
			p.feed(e)
			p.counts.driven.Add(1)
		} else if !p.giveBack(e.item) {
			w.run(e.item, false) // ShutdownNow has been, but what a worker holds still runs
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
