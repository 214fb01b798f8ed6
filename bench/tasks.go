package bench

import "fmt"

// Tasks is the numbered set of tasks that one run hands to a pool, and the record of which ran.
//
// A shared counter would cost more than an empty task and hide the difference between pools.
// Instead each task increments a byte of its own, with no atomic instruction, and the bytes are
// read once the pool has closed.
type Tasks struct {
	work  func(i int) // what a task does besides leaving its mark; nil for an empty task
	marks []uint8     // marks[i] belongs to task i until the pool has closed
	funcs []func()    // funcs[i] calls Run(i); kept from run to run
	_     [64]byte    // workers only read the fields above: keep written neighbours off their line
}

// Len returns the number of tasks.
func (t *Tasks) Len() int { return len(t.marks) }

// Run does task i.
func (t *Tasks) Run(i int) {
	if t.work != nil {
		t.work(i)
	}
	t.marks[i]++
}

// Funcs returns one closure for each task. Call it while opening a pool, so that building the
// closures is not timed.
func (t *Tasks) Funcs() []func() {
	for i := len(t.funcs); i < t.Len(); i++ {
		t.funcs = append(t.funcs, func() { t.Run(i) })
	}
	return t.funcs[:t.Len()]
}

// Wrap builds a value for each task, for a pool whose tasks are not of type func().
func Wrap[T any](t *Tasks, wrap func(i int) T) []T {
	wrapped := make([]T, t.Len())
	for i := range wrapped {
		wrapped[i] = wrap(i)
	}
	return wrapped
}

// Indices returns the tasks' numbers, for a pool that takes values.
func (t *Tasks) Indices() []int { return Wrap(t, func(i int) int { return i }) }

// reset makes the set n empty tasks, none of which has run.
func (t *Tasks) reset(n int) {
	t.work, t.marks = nil, make([]uint8, n)
}

// verify returns an error unless the tasks that should have run did so exactly once and no other
// ran. If should is nil, all should have.
func (t *Tasks) verify(should func(i int) bool) error {
	for i, runs := range t.marks {
		var want uint8
		if should == nil || should(i) {
			want = 1
		}
		if runs != want {
			return fmt.Errorf("task %d of %d ran %d times, want %d", i, t.Len(), runs, want)
		}
	}
	return nil
}
