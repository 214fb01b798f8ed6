//go:build explore

package explore

import (
	"fmt"
	"iter"
	"runtime/debug"
)

// A coroutine runs one thread after another, so that executions share grown stacks.
type coroutine struct {
	resume  func() (struct{}, bool)
	suspend func(struct{}) bool

	job      func() // nil once it has ended
	panicked error
	exited   bool // by Goexit, which the next resume would pass on to its caller
}

var spareCoroutines []*coroutine

func startCoroutine(job func()) *coroutine {
	if n := len(spareCoroutines); n > 0 {
		c := spareCoroutines[n-1]
		spareCoroutines, c.job = spareCoroutines[:n-1], job
		return c
	}
	c := &coroutine{job: job}
	c.resume, _ = iter.Pull(c.loop)
	return c
}

func (c *coroutine) loop(suspend func(struct{}) bool) {
	c.suspend = suspend
	defer func() {
		if value := recover(); value != nil {
			c.panicked = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
		c.job, c.exited = nil, true
		suspend(struct{}{})
	}()
	for c.job != nil {
		c.job()
		c.job = nil
		suspend(struct{}{})
	}
}

// release follows the end of the job.
func (c *coroutine) release() {
	if c.exited {
		go c.resume()
		return
	}
	spareCoroutines = append(spareCoroutines, c)
}

// endCoroutines leaves no goroutine behind, apart from those of a failed execution. They stay
// suspended, because unwinding them would run the engine's deferred calls on a broken state.
func endCoroutines() {
	for _, c := range spareCoroutines {
		c.resume() // ends the loop
		c.resume() // ends its deferred call
	}
	spareCoroutines = nil
}
