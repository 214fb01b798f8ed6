package lane

import (
	"context"

	"github.com/ringpool/ringpool/internal/seam"
)

// A port is one queue of a lane, as a core.Executor and as a seam.Gate. Ports are values, so
// two for the same queue are equal: that is how a task is known to be waiting on its own queue.
type port[K comparable] struct {
	lane *lane[K]
	to   address[K]
	err  error // if there is no such queue; to is then zero, and safe to compare
}

func (p port[K]) Execute(task func()) error {
	if p.err != nil {
		return p.err
	}
	return p.lane.execute(p.to, task)
}

func (p port[K]) ExecuteWait(ctx context.Context, task func()) error {
	if p.err != nil {
		return p.err
	}
	return p.lane.executeWait(ctx, p.to, task)
}

func (p port[K]) Submit(ctx context.Context, job *seam.Job, mode seam.Mode) error {
	if p.err != nil {
		return p.err
	}
	task := seam.Task{Job: job}
	if f, ok := job.Body.(plain); ok {
		task = seam.Task{Func: f}
	}
	return p.lane.submit(ctx, &entry[K]{p.to, task}, mode)
}

func (p port[K]) Port() seam.Port { return p }

func (p port[K]) Host() seam.Host { return p.lane.host }

func (p port[K]) Width() int {
	if p.lane.serial {
		return 1
	}
	p.lane.in.Lock()
	defer p.lane.in.Unlock()
	return min(p.lane.limit, p.lane.host.Width())
}

func (p port[K]) Assist(w seam.Worker, own func(seam.Worker)) <-chan struct{} {
	if keys, serial := p.lane.order.(*keys[K]); serial {
		return p.lane.assistInOrder(w, keys, p.to)
	}
	return p.lane.assist(w, own, p.to)
}

// A plain is a user's function as a seam.Body, so that a task that submits one can help as it
// would for a future. It enters the backlog as the function again, for ShutdownNow to return.
type plain func()

func (plain) Start() error { return nil }

func (f plain) Run(*seam.Seat) error {
	f()
	return nil
}

func (plain) Taken() bool { return false }

func (plain) Finish(error) {}
