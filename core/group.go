package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sys/cpu"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// A Group is a set of tasks that are waited for together, as with errgroup. It serves for
// one Wait: its context ends when that returns. All methods are safe for concurrent use.
type Group struct {
	// Every task passes added, then started, then ended, whether it runs or not. All three
	// only rise. Submitters write the first and workers the others.
	added shim.Uint64

	// These are seldom touched, and keep added off the cache line of what workers read.
	mu        shim.Mutex
	errs      []error
	skipped   bool // errs has an entry for a task that did not run
	released  bool
	unstarted []*groupTask // kept only for a helper, oldest first

	scope   seam.Scope
	helper  *seam.Permit // if the group was made by a task of the same pool
	collect bool
	changed seam.Event // Wait may be able to return, or to help

	_              cpu.CacheLinePad
	started, ended shim.Uint64
}

// NewGroup returns a group whose first error or panic cancels the rest: running tasks see
// their context end, and queued ones are skipped. That context descends from ctx. If ctx is
// the one given to a task of the same pool, Wait runs the group's unstarted tasks itself.
func NewGroup(ctx context.Context, ex Executor) *Group {
	g := new(Group)
	g.scope.Open(ctx, portOf(ex))
	g.helper = g.scope.Caller()
	return g
}

// NewCollectingGroup is [NewGroup], except that an error cancels nothing and Wait returns
// all the errors, joined.
func NewCollectingGroup(ctx context.Context, ex Executor) *Group {
	g := NewGroup(ctx, ex)
	g.collect = true
	return g
}

// Go adds a task, waiting for room until ctx or the group ends; the policy does not apply.
// If the task cannot be submitted, that is an error of the group. ctx is the caller's own: a task
// that adds tasks passes the context it was given, and then runs them itself if there is no room.
func (g *Group) Go(ctx context.Context, fn func(context.Context) error) {
	t, err := g.add(ctx, fn)
	if err == nil {
		if err = g.submit(ctx, t); err == nil {
			g.queued(t)
			return
		}
	}
	g.started.Add(1)
	g.end(err, false)
}

func (g *Group) submit(ctx context.Context, t *groupTask) error {
	port := g.scope.Port()
	helper := seam.PermitOn(ctx, port)
	if _, gate := port.(seam.Gate); helper != nil && !gate {
		return helper.Submit(ctx, port, &t.Job, seam.Wait) // which runs the task rather than wait
	}
	// The task's own context ends with the group, and so with the group's parent.
	if ended := ctx.Done(); helper == nil && (ended == nil || ended == g.scope.Parent().Done()) {
		return port.Submit(&t.permit, &t.Job, seam.Wait)
	}
	if port.Submit(ctx, &t.Job, seam.Probe) == nil {
		return nil
	}
	either, cancel := context.WithCancel(ctx)
	defer cancel()
	defer shim.OnDone(&t.permit, cancel)()
	err := helper.Submit(either, port, &t.Job, seam.Wait)
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return cmp.Or(g.scope.Cancelled(), ErrShutdown)
	}
	return err
}

// TryGo adds a task only if there is room for it now, and reports whether it did. A refusal
// is no error of the group, unless fn is nil.
func (g *Group) TryGo(ctx context.Context, fn func(context.Context) error) bool {
	t, err := g.add(ctx, fn)
	if err == nil && g.scope.Port().Submit(ctx, &t.Job, seam.Try) == nil {
		g.queued(t)
		return true
	}
	if fn != nil {
		err = nil
	}
	g.started.Add(1)
	g.end(err, false)
	return false
}

func (g *Group) add(ctx context.Context, fn func(context.Context) error) (*groupTask, error) {
	g.added.Add(1)
	if fn == nil {
		return nil, ErrNilTask
	}
	if err := cmp.Or(g.scope.Cancelled(), ctx.Err()); err != nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.released {
			err = fmt.Errorf("ringpool: a task was added to a group after Wait had returned: %w", err)
		}
		return nil, err
	}
	t := &groupTask{group: g, fn: fn}
	t.Body = t
	t.permit.Init(&g.scope)
	return t, nil
}

// queued lets a helping Wait find a task.
func (g *Group) queued(t *groupTask) {
	if g.helper == nil || t.claimed.Load() {
		return
	}
	g.mu.Lock()
	g.dropClaimed()
	g.unstarted = append(g.unstarted, t)
	g.mu.Unlock()
	g.changed.Fire()
}

func (g *Group) dropClaimed() {
	for len(g.unstarted) > 0 && g.unstarted[0].claimed.Load() {
		g.unstarted[0], g.unstarted = nil, g.unstarted[1:]
	}
}

// end counts a task that has returned or will not run.
func (g *Group) end(err error, ran bool) {
	if err != nil {
		g.fail(err, ran)
	}
	if g.ended.Add(1); g.changed.Heard() && g.finished() {
		g.changed.Fire()
	}
}

func (g *Group) fail(err error, ran bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	// One entry speaks for all the tasks that did not run.
	if len(g.errs) == 0 || g.collect && (ran || !g.skipped) {
		g.errs = append(g.errs, err)
		g.skipped = g.skipped || !ran
	}
	if !g.collect {
		g.scope.Cancel(err)
	}
}

// finished reports whether no task is running and none will start. A cancelled group need
// not wait for workers to reach its queued tasks: each is counted as started before it
// looks for cancellation, so it is counted here or sees that it must not run.
func (g *Group) finished() bool {
	cancelled := g.scope.Cancelled() != nil
	ended := g.ended.Load()
	return ended == g.started.Load() && (cancelled || ended == g.added.Load())
}

// Wait waits until every task that started has returned and no other will start. It returns
// the first error, or with [NewCollectingGroup] all of them. A panic is a *[PanicError]. It
// never returns nil if a task was skipped. Tasks may add tasks meanwhile.
func (g *Group) Wait() error {
	g.await(g.finished)
	return g.close()
}

// await helps or sleeps until done reports true.
func (g *Group) await(done func() bool) {
	helper := g.helper
	for !done() {
		changed := g.changed.Listen()
		var cancelled <-chan struct{}
		if parent := g.scope.Parent(); parent.Err() == nil {
			cancelled = parent.Done()
		}
		var retry <-chan struct{}
		if t := g.nextUnstarted(helper); t != nil && !done() {
			var ok bool
			if retry, ok = helper.Help(g.scope.Port(), &t.Job, [2]<-chan struct{}{cancelled}); !ok {
				helper = nil
			} else if retry == nil {
				continue
			}
		}
		switch {
		case done(): // the last task may have ended before Listen
		case retry == nil:
			shim.Recv2(changed, cancelled)
		default:
			shim.Recv3(changed, cancelled, retry)
		}
	}
}

func (g *Group) nextUnstarted(helper *seam.Permit) *groupTask {
	if helper == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.dropClaimed(); len(g.unstarted) == 0 {
		return nil
	}
	return g.unstarted[0]
}

func (g *Group) close() error {
	if ended, err := g.ended.Load(), g.scope.Cancelled(); err != nil && ended != g.added.Load() {
		g.fail(err, false) // for the tasks still in the queue
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.released {
		g.released, g.unstarted = true, nil
		g.scope.Release()
	}
	if g.collect || len(g.errs) == 0 {
		return errors.Join(g.errs...)
	}
	return g.errs[0]
}
