package lane

import (
	"context"

	"github.com/ringpool/ringpool/internal/seam"
)

func (l *lane[K]) execute(to address[K], task func()) error {
	if task == nil {
		return seam.ErrNilTask
	}
	return l.submit(context.Background(), &entry[K]{to, seam.Task{Func: task}}, seam.Try)
}

func (l *lane[K]) executeWait(ctx context.Context, to address[K], task func()) error {
	if task == nil {
		return seam.ErrNilTask
	}
	if err := ctx.Err(); err != nil && l.host.Running() {
		return err
	}
	e := entry[K]{to, seam.Task{Func: task}}
	if l.offer(&e) {
		return nil
	}
	if helper := seam.PermitOn(ctx, l.host); helper != nil && l.host.Running() {
		return helper.Submit(ctx, port[K]{lane: l, to: to}, &seam.Job{Body: plain(task)}, seam.Wait)
	}
	return l.submitSlow(ctx, &e, seam.Wait)
}

// submit accepts a task or returns why not.
func (l *lane[K]) submit(ctx context.Context, e *entry[K], mode seam.Mode) error {
	if l.offer(e) {
		return nil
	}
	return l.submitSlow(ctx, e, mode)
}

// offer is the steady path of a submission. It reports false if more is needed.
func (l *lane[K]) offer(e *entry[K]) bool {
	l.lock(&l.in)
	ok := l.credit > 0 && l.open()
	if ok {
		l.accept(e)
	}
	l.in.Unlock()
	return ok
}

func (l *lane[K]) submitSlow(ctx context.Context, e *entry[K], mode seam.Mode) error {
	w, err := l.decide(e, mode)
	if w == nil {
		return err
	}
	return l.await(ctx, w)
}

// open reports whether the pool is running, and if so will wait for the lane. It needs in, so
// Evict, which follows the end of Running and takes that lock, finds every task that was accepted.
func (l *lane[K]) open() bool {
	if l.attached {
		return l.host.Running()
	}
	l.attached = l.host.Attach(&l.hold, l) == nil
	return l.attached
}

// decide goes by exact counts. It returns a waiter if the task has yet to find room.
func (l *lane[K]) decide(e *entry[K], mode seam.Mode) (*waiter[K], error) {
	l.lockBoth()
	defer l.unlockBoth()
	if mode == seam.Wait {
		l.awaitQuickTasks()
	}
	// A lane that is not attached is empty, so it is never opened in vain.
	if !l.open() {
		return nil, l.refuse(seam.ErrShutdown, mode)
	}
	line := l.lineFor(e.to)
	switch {
	case line == nil:
		l.accept(e)
		l.grantCredit()
		return nil, nil
	case mode != seam.Wait:
		return nil, l.refuse(seam.ErrSaturated, mode)
	}
	w := &waiter[K]{entry: *e, accepted: make(chan struct{})}
	w.join(line)
	l.waiting, l.credit = l.waiting+1, 0
	return w, nil
}

func (l *lane[K]) refuse(err error, mode seam.Mode) error {
	if mode != seam.Probe {
		l.rejected++
	}
	return err
}
