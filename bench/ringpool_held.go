package bench

import (
	"context"
	"sync"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/lane"
	"github.com/ringpool/ringpool/schedule"
)

var cancelScheduled = onPool(nil, func(pool *core.Pool, s Shape, t *Tasks) (Pool, error) {
	set := func() (*schedule.Handle[int], error) {
		return schedule.After(context.Background(), pool, s.Delay, func(context.Context) (int, error) { return 0, nil })
	}
	return Pool{Submit: cancelAll(t, set, (*schedule.Handle[int]).Cancel), Waits: true}, nil
})

// fireScheduled waits as its baseline does, because closing the pool would drop what is not yet due.
var fireScheduled = onPool(nil, func(pool *core.Pool, s Shape, t *Tasks) (Pool, error) {
	var wg sync.WaitGroup
	fns := Wrap(t, func(i int) func(context.Context) (int, error) {
		return func(context.Context) (int, error) { t.Run(i); wg.Done(); return i, nil }
	})
	return Pool{Close: Closer(wg.Wait), Submit: Each(fns, func(fn func(context.Context) (int, error)) error {
		wg.Add(1)
		_, err := schedule.After(context.Background(), pool, s.Delay, fn)
		if err != nil {
			wg.Done()
		}
		return err
	})}, nil
})

var limitLane = onPool(nil, func(pool *core.Pool, s Shape, t *Tasks) (Pool, error) {
	l, err := lane.NewLimit(pool, s.Limit, lane.WithBacklog(s.Queue))
	ctx := context.Background()
	return Pool{Submit: Each(t.Funcs(), func(task func()) error { return l.ExecuteWait(ctx, task) })}, err
})

// keyedLane and priorityLane get as much backlog as their baselines' channels hold together.
var (
	keyedLane = onPool(nil, func(pool *core.Pool, s Shape, t *Tasks) (Pool, error) {
		l, err := lane.NewKeyed[int](pool, lane.WithBacklog(s.Workers*s.Queue))
		return byKey(s, t, l.ExecuteWait), err
	})
	priorityLane = onPool(nil, func(pool *core.Pool, s Shape, t *Tasks) (Pool, error) {
		l, err := lane.NewPriority(pool, priorities, lane.WithBacklog(priorities*s.Queue))
		return byKey(s, t, l.ExecuteWait), err
	})
)

func byKey(s Shape, t *Tasks, submit func(context.Context, int, func()) error) Pool {
	ctx, funcs := context.Background(), t.Funcs()
	return Pool{Submit: Each(t.Indices(), func(i int) error { return submit(ctx, s.Key(i), funcs[i]) })}
}
