//go:build explore

package explore

import (
	"errors"
	"slices"
)

// maxStates bounds the cache to a few hundred megabytes. States beyond it are explored again.
const maxStates = 1 << 23

// exhaustive is a depth-first search of the schedules within a bound. Each execution replays
// path and then extends it with first options.
type exhaustive struct {
	bound     int
	unreduced bool
	path      []node
	seen      map[uint64]visit
	runs      uint32

	// These are about the execution in progress.
	depth, spent int
	known        bool  // it has reached a state that has been explored, and only has to end
	suspended    []int // the nodes at which threads that have yet to resume were preempted
}

type visit struct {
	left int32 // preemptions
	run  uint32
}

// A node is a decision that has, or may have, more than one option.
type node struct {
	step    int
	options []option
	chosen  int
	// running is the id of the thread that every option but the first preempts, or stuck.
	running int
	own     access // that thread's step
	// others is what other threads did before it resumed, in every execution that preempted it
	// here. firstRun is the first of those.
	others   footprint
	firstRun uint32
}

// A footprint is a set of objects read and a set written. Objects may share a bit.
type footprint struct {
	read, written [8]uint64
	all           bool
}

func (f *footprint) add(a *access) {
	f.all = f.all || a.global
	set := &f.read
	if a.wrote {
		set = &f.written
	}
	set[a.object/64%len(set)] |= 1 << (a.object % 64)
}

func (f *footprint) conflicts(a *access) bool {
	word := a.object / 64 % len(f.read)
	touched := f.written[word]
	if a.wrote {
		touched |= f.read[word]
	}
	return f.all || a.blocking || a.global || touched&(1<<(a.object%64)) != 0
}

func (x *exhaustive) observe(step *access) {
	if x.known || step.by == nil {
		return
	}
	if x.depth > 0 {
		if n := &x.path[x.depth-1]; n.own.by == nil {
			n.own = *step
		}
	}
	if len(x.suspended) > 0 {
		x.suspended = slices.DeleteFunc(x.suspended, func(i int) bool { return x.path[i].running == step.by.id })
		for _, i := range x.suspended {
			x.path[i].others.add(step)
		}
	}
}

func (x *exhaustive) decide(e *Execution) int {
	switch {
	case e.running != nil && x.spent == x.bound:
		return e.usual()
	case x.depth == len(x.path) && !x.extend(e):
		return e.usual()
	}
	n := &x.path[x.depth]
	o := n.options[n.chosen]
	if n.step != e.steps || e.choosing == 0 && e.thread(o.id) == nil {
		e.failure = errors.New("the script is not deterministic: it took other steps under the same schedule")
		return stuck
	}
	if n.running != stuck && n.chosen > 0 {
		x.suspended = append(x.suspended, x.depth)
	}
	x.depth++
	x.spent += o.cost
	return o.id
}

// extend adds a node for a new decision, unless there is nothing to explore from it.
func (x *exhaustive) extend(e *Execution) bool {
	left := x.bound - x.spent
	if !x.unreduced && e.choosing == 0 && x.visited(e.state(), left) {
		x.known = true
		e.unexplored++
		return false
	}
	x.path = slices.Grow(x.path, 1)
	n := &x.path[:x.depth+1][x.depth]
	options := slices.DeleteFunc(e.options(n.options[:0]), func(o option) bool { return o.cost > left })
	if len(options) == 0 {
		return false
	}
	*n = node{step: e.steps, options: options, running: stuck}
	if e.running != nil {
		n.running = e.running.id
	}
	x.path = x.path[:x.depth+1]
	return true
}

// visited reports whether the state has been explored with as many preemptions left.
func (x *exhaustive) visited(state uint64, left int) bool {
	v, ok := x.seen[state]
	if !ok || int(v.left) < left {
		if len(x.seen) < maxStates {
			x.seen[state] = visit{int32(left), x.runs}
		}
		return false
	}
	for _, i := range x.suspended {
		// What followed the state is in the node's footprint only if it was explored from there.
		if n := &x.path[i]; v.run < n.firstRun {
			n.others.all = true
		}
	}
	return true
}

// next moves to the next schedule, and reports false if there is none.
func (x *exhaustive) next() bool {
	x.runs++
	x.depth, x.spent, x.known, x.suspended = 0, 0, false, x.suspended[:0]
	for later := (*node)(nil); len(x.path) > 0; x.path = x.path[:len(x.path)-1] {
		n := &x.path[len(x.path)-1]
		if n.chosen == 0 {
			n.firstRun = x.runs
		}
		if n.chosen == 0 && !x.unreduced && n.commutes(later) {
			n.others = later.others
		} else if n.chosen++; n.chosen < len(n.options) {
			return true
		}
		later = n
	}
	return false
}

// commutes reports whether preempting at n would only repeat what preempting at later, which
// has been explored, has shown.
func (n *node) commutes(later *node) bool {
	return later != nil && later.step == n.step+1 && n.running != stuck && later.running == n.running &&
		!later.others.conflicts(&n.own)
}
