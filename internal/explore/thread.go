//go:build explore

package explore

import (
	"slices"
	"time"
)

// A thread is a goroutine of the script, or one that a timer or a context will start.
type thread struct {
	id   int
	body func()
	co   *coroutine // nil until its first step
	// history is a hash of every write that the thread has seen, in order, and so of its state.
	history uint64
	last    int // the number of its latest step, or of the step that made it
	fuel    int // the steps it has left before it is frozen, or negative for no limit
	next    wait
}

// A wait is what must hold before a thread's next step.
type wait struct {
	kind     waitKind
	lock     *Object
	channels [3]<-chan struct{}
	until    time.Duration
}

type waitKind uint8

const (
	forNothing waitKind = iota
	forTurn             // it has yielded
	forLock
	forChannel
	forClock
	forRest // of every other thread
)

var waitNames = [...]string{"runnable", "spinning", "waiting for a lock", "waiting for a channel", "waiting for the clock", "waiting for rest"}

func (e *Execution) ready(t *thread) bool {
	if t.fuel == 0 {
		return false
	}
	switch w := &t.next; w.kind {
	case forLock:
		return !w.lock.held
	case forChannel:
		return slices.ContainsFunc(w.channels[:], receivable)
	case forClock:
		return w.until <= e.now
	case forRest:
		return false
	}
	return true
}

// receivable takes no token: a channel that is empty and can be received from is closed.
func receivable(c <-chan struct{}) bool {
	if len(c) > 0 {
		return true
	}
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// owesTurn reports whether t has yielded and u has had no step since.
func (t *thread) owesTurn(u *thread) bool {
	return t.next.kind == forTurn && u != t && u.last <= t.last
}

// An option is a thread that may take the next step, or a value that Choose may return.
type option struct {
	id   int
	cost int // in preemptions
}

// options appends what may happen next, free options first. There are none in a deadlock.
func (e *Execution) options(to []option) []option {
	if e.choosing > 0 {
		for value := range e.choosing {
			to = append(to, option{id: value})
		}
		return to
	}
	ready := e.scratch[:0]
	for _, t := range e.threads {
		if e.ready(t) {
			ready = append(ready, t)
		}
	}
	e.scratch = ready
	for _, t := range ready {
		o := option{id: t.id}
		if e.running != nil && t != e.running || slices.ContainsFunc(ready, t.owesTurn) {
			o.cost = 1
		}
		to = append(to, o)
	}
	if len(ready) == 0 {
		if i := slices.IndexFunc(e.threads, func(t *thread) bool { return t.next.kind == forRest }); i >= 0 {
			return append(to, option{id: e.threads[i].id})
		}
	}
	to = e.nextTimers(to, min(len(ready), 1))
	slices.SortStableFunc(to, func(a, b option) int { return a.cost - b.cost })
	return to
}

// nextTimers appends the threads that the clock will release first.
func (e *Execution) nextTimers(to []option, cost int) []option {
	before, first := len(to), time.Duration(0)
	for _, t := range e.threads {
		if t.next.kind != forClock || t.next.until <= e.now {
			continue
		}
		if len(to) == before || t.next.until < first {
			to, first = to[:before], t.next.until
		}
		if t.next.until == first {
			to = append(to, option{t.id, cost})
		}
	}
	return to
}

// state is a hash of all that decides what can still happen.
func (e *Execution) state() uint64 {
	sum := e.ended + e.global
	for _, t := range e.threads {
		sum += t.history
		for _, u := range e.threads {
			if t.owesTurn(u) {
				sum += mix(t.history, u.history)
			}
		}
	}
	if e.running != nil {
		return mix(sum, e.running.history)
	}
	return sum
}

func mix(a, b uint64) uint64 {
	h := (a ^ a>>31 + 1) * 0x9E3779B97F4A7C15
	h = (h ^ h>>29 + b) * 0xBF58476D1CE4E5B9
	return h ^ h>>32
}
