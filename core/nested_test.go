package core_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

// tight are pools on which nested work would deadlock without help.
var tight = map[string][]core.Option{
	"one worker, queue of 1":   {core.Single(), core.WithQueue(1)},
	"one worker, hand-off":     {core.Single(), core.WithQueue(0)},
	"one worker, long queue":   {core.Single()},
	"one worker that blocks":   {core.Single(), core.WithQueue(1), core.WithPolicy(core.Block)},
	"one worker that discards": {core.Single(), core.WithQueue(1), core.WithPolicy(core.DiscardOldest)},
	"two workers":              {core.Fixed(2), core.WithQueue(1)},
}

func mergeSort(ctx context.Context, p *core.Pool, values []int) ([]int, error) {
	if len(values) < 2 {
		return values, nil
	}
	var sorted [2][]int
	var futures [2]*core.Future[[]int]
	var err error
	for i, half := range [2][]int{values[:len(values)/2], values[len(values)/2:]} {
		if futures[i], err = core.Submit(ctx, p, func(ctx context.Context) ([]int, error) { return mergeSort(ctx, p, half) }); err != nil {
			return nil, err
		}
	}
	for i, f := range futures {
		if sorted[i], err = f.Get(ctx); err != nil {
			return nil, err
		}
	}
	var merged []int
	a, b := sorted[0], sorted[1]
	for len(a) > 0 && len(b) > 0 {
		if b[0] < a[0] {
			a, b = b, a
		}
		merged, a = append(merged, a[0]), a[1:]
	}
	return slices.Concat(merged, a, b), nil
}

// inTask runs fn as a task of p, and waits for it from outside.
func inTask(t *testing.T, p *core.Pool, fn func(context.Context) error) {
	t.Helper()
	expect.OK(t, errorOf(submit(t.Context(), t, p, func(ctx context.Context) (int, error) { return 0, fn(ctx) }).Get(t.Context())))
}

func TestRecursiveMergeSortFinishes(t *testing.T) {
	for _, shuttingDown := range []bool{false, true} {
		inBubbles(t, tight, func(t *testing.T, opts []core.Option) {
			p := newPool(t, opts...)
			var sorted []int
			inTask(t, p, func(ctx context.Context) (err error) {
				if shuttingDown {
					p.Shutdown()
				}
				sorted, err = mergeSort(ctx, p, rand.New(rand.NewPCG(1, 2)).Perm(500))
				return err
			})
			expect.List(t, "sorted", sorted, upTo(500)...)
		})
	}
}

func walk(ctx context.Context, p *core.Pool, tree fs.FS, dir string, found func(string)) error {
	entries, err := fs.ReadDir(tree, dir)
	g := core.NewGroup(ctx, p)
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); entry.IsDir() {
			g.Go(ctx, func(ctx context.Context) error { return walk(ctx, p, tree, name, found) })
		} else {
			found(name)
		}
	}
	return errors.Join(err, g.Wait())
}

func TestRecursiveDirectoryWalkFinishes(t *testing.T) {
	tree := fstest.MapFS{strings.Repeat("deep/", 40) + "file": {}}
	for i := range 81 {
		tree[fmt.Sprintf("%d/%d/%d/%d/file", i/27, i/9%3, i/3%3, i%3)] = &fstest.MapFile{}
	}
	inBubbles(t, tight, func(t *testing.T, opts []core.Option) {
		p := newPool(t, opts...)
		var found expect.Log[string]
		inTask(t, p, func(ctx context.Context) error { return walk(ctx, p, tree, ".", found.Add) })
		expect.List(t, "files", slices.Sorted(slices.Values(found.All())), slices.Sorted(maps.Keys(tree))...)
	})
}

func TestEveryWayOfWaitingHelps(t *testing.T) {
	inBubbles(t, tight, func(t *testing.T, opts []core.Option) {
		p := newPool(t, opts...)
		inTask(t, p, func(ctx context.Context) error {
			derived, cancel := context.WithTimeout(ctx, time.Hour)
			defer cancel()
			f, err := core.Submit(derived, p, returning(1, nil))
			if err != nil {
				return err
			}
			return errors.Join(f.Join(derived),
				core.InvokeAll(ctx, p, returning(1, nil), returning(2, nil), returning(3, nil))[0].Err,
				errorOf(core.InvokeAny(ctx, p, returning(1, errBoom), returning(2, nil))),
				errorOf(core.Map(ctx, p, upTo(9), double)),
				errorOf(collect(core.MapSeq(ctx, p, slices.Values(upTo(9)), 3, double))))
		})
	})
}

func TestCrashInHelpedWorkDoesNotEndTheHelper(t *testing.T) {
	for _, crash := range crashes {
		inBubbles(t, tight, func(t *testing.T, opts []core.Option) {
			p := newPool(t, append(slices.Clip(opts), quietly)...)
			var inner error
			inTask(t, p, func(ctx context.Context) error {
				inner = core.InvokeAll(ctx, p, func(context.Context) (int, error) { crash.do(); return 0, nil })[0].Err
				return nil
			})
			expect.Is(t, inner, crash.value)
		})
	}
}

func TestCallersOutsideThePoolNeverHelp(t *testing.T) {
	inBubbles(t, map[string]func(*testing.T, *core.Pool) context.Context{
		"plain context": func(t *testing.T, _ *core.Pool) context.Context { return t.Context() },
		"task of another pool": func(t *testing.T, _ *core.Pool) context.Context {
			given := make(chan context.Context)
			submit(t.Context(), t, newPool(t), func(ctx context.Context) (int, error) { given <- ctx; return untilCancelled(ctx) })
			return <-given
		},
		"task that has returned": func(t *testing.T, p *core.Pool) (given context.Context) {
			inTask(t, p, func(ctx context.Context) error { given = context.WithoutCancel(ctx); return nil })
			return given
		},
	}, func(t *testing.T, outside func(*testing.T, *core.Pool) context.Context) {
		p := newPool(t, core.Single(), core.WithQueue(2))
		ctx := outside(t, p)
		c := occupy(t, p, 1)
		f, g := submit(ctx, t, p, returning(1, nil)), core.NewGroup(ctx, p)
		g.Go(ctx, succeed)
		expect.Is(t, errorOf(core.Submit(ctx, p, returning(1, nil))), core.ErrSaturated)
		get, wait := inBackground(func() error { return errorOf(f.Get(ctx)) }), inBackground(g.Wait)
		get.expectBlocked(t)
		wait.expectBlocked(t)
		c.releaseAll()
		get.expectResult(t, nil)
		wait.expectResult(t, nil)
	})
}

func TestContextPermitsOneHelperAtATime(t *testing.T) {
	inBubbles(t, map[string]int{"hand-off": 0, "queue of 1": 1, "long queue": 100}, func(t *testing.T, capacity int) {
		p := newPool(t, core.Single(), core.WithQueue(capacity))
		start := time.Now()
		inTask(t, p, func(ctx context.Context) error {
			together(slices.Repeat([]func(){func() { assertOK(t, core.InvokeAll(ctx, p, slowly(time.Second, 0, nil))[0].Err) }}, 5)...)
			return nil
		})
		expect.Equal(t, "time for five tasks of a second", time.Since(start), 5*time.Second)
		expect.Equal(t, "workers that max counts", p.Stats().LargestWorkers, 1)
	})
}

func TestNobodyHelpsAfterShutdownNow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Single())
		var inner error
		inTask(t, p, func(ctx context.Context) error {
			p.ShutdownNow()
			inner = errorOf(core.Submit(ctx, p, returning(1, nil)))
			return nil
		})
		expect.Is(t, inner, core.ErrShutdown)
	})
}

func TestChildOutlivesTheTaskThatSubmittedIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Single())
		var child *core.Future[int]
		inTask(t, p, func(ctx context.Context) (err error) {
			child, err = core.Submit(ctx, p, func(ctx context.Context) (int, error) { return 0, ctx.Err() })
			return err
		})
		expect.OK(t, errorOf(child.Get(t.Context())))
	})
}

func TestCancelReachesTheBottomOfADeepNest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Single())
		bottom := make(pending, 1)
		var nest func(depth int) func(context.Context) (int, error)
		nest = func(depth int) func(context.Context) (int, error) {
			return func(ctx context.Context) (int, error) {
				if depth == 0 {
					bottom <- errorOf(untilCancelled(ctx))
					return 0, nil
				}
				return 0, core.InvokeAll(ctx, p, nest(depth-1))[0].Err
			}
		}
		f := submit(t.Context(), t, p, nest(500))
		bottom.expectBlocked(t)
		f.Cancel()
		bottom.expectResult(t, context.Canceled)
	})
}

func TestTaskThatSubmitsItsSuccessorForEverIsRefusedAfterShutdown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const limit = 10_000
		p := newPool(t, core.Single())
		var refusals expect.Log[error]
		last := 0
		var generation func(n int) half
		generation = func(n int) half {
			return func(ctx context.Context) (int, error) {
				p.Shutdown()
				if last = n; n > limit {
					return 0, nil // so that a missing bound fails rather than hangs
				}
				if _, err := core.Submit(ctx, p, generation(n+1)); err != nil {
					refusals.Add(err)
				}
				return 0, nil
			}
		}
		submit(t.Context(), t, p, generation(0))
		expect.OK(t, p.AwaitTermination(t.Context()))
		expect.Equal(t, "generations after Shutdown", last, limit)
		expect.List(t, "refusals", refusals.All(), core.ErrShutdown)
	})
}
