package core

import (
	"context"
	"math"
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
// of every newcomer. Without a queue the line is always urgent.
const (
	lineEmpty = iota
	lineLazy
	lineUrgent
)

const (
	// patience is the longest that a waiter is left beside room.
	patience = time.Millisecond
	// spareWaiters bounds what the line keeps for reuse after a crowd has gone.
	spareWaiters = 1024
)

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
	waking      *waiter[T] // admitted lazily, and not yet running
	joined      uint64     // tickets given out
	overdue     uint64     // the last ticket that is overdue
	timer       *shim.Timer
	armed       bool
	spare       []*waiter[T]
}

type waiter[T any] struct {
	prev, next *waiter[T]
	item       item[T]
	ticket     uint64
	status     lfqueue.Status // Full while it is in the line
	done       chan struct{}
}

func (p *PoolOf[T]) waitInLine(ctx context.Context, it item[T]) error {
	l, ended := &p.line, ctx.Done()
	l.mu.Lock()
	w := l.push(it)
	if l.first == w {
		l.mode.Store(lineLazy)
	}
	p.serveLocked() // room may have appeared, or the pool shut down, before the mode was set
	l.mu.Unlock()

	signalled := shim.Recv2(w.done, ended)

	l.mu.Lock()
	status := w.status
	if status == lfqueue.Full {
		l.remove(w)
	} else if !signalled {
		shim.Recv(w.done) // admitted as the context ended, and admitted it stays
	}
	if l.waking == w || status == lfqueue.Full {
		l.waking = nil
		p.serveLocked() // workers have left the next waiter to this one
	}
	if len(l.spare) < spareWaiters {
		l.spare = append(l.spare, w)
	}
	l.mu.Unlock()

	switch status {
	case lfqueue.Full:
		return ctx.Err()
	case lfqueue.Closed:
		return p.reject(ErrShutdown)
	}
	return nil
}

func (l *line[T]) push(it item[T]) (w *waiter[T]) {
	if n := len(l.spare) - 1; n >= 0 {
		w, l.spare = l.spare[n], l.spare[:n]
	} else {
		w = &waiter[T]{done: make(chan struct{}, 1)}
	}
	l.joined++
	w.item, w.ticket, w.status, w.prev = it, l.joined, lfqueue.Full, l.last
	if l.last == nil {
		l.first = w
	} else {
		l.last.next = w
	}
	l.last = w
	l.size.Add(1)
	return w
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
	l.mu.Unlock()
	return woke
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
		l.mu.Unlock()
	}
}

func (p *PoolOf[T]) lineTimerFired() {
	l := &p.line
	l.mu.Lock()
	l.armed, l.overdue = false, l.joined
	p.serveLocked()
	l.mu.Unlock()
}

// serveLocked admits the waiters that are due, and leaves the mode right for the rest.
func (p *PoolOf[T]) serveLocked() (woke bool) {
	l := &p.line
	for w := l.first; w != nil; w = l.first {
		capacity := p.config.Load().capacity
		urgent := capacity == 0 || w.ticket <= l.overdue || !p.load().running()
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
		l.remove(w)
		w.status = status
		shim.Signal(w.done)
		if !urgent {
			l.waking, woke = w, true
		}
	}
	l.setMode(lineEmpty)
	return woke
}

// lazyTurn reports whether the first waiter is due. If not, it has arranged to be asked again.
func (p *PoolOf[T]) lazyTurn(capacity int) bool {
	l := &p.line
	dueAt := uint64(math.MaxUint64)
	if l.waking == nil {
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
