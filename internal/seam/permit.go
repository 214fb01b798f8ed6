package seam

import (
	"context"
	"time"

	"github.com/ringpool/ringpool/internal/shim"
)

// The states of a permit.
const (
	void = iota // its task is not running
	free
	inUse
	outlived // its task has returned, and its helper has not

	stateBits = 2
	stateMask = 1<<stateBits - 1
)

// A Permit is the context that one task is given. Go has no goroutine identity, so holding
// it is the proof that the caller occupies a worker, and may run unstarted work rather
// than wait for it: one caller at a time, and only while the task runs.
type Permit struct {
	scope *Scope
	// state is one of the above, under the thread that the task runs on. It leaves void only in Begin.
	state shim.Uint64
	freed Event
}

type permitKey struct{}

// Deadline is the parent's.
func (p *Permit) Deadline() (time.Time, bool) { return p.scope.parent.Deadline() }

// Done is closed when the scope ends.
func (p *Permit) Done() <-chan struct{} { return p.scope.realize().Done() }

// Err is nil until the scope ends.
func (p *Permit) Err() error { return p.scope.err() }

// Value is the parent's.
func (p *Permit) Value(key any) any {
	if _, ok := key.(permitKey); ok {
		return p
	}
	if r := p.scope.real.Load(); r != nil {
		return r.Value(key) // which lets package context find the cause, and link to it
	}
	return p.scope.parent.Value(key)
}

// Init makes p a context in s.
func (p *Permit) Init(s *Scope) { p.scope = s }

// Begin says that the task is starting.
func (p *Permit) Begin(seat *Seat) {
	shim.StoreRelease(&p.state, uint64(seat.Thread)<<stateBits|free) // nobody waits to see it: the task has not had p yet
}

// End says that the task has returned.
func (p *Permit) End(seat *Seat) {
	for state := p.state.Load(); ; state = p.state.Load() {
		if state&stateMask != inUse {
			if p.state.CompareAndSwap(state, void) {
				return
			}
		} else if p.state.CompareAndSwap(state, outlived) {
			seat.Outlived = p
			p.freed.Fire()
			return
		}
	}
}

func (p *Permit) running() bool {
	state := p.state.Load() & stateMask
	return state == free || state == inUse
}

func permitOf(ctx context.Context) *Permit {
	p, _ := ctx.Value(permitKey{}).(*Permit)
	return p
}

// PermitOn returns the permit to help on port's pool that ctx carries, or nil.
func PermitOn(ctx context.Context, port Port) *Permit { return permitOf(ctx).on(port.Host()) }

// on returns the nearest permit for host, if its task and all those between are running. A task
// that has returned waits for nothing, and stopping at it keeps a long chain from being walked.
func (p *Permit) on(host Host) *Permit {
	for ; p != nil && p.running(); p = p.scope.caller {
		if p.scope.host == host {
			return p
		}
	}
	return nil
}
