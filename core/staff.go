package core

import (
	"github.com/ringpool/ringpool/internal/osthread"
	"github.com/ringpool/ringpool/internal/shim"
)

// Prestart starts idle workers until there are as many as the core size, and returns how
// many it started.
func (p *PoolOf[T]) Prestart() (started int) {
	// The bound ends the loop even if workers fail or expire as fast as they start.
	for core := p.config.Load().core; started < core && p.load().running() && p.startIdle(core); {
		started++
	}
	return started
}

// staff sees to it that a worker is on its way, if there is a reason for one to be up:
// it wakes one or, as far as the settings allow, starts one. Whoever adds work, or ends
// the last search, owes this.
func (p *PoolOf[T]) staff() {
	if !p.queue.Idle() || p.side.due.Load() != 0 {
		p.staffSlow()
	}
}

func (p *PoolOf[T]) staffSlow() {
	cfg := p.config.Load()
	if p.backlog() == 0 {
		if p.finished() {
			p.lot.Wake() // to leave, and wake the next
		}
		return
	}
	if cfg.holdsBack(p.load()) || p.lot.Wake() {
		return
	}
	// Reconfigure may have taken that Wake for a search, and left new room to this call.
	if cfg = p.config.Load(); cfg.holdsBack(p.load()) || p.setup != nil && p.backlog() <= int(p.retry.coming.Load()) {
		return
	}
	limit := cfg.eager
	if p.side.size.Load() > 0 && p.backlog() > cfg.capacity {
		limit = cfg.most // held work grows the pool where queued work would have
	}
	p.startIdle(limit)
}

// endSearch ends one search, and passes it on if it was the last.
func (p *PoolOf[T]) endSearch() {
	if p.lot.EndSearch() {
		p.staff()
	}
}

// startIdle starts a searching worker, if there are fewer than limit.
func (p *PoolOf[T]) startIdle(limit int) bool {
	w := p.enrolSearcher(limit, ShuttingDown)
	if w != nil {
		w.launch()
	}
	return w != nil
}

// startWith starts a worker with a first task, if there are fewer than limit.
func (p *PoolOf[T]) startWith(it item[T], cfg *config, limit int) bool {
	var w *worker[T]
	if cfg.max > 1 && p.side.returned.Load() == 0 {
		w = p.enrol(limit, Running)
	} else if w = p.enrolSearcher(limit, Running); w != nil && p.backlog() > 0 {
		// At max 1 the task would overtake what the last worker left behind. After a
		// failed set-up it could be given back too, and so on without bound.
		w.launch()
		return false
	}
	if w == nil {
		return false
	}
	p.counts.direct.Add(1)
	w.first, w.hasFirst = it, true
	w.launch()
	return true
}

// enrolSearcher is enrol for a worker that counts as searching before it counts as a
// worker, so that no submitter finds the pool at max with nobody idle.
func (p *PoolOf[T]) enrolSearcher(limit int, latest State) *worker[T] {
	if !p.mayEnrol(p.load(), limit, latest) {
		return nil
	}
	p.lot.BeginSearch()
	w := p.enrol(limit, latest)
	if w == nil {
		p.endSearch()
		return nil
	}
	w.searching = true
	return w
}

// enrol counts a new worker, if there are fewer than limit and the state is no later than latest.
func (p *PoolOf[T]) enrol(limit int, latest State) *worker[T] {
	if !p.mayEnrol(p.load(), limit, latest) || !p.acquire() {
		return nil
	}
	for c := p.load(); p.mayEnrol(c, limit, latest); c = p.load() {
		if p.swap(c, c+1) {
			p.counts.sawWorkers(c.count() + 1)
			// Workers that parked at or below the floor set no alarm. Or Reconfigure may have lowered
			// max after limit was read, and done its nudging.
			if cfg := p.config.Load(); c.count() == cfg.floor() && c.count() > 0 && p.lot.Idle() || c.count() >= cfg.most {
				p.nudgeAll()
			}
			return p.newWorker(!c.running())
		}
	}
	p.release()
	return nil
}

func (p *PoolOf[T]) mayEnrol(c ctl, limit int, latest State) bool {
	if c.count() >= limit || c.state() > latest {
		return false
	}
	// The last try after Shutdown does not wait for the back-off.
	return !p.retry.pending.Load() || !c.running() && c.count() == 0
}

func (w *worker[T]) launch() {
	if w.pool.pinned {
		shim.Go(func() { osthread.Own(w.live) })
	} else {
		shim.Go(w.live)
	}
}
