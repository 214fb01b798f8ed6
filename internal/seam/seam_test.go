package seam_test

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
	"github.com/ringpool/ringpool/internal/seam"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newHost(t *testing.T) (*core.Pool, seam.Host) {
	p, err := core.New(core.Single(), core.WithQueue(1))
	expect.OK(t, err)
	t.Cleanup(func() { expect.OK(t, p.Close()) })
	return p, p.Port().Host()
}

func newPromise(ctx context.Context, host seam.Host, due bool, fn func(context.Context) (int, error)) *seam.Promise[int] {
	p := new(seam.Promise[int])
	p.Init(ctx, host, p, fn, due)
	return p
}

func seven(context.Context) (int, error) { return 7, nil }

func TestEventReleasesOnlyThoseAlreadyListening(t *testing.T) {
	var e seam.Event
	e.Fire()
	first, second := e.Listen(), e.Listen()
	expect.True(t, e.Heard(), "there are listeners")
	e.Fire()
	<-first
	<-second
	expect.True(t, !e.Heard(), "there are none")
	select {
	case <-e.Listen():
		t.Fatal("a new listener heard an old Fire")
	default:
	}
}

func TestPromiseStartsOnceAndOnlyWhenDue(t *testing.T) {
	_, host := newHost(t)
	p := newPromise(t.Context(), host, false, seven)
	for range 2 {
		expect.Is(t, p.Start(), seam.ErrTaken)
		expect.True(t, p.Due() && !p.Due(), "it comes due once")
		expect.OK(t, p.Start())
		expect.Is(t, p.Start(), seam.ErrTaken)
		p.AbortIfNotDue(io.EOF)
		expect.OK(t, p.Run(new(seam.Seat)))
		expect.True(t, p.Repeat(), "it may run again")
	}
	p.AbortIfNotDue(io.EOF)
	expect.True(t, p.Settled() && !p.Due() && !p.Repeat(), "it is over")
}

func TestAbortedPromiseTellsItsHolderOnce(t *testing.T) {
	_, host := newHost(t)
	p := newPromise(t.Context(), host, true, seven)
	expect.True(t, p.Abort(io.EOF) && !p.Abort(io.ErrShortWrite), "the first Abort wins")
	expect.Is(t, p.Start(), io.EOF)
	expect.Is(t, p.Start(), seam.ErrTaken)
	p.Finish(nil)
	_, err := p.Get(t.Context())
	expect.Is(t, err, io.EOF)
}

func TestScopeStaysOpenForItsChildren(t *testing.T) {
	_, host := newHost(t)
	var parent, child seam.Scope
	var ctx seam.Permit
	parent.Open(t.Context(), host)
	ctx.Init(&parent)
	child.Open(&ctx, host)
	done := ctx.Done()
	parent.Release()
	expect.OK(t, errors.Join(ctx.Err(), child.Cancelled()))
	child.Release()
	<-done
	expect.Is(t, ctx.Err(), context.Canceled)
}

func TestScopeKeepsItsFirstCause(t *testing.T) {
	pool, host := newHost(t)
	var scope seam.Scope
	var ctx seam.Permit
	scope.Open(t.Context(), host)
	ctx.Init(&scope)
	scope.Cancel(io.EOF)
	scope.Cancel(io.ErrShortWrite)
	pool.ShutdownNow()
	expect.Is(t, context.Cause(&ctx), io.EOF)
	expect.Equal(t, "Err", ctx.Err(), context.Canceled)
}

func TestPermitHoldsOnlyOnItsPoolWhileItsTaskRuns(t *testing.T) {
	_, host := newHost(t)
	_, other := newHost(t)
	var given context.Context
	p := newPromise(t.Context(), host, true, func(ctx context.Context) (int, error) {
		given = ctx
		permit := seam.PermitOn(ctx, host)
		expect.True(t, permit != nil && seam.PermitOn(ctx, other) == nil, "the permit is for one pool")
		var inner <-chan struct{}
		second := newPromise(ctx, host, true, seven)
		first := newPromise(ctx, host, true, func(context.Context) (int, error) {
			inner, _ = permit.Help(host, &second.Job, [2]<-chan struct{}{})
			return 0, nil
		})
		outer, ok := permit.Help(host, &first.Job, [2]<-chan struct{}{})
		expect.True(t, ok && outer == nil && first.Settled(), "the first helper ran its job")
		expect.True(t, inner != nil && !second.Settled(), "the second was told to wait")
		<-inner
		return 0, nil
	})
	expect.OK(t, errors.Join(p.Start(), p.Run(new(seam.Seat))))
	expect.True(t, seam.PermitOn(given, host) == nil, "the permit ended with its task")
}

type holder struct {
	hold  seam.Hold
	told  atomic.Bool
	tasks []seam.Task
}

func (h *holder) Shutdown() { h.told.Store(true) }

func (h *holder) Evict() []seam.Task { return h.tasks }

func TestHolderIsToldOfShutdownDelaysTerminationAndMayStillFeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, host := newHost(t)
		h, late := new(holder), new(holder)
		expect.OK(t, host.Attach(&h.hold, h))
		pool.Shutdown()
		expect.True(t, h.told.Load(), "the holder was told")
		expect.Is(t, host.Attach(&late.hold, late), seam.ErrShutdown)
		for range 3 {
			p := newPromise(t.Context(), host, true, seven)
			expect.True(t, host.Feed(&p.Job), "the pool takes the job")
			value, _ := p.Get(t.Context())
			expect.Equal(t, "value", value, 7)
			synctest.Wait()
		}
		expect.Equal(t, "state", pool.State(), core.ShuttingDown)
		host.Detach(&h.hold)
		host.Detach(&h.hold)
		synctest.Wait()
		expect.Equal(t, "state", pool.State(), core.Terminated)
	})
}

func TestShutdownNowEvictsHoldersAfterTheQueue(t *testing.T) {
	pool, host := newHost(t)
	var order []string
	task := func(name string) func() { return func() { order = append(order, name) } }
	p := newPromise(t.Context(), host, true, seven)
	first := &holder{tasks: []seam.Task{{Func: task("first")}, {Job: &p.Job}}}
	second := &holder{tasks: []seam.Task{{Func: task("second")}}}
	pool.Pause()
	expect.OK(t, errors.Join(host.Attach(&first.hold, first), host.Attach(&second.hold, second), pool.Execute(task("queued"))))
	for _, unstarted := range pool.ShutdownNow() {
		unstarted()
	}
	expect.List(t, "returned", order, "queued", "first", "second")
	_, err := p.Get(t.Context())
	expect.Is(t, err, seam.ErrShutdown)
	expect.True(t, !host.Feed(&newPromise(t.Context(), host, true, seven).Job), "the pool takes no more")
}
