//go:build explore

package explore_test

import (
	"context"
	"runtime"
	"slices"
	"testing"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/explore"
	"github.com/ringpool/ringpool/lane"
)

func oneOf[T any](values ...T) T { return values[explore.Choose(len(values))] }

func anySize() core.Option {
	size := oneOf([2]int{0, 1}, [2]int{1, 1}, [2]int{0, 2}, [2]int{1, 3}, [2]int{2, 2}, [2]int{3, 3})
	return core.WithWorkers(size[0], size[1])
}

func anyPool() constructor {
	capacity, policy := oneOf(0, 1, 2, 8, 1024), oneOf(core.Abort, core.Block, core.Discard, core.DiscardOldest)
	if capacity == 0 && policy == core.DiscardOldest {
		policy = core.Abort
	}
	chosen := []core.Option{
		anySize(), core.WithQueue(capacity), core.WithPolicy(policy),
		core.WithCoreTimeout(oneOf(false, true)), core.WithGrowFirst(oneOf(false, false, true)),
	}
	return func(opts ...core.Option) (*core.Pool, error) { return core.New(slices.Concat(opts, chosen)...) }
}

var anyError = []error{core.ErrSaturated, core.ErrShutdown, core.ErrDiscarded, context.Canceled}

// plainCalls are the calls that involve no held work.
func (s *scene) plainCalls(ctx context.Context, cancel func()) []func() {
	body := func() func() { return oneOf(nil, nil, s.block, s.block, runtime.Goexit) }
	execute := func() { s.execute(body(), anyError...) }
	wait := func() { s.executeWait(ctx, body(), anyError...) }
	return []func(){
		execute, execute, execute, execute, wait, wait, wait, cancel, s.pool.Resume,
		func() { s.reconfigure(anySize()) },
		func() { s.pool.Prestart() },
		func() { explore.Sleep(keepAlive) },
		func() { oneOf(s.pool.Pause, s.pool.Shutdown, s.shutdownNow, s.open, s.open)() },
	}
}

// mix has three goroutines make three calls each, at about the time that idle workers expire.
func (s *scene) mix(calls []func()) {
	if oneOf(false, true) {
		s.given(func() { s.pool.Prestart(); s.execute(nil) })
		explore.Sleep(oneOf(0, keepAlive))
	}
	actor := func() {
		for range 3 {
			oneOf(calls...)()
		}
	}
	s.race(actor, actor, actor)
	for range 3 {
		explore.Sleep(keepAlive)
		s.rest()
	}
}

func TestExploreAnyCallsOnAnyPool(t *testing.T) {
	t.Run("plain tasks", func(t *testing.T) {
		checkOn(t, explore.Sampled, anyPool, func(s *scene) {
			s.limit = 3
			s.mix(s.plainCalls(explore.WithCancel()))
		})
	})
	t.Run("held work", func(t *testing.T) {
		checkOn(t, explore.Sampled, anyPool, func(s *scene) {
			s.limit, s.nested, s.uncounted = 6, true, true // each of three workers may have a helper
			limit, err := lane.NewLimit(s.pool, oneOf(1, 2), lane.WithBacklog(2))
			explore.Require(err == nil, "NewLimit: %v", err)
			levels, err := lane.NewPriority(s.pool, 2, lane.WithBacklog(3))
			explore.Require(err == nil, "NewPriority: %v", err)
			executors := []core.Executor{s.pool, s.pool, s.pool, limit, limit, levels.Level(0), levels.Level(1)}
			ctx, cancel := explore.WithCancel()
			future := func(ctx context.Context, body func(context.Context)) {
				if task, f := s.submit(ctx, body, anyError...); f != nil && oneOf(true, true, false) {
					_ = task.get(context.WithoutCancel(ctx), f, anyError...)
				} else if f != nil {
					f.Cancel()
				}
			}
			leaf := func(ctx context.Context) { future(ctx, nil) }
			plain := func(ctx context.Context) { s.executeWait(ctx, nil, anyError...) }
			group := func(ctx context.Context) {
				g := s.newGroup(ctx)
				g.add(ctx, oneOf(nil, errPlanted), nil)
				g.add(ctx, nil, nil)
				_ = g.wait(append(anyError, errPlanted)...)
			}
			direct := func() { s.ex = oneOf(executors...); oneOf(leaf, leaf, group)(ctx) }
			nested := func() {
				own := oneOf(executors...)
				s.ex = own
				future(ctx, func(ctx context.Context) {
					if s.ex = oneOf(executors[0], own); own == executors[0] { // two lanes must not wait for each other
						s.ex = oneOf(executors...)
					}
					oneOf(leaf, group, plain)(ctx)
				})
			}
			held := []func(){
				direct, direct, nested, nested, nested,
				func() { s.after(background) },
				func() {
					if task, h := s.after(background); h != nil {
						task.cancel(h)
					}
				},
				func() { _ = s.pool.AwaitIdle(background) },
			}
			s.mix(slices.Concat(s.plainCalls(ctx, cancel), held, held))
		})
	})
}
