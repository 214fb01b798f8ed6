package seam

import (
	"context"

	"github.com/ringpool/ringpool/internal/shim"
)

// pollingLooks is a few microseconds of watching a promise: time enough for a polling worker
// to finish a short task, and about what it costs to sleep and be woken from another core.
const pollingLooks = 8192

// Get waits for the outcome, or until ctx ends.
func (p *Promise[T]) Get(ctx context.Context) (value T, err error) {
	if !p.Settled() {
		if err := p.await(ctx); err != nil {
			return value, err
		}
	}
	if p.hasValue {
		value = p.value
	}
	return value, p.err
}

func (p *Promise[T]) await(ctx context.Context) error {
	helper := PermitOn(ctx, p.port)
	if helper == nil && p.host.Polling() {
		for i := 0; i < pollingLooks && !p.Settled(); {
			i++
		}
	}
	for !p.noticeParent() {
		if err := ctx.Err(); err != nil {
			return err
		}
		var retry <-chan struct{}
		if helper != nil {
			if retry, helper = p.help(ctx, helper); retry == nil && helper != nil {
				continue
			}
		}
		ended, cancelled := ctx.Done(), p.parent.Done()
		switch {
		case retry != nil:
			p.Watch()
			shim.Recv3(p.doneChan(), ended, retry)
		case cancelled == nil || cancelled == ended:
			shim.Recv2(p.doneChan(), ended)
		default:
			shim.Recv3(p.doneChan(), ended, cancelled)
		}
	}
	return nil
}

// Help runs the task now, if it has not started and ctx permits. It waits for nobody else.
func (p *Promise[T]) Help(ctx context.Context) {
	if helper := PermitOn(ctx, p.port); helper != nil {
		p.help(ctx, helper)
	}
}

// help runs the task if it can start. It returns the permit if that may be of use again,
// and then a channel to wait for first, or nil if it has done something.
func (p *Promise[T]) help(ctx context.Context, helper *Permit) (retry <-chan struct{}, _ *Permit) {
	_, timed := p.Body.(Withdrawer)
	if p.lent || !timed && p.phaseNow() != ready {
		return nil, nil
	}
	changed, ended := p.changed.Listen(), ctx.Done()
	if p.phaseNow() != ready {
		return changed, helper // it may come due
	}
	if p.parent.Done() != ended {
		p.Watch()
	}
	retry, ok := helper.Help(p.port, &p.Job, [2]<-chan struct{}{ended, changed})
	if !ok {
		return nil, nil
	}
	return retry, helper
}

func (p *Promise[T]) phaseNow() uint8 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.phase
}

// noticeParent settles the promise if its parent context has ended, and reports whether
// it has settled.
func (p *Promise[T]) noticeParent() bool {
	if p.Settled() {
		return true
	}
	if err := p.parent.Err(); err != nil {
		p.Abort(err)
	}
	return p.Settled()
}

// Watch makes the promise settle as soon as its parent context ends, with nobody looking.
func (p *Promise[T]) Watch() {
	if p.noticeParent() || p.parent.Done() == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.unwatch == nil && !p.Settled() {
		p.unwatch = shim.OnDone(p.parent, func() { p.noticeParent() })
	}
}

// Done returns a channel that is closed when the promise settles.
func (p *Promise[T]) Done() <-chan struct{} {
	p.Watch()
	return p.doneChan()
}

func (p *Promise[T]) doneChan() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done == nil {
		if p.done = make(chan struct{}); p.Settled() {
			shim.Close(p.done)
		}
	}
	return p.done
}

// Join waits until the promise has settled and its function is not running, or ctx ends.
func (p *Promise[T]) Join(ctx context.Context) error {
	if err := p.await(ctx); err != nil {
		return err
	}
	for p.phaseNow() == started {
		// The function may have returned before Listen.
		if changed := p.changed.Listen(); p.phaseNow() == started && !shim.Recv2(changed, ctx.Done()) {
			return ctx.Err()
		}
	}
	return nil
}
