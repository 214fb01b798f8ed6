package bench

import (
	"context"
	"sync"

	"github.com/ringpool/ringpool/core"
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
