//go:build explore

package explore

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"
)

// maxSteps is far beyond any script. Yielding is fair, so only a livelock gets there.
const maxSteps = 20_000

// An Execution is one run of a script. Its exported methods are for package shim.
type Execution struct {
	number   uint64 // no two executions of a process have the same
	strategy strategy

	threads []*thread // those that have not ended, oldest first
	made    int
	ended   uint64  // the sum of the histories of those that have
	current *thread // the thread whose code runs, or nil when the execution is over
	running *thread // current, if leaving it would be a preemption
	scratch []*thread

	steps      int
	step       access // the latest
	repeats    int    // operations in a row on the latest step's word, or within that step
	objects    int
	choosing   int // the number of values to choose from, while choosing
	unexplored int

	now      time.Duration
	clock    Object
	channels map[unsafe.Pointer]*Object
	watched  []<-chan struct{} // open channels that package context may close
	// global is a hash of the latest change that every step is taken to read.
	global uint64

	schedule Schedule
	trace    *trace // nil unless replaying
	failure  error
}

// An access is what one step did.
type access struct {
	by     *thread
	object int // in order of first use, or 0
	wrote  bool
	// blocking says that the step may have changed which threads can run.
	blocking bool
	// global says that it may have changed what any step of another thread does.
	global bool
}

// A strategy makes an execution's decisions.
type strategy interface {
	// observe is told of every step, before the next decision.
	observe(step *access)
	// decide returns the id of an option, or stuck if there is none.
	decide(e *Execution) int
}

const stuck = -1

var (
	active     atomic.Pointer[Execution]
	executions uint64
)

// Active returns the execution in progress, or nil.
func Active() *Execution { return active.Load() }

// execute runs the script once.
func execute(script func(), s strategy, tr *trace) *Execution {
	executions++
	e := &Execution{number: executions, strategy: s, trace: tr, channels: map[unsafe.Pointer]*Object{}}
	if !active.CompareAndSwap(nil, e) {
		panic("explore: two explorations at once")
	}
	defer active.Store(nil)
	e.current = &thread{}
	e.spawn(script, wait{})
	for e.advance(nil); e.current != nil; {
		t := e.current
		if t.co == nil {
			t.co = startCoroutine(t.body)
		}
		if t.co.resume(); t.co.job != nil {
			continue
		}
		e.failure = t.co.panicked
		t.co.release()
		e.noticeContexts()
		e.remove(t)
		e.step.blocking = true
		e.advance(nil)
	}
	return e
}

// spawn adds a thread whose first step waits for w.
func (e *Execution) spawn(body func(), w wait) *thread {
	t := &thread{id: e.made, body: body, history: mix(e.current.history, 1), last: e.steps, fuel: -1, next: w}
	e.made++
	e.threads = append(e.threads, t)
	e.see(2)
	e.step.blocking = true
	e.trace.expect(t)
	return t
}

func (e *Execution) remove(t *thread) {
	e.ended += t.history
	e.threads = slices.DeleteFunc(e.threads, func(u *thread) bool { return u == t })
}

// see adds to the current thread's history.
func (e *Execution) see(fact uint64) { e.current.history = mix(e.current.history, fact) }

// await ends the current thread's step, and returns when it has been given its next.
func (e *Execution) await(w wait) {
	t := e.current
	t.next = w
	e.trace.expect(t)
	e.noticeContexts()
	if w.kind != forTurn && e.ready(t) {
		e.advance(t)
	} else {
		e.advance(nil)
	}
	if e.current != t {
		t.co.suspend(struct{}{})
	}
}

// advance makes current the thread that takes the next step.
func (e *Execution) advance(running *thread) {
	e.running = running
	id := e.decide()
	t := running
	if t == nil || t.id != id {
		t = e.thread(id)
	}
	if e.current = t; e.failure != nil || t == nil {
		e.current = nil
		if len(e.threads) > 0 && e.failure == nil {
			e.failure = e.diagnose()
		}
		return
	}
	e.step, e.repeats = access{by: t, blocking: t.next.kind != forNothing}, 0
	t.last, t.fuel = e.steps, max(t.fuel-1, -1)
	e.see(e.global)
	if e.unexplored == 0 {
		e.trace.take(e.steps, t)
	}
	if t.next.kind == forClock {
		if e.read(&e.clock); t.next.until > e.now {
			e.now = t.next.until
			e.Wrote(&e.clock)
		}
	}
	t.next.kind = forNothing
}

func (e *Execution) decide() int {
	e.strategy.observe(&e.step)
	if e.steps++; e.steps > maxSteps && e.failure == nil {
		e.failure = fmt.Errorf("livelock: no end after %d steps", maxSteps)
	}
	if e.failure != nil {
		return stuck
	}
	if e.unexplored > 0 {
		return e.usual()
	}
	id := e.strategy.decide(e)
	if id != stuck && (e.steps == 1 || id != e.usual()) { // the first keeps a schedule from being empty
		e.schedule = append(e.schedule, decision{e.steps, id})
	}
	return id
}

// usual is the decision that departs from nothing: the running thread, or else the oldest.
func (e *Execution) usual() int {
	if e.running != nil {
		return e.running.id
	}
	var buffer [8]option
	if options := e.options(buffer[:0]); len(options) > 0 {
		return options[0].id
	}
	return stuck
}

func (e *Execution) thread(id int) *thread {
	for _, t := range e.threads {
		if t.id == id {
			return t
		}
	}
	return nil
}

// diagnose explains why no thread can run. It is no fault if all are waiting to be started.
func (e *Execution) diagnose() error {
	if slices.ContainsFunc(e.threads, func(t *thread) bool { return t.co != nil }) {
		return errors.New("deadlock: every goroutine is blocked")
	}
	return nil
}

// fail ends the execution. It does not return.
func (e *Execution) fail(err error) {
	t := e.current
	e.failure, e.current = err, nil
	t.co.suspend(struct{}{})
}

// choose returns a value below n. Every value is explored, at no cost.
func (e *Execution) choose(n int) int {
	if n == 1 {
		return 0
	}
	e.running, e.choosing, e.step.blocking = nil, n, true
	value := e.decide()
	if e.choosing = 0; e.failure != nil {
		e.fail(e.failure)
	}
	e.see(uint64(value))
	return value
}
