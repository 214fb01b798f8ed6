package bench

import (
	"context"
	"errors"
	"runtime"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/lfqueue"
)

// ringpoolLibrary is the subject, with default settings apart from sizes and what an entry is about.
func ringpoolLibrary() Library {
	return Library{Name: Ringpool, Bounds: BoundsBacklog, Entries: map[Entry]Opener{
		Execute:    waiting(),
		Batch:      batches,
		Typed:      typed,
		Unbounded:  executing(core.WithQueue(core.Unbounded)),
		Pinned:     waiting(core.WithPinnedThreads()),
		Hooked:     waiting(core.WithBeforeHook(func(func()) {}), core.WithAfterHook(func(func(), error) {})),
		Abort:      refusing,
		CallerRuns: executing(core.WithPolicy(core.CallerRuns)),
		DropOldest: executing(core.WithPolicy(core.DiscardOldest)),
		Futures:    futures(),
		InvokeAll:  invokeAll,
		Group:      groups,
		Map:        maps,
		Stream:     streams,
		Limit:      limitLane,
		Keyed:      keyedLane,
		Priority:   priorityLane,
		Cancel:     cancelScheduled,
		Delay:      fireScheduled,
		Queue:      bareQueue,
	}}
}

func options(s Shape, more ...core.Option) []core.Option {
	return append([]core.Option{core.WithWorkers(s.Workers, s.Workers), core.WithQueue(s.Queue)}, more...)
}

// onPool makes an opener from a function that builds on a new pool. The pool is closed after
// whatever use returns.
func onPool(opts []core.Option, use func(*core.Pool, Shape, *Tasks) (Pool, error)) Opener {
	return func(s Shape, t *Tasks) (Pool, error) {
		pool, err := core.New(options(s, opts...)...)
		if err != nil {
			return Pool{}, err
		}
		if !s.Cold {
			pool.Prestart()
		}
		p, err := use(pool, s, t)
		if err != nil {
			return Pool{}, errors.Join(err, pool.Close())
		}
		if inner := p.Close; inner != nil {
			p.Close = func() error { return errors.Join(inner(), pool.Close()) }
		} else {
			p.Close = pool.Close
		}
		return p, nil
	}
}

// waiting submits through ExecuteWait.
func waiting(opts ...core.Option) Opener {
	return onPool(opts, func(pool *core.Pool, _ Shape, t *Tasks) (Pool, error) {
		ctx := context.Background()
		return Pool{Submit: Each(t.Funcs(), func(task func()) error { return pool.ExecuteWait(ctx, task) })}, nil
	})
}

// executing submits through Execute.
func executing(opts ...core.Option) Opener {
	return onPool(opts, func(pool *core.Pool, _ Shape, t *Tasks) (Pool, error) {
		return Pool{Submit: Each(t.Funcs(), pool.Execute)}, nil
	})
}

// refusing ignores errors, as its rivals do. The marks show whether the right tasks were refused.
var refusing = onPool(nil, func(pool *core.Pool, _ Shape, t *Tasks) (Pool, error) {
	return Pool{Submit: Each(t.Funcs(), func(task func()) error { _ = pool.Execute(task); return nil })}, nil
})

var batches = onPool(nil, func(pool *core.Pool, _ Shape, t *Tasks) (Pool, error) {
	funcs := t.Funcs()
	return Pool{Submit: func(lo, hi int) error {
		_, err := pool.ExecuteBatch(context.Background(), funcs[lo:hi])
		return err
	}}, nil
})

func typed(s Shape, t *Tasks) (Pool, error) {
	pool, err := core.NewOf(t.Run, options(s)...)
	if err != nil {
		return Pool{}, err
	}
	pool.Prestart()
	ctx := context.Background()
	return Pool{Submit: Each(t.Indices(), func(i int) error { return pool.ExecuteWait(ctx, i) }), Close: pool.Close}, nil
}

func bareQueue(s Shape, t *Tasks) (Pool, error) {
	q, err := lfqueue.New[int](s.Queue)
	if err != nil {
		return Pool{}, err
	}
	return spinningQueue(s, t, func(i int) {
		for q.Offer(i) != lfqueue.OK {
			runtime.Gosched()
		}
	}, func() int {
		for {
			if i, status := q.Poll(); status == lfqueue.OK {
				return i
			}
			runtime.Gosched()
		}
	}), nil
}
