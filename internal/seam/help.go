package seam

import (
	"context"
	"errors"

	"github.com/ringpool/ringpool/internal/osthread"
	"github.com/ringpool/ringpool/internal/shim"
)

// mostLate is how many generations of tasks may begin after Shutdown. It ends a task that submits
// its own successor for ever, and is far beyond any recursion that divides its work.
const mostLate = 10_000

// Help makes progress on behalf of a job that port has accepted and not started: it runs that job
// or, if a gate's rules say so, a task ahead of it. It returns !ok if the caller may not help at
// all, and else a channel if it has finished nothing, which is closed when another try may do
// better. It stops waiting for the work, which goes on, if either of stop, which may be nil, is closed.
func (p *Permit) Help(port Port, job *Job, stop [2]<-chan struct{}) (retry <-chan struct{}, ok bool) {
	if _, held := port.(Gate); held {
		return p.help(port, stop, func(w Worker) { w.Run(Task{Job: job}) })
	}
	return p.help(port, stop, func(w Worker) { w.RunQueued(job) })
}

// unstoppable is for a submission, which cannot return before it knows that the task was taken.
var unstoppable [2]<-chan struct{}

func (p *Permit) help(port Port, stop [2]<-chan struct{}, own func(Worker)) (retry <-chan struct{}, ok bool) {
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
	var out struct {
		retry <-chan struct{}
		ok    bool
	}
	seat, work := Seat{Thread: thread}, own
	if gate := p.foreign(port); gate != nil {
		work = func(w Worker) { out.retry = gate.Assist(w, own) }
	}
	help := func() {
		defer func() {
			if !p.state.CompareAndSwap(owner|inUse, owner|free) {
				p.state.CompareAndSwap(outlived, void)
			}
			p.freed.Fire()
		}()
		out.ok = true // even if the work calls Goexit
		out.ok = p.scope.host.Help(seat, work)
	}
	if thread != 0 {
		help()
		return out.retry, out.ok
	}
	// On a goroutine of its own, the work can neither end the caller by Goexit nor keep it past stop.
	done := make(chan struct{})
	var vacated <-chan struct{} // set if the work has finished, but its own helper has not
	seat.Waiting = func() {
		if vacated == nil {
			vacated = p.freed.Listen()
			shim.Close(done)
		}
	}
	shim.Go(func() {
		defer func() {
			if vacated == nil {
				shim.Close(done)
			}
		}()
		help()
	})
	if stop == unstoppable {
		shim.Recv(done)
	} else if shim.Recv3(done, stop[0], stop[1]) != 0 {
		return done, true
	}
	if vacated != nil {
		return vacated, true
	}
	return out.retry, out.ok
}

// Run runs a plain task of port in the caller's place, if the caller may help now.
func (p *Permit) Run(port Port, task func()) (ran bool) {
	p.help(port, unstoppable, func(w Worker) { ran = true; w.Run(Task{Func: task}) })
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
		late := errors.Is(err, ErrShutdown)
		if !late && !errors.Is(err, ErrSaturated) {
			return err
		}
		if late && (p.foreign(port) != nil || p.scope.late >= mostLate) {
			break
		}
		ran := false
		retry, ok := p.help(port, unstoppable, func(w Worker) { ran = true; w.Run(Task{Job: job}) })
		switch {
		case ran:
			return nil
		case !ok:
			p = nil
		case retry == nil:
		case mode != Wait || late:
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
