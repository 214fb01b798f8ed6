package core

import (
	"math"
	"time"

	"github.com/ringpool/ringpool/internal/shim"
	"github.com/ringpool/ringpool/lfqueue"
	"github.com/ringpool/ringpool/park"
)

// takeSlow is Poll for a worker that has more to consider than the queue. It returns Full if
// it has done something other than find an item or find none.
func (w *worker[T]) takeSlow() (it item[T], status lfqueue.Status) {
	p := w.pool
	if w.hasFirst {
		it, w.first, w.hasFirst = w.first, it, false
		return it, lfqueue.OK
	}
	c, cfg := p.load(), p.config.Load()
	if c.state() >= Stopping || c.count() > cfg.most {
		w.retire(c)
		return it, lfqueue.Full
	}
	if cfg.holdsBack(c) {
		return it, lfqueue.Empty
	}
	// Without a queue there are no turns, so held work and waiting submitters alternate.
	waiters := p.handOff && p.line.mode.Load() != lineEmpty
	if waiters && (w.tookSide || !w.searching && p.side.due.Load() == 0) {
		if it, ok := p.takeFromLine(); ok {
			w.tookSide = false
			return it, lfqueue.OK
		}
	}
	e, ok := p.takeSide()
	if w.tookSide = ok; ok && e.runner != nil {
		w.drive(e.runner)
		return it, lfqueue.Full
	} else if ok {
		return e.item, lfqueue.OK
	}
	return p.queue.Poll()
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

// idle follows finding no work. It returns when the worker should look again, has been handed
// a first item, or is gone. It parks without a further call, because every return that follows
// a goroutine switch is mispredicted.
func (w *worker[T]) idle() {
	p, r := w.pool, &w.rest
	if w.linger() {
		return
	}
	if c := p.load(); !c.running() && p.finished() || r.expired && c.count() > p.config.Load().floor() {
		w.retire(c)
		return
	}
	now := p.now()
	if !r.sinceSet {
		if p.polling == 0 && p.procs > 1 {
			p.kicker.parking(now - r.since)
		}
		r.since, r.sinceSet = now, true
	}
	r.expired = false
	w.parker.Prepare(w.searching)
	w.searching = false

	// Each of these is the second look, for what arrived while the worker seemed busy.
	if p.line.mode.Load() != lineEmpty {
		p.serveLine()
	}
	p.staff()
	p.quieter.Fire()

	reason := park.Nudged
	for polled := p.polling == 0; reason == park.Nudged; {
		c, cfg := p.load(), p.config.Load()
		left := time.Duration(math.MaxInt64)
		if c.count() > cfg.floor() {
			left = cfg.keepAlive - (now - r.since)
		}
		if left <= 0 || c.count() > cfg.most {
			if w.parker.Withdraw() {
				r.expired, reason = left <= 0, park.Woken
				break
			}
			p.staff() // a submitter that saw the attempt as a search has started no worker
		}
		if p.seats != nil {
			w.evenSeats()
		}
		if !polled {
			polled = true
			reason = w.parker.Poll(min(p.polling, left), p.pinned, func() bool { return p.config.Load() == cfg })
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
	if w.searching = reason == park.Woken; w.searching && p.kicker.mode.Load() != kickerOff {
		p.woken()
	}
	if reason == park.Handed {
		w.first, w.parker.Value.mail, w.hasFirst = w.parker.Value.mail, item[T]{}, true
	}
	if p.stall != nil {
		p.watchForStall()
	}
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
