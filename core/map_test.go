package core_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringpool/ringpool/core"
	"github.com/ringpool/ringpool/internal/expect"
)

func double(_ context.Context, i int) (int, error) { return 2 * i, nil }

// collect gathers a sequence's values, and its errors.
func collect[T any](seq iter.Seq2[T, error]) (values []T, errs error) {
	for v, err := range seq {
		if errs = errors.Join(errs, err); err == nil {
			values = append(values, v)
		}
	}
	return values, errs
}

func slowly(d time.Duration, value int, err error) func(context.Context) (int, error) {
	return func(context.Context) (int, error) { time.Sleep(d); return value, err }
}

func TestInvokeAllGivesEveryOutcomeInInputOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, core.Cached(2), quietly)
		results := core.InvokeAll(t.Context(), p, slowly(time.Hour, 1, nil), slowly(time.Second, 0, io.EOF),
			func(context.Context) (int, error) { panic("boom") }, returning(4, nil))
		expect.Equal(t, "results", fmt.Sprint(results), "[{1 <nil>} {0 EOF} {0 ringpool: panic: boom} {4 <nil>}]")
		expect.Equal(t, "results of nothing", len(core.InvokeAll[int](t.Context(), p)), 0)
	})
}

func TestInvokeAllKeepsFinishedOutcomesWhenItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		results := core.InvokeAll(ctx, newPool(t, core.Fixed(2)), untilCancelled, returning(2, nil))
		expect.Is(t, results[0].Err, context.DeadlineExceeded)
		expect.Equal(t, "second", results[1], core.Result[int]{Value: 2})
	})
}

func TestInvokeAnyGivesTheFirstSuccessAndCancelsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := newPool(t, core.Cached(3)), time.Now()
		value, err := core.InvokeAny(t.Context(), p, returning(1, errBoom), untilCancelled, slowly(time.Hour, 3, nil),
			slowly(time.Second, 4, nil), untilCancelled, untilCancelled)
		expect.OK(t, err)
		expect.Equal(t, "value", value, 4)
		expect.Equal(t, "time taken", time.Since(start), time.Second)
		expect.Equal(t, "still running, being deaf to its context", atRest(p).Active, 1)
	})
}

func TestInvokeAnyWithoutASuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, quietly)
		_, err := core.InvokeAny(t.Context(), p, returning(1, io.EOF), func(context.Context) (int, error) { panic(errBoom) })
		expect.Is(t, err, io.EOF)
		expect.Is(t, err, errBoom)
		expect.Mentions(t, errorOf(core.InvokeAny[int](t.Context(), p)), "at least one")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		expect.Is(t, errorOf(core.InvokeAny(ctx, p, untilCancelled)), context.DeadlineExceeded)
	})
}

func TestMapsCallOnceForEachInputAndKeepOrder(t *testing.T) {
	inBubbles(t, shapes, func(t *testing.T, opts []core.Option) {
		p := newPool(t, opts...)
		for _, n := range []int{0, 1, 3, 5, 1000} {
			var calls atomic.Int32
			echo := func(_ context.Context, i int) (int, error) {
				calls.Add(1)
				time.Sleep(time.Duration(i * i % 7))
				return i, nil
			}
			mapped, err := core.Map(t.Context(), p, upTo(n), echo)
			streamed, streamErr := collect(core.MapSeq(t.Context(), p, slices.Values(upTo(n)), 8, echo))
			expect.OK(t, errors.Join(err, streamErr))
			expect.List(t, "Map", mapped, upTo(n)...)
			expect.List(t, "MapSeq", streamed, upTo(n)...)
			expect.Equal(t, "calls", int(calls.Load()), 2*n)
		}
	})
}

// The costly inputs wait for each other, so Map ends only if every worker takes one of them.
func TestMapSpreadsCostlyInputsOverAllWorkers(t *testing.T) {
	inBubbles(t, map[string]int{"at the front": 0, "in the middle": 4321, "at the back": 9996}, func(t *testing.T, first int) {
		var met sync.WaitGroup
		met.Add(4)
		expect.OK(t, errorOf(core.Map(t.Context(), newPool(t, core.Fixed(4)), upTo(10_000), func(_ context.Context, i int) (int, error) {
			if first <= i && i < first+4 {
				met.Done()
				met.Wait()
			}
			return i, nil
		})))
	})
}

func TestMapStopsAtTheFirstFailure(t *testing.T) {
	type failure struct {
		cause func(p *core.Pool, cancel func()) error
		want  error
	}
	inBubbles(t, map[string]failure{
		"error":       {func(*core.Pool, func()) error { return errBoom }, errBoom},
		"panic":       {func(*core.Pool, func()) error { panic(errBoom) }, errBoom},
		"cancelled":   {func(_ *core.Pool, cancel func()) error { cancel(); return nil }, context.Canceled},
		"ShutdownNow": {func(p *core.Pool, _ func()) error { p.ShutdownNow(); return nil }, core.ErrShutdown},
	}, func(t *testing.T, f failure) {
		p := newPool(t, core.Fixed(4), quietly)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var begun, ended atomic.Int32
		outputs, err := core.Map(ctx, p, upTo(1000), func(_ context.Context, i int) (int, error) {
			begun.Add(1)
			defer ended.Add(1)
			if i == 0 {
				time.Sleep(time.Second)
				return 0, f.cause(p, cancel)
			}
			time.Sleep(time.Minute)
			return i, nil
		})
		expect.Is(t, err, f.want)
		expect.Equal(t, "outputs, calls begun and ended", [3]int32{int32(len(outputs)), begun.Load(), ended.Load()}, [3]int32{0, 4, 4})
	})
}

// countingFrom0 is an endless input that notes how much of it has been read.
func countingFrom0(read *int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for *read++; yield(*read - 1); {
			*read++
		}
	}
}

func TestMapSeqHoldsABoundedWindowAndStopsCleanlyOnBreak(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const window = 5
		p := newPool(t, core.Fixed(8))
		var read, yielded, widest int
		var running atomic.Int32
		for _, err := range core.MapSeq(t.Context(), p, countingFrom0(&read), window, func(ctx context.Context, i int) (int, error) {
			running.Add(1)
			defer running.Add(-1)
			if i >= 100 {
				<-ctx.Done()
			}
			time.Sleep(time.Duration(10 - i%10))
			return i, nil
		}) {
			expect.OK(t, err)
			widest = max(widest, read-yielded)
			if yielded++; yielded == 100 {
				break
			}
		}
		expect.Equal(t, "most inputs in flight", widest, window)
		expect.Equal(t, "calls running after the loop", running.Load(), 0)
		expect.True(t, read < 100+window, "reading stopped, not at %d", read)
	})
}

func TestMapSeqYieldsTheFirstErrorInItsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, read := newPool(t, core.Fixed(4)), 0
		values, err := collect(core.MapSeq(t.Context(), p, countingFrom0(&read), 4, func(_ context.Context, i int) (int, error) {
			time.Sleep(time.Duration(10 - i))
			return i, map[int]error{2: errBoom, 3: io.EOF}[i]
		}))
		expect.List(t, "values", values, 0, 1)
		expect.Equal(t, "errors", err.Error(), "boom")
		expect.Mentions(t, errorOf(collect(core.MapSeq(t.Context(), p, countingFrom0(&read), 0, double))), "window 0")
	})
}

func TestMapTakesEachInputOnceWhenTheyAreAboutAsManyAsWorkers(t *testing.T) {
	inBubbles(t, map[string]int{"1": 1, "3": 3, "4": 4, "1000": 1000}, func(t *testing.T, width int) {
		free, crowded := newPool(t, core.Cached(width)), newPool(t, core.Fixed(width))
		occupy(t, crowded, width-1) // so one thief must find every share
		for _, n := range []int{width - 1, width, width + 1, 2*width + 1} {
			for _, p := range []*core.Pool{free, crowded} {
				var calls expect.Log[int]
				outputs, err := core.Map(t.Context(), p, upTo(n), func(_ context.Context, i int) (int, error) { calls.Add(i); return i, nil })
				expect.OK(t, err)
				expect.List(t, "outputs", outputs, upTo(n)...)
				expect.List(t, "calls", slices.Sorted(slices.Values(calls.All())), upTo(n)...)
			}
		}
	})
}
