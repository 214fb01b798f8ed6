package bench

// A Library is a way of running tasks: a baseline, another project's pool, or ringpool itself.
type Library struct {
	// Name labels the library's results. It holds no space or slash.
	Name string
	// Bounds says what the library limits. It is no rival in a workload that needs more.
	Bounds Bounds
	// Entries holds an opener for each job that the library can do.
	Entries map[Entry]Opener
}

// Bounds says how much of a [Shape] a library honours.
type Bounds int

// The bounds, from the weakest.
const (
	BoundsNothing Bounds = iota // any number of tasks may run at once
	BoundsWorkers               // at most Shape.Workers run, but any number may wait
	BoundsBacklog               // at most Shape.Workers run and at most Shape.Queue wait
)

// An Entry is a job that a library can do: it fixes the meaning of [Pool.Submit].
type Entry int

// The entries. Where a library lacks one of the more special entries, the workload names the one
// that stands in.
const (
	Execute    Entry = iota // submit each task, waiting for room
	Batch                   // submit the tasks in one call
	Typed                   // submit each task's number to one handler
	Unbounded               // submit each task to a queue with no limit
	Pinned                  // as Execute, with workers locked to threads
	Hooked                  // as Execute, calling a function before and after each task
	Abort                   // when saturated, refuse the task and carry on with the next
	CallerRuns              // when saturated, run the task on the submitter
	DropOldest              // when saturated, drop the oldest waiting task
	Futures                 // submit each task for a result, then get each result
	InvokeAll               // as Futures, in one call
	Group                   // run the tasks as a new group that stops at an error, and wait
	Map                     // map the tasks' numbers to a slice of results
	Stream                  // map the tasks' numbers to results in order, Shape.Queue at a time
	Limit                   // as Execute, with at most Shape.Limit running on the pool at once
	Keyed                   // as Execute, in order among tasks with the same Shape.Key
	Priority                // as Execute, at the priority Shape.Key: 0, 1 or 2
	Cancel                  // set a timer for each task, cancel all, and run those it stopped
	Delay                   // run each task after Shape.Delay, and wait for all
	Queue                   // pass each task's number through a bare queue to Shape.Workers consumers
)

// An Opener makes a pool that is ready to run the given tasks. It is not timed, so it builds
// whatever a caller would already have: closures, inputs, a slice for futures.
type Opener func(Shape, *Tasks) (Pool, error)

// A Pool is an open pool, bound to its tasks.
type Pool struct {
	// Submit hands over tasks lo to hi-1. Calls with different tasks may be concurrent.
	Submit func(lo, hi int) error
	// Close returns once every task that was accepted has finished.
	Close func() error
	// Waits reports that Submit returns only when its tasks have finished.
	Waits bool
	// Queueless reports that the pool is saturated as soon as its workers are busy.
	Queueless bool
}

// Each makes a [Pool.Submit] that submits items one at a time.
func Each[T any](items []T, submit func(T) error) func(lo, hi int) error {
	return func(lo, hi int) error {
		for _, item := range items[lo:hi] {
			if err := submit(item); err != nil {
				return err
			}
		}
		return nil
	}
}

// Gather makes a [Pool.Submit] that starts every item and then waits for each in turn.
func Gather[T, F any](items []T, start func(T) (F, error), wait func(F) error) func(lo, hi int) error {
	futures := make([]F, len(items))
	return func(lo, hi int) (err error) {
		for i := lo; i < hi; i++ {
			if futures[i], err = start(items[i]); err != nil {
				return err
			}
		}
		defer clear(futures[lo:hi])
		return Each(futures, wait)(lo, hi)
	}
}

// Closer makes a [Pool.Close] of a function that cannot fail, or of nil if there is nothing to do.
func Closer(stop func()) func() error {
	return func() error {
		if stop != nil {
			stop()
		}
		return nil
	}
}
