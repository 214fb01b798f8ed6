//go:build explore

package explore

import "math/rand/v2"

// maxChanges is the most times, on average, that a random schedule changes its priorities.
const maxChanges = 12

// random is PCT (Burckhardt, Kothari, Musuvathi and Nagarakatte): threads have random
// priorities, the highest that can run does, and at a few random steps it drops to the lowest.
// Unlike a choice at every step, that leaves a thread suspended for long stretches.
type random struct {
	rng *rand.Rand

	decisions  int
	odds       int // against a change at any one decision
	priorities []int
	options    []option
}

func (r *random) next() bool {
	r.odds = max(r.decisions/(1+r.rng.IntN(maxChanges)), 2) // the last execution is the estimate of length
	r.decisions, r.priorities = 0, r.priorities[:0]
	return true
}

func (r *random) observe(*access) {}

func (r *random) decide(e *Execution) int {
	r.decisions++
	for len(r.priorities) < e.made {
		r.priorities = append(r.priorities, r.rng.IntN(1<<20))
	}
	r.options = e.options(r.options[:0])
	if len(r.options) == 0 {
		return stuck
	}
	if e.choosing > 0 {
		return r.rng.IntN(e.choosing)
	}
	change := r.rng.IntN(r.odds) == 0
	if change || e.current.next.kind == forTurn {
		r.priorities[e.current.id] = -r.decisions
	}
	best := r.options[0].id
	for _, o := range r.options[1:] {
		t := e.thread(o.id)
		inTurn := o.cost == 0 || e.ready(t) && t.next.kind != forTurn
		if (inTurn || change) && r.priorities[o.id] > r.priorities[best] {
			best = o.id
		}
	}
	return best
}
