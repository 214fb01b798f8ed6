package core

import (
	"github.com/ringpool/ringpool/internal/shim"
	"github.com/ringpool/ringpool/lfqueue"
)

// An attempt says what follows if admission finds no room.
type attempt uint8

const (
	lastChance attempt = iota // the task is refused, so the answer must be sure
	canWait                   // the submitter joins the line
	fromLine                  // it stays in the line, whose lock the caller holds
)

// admit gives the item to a worker or the queue. It returns OK, Full or Closed.
func (p *PoolOf[T]) admit(it item[T], how attempt) lfqueue.Status {
	for lastLook := how != lastChance; p.load().running(); {
		cfg := p.config.Load()
		status := lfqueue.Full
		if how == fromLine || !p.lineComesFirst() {
			status = p.place(it, cfg, how)
		}
		switch {
		case status == lfqueue.Empty:
		case status != lfqueue.Full:
			return status
		case lastLook || cfg.paused:
			if p.load().running() { // else shutdown is why no worker could start
				return lfqueue.Full
			}
		case p.lot.Wake():
			shim.Yield() // an idle worker is about to take the head
		default:
			// The last idle worker may have made room, or left, just before Wake looked.
			lastLook = true
			p.staff() // in place of anyone who took that Wake for a search
		}
	}
	return lfqueue.Closed
}

// place makes one pass through the order of admission. It returns Empty if it has
// yielded, and must start again.
func (p *PoolOf[T]) place(it item[T], cfg *config, how attempt) lfqueue.Status {
	if !cfg.paused {
		if !cfg.growFirst && p.startWith(it, cfg, cfg.eager) {
			return lfqueue.OK
		}
		if p.handOff || cfg.growFirst && p.load().count() < cfg.most {
			if p.handOff || p.backlog() == 0 {
				if p.handOver(it, cfg) {
					return lfqueue.OK
				}
				if how != fromLine && p.lot.Idle() {
					shim.Yield() // to a searcher, which is about to be free
					return lfqueue.Empty
				}
				if how == canWait && p.crowded() && p.giveWay() {
					return lfqueue.Empty
				}
			}
			if p.startWith(it, cfg, cfg.most) {
				return lfqueue.OK
			}
		} else if cfg.capacity < tinyQueue && how != fromLine && p.queue.Idle() && p.side.due.Load() == 0 && p.handOver(it, cfg) {
			return lfqueue.OK
		}
	}
	if p.handOff {
		return lfqueue.Full
	}
	status := p.queue.Offer(it)
	switch {
	case cfg.paused:
		p.staff() // Resume may have looked at the queue before the offer
	case status == lfqueue.OK:
		p.announce(cfg)
	case status == lfqueue.Full && p.startWith(it, cfg, cfg.most):
		return lfqueue.OK
	}
	return status
}

// handOver gives the item to a parked worker, if there is one.
func (p *PoolOf[T]) handOver(it item[T], cfg *config) bool {
	if p.load().count() > cfg.most {
		// A parked worker is then one that a lower max has yet to retire. Wake sends it on its
		// way, and clears the vacant entries that would make the lot seem idle for good.
		if !p.lot.Wake() {
			p.staff()
		}
		return false
	}
	parker := p.lot.Claim()
	if parker == nil {
		return false
	}
	p.counts.direct.Add(1)
	parker.Value.mail = it
	parker.Hand()
	return true
}
