package seam

import (
	"context"
	"errors"
	"time"

	"github.com/ringpool/ringpool/internal/osthread"
	"github.com/ringpool/ringpool/internal/shim"
)

// The states of a permit.
const (
	void = iota // its task is not running
	free
	inUse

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
func (p *Permit) Begin(thread int64) {
	shim.StoreRelease(&p.state, uint64(thread)<<stateBits|free) // nobody waits to see it: the task has not had p yet
}

// End says that the task has returned.
func (p *Permit) End() {
	if p.state.Swap(void)&stateMask == inUse {
		p.freed.Fire()
	}
}

func permitOf(ctx context.Context) *Permit {
	p, _ := ctx.Value(permitKey{}).(*Permit)
	return p
}

// PermitOn returns the permit to help on port's pool that ctx carries, or nil.
func PermitOn(ctx context.Context, port Port) *Permit { return permitOf(ctx).on(port.Host()) }

func (p *Permit) on(host Host) *Permit {
	for p != nil && p.scope.host != host {
		p = p.scope.caller
	}
	if p == nil || p.state.Load() == void {
		return nil
	}
	return p
}

// Help makes progress on behalf of a job that port has accepted and not started. It runs that
// job, unless port is another gate than the holder's; then it runs whatever the gate lets start.
// It returns !ok if the caller may not help at all, and else a channel if it did nothing, which
// is closed when another try may do better.
func (p *Permit) Help(port Port, job *Job) (retry <-chan struct{}, ok bool) {
	if _, held := port.(Gate); held {
		return p.help(port, func(w Worker) { w.Run(Task{Job: job}) })
	}
	return p.help(port, func(w Worker) { w.RunQueued(job) })
}

func (p *Permit) help(port Port, own func(Worker)) (retry <-chan struct{}, ok bool) {
	owner := p.state.Load() &^ stateMask
	thread := int64(owner >> stateBits)
	if thread != 0 && thread != osthread.ID() {
		return nil, false
	}
	for !p.state.CompareAndSwap(owner|free, owner|inUse) {
		freed := p.freed.Listen()
		if state := p.state.Load(); state == owner|inUse { // its user may have finished before Listen
			return freed, true
		} else if state != owner|free {
			return nil, false
		}
	}
	defer func() {
		p.state.CompareAndSwap(owner|inUse, owner|free)
		p.freed.Fire()
	}()
	if gate := p.foreign(port); gate != nil {
		own = func(w Worker) { retry = gate.Assist(w) }
	}
	ok = p.scope.host.Help(thread, own)
	return retry, ok
}

// Run runs a plain task of port in the caller's place, if the caller may help now.
func (p *Permit) Run(port Port, task func()) (ran bool) {
	p.help(port, func(w Worker) { ran = true; w.Run(Task{Func: task}) })
	return ran
}

// foreign returns port if it is a gate that the permit's task did not come through.
func (p *Permit) foreign(port Port) Gate {
	if gate, ok := port.(Gate); ok && port != p.scope.port {
		return gate
	}
	return nil
}

// Submit is port.Submit for a caller that holds p, which may be nil. Where the job would be
// refused or kept waiting, also by a pool that is shutting down, the caller helps instead.
func (p *Permit) Submit(ctx context.Context, port Port, job *Job, mode Mode) error {
	for p != nil {
		err := port.Submit(ctx, job, Probe)
		if err == nil {
			return nil
		}
		if p.foreign(port) != nil && (mode != Wait || errors.Is(err, ErrShutdown)) {
			break
		}
		ran := false
		retry, ok := p.help(port, func(w Worker) { ran = true; w.Run(Task{Job: job}) })
		switch {
		case ran:
			return nil
		case !ok:
			p = nil
		case retry == nil:
		case mode != Wait || errors.Is(err, ErrShutdown):
			// The other helper may be this caller's own ancestor, so it cannot be waited for.
			p = nil
		default:
			if err := submitUntil(ctx, port, job, retry); !errors.Is(err, context.Canceled) || ctx.Err() != nil {
				return err
			}
		}
	}
	return port.Submit(ctx, job, mode)
}

// submitUntil waits for room, but gives up with context.Canceled when stop is closed.
func submitUntil(ctx context.Context, port Port, job *Job, stop <-chan struct{}) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	shim.Go(func() {
		shim.Recv2(stop, ctx.Done())
		cancel()
	})
	return port.Submit(ctx, job, Wait)
}
