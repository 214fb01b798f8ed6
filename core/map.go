package core

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"golang.org/x/sys/cpu"

	"github.com/ringpool/ringpool/internal/shim"
)

// Map calls fn for each input, in parallel on ex, and returns the outputs in input order.
// The first error or panic cancels the rest, and is returned, with no outputs, once the
// calls that started have returned. It takes at most math.MaxInt32 inputs.
//
// Map submits one task a worker, not one an input, and that is what hooks and Stats see.
// A task that runs out of inputs takes half of another's, so uneven costs even out.
func Map[In, Out any](ctx context.Context, ex Executor, inputs []In, fn func(context.Context, In) (Out, error)) ([]Out, error) {
	if fn == nil {
		return nil, ErrNilTask
	}
	if len(inputs) > math.MaxInt32 {
		return nil, fmt.Errorf("ringpool: Map got %d inputs, above the limit of %d", len(inputs), math.MaxInt32)
	}
	outputs := make([]Out, len(inputs))
	work := divide(len(inputs), min(portOf(ex).Width(), len(inputs)))
	g := NewGroup(ctx, ex)
	for own := 0; own < len(work.shares) && work.open.Load() > 0; own++ {
		g.Go(ctx, func(ctx context.Context) error {
			for i, ok := work.next(own); ok; i, ok = work.next(own) {
				err := ctx.Err()
				if err != nil {
					return interruption(ctx)
				}
				if outputs[i], err = fn(ctx, inputs[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	return outputs, nil
}

// interruption is ErrShutdown if that is why ctx has ended, and else its error.
func interruption(ctx context.Context) error {
	if errors.Is(context.Cause(ctx), ErrShutdown) {
		return ErrShutdown
	}
	return ctx.Err()
}

// A division is a range of indices, in shares that their owners eat from the front and
// others steal from the back.
type division struct {
	shares []share
	// open is at least the number of shares that are not empty: it rises before a theft.
	open shim.Int32
}

type share struct {
	// span is the first index in the low half and the end in the high. Only the owner
	// fills it, when it is empty, and no index is in a share again once taken to run.
	span  shim.Uint64
	place int // where its owner last tried to steal, relative to itself
	_     cpu.CacheLinePad
}

func packSpan(first, end uint64) uint64 { return first | end<<32 }

func unpackSpan(span uint64) (first, end uint64) { return span & math.MaxUint32, span >> 32 }

func divide(n, owners int) *division {
	d := &division{shares: make([]share, owners)}
	d.open.Store(int32(owners))
	for i := range uint64(owners) {
		d.shares[i].span.Store(packSpan(i*uint64(n)/uint64(owners), (i+1)*uint64(n)/uint64(owners)))
	}
	return d
}

// next returns an index for the owner of a share, or false once all are taken.
func (d *division) next(own int) (int, bool) {
	for s := &d.shares[own]; ; {
		span := s.span.Load()
		first, end := unpackSpan(span)
		if first == end {
			if !d.steal(own) {
				return 0, false
			}
		} else if s.span.CompareAndSwap(span, span+1) {
			if first+1 == end {
				d.open.Add(-1)
			}
			return int(first), true
		}
	}
}

// steal refills an empty share with the back half of another, or reports that all are empty.
func (d *division) steal(own int) bool {
	// Each thief keeps its place in an order of its own, or they would all comb the same empty shares.
	// An odd stride visits every index below a power of two.
	s := &d.shares[own]
	mask, stride := 1<<bits.Len(uint(len(d.shares)-1))-1, int(uint32(own)*0x9E3779B1>>2|1)
	for tried := 0; d.open.Load() > 0; tried++ {
		if tried > mask {
			tried = 0
			shim.Yield() // what is left is in a thief's hands
		}
		s.place = (s.place + stride) & mask
		i := (own + s.place) & mask
		if i >= len(d.shares) {
			continue
		}
		span := d.shares[i].span.Load()
		first, end := unpackSpan(span)
		if first == end {
			continue
		}
		middle := (first + end) / 2
		d.open.Add(1)
		won := d.shares[i].span.CompareAndSwap(span, packSpan(first, middle))
		if !won || middle == first {
			d.open.Add(-1)
		}
		if won {
			s.span.Store(packSpan(middle, end))
			return true
		}
	}
	return false
}
