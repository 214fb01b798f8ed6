package bench

import (
	"errors"
	"sync"
	"sync/atomic"
)

var (
	errClosed = errors.New("pool is closed")
	errFull   = errors.New("queue is full")
)

// mutexPool has the shape of Java's ThreadPoolExecutor on an ArrayBlockingQueue: a main lock over
// the set of workers, and a ring guarded by one lock with two conditions. It leaves out what would
// only slow it down here: each worker's own lock, keep-alive, statistics and panic recovery.
type mutexPool struct {
	size    int
	count   atomic.Int32 // len(workers); written under mainMu, read without it to skip that lock
	mainMu  sync.Mutex
	workers map[int]struct{}
	exited  sync.Cond // on mainMu: a worker left

	mu                sync.Mutex
	notEmpty, notFull sync.Cond
	takers, putters   int // goroutines waiting on each condition and not yet signalled
	ring              []func()
	head, length      int
	grows, closed     bool
}

// newMutexPool returns a pool with no worker yet. With grows, capacity is only the ring's first size.
func newMutexPool(workers, capacity int, grows bool) *mutexPool {
	p := &mutexPool{size: workers, workers: map[int]struct{}{}, ring: make([]func(), capacity), grows: grows}
	p.exited.L, p.notEmpty.L, p.notFull.L = &p.mainMu, &p.mu, &p.mu
	return p
}

// addWorker starts a worker on first, which may be nil, unless the pool has all its workers.
func (p *mutexPool) addWorker(first func()) bool {
	if int(p.count.Load()) >= p.size {
		return false
	}
	p.mainMu.Lock()
	defer p.mainMu.Unlock()
	id := len(p.workers)
	if id >= p.size { // another submitter took the last place
		return false
	}
	p.workers[id] = struct{}{}
	p.count.Add(1)
	go p.work(id, first)
	return true
}

func (p *mutexPool) work(id int, first func()) {
	if first != nil {
		first()
	}
	for task := p.take(); task != nil; task = p.take() {
		task()
	}
	p.mainMu.Lock()
	delete(p.workers, id)
	p.count.Add(-1)
	p.mainMu.Unlock()
	p.exited.Signal()
}

// execute queues task. If the queue is full it waits for room, or without wait returns errFull.
func (p *mutexPool) execute(task func(), wait bool) error {
	if p.addWorker(task) {
		return nil
	}
	p.mu.Lock()
	for p.length == len(p.ring) && !p.closed {
		switch {
		case p.grows:
			grown := make([]func(), 2*len(p.ring))
			copy(grown[copy(grown, p.ring[p.head:]):], p.ring[:p.head])
			p.ring, p.head = grown, 0
		case wait:
			p.putters++
			p.notFull.Wait()
		default:
			p.mu.Unlock()
			return errFull
		}
	}
	if p.closed {
		p.mu.Unlock()
		return errClosed
	}
	p.ring[p.wrap(p.head+p.length)] = task
	p.length++
	p.unlockAndSignal(&p.notEmpty, &p.takers)
	return nil
}

// take returns the next task, or nil once the pool is closed and drained.
func (p *mutexPool) take() func() {
	p.mu.Lock()
	for p.length == 0 {
		if p.closed {
			p.mu.Unlock()
			return nil
		}
		p.takers++
		p.notEmpty.Wait()
	}
	task := p.ring[p.head]
	p.ring[p.head] = nil
	p.head = p.wrap(p.head + 1)
	p.length--
	p.unlockAndSignal(&p.notFull, &p.putters)
	return task
}

func (p *mutexPool) wrap(i int) int {
	if i >= len(p.ring) {
		return i - len(p.ring)
	}
	return i
}

// unlockAndSignal wakes one waiter, if there is one, outside the lock that it will need.
func (p *mutexPool) unlockAndSignal(c *sync.Cond, waiters *int) {
	if *waiters == 0 {
		p.mu.Unlock()
		return
	}
	*waiters--
	p.mu.Unlock()
	c.Signal()
}

// close runs the queued tasks and waits for the workers to leave.
func (p *mutexPool) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.notEmpty.Broadcast()
	p.notFull.Broadcast()
	p.mainMu.Lock()
	defer p.mainMu.Unlock()
	for len(p.workers) > 0 {
		p.exited.Wait()
	}
}

// mutexLibrary offers no hand-off: Java's is a SynchronousQueue, which is not of this shape.
func mutexLibrary() Library {
	entry := func(grows bool, submit func(*mutexPool) func(func()) error) Opener {
		return func(s Shape, t *Tasks) (Pool, error) {
			p := newMutexPool(s.Workers, s.Queue, grows)
			for started := !s.Cold; started; {
				started = p.addWorker(nil)
			}
			return Pool{Submit: Each(t.Funcs(), submit(p)), Close: Closer(p.close)}, nil
		}
	}
	waiting := func(p *mutexPool) func(func()) error {
		return func(task func()) error { return p.execute(task, true) }
	}
	refusing := func(refused func(task func())) Opener {
		return entry(false, func(p *mutexPool) func(func()) error {
			return func(task func()) error {
				if p.execute(task, false) != nil {
					refused(task)
				}
				return nil
			}
		})
	}
	return Library{Name: "mutex", Bounds: BoundsBacklog, Entries: map[Entry]Opener{
		Execute:    entry(false, waiting),
		Unbounded:  entry(true, waiting),
		Abort:      refusing(func(func()) {}),
		CallerRuns: refusing(func(task func()) { task() }),
	}}
}
