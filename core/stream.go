package core

import "github.com/ringpool/ringpool/internal/shim"

// A stream of very short tasks fills or empties the queue in less time than a sleeping thread
// takes to wake. So the side that is ahead spins for a few microseconds before it parks, but
// only on evidence of such a stream, and never at GOMAXPROCS 1.
const (
	lingerStreak = 16   // tasks in a row that suggest a stream
	lingerNanos  = 3000 // lets a producer of empty tasks get well ahead, yet not fill the queue
	mostMisses   = 6    // so a worker passes up at most 63 chances to linger

	watchNanos  = 1000 // what a submitter spends on finding out how fast the workers are
	briskNanos  = 80   // a task; any slower, and the submitter's core is better used by a worker
	mostAwaited = 1024 // tasks, which with briskNanos bounds the spin
)

func (p *PoolOf[T]) mayStream(cfg *config) bool { return p.procs > 1 && cfg.capacity >= longQueue }

// linger follows an empty queue, and reports whether it waited a moment. A worker that has just
// run many tasks in a row has probably only caught up with a producer, and both are far quicker
// if it lets the producer get ahead than if it parks and is woken. But it may instead be holding
// up a goroutine that its last task woke, so it tries less often each time that nothing comes.
func (w *worker[T]) linger() bool {
	r := &w.rest
	completed, lingered := w.tally.completed.Load(), r.lingered
	streak := completed - r.completed
	r.lingered = false
	if streak == 0 {
		if lingered {
			r.misses = min(r.misses+1, mostMisses)
			r.skips = 1<<r.misses - 1
		}
		return false
	}
	r.completed, r.sinceSet, r.expired = completed, false, false
	switch {
	case streak < lingerStreak || !w.pool.mayStream(w.pool.config.Load()):
	case lingered:
		r.misses = 0
		fallthrough
	case r.skips == 0:
		shim.Spin(lingerNanos)
		r.lingered = true
	default:
		r.skips--
	}
	return r.lingered
}

// outwait follows a full queue. If workers are emptying it briskly and nobody waits in line, it
// spins until it is half empty and reports true.
func (p *PoolOf[T]) outwait(cfg *config) bool {
	if !p.mayStream(cfg) || p.line.mode.Load() != lineEmpty {
		return false
	}
	polled := p.queue.Polled()
	goal := polled + uint64(min(cfg.capacity/2, mostAwaited))
	for nanos := watchNanos; polled < goal; nanos = 3 * watchNanos {
		before := polled
		shim.Spin(nanos)
		if polled = p.queue.Polled(); polled-before < uint64(nanos/briskNanos) {
			return false
		}
	}
	return true
}
