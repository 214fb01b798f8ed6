package bench

import (
	"context"
	"slices"

	"github.com/ringpool/ringpool/core"
)

// valued returns the tasks in the form that futures take.
func valued(t *Tasks) []func(context.Context) (int, error) {
	return Wrap(t, func(i int) func(context.Context) (int, error) {
		return func(context.Context) (int, error) { t.Run(i); return i, nil }
	})
}

func futures(opts ...core.Option) Opener {
	return onPool(append(opts, core.WithPolicy(core.Block)), func(pool *core.Pool, _ Shape, t *Tasks) (Pool, error) {
		ctx := context.Background()
		start := func(fn func(context.Context) (int, error)) (*core.Future[int], error) {
			return core.Submit(ctx, pool, fn)
		}
		get := func(f *core.Future[int]) error { _, err := f.Get(ctx); return err }
		return Pool{Submit: Gather(valued(t), start, get), Waits: true}, nil
	})
}

var invokeAll = onPool(nil, func(pool *core.Pool, _ Shape, t *Tasks) (Pool, error) {
	fns := valued(t)
	return Pool{Waits: true, Submit: func(lo, hi int) error {
		for _, result := range core.InvokeAll(context.Background(), pool, fns[lo:hi]...) {
			if result.Err != nil {
				return result.Err
			}
		}
		return nil
	}}, nil
})

var groups = onPool(nil, func(pool *core.Pool, _ Shape, t *Tasks) (Pool, error) {
	ctx := context.Background()
	fns := Wrap(t, func(i int) func(context.Context) error {
		return func(context.Context) error { t.Run(i); return nil }
	})
	return Pool{Waits: true, Submit: func(lo, hi int) error {
		g := core.NewGroup(ctx, pool)
		for _, fn := range fns[lo:hi] {
			g.Go(ctx, fn)
		}
		return g.Wait()
	}}, nil
})

func mapper(t *Tasks) func(context.Context, int) (int, error) {
	return func(_ context.Context, i int) (int, error) { t.Run(i); return i, nil }
}

var maps = onPool(nil, func(pool *core.Pool, _ Shape, t *Tasks) (Pool, error) {
	in := t.Indices()
	return Pool{Waits: true, Submit: func(lo, hi int) error {
		_, err := core.Map(context.Background(), pool, in[lo:hi], mapper(t))
		return err
	}}, nil
})

var streams = onPool(nil, func(pool *core.Pool, s Shape, t *Tasks) (Pool, error) {
	in := t.Indices()
	return Pool{Waits: true, Submit: func(lo, hi int) error {
		for _, err := range core.MapSeq(context.Background(), pool, slices.Values(in[lo:hi]), s.Queue, mapper(t)) {
			if err != nil {
				return err
			}
		}
		return nil
	}}, nil
})
