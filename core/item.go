package core

import (
	"unsafe"

	"github.com/ringpool/ringpool/internal/seam"
)

// An item is what a queue cell holds: a plain task, or else a job.
type item[T any] struct {
	task T
	job  *seam.Job
}

// itemOf converts held work's task. Only a pool of functions is an Executor, so T is func().
func itemOf[T any](t seam.Task) item[T] {
	task, _ := any(t.Func).(T)
	return item[T]{task, t.Job}
}

// start claims a job, as seam.Body does. A plain task is in one place only, and needs no claim.
func (it item[T]) start() error {
	if it.job == nil {
		return nil
	}
	return it.job.Body.Start()
}

// call runs the user's code.
func (it item[T]) call(handle func(T), seat *seam.Seat) error {
	if it.job != nil {
		return it.job.Body.Run(seat)
	}
	handle(it.task)
	return nil
}

// taken reports whether start found that a helper has dealt with the item.
func taken(cause error) bool { return cause == seam.ErrTaken } //nolint:errorlint // a wrapped one is a user's error

// shown is the task as hooks see it. A job's function is not theirs to call.
func (it item[T]) shown() T {
	if it.job != nil {
		return itemOf[T](seam.Task{Func: func() {}}).task
	}
	return it.task
}

func (p *PoolOf[T]) isNil(task T) bool {
	return p.isFunc && asFunc(task) == nil
}

// asFunc views a task whose type is some func type, and so one pointer, as a func(). It may be
// called only if T is func(). Going through reflect or any instead would cost every task.
func asFunc[T any](task T) func() { return *(*func())(unsafe.Pointer(&task)) }
