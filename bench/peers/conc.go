package peers

import (
	"context"

	"github.com/sourcegraph/conc/iter"
	"github.com/sourcegraph/conc/pool"
	"github.com/sourcegraph/conc/stream"

	"github.com/ringpool/ringpool/bench"
)

func concLibrary() bench.Library {
	return bench.Library{Name: "conc", Bounds: bench.BoundsBacklog, Entries: entries{
		bench.Execute: openConc,
		bench.Group:   concGroup,
		bench.Map:     concMap,
		bench.Stream:  concStream,
	}}
}

func openConc(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
	p := pool.New().WithMaxGoroutines(s.Workers)
	return bench.Pool{Submit: bench.Each(t.Funcs(), infallible(p.Go)), Close: bench.Closer(p.Wait)}, nil
}

func concGroup(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
	tasks := bench.Wrap(t, func(i int) func(context.Context) error {
		return func(context.Context) error { t.Run(i); return nil }
	})
	return perCall(func(lo, hi int) error {
		p := pool.New().WithMaxGoroutines(s.Workers).WithContext(context.Background()).WithCancelOnError()
		for _, task := range tasks[lo:hi] {
			p.Go(task)
		}
		return p.Wait()
	})
}

func concMap(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
	in := t.Indices()
	return perCall(func(lo, hi int) error {
		iter.Mapper[int, int]{MaxGoroutines: s.Workers}.Map(in[lo:hi], func(i *int) int { t.Run(*i); return *i })
		return nil
	})
}

// concStream has a window that conc fixes itself, at one more than the workers.
func concStream(s bench.Shape, t *bench.Tasks) (bench.Pool, error) {
	tasks := bench.Wrap(t, func(i int) stream.Task {
		return func() stream.Callback { t.Run(i); return func() {} }
	})
	return perCall(func(lo, hi int) error {
		results := stream.New().WithMaxGoroutines(s.Workers)
		defer results.Wait()
		return bench.Each(tasks, infallible(results.Go))(lo, hi)
	})
}
