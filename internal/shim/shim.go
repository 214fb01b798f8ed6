//go:build !explore

package shim

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

type (
	// Bool is atomic.Bool.
	Bool = atomic.Bool
	// Int32 is atomic.Int32.
	Int32 = atomic.Int32
	// Int64 is atomic.Int64.
	Int64 = atomic.Int64
	// Uint32 is atomic.Uint32.
	Uint32 = atomic.Uint32
	// Uint64 is atomic.Uint64.
	Uint64 = atomic.Uint64
	// Pointer is atomic.Pointer.
	Pointer[T any] = atomic.Pointer[T]
	// Mutex is sync.Mutex.
	Mutex = sync.Mutex
	// Timer is time.Timer.
	Timer = time.Timer
)

// Go starts f on a new goroutine.
func Go(f func()) { go f() }

// Yield lets other goroutines run, inside a loop that cannot end until one of
// them has taken a step.
func Yield() { runtime.Gosched() }

// Defer lets other goroutines run, as a courtesy that nothing depends on.
func Defer() { runtime.Gosched() }

// Spin burns about n nanoseconds without touching shared memory.
//
//go:noinline
func Spin(n int) {
	for i := 0; i < 3*n; i++ { //nolint:revive // the empty loop is the delay
	}
}

// Procs returns GOMAXPROCS. It takes a lock in the runtime, so callers keep the result.
func Procs() int { return runtime.GOMAXPROCS(0) }

// Now returns the current time.
func Now() time.Time { return time.Now() }

// Since returns the monotonic time that has passed since t.
func Since(t time.Time) time.Duration { return time.Since(t) }

// AfterFunc calls f on its own goroutine after d.
func AfterFunc(d time.Duration, f func()) *Timer { return time.AfterFunc(d, f) }

// OnDone calls f on its own goroutine once ctx has ended, unless stop is called first.
func OnDone(ctx context.Context, f func()) (stop func() bool) { return context.AfterFunc(ctx, f) }

// Signal leaves a token in c, which has capacity 1, unless one is there already.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Close closes c.
func Close(c chan<- struct{}) { close(c) }

// Recv waits until c holds a token, which it takes, or is closed.
func Recv(c <-chan struct{}) { <-c }

// Recv2 is Recv on whichever of a and b is ready first. It reports whether that was a.
// Only b may be nil.
func Recv2(a, b <-chan struct{}) bool {
	if b == nil {
		<-a
		return true
	}
	select {
	case <-a:
		return true
	case <-b:
		return false
	}
}

// Recv3 is Recv on whichever of a, b and c is ready first, and returns 0, 1 or 2 for it.
// A nil channel is never ready.
func Recv3(a, b, c <-chan struct{}) int {
	select {
	case <-a:
		return 0
	case <-b:
		return 1
	case <-c:
		return 2
	}
}

// Init sets a word that no other goroutine can reach yet.
func Init(addr *Uint64, v uint64) { StoreRelease(addr, v) }
