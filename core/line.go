package core

import (
	"context"
	"math"
	"sync"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/ringpool/ringpool/internal/shim"
	"github.com/ringpool/ringpool/lfqueue"
)

// The modes of the line.
//
// Admitting a waiter whenever a cell frees would cost two goroutine switches a task. So
// the line starts out lazy: it admits one waiter at a time, when the queue is half empty,
// and that one refills the queue. A waiter that is still there when the timer fires is
// overdue, and the line is urgent until it is admitted: it gets the next free cell, ahead
// of every newcomer. With a short queue, or none, the line is always urgent.
const (
	lineEmpty = iota
	lineLazy
	lineUrgent
)

// patience is the longest that a waiter is left beside room.
const patience = time.Millisecond

// A line is the submitters waiting for room, oldest first. Whoever finds room for one
// submits its task for it, so a waiter that gives up has reserved nothing.
type line[T any] struct {
	// mode is written under mu, before the attempt to admit that follows. A worker reads
	// it after making room, so one of the two sees the other.
	mode shim.Uint32
	// dueAt is the count of polled tasks at which a lazy line wants serving. Likewise.
	dueAt shim.Uint64
	_     cpu.CacheLinePad

	mu shim.Mutex
	// size is the number of waiters, and is written under mu.
	size        shim.Int32
	first, last *waiter[T]
	released    *waiter[T] // to be woken at unlock
	waking      bool       // one that was admitted lazily is not yet running
	joined      uint64     // tickets given out
	overdue     uint64     // the last ticket that is overdue
	timer       *shim.Timer
	armed       bool
	spare       sync.Pool // of *waiter[T]; not shared, as synctest bubbles cannot share channels
}

type waiter[T any] struct {
	prev, next *waiter[T]
	item       item[T]
	ticket     uint64
	status     lfqueue.Status // Full while it is in the line
	lazily     bool           // it is the one that is waking
	done       chan struct{}
}

func (p *PoolOf[T]) waitInLine(ctx context.Context, it item[T]) error {
	l, ended := &p.line, ctx.Done()
	w, _ := l.spare.Get().(*waiter[T])
	if w == nil {
		w = &waiter[T]{done: make(chan struct{}, 1)}
	}
	l.mu.Lock()
	if l.push(w, it); l.first == w {
		p.serveLocked() // room may have appeared, or the pool shut down, while the line was empty
	}
	l.unlock()

	if !shim.Recv2(w.done, ended) && !p.leaveLine(w) {
		shim.Recv(w.done) // admitted as the context ended, and admitted it stays
	}
	if w.lazily {
		l.mu.Lock()
		l.waking = false
		p.serveLocked() // workers have left the next waiter to this one
		l.unlock()
	}
	status := w.status
	l.spare.Put(w)

	switch status {
	case lfqueue.Full:
		return ctx.Err()
	case lfqueue.Closed:
		return p.reject(ErrShutdown)
	}
	return nil
}

// leaveLine takes w out of the line, or reports that it has been released already.
func (p *PoolOf[T]) leaveLine(w *waiter[T]) bool {
	l := &p.line
	l.mu.Lock()
	waiting := w.status == lfqueue.Full
	if waiting {
		l.remove(w)
		p.serveLocked()
	}
	l.unlock()
	return waiting
}

// release ends the wait of the first waiter, as soon as the line is unlocked.
func (l *line[T]) release(status lfqueue.Status) {
	w := l.first
	l.remove(w)
	w.status, w.next, l.released = status, l.released, w
}

// unlock wakes waiters outside the lock, which they and others are about to want.
func (l *line[T]) unlock() {
	w := l.released
	l.released = nil
	l.mu.Unlock()
	for w != nil {
		done, next := w.done, w.next
		w.next, w = nil, next
		shim.Signal(done)
	}
}

func (l *line[T]) push(w *waiter[T], it item[T]) {
	l.joined++
	w.item, w.ticket, w.status, w.lazily, w.prev = it, l.joined, lfqueue.Full, false, l.last
	if l.last == nil {
		l.first = w
	} else {
		l.last.next = w
	}
	l.last = w
	l.size.Add(1)
}

func (l *line[T]) remove(w *waiter[T]) {
	if w.prev == nil {
		l.first = w.next
	} else {
		w.prev.next = w.next
	}
	if w.next == nil {
		l.last = w.prev
	} else {
		w.next.prev = w.prev
	}
	w.prev, w.next, w.item = nil, nil, item[T]{}
	l.size.Add(-1)
}

// serveLine follows anything that made room. It reports whether it woke a lazy waiter,
// which is then next in line for the caller's P.
func (p *PoolOf[T]) serveLine() (woke bool) {
	l := &p.line
	if mode := l.mode.Load(); mode == lineEmpty || mode == lineLazy && p.queue.Polled() < l.dueAt.Load() {
		return false
	}
	l.mu.Lock()
	woke = p.serveLocked()
	l.unlock()
	return woke
}

// takeFromLine gives a worker of a hand-off pool the first waiter's item, which spares it
// parking in order to be handed the same.
func (p *PoolOf[T]) takeFromLine() (it item[T], ok bool) {
	l := &p.line
	l.mu.Lock()
	if ok = l.first != nil && p.load().running() && !p.config.Load().paused; ok {
		it = l.first.item
		p.counts.direct.Add(1)
		if l.release(lfqueue.OK); l.first == nil {
			l.setMode(lineEmpty)
		}
	}
	l.unlock()
	return it, ok
}

// lineComesFirst serves overdue waiters, and reports whether one still has no room.
func (p *PoolOf[T]) lineComesFirst() bool {
	if p.line.mode.Load() != lineUrgent {
		return false
	}
	p.serveLine()
	return p.line.mode.Load() == lineUrgent
}

// hurryLine makes every waiter overdue.
func (p *PoolOf[T]) hurryLine() {
	if l := &p.line; l.mode.Load() != lineEmpty {
		l.mu.Lock()
		l.overdue = l.joined
		p.serveLocked()
		l.unlock()
	}
}

func (p *PoolOf[T]) lineTimerFired() {
	l := &p.line
	l.mu.Lock()
	l.armed, l.overdue = false, l.joined
	p.serveLocked()
	l.unlock()
}

// serveLocked admits the waiters that are due, and leaves the mode right for the rest.
func (p *PoolOf[T]) serveLocked() (woke bool) {
	l := &p.line
	for w := l.first; w != nil; w = l.first {
		capacity := p.config.Load().capacity
		urgent := capacity < shortQueue || w.ticket <= l.overdue || !p.load().running()
		if urgent {
			l.setMode(lineUrgent)
		} else if !p.lazyTurn(capacity) {
			return woke
		}
		status := p.admit(w.item, fromLine)
		if status == lfqueue.Full {
			if urgent {
				return woke
			}
			continue // newcomers have refilled the queue
		}
		l.release(status)
		if !urgent {
			w.lazily, l.waking, woke = true, true, true
		}
	}
	l.setMode(lineEmpty)
	return woke
}

// lazyTurn reports whether the first waiter is due. If not, it has arranged to be asked again.
func (p *PoolOf[T]) lazyTurn(capacity int) bool {
	l := &p.line
	dueAt := uint64(math.MaxUint64)
	if !l.waking {
		offered := p.queue.Offered()
		dueAt = offered - min(offered, uint64(capacity/2))
	}
	l.dueAt.Store(dueAt)
	l.setMode(lineLazy)
	if p.queue.Polled() >= dueAt { // a worker may have passed the mark before it was set
		return true
	}
	if !l.armed {
		l.armed = true
		if l.timer == nil {
			l.timer = shim.AfterFunc(patience, p.lineTimerFired)
		} else {
			l.timer.Reset(patience)
		}
	}
	return false
}

// setMode spares the readers' cache line a write that changes nothing.
func (l *line[T]) setMode(mode uint32) {
	if l.mode.Load() != mode {
		l.mode.Store(mode)
	}
}
