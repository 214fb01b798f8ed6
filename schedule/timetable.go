package schedule

import (
	"container/heap"
	"slices"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// A timetable holds one pool's tasks until they are due, behind one runtime timer. A timer for
// each task would start a goroutine for each, in no set order, and take twice the memory.
// It is attached to the pool while it has a task.
type timetable struct {
	host seam.Host
	hold seam.Hold

	mu      shim.Mutex
	entries entries
	live    int    // entries that are not cancelled; the others wait for a sweep
	added   uint64 // orders entries that are due together
	alarm   *shim.Timer
	alarmAt time.Duration // on the pool's clock; 0 if the alarm cannot be relied on
}

// A task is a timer of any result type.
type task interface {
	// listed points to a flag, guarded by the timetable's lock, that says it has a live entry.
	listed() *bool
	job() *seam.Job
	Due() bool
	Settled() bool
	Abort(err error) bool
	AbortIfNotDue(err error)
}

func timetableOf(host seam.Host) *timetable {
	return host.Timetable(func(host seam.Host) seam.Holder { return &timetable{host: host} }).(*timetable)
}

// add lists t for the time due, or returns ErrShutdown. It does nothing if t has settled.
func (tt *timetable) add(t task, due, now time.Duration) error {
	tt.mu.Lock()
	// Shutdown changes the state and then takes the lock, so it finds the entry or is seen here.
	// Likewise a cancellation settles the task and then takes the lock.
	if !tt.host.Running() || tt.live == 0 && tt.host.Attach(&tt.hold, tt) != nil {
		tt.mu.Unlock()
		return core.ErrShutdown
	}
	if !t.Settled() {
		tt.live++
		tt.added++
		*t.listed() = true
		tt.entries.push(entry{due, tt.added, t})
	}
	if due <= now {
		tt.feedAndUnlock(now)
		return nil
	}
	tt.settle(now)
	tt.mu.Unlock()
	return nil
}

// remove cancels t's entry, if it has one.
func (tt *timetable) remove(t task) {
	tt.mu.Lock()
	defer tt.mu.Unlock()
	if !*t.listed() {
		return
	}
	*t.listed() = false
	if tt.live--; tt.live == 0 {
		tt.clear()
	} else if tt.live < len(tt.entries)/4 {
		tt.entries = slices.DeleteFunc(tt.entries, func(e entry) bool { return !*e.task.listed() })
		tt.entries.trim()
		heap.Init(&tt.entries)
	}
}

func (tt *timetable) ring() {
	tt.mu.Lock()
	tt.alarmAt = 0
	tt.feedAndUnlock(tt.host.Now())
}

// feedBurst is how many due tasks are fed before others get a turn at the lock.
const feedBurst = 256

// feedAndUnlock hands the pool every task that is due, in order.
func (tt *timetable) feedAndUnlock(now time.Duration) {
	var refused []task
	for fed := 1; len(tt.entries) > 0 && tt.entries[0].due <= now; fed++ {
		t := tt.entries.pop()
		if *t.listed() {
			*t.listed() = false
			if tt.live--; t.Due() && !tt.host.Feed(t.job()) {
				refused = append(refused, t)
			}
		}
		if fed%feedBurst == 0 {
			tt.settle(now)
			tt.mu.Unlock()
			tt.mu.Lock()
		}
	}
	tt.entries.trim()
	tt.settle(now)
	tt.mu.Unlock()
	for _, t := range refused {
		t.Abort(core.ErrShutdown)
	}
}

// settle leaves the alarm set for the first entry, or else lets go of the pool.
func (tt *timetable) settle(now time.Duration) {
	if tt.live == 0 {
		tt.clear()
		return
	}
	first := tt.entries[0].due
	if first <= now || tt.alarmAt != 0 && tt.alarmAt <= first {
		return // whoever is feeding will be back, or the alarm rings in time
	}
	tt.alarmAt = first
	if wait := first - tt.host.Now(); tt.alarm == nil {
		tt.alarm = shim.AfterFunc(wait, tt.ring)
	} else {
		tt.alarm.Reset(wait)
	}
}

func (tt *timetable) clear() {
	clear(tt.entries)
	tt.entries = tt.entries[:0]
	tt.entries.trim()
	if tt.alarmAt = 0; tt.alarm != nil {
		tt.alarm.Stop()
	}
	tt.host.Detach(&tt.hold)
}

// Shutdown implements seam.Holder. A task that is due runs, even if the alarm has yet to ring.
func (tt *timetable) Shutdown() {
	tt.ring()
	tt.Evict()
}

// Evict implements seam.Holder. It returns nothing, since a task that is not due is in no count.
func (tt *timetable) Evict() []seam.Task {
	tt.mu.Lock()
	unfired := slices.Clone(tt.entries)
	tt.mu.Unlock()
	for _, e := range unfired {
		e.task.AbortIfNotDue(core.ErrShutdown) // which removes it; the last one detaches the timetable
	}
	return nil
}
