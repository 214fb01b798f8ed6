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

// shown is the task as hooks see it. A job's function is not theirs to call.
func (it item[T]) shown() T {
	if it.job != nil {
		return itemOf[T](seam.Task{Func: func() {}}).task
	}
	return it.task
}

func (p *PoolOf[T]) isNil(task T) bool {
	// A func value is one pointer. Comparing through reflect or any would cost every task.
	return p.isFunc && *(*unsafe.Pointer)(unsafe.Pointer(&task)) == nil
}
