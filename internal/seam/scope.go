package seam

import (
	"context"

	"github.com/ringpool/ringpool/internal/shim"
)

// longestLazyChain bounds how many scopes Err walks through.
const longestLazyChain = 16

// A Scope is the life of a task's context, or of a group's. It ends with its parent, with
// Cancel and with ShutdownNow, and when it and all work submitted under it are over, which
// frees it without cancelling a child that outlives its parent task. Most tasks never ask
// for Done, so the real context, which costs several allocations, is made on demand.
type Scope struct {
	parent context.Context
	port   Port
	host   Host
	caller *Permit // of the task that parent descends from, or nil
	// cause is set at most once, by Cancel.
	cause shim.Pointer[error]
	// real is set at most once. Its setter then looks at cause and released, and their
	// writers then look at it.
	real shim.Pointer[realContext]
	// children is the number of scopes that keep this one open, less one once it has been
	// released. It never rises from -1, at which the scope is over.
	children shim.Int32
	late     uint16 // generations, down to this one, that were opened after Shutdown
	depth    uint8  // lazy scopes above this one
	keeps    bool   // it is one of the children of the caller's scope
}

type realContext struct {
	context.Context
	cancel context.CancelCauseFunc
	stop   func() bool
}

// Open readies the scope. The opener must call Release once.
func (s *Scope) Open(parent context.Context, port Port) {
	s.parent, s.port, s.host = parent, port, port.Host()
	if s.caller = permitOf(parent); s.caller == nil {
		return
	}
	up := s.caller.scope
	for n := up.children.Load(); n >= 0 && !s.keeps; n = up.children.Load() {
		s.keeps = up.children.CompareAndSwap(n, n+1)
	}
	if !s.host.Running() {
		s.late = min(up.late, mostLate) + 1
	}
	if s.depth = up.depth + 1; s.depth == longestLazyChain {
		s.depth = 0
		s.realize()
	}
}

// Release says that the scope's own work is over.
func (s *Scope) Release() {
	for s.children.Add(-1) < 0 {
		if r := s.real.Load(); r != nil {
			r.end(context.Canceled)
		}
		if !s.keeps {
			return
		}
		s = s.caller.scope
	}
}

// Cancel ends the scope, unless it has been cancelled already.
func (s *Scope) Cancel(cause error) {
	s.cause.CompareAndSwap(nil, &cause)
	if r := s.real.Load(); r != nil {
		r.end(*s.cause.Load())
	}
}

// Cancelled returns why work in the scope should not start, or nil. ShutdownNow is no
// reason: the pool removes what it can, and a task that a worker holds still runs.
func (s *Scope) Cancelled() error {
	if err := s.parent.Err(); err != nil {
		return err
	}
	if s.cause.Load() != nil || s.children.Load() < 0 {
		return context.Canceled
	}
	return nil
}

// Parent returns the context that the scope was opened under.
func (s *Scope) Parent() context.Context { return s.parent }

// Port returns where the scope's jobs are submitted.
func (s *Scope) Port() Port { return s.port }

// Caller returns the permit to help that the parent context carries, or nil.
func (s *Scope) Caller() *Permit { return s.caller.on(s.host) }

// ownCause returns why the scope has ended, apart from its parent, or nil.
func (s *Scope) ownCause() error {
	if cause := s.cause.Load(); cause != nil {
		return *cause
	}
	if s.host.Interrupted() {
		return ErrShutdown
	}
	if s.children.Load() < 0 {
		return context.Canceled
	}
	return nil
}

func (s *Scope) err() error {
	if s.real.Load() == nil && s.ownCause() == nil && s.parent.Err() == nil {
		return nil
	}
	return s.realize().Err()
}

// realize returns the real context, brought up to date.
func (s *Scope) realize() *realContext {
	r := s.real.Load()
	if r == nil {
		ctx, cancel := context.WithCancelCause(s.parent)
		r = &realContext{ctx, cancel, shim.OnDone(s.host.Context(), func() { cancel(s.ownCause()) })}
		if !s.real.CompareAndSwap(nil, r) {
			r.end(context.Canceled)
			r = s.real.Load()
		}
	}
	if cause := s.ownCause(); cause != nil {
		r.end(cause)
	}
	return r
}

func (r *realContext) end(cause error) {
	r.stop()
	r.cancel(cause)
}
