package core

import (
	"math"
	"time"

	"github.com/ringpool/ringpool/internal/shim"
	"github.com/ringpool/ringpool/lfqueue"
	"github.com/ringpool/ringpool/park"
)

var LingerStreak, LingerSpin, LingerRounds = uint64(4), 1000, 1

// next returns the worker's next item, however long that takes, or retires the worker.
// empty says that the caller has just found the queue empty.
func (w *worker[T]) next(empty bool) (it item[T], ok bool) {
	p := w.pool
	if w.hasFirst {
		it, w.first, w.hasFirst = w.first, it, false
		return it, true
	}
	for ; ; empty = false {
		c, cfg := p.load(), p.config.Load()
		if c.state() >= Stopping || c.count() > cfg.most {
			if w.retire(c) {
				return it, false
			}
			continue
		}
		if !empty && !cfg.holdsBack(c) {
			if e, ok := p.takeSide(); ok && e.runner != nil {
				w.drive(e.runner)
				continue
			} else if ok {
				it = e.item
			} else if it, ok = w.poll(); !ok {
				empty = true
			}
			if !empty {
				if w.keep(it) {
					return it, true
				}
				continue
			}
		}
		if w.linger() {
			continue
		}
		if p.finished() || w.rest.expired && c.count() > cfg.floor() {
			if w.retire(c) {
				return it, false
			}
			continue
		}
		if w.park() == park.Handed {
			it, w.parker.Value.mail = w.parker.Value.mail, item[T]{}
			return it, true
		}
	}
}

func (w *worker[T]) poll() (item[T], bool) {
	it, status := w.pool.queue.Poll()
	return it, status == lfqueue.OK
}

// linger follows an empty queue. A worker that has just run many tasks in a row has
// probably only caught up with a producer, and both are far quicker if it lets the producer
// get ahead than if it parks and is woken. linger reports whether it waited.
func (w *worker[T]) linger() bool {
	r := &w.rest
	completed := w.tally.completed.Load()
	streak := completed - r.completed
	if streak == 0 {
		return false
	}
	r.completed, r.sinceSet, r.expired = completed, false, false
	if streak < LingerStreak || w.pool.procs == 1 {
		return false
	}
	shim.Spin(LingerSpin)
	return true
}

// retire takes the worker out of c, or reports that ctl is no longer c. Workers that
// decide to leave together therefore do so one by one, each on the count the last one left.
func (w *worker[T]) retire(c ctl) bool {
	p := w.pool
	if !p.swap(c, c-1) {
		return false
	}
	w.gone = true
	if p.seats != nil {
		w.leaveSeat()
	}
	if w.searching {
		w.searching = false
		p.lot.EndSearch()
	}
	// A submitter may have counted on this worker, and a waiter may now start another.
	p.staff()
	p.hurryLine()
	p.checkDrained()
	p.quieter.Fire()
	return true
}

// park makes the worker idle until it is handed an item or is searching again.
func (w *worker[T]) park() park.Reason {
	p, r := w.pool, &w.rest
	now := p.now()
	if !r.sinceSet {
		r.since, r.sinceSet = now, true
	}
	r.expired = false
	w.parker.Prepare(w.searching)
	w.searching = false

	// Each of these is the second look, for what arrived while the worker seemed busy.
	p.serveLine()
	p.staff()
	p.quieter.Fire()

	reason := park.Nudged
	for polled := p.polling == 0; reason == park.Nudged; {
		c, cfg := p.load(), p.config.Load()
		left := time.Duration(math.MaxInt64)
		if c.count() > cfg.floor() {
			left = cfg.keepAlive - (now - r.since)
		}
		if (left <= 0 || c.count() > cfg.most) && w.parker.Withdraw() {
			r.expired, reason = left <= 0, park.Woken
			break
		}
		if p.seats != nil {
			w.evenSeats()
		}
		if !polled {
			polled = true
			reason = w.parker.Poll(min(p.polling, left), func() bool { return p.config.Load() == cfg })
		} else {
			if left > 0 && c.count() > cfg.floor() {
				w.setAlarm(now, left)
			}
			reason = w.parker.Sleep()
		}
		if reason == park.Nudged {
			now = p.now()
		}
	}
	w.searching = reason == park.Woken
	if p.stall != nil {
		p.watchForStall()
	}
	return reason
}

// setAlarm has the worker nudged within left. An alarm that is set for sooner is left
// alone, so a worker that parks often touches its timer once a keep-alive.
func (w *worker[T]) setAlarm(now, left time.Duration) {
	r := &w.rest
	if r.alarmAt > now && r.alarmAt-now <= left {
		return
	}
	left = min(left, math.MaxInt64-now)
	r.alarmAt = now + left
	if r.alarm == nil {
		r.alarm = shim.AfterFunc(left, w.parker.Nudge)
	} else {
		r.alarm.Reset(left)
	}
}

func (p *PoolOf[T]) nudgeAll() {
	for parker := range p.lot.All() {
		if parker.Parked() {
			parker.Nudge()
		}
	}
}
