package core

import (
	"errors"
	"fmt"

	"github.com/ringpool/ringpool/internal/seam"
)

var (
	// ErrSaturated says that there was no worker and no room in the queue.
	ErrSaturated = seam.ErrSaturated
	// ErrShutdown says that the pool was shut down before the task could start.
	ErrShutdown = seam.ErrShutdown
	// ErrDiscarded says that the pool accepted the task and then dropped it.
	ErrDiscarded = seam.ErrDiscarded
	// ErrNilTask says that a nil function was submitted.
	ErrNilTask = seam.ErrNilTask
	// ErrGoexit is the Value of a [PanicError] for code that called runtime.Goexit.
	ErrGoexit = errors.New("runtime.Goexit was called")
)

// A PanicError is a panic, or a runtime.Goexit, that the pool caught in a task or a hook.
type PanicError struct {
	Value any    // what was passed to panic, or ErrGoexit
	Stack []byte // of the goroutine, at the panic
}

// Error gives the value, without the stack.
func (e *PanicError) Error() string { return fmt.Sprintf("ringpool: panic: %v", e.Value) }

// Unwrap returns the value if it is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}
