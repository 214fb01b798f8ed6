package core

import (
	"context"
	"fmt"
	"iter"

	"github.com/ringpool/ringpool/internal/seam"
)

// MapSeq is [Map] for a stream. It calls fn for each input, in parallel on ex, and yields
// the outputs in input order, with at most window inputs read and not yet yielded.
//
// The first error, in input order, is yielded in its place and ends the sequence. When the
// sequence ends or the loop breaks, calls in flight are cancelled and waited for. inputs is
// read on the goroutine that ranges, so nothing is yielded while it blocks.
func MapSeq[In, Out any](ctx context.Context, ex Executor, inputs iter.Seq[In], window int,
	fn func(context.Context, In) (Out, error),
) iter.Seq2[Out, error] {
	return func(yield func(Out, error) bool) {
		var (
			none   Out
			flight []*Future[Out]
			helped int // how many of flight have been offered help
			err    error
		)
		switch {
		case fn == nil || inputs == nil:
			yield(none, ErrNilTask)
			return
		case window < 1:
			yield(none, fmt.Errorf("ringpool: MapSeq window %d is below 1", window))
			return
		}
		nested := seam.PermitOn(ctx, portOf(ex)) != nil
		defer func() { cancelAndJoin(flight) }()
		// deliver yields outputs until at most keep are in flight and the oldest is unfinished.
		deliver := func(keep int) bool {
			for len(flight) > keep || len(flight) > 0 && flight[0].promise.Settled() {
				// As in InvokeAll, but only for as long as there is nothing to yield.
				for ; nested && helped < len(flight) && !flight[0].promise.Settled(); helped++ {
					flight[helped].promise.Help(ctx)
				}
				if value, err := flight[0].Get(ctx); !yield(value, err) || err != nil {
					return false
				}
				flight[0], flight, helped = nil, flight[1:], max(helped-1, 0)
			}
			return true
		}
		for input := range inputs {
			f := new(Future[Out])
			call := func(ctx context.Context) (Out, error) { return fn(ctx, input) }
			if err = f.submit(ctx, portOf(ex), call, seam.Wait); err != nil {
				break
			}
			if flight = append(flight, f); !deliver(window - 1) {
				return
			}
		}
		if deliver(0) && err != nil {
			yield(none, err)
		}
	}
}

func cancelAndJoin[T any](futures []*Future[T]) {
	for _, f := range futures {
		f.Cancel()
	}
	for _, f := range futures {
		_ = f.Join(context.Background()) // fails only with its context
	}
}
