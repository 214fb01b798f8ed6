//go:build explore

package explore

import (
	"context"
	"fmt"
	"time"
)

// Go starts a goroutine of the script.
func Go(f func()) { Active().Go(f) }

// Failf ends the execution as a failure. It does not return.
func Failf(format string, args ...any) { Active().fail(fmt.Errorf(format, args...)) }

// Require is Failf unless ok.
func Require(ok bool, format string, args ...any) {
	if !ok {
		Failf(format, args...)
	}
}

// Choose returns a number from 0 to n-1. Every one is explored, and none costs a preemption.
func Choose(n int) int { return Active().choose(n) }

// Rest waits until no other goroutine can run without the clock moving. Checking at rest, where
// a plain wait would let timers fire, keeps a timeout from hiding a lost wake-up.
func Rest() { Active().await(wait{kind: forRest}) }

// Sleep waits for d on the virtual clock.
func Sleep(d time.Duration) {
	e := Active()
	e.await(wait{})
	e.await(e.after(d))
}

// Others returns the number of goroutines, set timers and watches on contexts, besides the caller.
func Others() int { return len(Active().threads) - 1 }

// Unexplored calls f under one fixed schedule that has no preemption. It is for setting a scene
// and for checking one.
func Unexplored(f func()) {
	e := Active()
	// All that f does follows from the state now, so it stands for f's steps in later states.
	e.global, e.step.global = e.state(), true
	e.unexplored++
	f()
	e.unexplored--
}

// RunFor starts f, lets it take at most the given number of operations, and waits for rest. If f
// has not returned by then it is frozen, until thaw is called.
func RunFor(operations int, f func()) (returned bool, thaw func()) {
	e := Active()
	t := e.spawn(f, wait{})
	t.fuel = operations + 1 // starting is a step too
	Rest()
	return e.thread(t.id) == nil, func() { t.fuel, e.step.global = -1, true }
}

// Watch tells the explorer of a context that the code under test cancels.
func Watch(ctx context.Context) { Active().watch(ctx.Done()) }

// WithCancel returns a context whose cancellation, and every call of whose Err, is a step.
func WithCancel() (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.Background())
	c := &steppedContext{Context: ctx}
	Watch(ctx)
	return c, func() {
		Active().Access(&c.object)
		Active().Wrote(&c.object)
		cancel()
	}
}

type steppedContext struct {
	context.Context
	object Object
}

func (c *steppedContext) Err() error {
	Active().Access(&c.object)
	return c.Context.Err()
}
