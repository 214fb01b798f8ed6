//go:build explore

package explore

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"time"
)

// An Object is what the explorer knows of one word, lock or channel. The zero Object is ready.
type Object struct {
	execution uint64 // the other fields are stale unless this is the one in progress
	writer    uint64 // the history of the thread that wrote last, as of that write
	id        int
	held      bool
}

const (
	// After this many loads of one word in a row, the rest of the run is one step. Those are
	// polling loops, whose iterations differ only in a counter.
	distinctLoads = 8
	maxRepeats    = 1 << 20
)

func (e *Execution) adopt(o *Object) {
	if o.execution != e.number {
		*o = Object{execution: e.number}
	}
}

func (e *Execution) read(o *Object) {
	if e.adopt(o); o.id == 0 {
		e.objects++
		o.id = e.objects
	}
	e.step.object = o.id
	e.see(o.writer)
}

// Access begins a step that reads o. If the step changes o, Wrote must follow.
func (e *Execution) Access(o *Object) {
	if !e.coast() {
		e.await(wait{})
		e.read(o)
	}
}

// coast reports whether an operation that cannot block needs no step, as nothing is being decided.
func (e *Execution) coast() bool {
	if e.unexplored == 0 || e.current.fuel >= 0 {
		return false
	}
	e.spin()
	return true
}

// spin counts an operation that is part of the current step.
func (e *Execution) spin() {
	if e.repeats++; e.repeats > maxRepeats {
		e.fail(errors.New("livelock: a goroutine spins without yielding"))
	}
}

// Load is Access for a step that never writes.
func (e *Execution) Load(o *Object) {
	if e.coast() {
		return
	}
	repeats, before := 0, e.steps
	if o.execution == e.number && o.id == e.step.object {
		repeats = e.repeats
	}
	if repeats >= distinctLoads {
		e.spin()
		return
	}
	if e.Access(o); e.steps != before+1 {
		repeats = 0 // another thread has run
	}
	e.repeats = repeats + 1
	e.step.blocking = e.repeats == distinctLoads
}

// Wrote says that the current step has changed o.
func (e *Execution) Wrote(o *Object) {
	o.writer, e.step.wrote = e.current.history, true
	if e.unexplored == 0 {
		e.trace.wrote()
	}
}

// Lock takes the lock o.
func (e *Execution) Lock(o *Object) {
	e.adopt(o)
	e.await(wait{kind: forLock, lock: o})
	e.see(o.writer)
	o.held = true
}

// Unlock is no step of its own: whatever others could do just before it, they can do after.
func (e *Execution) Unlock(o *Object) {
	if e.adopt(o); !o.held {
		e.fail(errors.New("unlock of a mutex that is not locked"))
	}
	o.held, o.writer, e.step.blocking = false, e.current.history, true
}

// Go starts a thread. It is no step of its own, for the same reason.
func (e *Execution) Go(f func()) { e.spawn(f, wait{}) }

// Yield lets every other thread that can run go first.
func (e *Execution) Yield() { e.await(wait{kind: forTurn}) }

// channel orders the current step after the last change to c, and may make it the next.
func (e *Execution) channel(c any, changes bool) {
	key := reflect.ValueOf(c).UnsafePointer()
	o := e.channels[key]
	if o == nil {
		o = new(Object)
		e.channels[key] = o
	}
	if e.see(o.writer); changes {
		o.writer = e.current.history
	}
	e.step.blocking = true
}

// Send begins a step in which the caller sends on c without blocking, or closes it.
func (e *Execution) Send(c chan<- struct{}) {
	e.await(wait{})
	e.channel(c, true)
	key := reflect.ValueOf(c).UnsafePointer()
	e.watched = slices.DeleteFunc(e.watched, func(w <-chan struct{}) bool { return reflect.ValueOf(w).UnsafePointer() == key })
}

// Receive receives from any one of the channels that is ready, and returns its index.
func (e *Execution) Receive(channels [3]<-chan struct{}) int {
	for _, c := range channels {
		e.watch(c)
	}
	e.await(wait{kind: forChannel, channels: channels})
	ready := make([]int, 0, len(channels))
	for i, c := range channels {
		if receivable(c) {
			ready = append(ready, i)
		}
	}
	i := ready[e.choose(len(ready))]
	_, token := <-channels[i]
	e.see(uint64(i))
	e.channel(channels[i], token)
	return i
}

func (e *Execution) watch(c <-chan struct{}) {
	if c != nil && cap(c) == 0 && !receivable(c) && !slices.Contains(e.watched, c) {
		e.watched = append(e.watched, c)
	}
}

// noticeContexts ends a step. Nobody tells the explorer who reads a context, so a step that
// has cancelled one counts as a write that every later step reads.
func (e *Execution) noticeContexts() {
	if slices.ContainsFunc(e.watched, receivable) {
		e.watched = slices.DeleteFunc(e.watched, receivable)
		e.global, e.step.global = e.current.history, true
	}
}

// Now reads the virtual clock.
func (e *Execution) Now() time.Time {
	e.Access(&e.clock)
	return time.Unix(0, 0).Add(e.now)
}

// after waits for d from now.
func (e *Execution) after(d time.Duration) wait {
	e.see(e.clock.writer)
	return wait{kind: forClock, until: e.now + min(max(d, 0), math.MaxInt64-e.now)}
}

// AfterFunc is [time.AfterFunc] on the virtual clock, and returns the timer's Stop.
func (e *Execution) AfterFunc(d time.Duration, f func()) (stop func() bool) {
	e.await(wait{})
	t := e.spawn(f, e.after(d))
	return func() bool { return e.stop(t) }
}

// OnDone is [context.AfterFunc].
func (e *Execution) OnDone(ctx context.Context, f func()) (stop func() bool) {
	done := ctx.Done()
	e.watch(done)
	t := e.spawn(f, wait{kind: forChannel, channels: [3]<-chan struct{}{done}})
	return func() bool { return e.stop(t) }
}

// stop removes a thread unless it has started. A context starts one as soon as it ends, but a
// timer that is due can still be stopped.
func (e *Execution) stop(t *thread) bool {
	e.await(wait{})
	e.step.blocking = true
	if t.co != nil || e.thread(t.id) == nil || t.next.kind == forChannel && e.ready(t) {
		e.see(0)
		return false
	}
	e.see(1)
	e.remove(t)
	return true
}
