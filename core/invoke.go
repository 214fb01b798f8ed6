package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ringpool/ringpool/internal/seam"
	"github.com/ringpool/ringpool/internal/shim"
)

// A Result is what one task returned, or why it did not.
type Result[T any] struct {
	Value T
	Err   error
}

// InvokeAll runs every function, waiting for room as needed, and returns their outcomes in
// the order given. One's failure does not affect the others. If ctx ends, it cancels those
// that are unfinished and returns without waiting for them.
func InvokeAll[T any](ctx context.Context, ex Executor, fns ...func(context.Context) (T, error)) []Result[T] {
	results, futures := make([]Result[T], len(fns)), make([]Future[T], len(fns))
	for i, fn := range fns {
		results[i].Err = futures[i].submit(ctx, portOf(ex), fn, seam.Wait)
	}
	for i := range futures {
		if results[i].Err == nil {
			futures[i].promise.Help(ctx) // a worker must not sleep on one while another is queued
		}
	}
	// The last is likely to finish last, so going backwards sleeps about once.
	for i := len(futures) - 1; i >= 0; i-- {
		if results[i].Err == nil {
			results[i].Value, results[i].Err = futures[i].Get(ctx)
		}
	}
	return results
}

// InvokeAny runs the functions, waiting for room as needed, and returns the first value that
// comes without an error. It cancels the rest, and does not wait for them to return. If all
// fail it returns their errors, joined, and if ctx ends first, its error.
func InvokeAny[T any](ctx context.Context, ex Executor, fns ...func(context.Context) (T, error)) (value T, err error) {
	if len(fns) == 0 {
		return value, errors.New("ringpool: InvokeAny needs at least one function")
	}
	for i, fn := range fns {
		if fn == nil {
			return value, fmt.Errorf("%w at index %d", ErrNilTask, i)
		}
	}
	race, stop := context.WithCancel(ctx)
	defer stop()
	var winner shim.Pointer[T] // set once, before race ends
	g := NewCollectingGroup(race, ex)
	for _, fn := range fns {
		g.Go(race, func(ctx context.Context) error {
			value, err := fn(ctx)
			if err == nil && winner.CompareAndSwap(nil, &value) {
				stop()
			}
			return err
		})
	}
	g.await(func() bool { return race.Err() != nil || g.finished() })
	err = g.close()
	if value := winner.Load(); value != nil {
		return *value, nil
	}
	return value, cmp.Or(ctx.Err(), err)
}
