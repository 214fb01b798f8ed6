// Package seam joins a pool to work that is held outside its queue: futures, groups,
// timers and lanes. The pool implements [Host] and [Worker]; held work implements
// [Body], [Holder] and [Runner].
package seam

import (
	"context"
	"errors"
	"time"
)

// The errors that package core exports.
var (
	ErrSaturated = errors.New("ringpool: saturated")
	ErrShutdown  = errors.New("ringpool: shut down")
	ErrDiscarded = errors.New("ringpool: task discarded")
	ErrNilTask   = errors.New("ringpool: nil task")
)

// ErrTaken is Start's answer for a job that a helper has already run.
var ErrTaken = errors.New("ringpool: job taken by a helper")

// A Job is a task that must be told its fate. It is embedded in its Body, so that a
// queue cell needs one pointer for it.
type Job struct {
	Body Body
}

// Body is what a job does. Whoever holds the job calls Start once. After ErrTaken it
// does nothing more. After nil it calls Run, unless it is dropping the job. After
// anything but ErrTaken it counts the job and then calls Finish.
type Body interface {
	// Start claims the job. An error other than ErrTaken is why it was cancelled.
	Start() error
	// Taken reports whether Start would return ErrTaken.
	Taken() bool
	// Run runs the user's code, which may panic or call Goexit.
	Run(seat *Seat) error
	// Finish gives Run's result, its panic, or the reason that it will never run.
	// It runs no user code and does not block.
	Finish(err error)
}

// A Task is a user's plain function or a job: exactly one field is set.
type Task struct {
	Func func()
	Job  *Job
}

// Mode says what a submission does when there is no room.
type Mode uint8

// The modes of a submission.
const (
	Try    Mode = iota // return ErrSaturated
	Probe              // the same, but a refusal is not counted: the caller has another way
	Wait               // wait until there is room, the context ends or the pool shuts down
	Policy             // do what Execute does
)

// A Port is where jobs are submitted: a pool or a lane.
type Port interface {
	// Host returns the pool that runs the jobs.
	Host() Host
	// Submit accepts the job, or returns an error and never touches it again.
	Submit(ctx context.Context, job *Job, mode Mode) error
	// Width returns how many of the port's tasks can run at once without a full queue.
	Width() int
}

// A Gate is a port with rules of its own, such as a limit or an order. Only its own
// tasks may run one of its jobs out of turn. The pool's other tasks, which would
// otherwise block the workers that it needs, lend it theirs.
type Gate interface {
	Port
	// Assist runs one task on w, if the rules allow one to start now, and returns nil: the awaited
	// one, by calling own, unless another must come first. Otherwise it returns a channel that is
	// closed when there may be one.
	Assist(w Worker, own func(Worker)) (retry <-chan struct{})
}

// Host is the pool, as held work sees it.
type Host interface {
	Port
	// Context ends at ShutdownNow.
	Context() context.Context
	// Interrupted reports whether Context has ended.
	Interrupted() bool
	// Now reads the pool's monotonic clock.
	Now() time.Duration
	// Running reports whether Shutdown has yet to be called.
	Running() bool
	// Closing is closed by Shutdown.
	Closing() <-chan struct{}

	// Polling reports whether workers poll, so that a short spin may beat parking.
	Polling() bool
	// Report gives the pool's error handler an error that has no caller to go to.
	Report(err error)

	// Attach keeps the pool from terminating, and has it tell owner about shutdown,
	// until Detach. It returns ErrShutdown unless the pool is running. The pool holds
	// no lock when it calls owner, so it may call one that has just detached.
	Attach(h *Hold, owner Holder) error
	// Detach undoes Attach. It does nothing to a hold that is not attached.
	Detach(h *Hold)

	// Timetable returns the pool's one holder of scheduled tasks, which create makes if need be.
	Timetable(create func(Host) Holder) Holder

	// Feed accepts a job outside the queue's capacity and policy, also while the pool
	// is shutting down. The job starts after every task that is queued now. The caller
	// must be attached. Feed reports false once holders are being evicted.
	Feed(job *Job) bool
	// Schedule is Feed for one call of a runner. The call is not a task: it is in no
	// count and reaches no hook. If the pool evicts its holders first, it is never made.
	Schedule(r Runner) bool

	// Help lends the pool the caller's goroutine for one call of f, as a worker that max
	// does not count. It does nothing and reports false if the pool is stopping or
	// terminated. The helper gets the given seat.
	Help(seat Seat, f func(Worker)) bool
}

// A Hold is a holder's entry in its pool's list. Its fields are the pool's.
type Hold struct {
	Prev, Next *Hold
	Owner      Holder
}

// A Holder keeps tasks outside the queue.
type Holder interface {
	// Shutdown says that the pool takes no more submissions. It is called at least once.
	Shutdown()
	// Evict takes away, in order, every task that has not started, for the pool to count
	// and to return or settle. The holder must accept nothing afterwards. The pool has
	// detached it already.
	Evict() []Task
}

// A Backlogger is a holder whose tasks are ready to run. The stall report counts them
// as queued work.
type Backlogger interface {
	Backlog() int
}

// A Runner runs a holder's tasks on a worker.
type Runner interface {
	Drive(w Worker)
}

// Worker is one of the pool's workers, for the length of a call.
type Worker interface {
	// Run counts a task as accepted, and runs it with the pool's hooks and panic handler.
	// A job that has been taken already is not counted again.
	// It never panics, but it does not return if the task calls Goexit.
	Run(t Task)
	// RunQueued is Run for a job that the pool has counted as accepted already.
	RunQueued(job *Job)
	// Interrupted reports whether a runner must hand the worker back before another task,
	// as the pool is paused, stopping or above its max.
	Interrupted() bool
	// Wanted reports whether other work is waiting for a worker.
	Wanted() bool
}
