//go:build explore

package shim

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/ringpool/ringpool/internal/explore"
)

// This is the twin of shim.go, which says what each name does. Outside an exploration each is
// the real operation, so ordinary tests pass under the tag too.

// A Mutex is a sync.Mutex.
type Mutex struct {
	real   sync.Mutex
	object explore.Object
}

// Lock is a step.
func (m *Mutex) Lock() {
	if e := explore.Active(); e != nil {
		e.Lock(&m.object)
		return
	}
	m.real.Lock()
}

// Unlock is part of the step before it.
func (m *Mutex) Unlock() {
	if e := explore.Active(); e != nil {
		e.Unlock(&m.object)
		return
	}
	m.real.Unlock()
}

// A Timer is a time.Timer that calls a function.
type Timer struct {
	real *time.Timer
	f    func()
	stop func() bool
}

// AfterFunc is a step, and sets a timer on the virtual clock.
func AfterFunc(d time.Duration, f func()) *Timer {
	if e := explore.Active(); e != nil {
		return &Timer{f: f, stop: e.AfterFunc(d, f)}
	}
	t := time.AfterFunc(d, f)
	return &Timer{real: t, stop: t.Stop}
}

// Stop is a step.
func (t *Timer) Stop() bool { return t.stop() }

// Reset is two steps, which stop the timer and set it.
func (t *Timer) Reset(d time.Duration) bool {
	if t.real != nil {
		return t.real.Reset(d)
	}
	wasSet := t.stop()
	t.stop = explore.Active().AfterFunc(d, t.f)
	return wasSet
}

// OnDone has the explorer start f once ctx has ended.
func OnDone(ctx context.Context, f func()) (stop func() bool) {
	if e := explore.Active(); e != nil {
		return e.OnDone(ctx, f)
	}
	return context.AfterFunc(ctx, f)
}

// Go starts a goroutine that the explorer schedules.
func Go(f func()) {
	if e := explore.Active(); e != nil {
		e.Go(f)
		return
	}
	go f()
}

// Yield is a step that other goroutines go before.
func Yield() {
	if e := explore.Active(); e != nil {
		e.Yield()
		return
	}
	runtime.Gosched()
}

// Defer does nothing in an exploration, which shows that nothing depends on it.
func Defer() {
	if explore.Active() == nil {
		runtime.Gosched()
	}
}

// Spin does nothing.
func Spin(int) {}

// Procs is 2 in an exploration, so that a schedule replays on any machine.
func Procs() int {
	if explore.Active() != nil {
		return 2
	}
	return runtime.GOMAXPROCS(0)
}

// Now is a step that reads the virtual clock.
func Now() time.Time {
	if e := explore.Active(); e != nil {
		return e.Now()
	}
	return time.Now()
}

// Since is a step that reads the virtual clock.
func Since(t time.Time) time.Duration { return Now().Sub(t) }

// Signal is a step.
func Signal(c chan<- struct{}) {
	if e := explore.Active(); e != nil {
		e.Send(c)
	}
	select {
	case c <- struct{}{}:
	default:
	}
}

// Close is a step.
func Close(c chan<- struct{}) {
	if e := explore.Active(); e != nil {
		e.Send(c)
	}
	close(c)
}

// Recv is a step.
func Recv(c <-chan struct{}) {
	if explore.Active() != nil {
		Recv3(c, nil, nil)
		return
	}
	<-c
}

// Recv2 is a step.
func Recv2(a, b <-chan struct{}) bool { return Recv3(a, b, nil) == 0 }

// Recv3 is a step. If several channels are ready, each is explored.
func Recv3(a, b, c <-chan struct{}) int {
	if e := explore.Active(); e != nil {
		return e.Receive([3]<-chan struct{}{a, b, c})
	}
	select {
	case <-a:
		return 0
	case <-b:
		return 1
	case <-c:
		return 2
	}
}
