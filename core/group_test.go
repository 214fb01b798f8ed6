package core_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func asGroupTask(task func()) func(context.Context) error {
	return func(context.Context) error { task(); return nil }
}

func TestGoWaitsAndTryGoRefusesWhateverThePolicy(t *testing.T) {
	inBubbles(t, builtInPolicies, func(t *testing.T, policy core.Policy) {
		p, c := saturated(t, 1, core.WithPolicy(policy))
		ctx := t.Context()
		g, task := core.NewGroup(ctx, p), asGroupTask(c.task())
		expect.True(t, !g.TryGo(ctx, task), "TryGo refuses")
		adding := inBackground(func() error { g.Go(ctx, task); return nil })
		adding.expectBlocked(t)
		c.releaseAll()
		adding.expectResult(t, nil)
		expect.True(t, g.TryGo(ctx, succeed), "TryGo accepts when there is room")
		expect.OK(t, g.Wait())
		c.expectStarted(0, 1, 2)
	})
}

func TestGoThatGivesUpFailsTheGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := saturated(t, 0)
		g := core.NewGroup(t.Context(), p)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		g.Go(ctx, succeed)
		expect.Is(t, g.Wait(), context.DeadlineExceeded)
	})
}

func TestFirstFailureCancelsTheRestAndWaitOutlastsStartedTasks(t *testing.T) {
	inBubbles(t, map[string]func() error{
		"error": func() error { return errBoom },
		"panic": func() error { panic(errBoom) },
	}, func(t *testing.T, fail func() error) {
		p, ctx := newPool(t, core.Fixed(2), quietly), t.Context()
		g, returned := core.NewGroup(ctx, p), false
		g.Go(ctx, func(ctx context.Context) error {
			<-ctx.Done()
			time.Sleep(time.Second)
			returned = true
			return io.EOF
		})
		g.Go(ctx, func(context.Context) error { time.Sleep(time.Second); return fail() })
		g.Go(ctx, asGroupTask(func() { t.Error("a queued task ran after the failure") }))
		err := g.Wait()
		expect.Is(t, err, errBoom)
		expect.True(t, returned && !errors.Is(err, io.EOF), "the other task has returned, and its error is left out")
		expect.Is(t, g.Wait(), err)
	})
}

func TestWaitNeverReturnsNilIfATaskWasSkipped(t *testing.T) {
	type skip struct {
		do   func(p *core.Pool, cancel func())
		want error
	}
	for _, newGroup := range []func(context.Context, core.Executor) *core.Group{core.NewGroup, core.NewCollectingGroup} {
		inBubbles(t, map[string]skip{
			"cancelled": {func(_ *core.Pool, cancel func()) { cancel() }, context.Canceled},
			"displaced": {func(p *core.Pool, _ func()) { _ = p.Execute(nothing) }, core.ErrDiscarded},
			"removed":   {func(p *core.Pool, _ func()) { p.ShutdownNow() }, core.ErrShutdown},
		}, func(t *testing.T, s skip) {
			p := newPool(t, core.Single(), core.WithQueue(1), core.WithPolicy(core.DiscardOldest))
			occupy(t, p, 1)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			g := newGroup(ctx, p)
			g.Go(ctx, asGroupTask(func() { t.Error("it ran") }))
			wait := inBackground(g.Wait)
			s.do(p, cancel)
			wait.expectResult(t, s.want)
		})
	}
}

func TestWaitAgreesWithWhatRanWhenCancellationRaces(t *testing.T) {
	p := newPool(t, core.Fixed(3))
	for range 1000 {
		ctx, cancel := context.WithCancel(t.Context())
		var ran atomic.Int32
		g := core.NewGroup(ctx, p)
		for range 4 {
			g.Go(ctx, asGroupTask(func() { ran.Add(1) }))
		}
		go cancel()
		err, atWait := g.Wait(), ran.Load()
		expect.OK(t, p.AwaitIdle(t.Context()))
		expect.Equal(t, "tasks that ran, after Wait had returned", ran.Load(), atWait)
		expect.True(t, err != nil || atWait == 4, "a nil Wait ran all 4 tasks, not %d", atWait)
	}
}

func TestTasksMayAddTasksWhileWaitRuns(t *testing.T) {
	inBubbles(t, shapes, func(t *testing.T, opts []core.Option) {
		g := core.NewGroup(t.Context(), newPool(t, opts...))
		var nodes atomic.Int32
		var visit func(depth int) func(context.Context) error
		visit = func(depth int) func(context.Context) error {
			return func(ctx context.Context) error {
				if nodes.Add(1); depth > 0 {
					g.Go(ctx, visit(depth-1))
					g.Go(ctx, visit(depth-1))
				}
				return nil
			}
		}
		g.Go(t.Context(), visit(8))
		expect.OK(t, g.Wait())
		expect.Equal(t, "nodes", nodes.Load(), 511)
	})
}

func TestCollectingGroupRunsEverythingAndJoinsTheErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		g := core.NewCollectingGroup(ctx, newPool(t, core.Single(), quietly))
		g.Go(ctx, func(context.Context) error { return io.EOF })
		g.Go(ctx, asGroupTask(crashes["panic"].do))
		g.Go(ctx, asGroupTask(runtime.Goexit))
		g.Go(ctx, func(ctx context.Context) error { return cmp.Or(ctx.Err(), io.ErrShortWrite) })
		err := g.Wait()
		for _, want := range []error{io.EOF, errBoom, core.ErrGoexit, io.ErrShortWrite} {
			expect.Is(t, err, want)
		}
	})
}

func TestGroupsContextEndsWhenWaitReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t)
		expect.OK(t, core.NewGroup(t.Context(), p).Wait())
		g := core.NewGroup(t.Context(), p)
		var given context.Context
		g.Go(t.Context(), func(ctx context.Context) error { given = ctx; return nil })
		synctest.Wait()
		expect.OK(t, given.Err())
		expect.OK(t, g.Wait())
		expect.True(t, isClosed(given.Done()), "the context has ended")
	})
}

func TestGoStopsWaitingForRoomWhenItsGroupEnds(t *testing.T) {
	callers := map[string]func(t *testing.T, parent context.Context) context.Context{
		"the group's parent":  func(_ *testing.T, parent context.Context) context.Context { return parent },
		"one that never ends": func(*testing.T, context.Context) context.Context { return context.Background() },
		"an unrelated one":    func(t *testing.T, _ context.Context) context.Context { return t.Context() },
	}
	for _, want := range []error{context.Canceled, errBoom} {
		inBubbles(t, callers, func(t *testing.T, caller func(*testing.T, context.Context) context.Context) {
			p := newPool(t, core.Single(), core.WithQueue(1))
			parent, cancel := context.WithCancel(t.Context())
			defer cancel()
			g, c := core.NewGroup(parent, p), newCrowd(t)
			first := c.task()
			g.Go(parent, func(context.Context) error { first(); return want })
			synctest.Wait()
			c.add(p, 1)
			waitForRoom(t.Context(), p, c.task()) // takes the room that the group's task leaves
			adding := inBackground(func() error { g.Go(caller(t, parent), asGroupTask(func() { t.Error("a late task ran") })); return nil })
			adding.expectBlocked(t)
			if errors.Is(want, errBoom) {
				c.release(0)
			} else {
				cancel()
			}
			adding.expectResult(t, nil)
			c.release(0)
			expect.Is(t, g.Wait(), want)
		})
	}
}

func TestGoThatItsGroupsDeadlineEndsFailsTheGroupWithThatError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := saturated(t, 0)
		parent, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		g := core.NewGroup(parent, p)
		g.Go(t.Context(), succeed)
		expect.Is(t, g.Wait(), context.DeadlineExceeded)
	})
}
